//! A command line is not valid shell.

use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "shell-syntax",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A command line is not valid shell.",
    explanation: "\
        The shell stops at a syntax error with exit 2. On an event that can be blocked that \
        counts as a refusal, every time.",
    fix: None,
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    let is_invalid = line
        .tree
        .as_ref()
        .is_some_and(|tree| tree.problem == Some(hookwright_code::shell::Problem::Syntax));
    // Claude Code reports `${user_config.KEY}` itself, and fills it in where it is allowed.
    if is_invalid && !line.text().contains("${user_config.") {
        let message = "this is not valid shell, so it fails with exit 2";
        report.add(
            command.file.at(&command.node.span),
            message,
            "look for an unclosed quote or bracket, or a missing `fi`",
        );
    }
}
