//! A directory's variable is not in quotes.

use hookwright_code::shell::PartKind;
use hookwright_engine::config::Layer;

use crate::code::DIRECTORIES;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unquoted-path",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A directory's variable is not in quotes.",
    explanation: "\
        The shell splits an unquoted `$CLAUDE_PROJECT_DIR` or `${CLAUDE_PLUGIN_ROOT}` at spaces, \
        so the hook fails for anyone whose path has one.",
    fix: Some("adds the quotes"),
    checks: &[Check::Command(check)],
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    let Some(tree) = &line.tree else { return };
    let has_root = command.file.is_in_plugin() || command.file.source.origin.layer == Layer::Skill;
    let is_directory =
        |name: &str| name == "CLAUDE_PROJECT_DIR" || has_root && DIRECTORIES.contains(&name);
    for simple in tree.commands() {
        if matches!(simple.name().as_deref(), Some("echo" | "export" | "local")) {
            continue;
        }
        for word in &simple.words {
            for part in word.parts.iter().filter(|part| !part.quoted) {
                let PartKind::Parameter(parameter) = &part.kind else { continue };
                if !is_directory(&parameter.name) || parameter.operator.ends_with('+') {
                    continue;
                }
                // The quotes go around the whole path where they can, since PowerShell splits
                // `"$DIR"/file` in two.
                let is_plain = word
                    .parts
                    .iter()
                    .all(|part| !part.quoted && !matches!(part.kind, PartKind::Tilde(_)));
                let span = if is_plain && !word.has_glob() && !word.has_braces() {
                    &word.span
                } else {
                    &part.span
                };
                let in_quotes = format!("\"{}\"", line.excerpt.slice(span));
                let message = format!(
                    "`${}` is not quoted, so the command fails where that path has a space",
                    parameter.name
                );
                let fix = line.excerpt.replace(span.clone(), &in_quotes);
                report.add(line.at(span), message, format!("write `{in_quotes}`")).fix(fix);
            }
        }
    }
}
