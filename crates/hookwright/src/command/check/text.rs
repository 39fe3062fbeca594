//! Findings, for people.

use std::collections::HashMap;
use std::fmt::{self, Write};

use anstyle::Style;
use hookwright_engine::Context;
use hookwright_lint::{Checked, Finding, Severity, Snippet};

use crate::terminal::{
    BOLD, DIM, GREEN, RED, YELLOW, counted, labelled, paint, safe, short_path, wrap,
};

/// How many more places of one fault are listed. The other formats have them all.
const MOST_REPEATS: usize = 10;
/// How many characters of a line of code are shown, so that it fits 80 columns with its number.
const SNIPPET_WIDTH: usize = 72;

pub fn report(
    checked: &Checked,
    fixed: &[Finding],
    context: &Context,
) -> Result<String, fmt::Error> {
    let mut text = String::new();
    for Finding { rule, file, line, .. } in fixed {
        let file = short_path(file, context);
        writeln!(text, "{} {} at {file}:{line}", paint(GREEN, "fixed"), rule.name)?;
    }
    if !fixed.is_empty() {
        text.push('\n');
    }
    for group in grouped(&checked.findings) {
        write_group(&mut text, &group, context)?;
    }
    text.push_str(&labelled("", &summary(checked)));
    let fixable = checked.findings.iter().filter(|finding| finding.is_fixable()).count();
    if fixable > 0 {
        writeln!(text, "`hookwright check --fix` mends {fixable}.")?;
    }
    Ok(text)
}

pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => BOLD,
    }
}

/// The findings, with each repeat of a fault beside the first of its kind.
fn grouped(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        // For a fault that is yet to bite, the help is the same recipe on another path.
        let help = if finding.is_latent() { outline(&finding.help) } else { finding.help.clone() };
        let kind = (finding.rule.name, finding.severity, outline(&finding.message), help);
        let position = *positions.entry(kind).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(finding);
    }
    groups
}

/// A sentence without the names that it quotes in backticks.
fn outline(sentence: &str) -> String {
    sentence.split('`').step_by(2).collect()
}

fn write_group(text: &mut String, group: &[&Finding], context: &Context) -> fmt::Result {
    let [first, repeats @ ..] = group else { return Ok(()) };
    let style = style_of(first.severity);
    let label = paint(style, format!("{}[{}]", first.severity, first.rule.name));
    let margin = " ".repeat(first.line.to_string().len());
    let headline = format!("{label}: {}", paint(BOLD, safe(&first.message)));
    writeln!(text, "{}", wrap(&headline, 0))?;
    writeln!(text, "{margin}{} {}", paint(DIM, "-->"), place(first, context))?;
    if let Some(snippet) = &first.snippet {
        let (before, marked, after) = fitted(snippet);
        let indent = " ".repeat(before.chars().count());
        let carets = paint(style, "^".repeat(marked.chars().count().max(1)));
        writeln!(text, "{} {before}{marked}{after}", paint(DIM, format_args!("{} |", first.line)))?;
        writeln!(text, "{margin} {} {indent}{carets}", paint(DIM, "|"))?;
    }
    text.push_str(&labelled(
        format_args!("{margin} {} ", paint(DIM, "= help:")),
        &safe(&first.help),
    ));

    let also = format!("{margin} {} ", paint(DIM, "= also:"));
    for repeat in repeats.iter().take(MOST_REPEATS) {
        // What differs from the first is the name that its message quotes.
        let name = repeat
            .message
            .split('`')
            .nth(1)
            .filter(|name| !first.message.contains(&format!("`{name}`")));
        let name = name.map(|name| format!(", `{}`", safe(name))).unwrap_or_default();
        text.push_str(&labelled(&also, &format!("{}{name}", place(repeat, context))));
    }
    if repeats.len() > MOST_REPEATS {
        writeln!(text, "{also}{} more, which `--format json` lists", repeats.len() - MOST_REPEATS)?;
    }
    writeln!(text)
}

fn place(Finding { file, line, column, .. }: &Finding, context: &Context) -> String {
    format!("{}:{line}:{column}", short_path(file, context))
}

/// The three parts of a snippet, made safe and cut to [`SNIPPET_WIDTH`] together.
fn fitted(snippet: &Snippet) -> (String, String, String) {
    /// How much is always left for what comes before the marked part.
    const CONTEXT: usize = 16;
    let characters = |part: &str| -> Vec<char> { safe(&part.replace('\t', " ")).chars().collect() };
    let mut before = characters(&snippet.before);
    let mut marked = characters(&snippet.marked);
    let mut after = characters(&snippet.after);

    let room = SNIPPET_WIDTH - 1 - before.len().min(CONTEXT);
    if marked.len() > room {
        marked.truncate(room);
        after = vec!['…'];
    }
    let room = SNIPPET_WIDTH - 1 - marked.len();
    if before.len() > room {
        before.splice(..=before.len() - room, ['…']);
    }
    let room = SNIPPET_WIDTH - marked.len() - before.len();
    if after.len() > room {
        after.splice(room - 1.., ['…']);
    }
    (String::from_iter(before), String::from_iter(marked), String::from_iter(after))
}

fn summary(Checked { findings, hooks, modules, files, .. }: &Checked) -> String {
    let mut tallies = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        if number > 0 {
            tallies.push(counted(number, severity));
        }
    }
    if tallies.is_empty() && hooks + modules == 0 {
        return match files {
            0 => "Nothing to check: there are no settings, plugins, skills or agents with hooks here.".into(),
            _ => format!("Found no hooks to check in {}.", counted(files, "file")),
        };
    }
    let mut checked = counted(hooks, "hook");
    if *modules > 0 {
        checked = format!("{checked} and {}", counted(modules, "mod file"));
    }
    let result = if tallies.is_empty() { "no problems".into() } else { tallies.join(", ") };
    format!("Checked {checked} in {}: {result}.", counted(files, "file"))
}
