//! Findings and rules, for people.

use std::fmt::{self, Write};

use anstyle::Style;
use hookwright_engine::Context;
use hookwright_lint::{Checked, Finding, Rule, Severity, Snippet};

use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, counted, paint, safe, short_path};

const WIDTH: usize = 80;

pub fn report(
    checked: &Checked,
    fixed: &[Finding],
    context: &Context,
) -> Result<String, fmt::Error> {
    let mut text = String::new();
    for Finding { rule, file, line, .. } in fixed {
        let (label, file) = (paint(GREEN, "fixed"), short_path(file, context));
        writeln!(text, "{label} {} at {file}:{line}", rule.name)?;
    }
    text.extend((!fixed.is_empty()).then_some('\n'));
    for finding in &checked.findings {
        write_finding(&mut text, finding, context)?;
    }
    Ok(text + &summary(checked))
}

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => BOLD,
    }
}

fn write_finding(text: &mut String, finding: &Finding, context: &Context) -> fmt::Result {
    let Finding { rule, severity, file, line, column, .. } = finding;
    let style = style_of(*severity);
    let label = paint(style, format!("{severity}[{}]", rule.name));
    let margin = " ".repeat(line.to_string().len());
    writeln!(text, "{label}: {}", paint(BOLD, safe(&finding.message)))?;
    writeln!(text, "{margin}{} {}:{line}:{column}", paint(DIM, "-->"), short_path(file, context))?;
    if let Some(Snippet { before, marked, after }) = &finding.snippet {
        let [before, marked, after] =
            [before, marked, after].map(|part| safe(&part.replace('\t', " ")).into_owned());
        let indent = " ".repeat(before.chars().count());
        let carets = paint(style, "^".repeat(marked.chars().count().max(1)));
        writeln!(text, "{} {before}{marked}{after}", paint(DIM, format_args!("{line} |")))?;
        writeln!(text, "{margin} {} {indent}{carets}", paint(DIM, "|"))?;
    }
    writeln!(text, "{margin} {} {}\n", paint(DIM, "= help:"), safe(&finding.help))
}

fn summary(Checked { findings, hooks, files, .. }: &Checked) -> String {
    let tally = |severity: Severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| counted(number, severity))
    };
    let tallies = Vec::from_iter(
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(tally),
    );
    let result = if tallies.is_empty() { "no problems".into() } else { tallies.join(", ") };
    let mut text =
        format!("Checked {} in {}: {result}.\n", counted(hooks, "hook"), counted(files, "file"));
    let fixable = findings.iter().filter(|finding| finding.is_fixable()).count();
    text.extend((fixable > 0).then(|| format!("`hookwright check --fix` mends {fixable}.\n")));
    text
}

pub fn explanation(rule: &Rule) -> String {
    let mut paragraphs = vec![rule.summary.to_owned(), rule.explanation.to_owned()];
    paragraphs.extend(rule.fix.map(|fix| format!("`--fix` {fix}.")));
    paragraphs
        .extend(rule.is_security().then(|| "Only `--allow` can silence a security rule.".into()));
    let body = Vec::from_iter(paragraphs.iter().map(|paragraph| wrap(paragraph))).join("\n\n");
    format!(
        "{} ({})\n\n{body}\n",
        paint(BOLD, rule.name),
        paint(style_of(rule.severity), rule.severity)
    )
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
