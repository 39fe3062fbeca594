//! Findings for programs: JSON, SARIF 2.1.0 and GitHub's workflow commands.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_base::git::Repository;
use hookwright_engine::Context;
use hookwright_lint::{Finding, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::terminal::safe;

#[derive(Serialize)]
pub struct FindingRow<'a> {
    rule: &'a str,
    severity: Severity,
    file: Cow<'a, str>,
    line: usize,
    column: usize,
    message: &'a str,
    help: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    drops_file: bool,
    fixable: bool,
}

/// A path from `base`, if it is below that.
fn path_from<'a>(base: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(base).unwrap_or(path)
}

/// A finding's file as a CI service wants it: from the root of the repository.
fn path_in_repository(finding: &Finding, repository: &Repository) -> PathBuf {
    // The root is a real path. The file's own name stays, since the repository may hold a link.
    let directory = files::real_path(&finding.file.with_file_name(""));
    let real = directory.join(finding.file.file_name().unwrap_or_default());
    real.strip_prefix(&repository.checkout).unwrap_or(&finding.file).to_owned()
}

pub fn json<'a>(findings: &'a [Finding], context: &Context) -> Vec<FindingRow<'a>> {
    let row = |finding: &'a Finding| FindingRow {
        rule: finding.rule.name,
        severity: finding.severity,
        file: path_from(&context.cwd, &finding.file).to_string_lossy(),
        line: finding.line,
        column: finding.column,
        message: &finding.message,
        help: &finding.help,
        drops_file: finding.drops_file,
        fixable: finding.is_fixable(),
    };
    findings.iter().map(row).collect()
}

pub fn sarif(findings: &[Finding], context: &Context) -> Value {
    let repository = Repository::at(&context.cwd);
    let result = |finding: &Finding| {
        // In a SARIF message, brackets mark a link.
        let text = format!("{}; {}", finding.message, finding.help)
            .replace('[', "\\[")
            .replace(']', "\\]");
        json!({
            "ruleId": finding.rule.name,
            "ruleIndex": Rule::all().iter().position(|rule| *rule == finding.rule),
            "level": finding.severity,
            "message": {"text": text},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(&path_in_repository(finding, &repository))},
                "region": {"startLine": finding.line, "startColumn": finding.column},
            }}],
            "properties": {"dropsFile": finding.drops_file},
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "hookwright",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::all().iter().copied().map(descriptor).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.category.to_string().to_lowercase()]},
    })
}

fn uri(path: &Path) -> String {
    const ENCODED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), ENCODED))
}

pub fn github(findings: &[Finding], context: &Context) -> String {
    let repository = Repository::at(&context.cwd);
    let data = |text: &str| safe(text).replace('%', "%25");
    let mut annotations = String::new();
    for finding in findings {
        let Finding { rule, severity, line, column, message, help, .. } = finding;
        let level =
            if *severity == Severity::Note { "notice".into() } else { severity.to_string() };
        let path = path_in_repository(finding, &repository);
        let file = data(&path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        annotations.push_str(&format!(
            "::{level} file={file},line={line},col={column},title={}::{}%0Ahelp: {}\n",
            rule.name,
            data(message),
            data(help)
        ));
    }
    annotations
}
