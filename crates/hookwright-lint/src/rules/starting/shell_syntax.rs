//! A command line or a shell script is not valid shell.

use hookwright_code::shell::{Problem, Word};

use crate::code::{Code, syntax};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "shell-syntax",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A command line or a shell script is not valid shell.",
    explanation: "\
        The shell stops at a syntax error with exit 2. On an event that can be blocked that \
        counts as a refusal, every time. A no-break space, as text pasted from a web page has, \
        does not part words.",
    fix: None,
    checks: &[Check::Code(check), Check::Code(check_spaces)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    let Some(tree) = &code.tree else { return };
    if tree.problem != Some(Problem::Syntax) || !code.is_complete {
        return;
    }
    // Other shells have syntax of their own, and Windows line endings and `${user_config.KEY}`
    // have their own rules.
    let is_other_shell = !matches!(&*code.interpreter, "sh" | "dash" | "bash");
    let has_other_cause = code.text().contains("\r\n") || code.text().contains("${user_config.");
    let extension = code.path().extension().unwrap_or_default();
    let is_other_language =
        !code.is_inline() && matches!(extension.to_str(), Some("cmd" | "bat" | "py" | "js"));
    if is_other_shell || has_other_cause || is_other_language {
        return;
    }
    let span = syntax::invalid_statement(tree, code.text());
    let help = "look for an unclosed quote or bracket, or a missing `then`, `fi` or `done`";
    report.add(code.at(&span), "this is not valid shell, so it fails with exit 2", help);
}

fn check_spaces(code: &Code, report: &mut Report<'_>) {
    let Some(tree) = &code.tree else { return };
    let mut programs = tree.commands().into_iter().filter_map(|command| command.words.first());
    let has_odd_space = |word: &&Word| {
        word.parts
            .iter()
            .any(|part| !part.quoted && part.text().is_some_and(|text| text.contains('\u{a0}')))
    };
    if let Some(word) = programs.find(has_odd_space) {
        let message =
            "this has a no-break space, so the shell looks for a program of that whole name";
        report.add(code.at(&word.span), message, "type the spaces again");
    }
}
