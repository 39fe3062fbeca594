//! `set -e` ends a script before it answers.

use crate::code::{Code, Hazard, Test, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "stops-early",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "`set -e` ends a script before it answers.",
    explanation: "\
        Under `set -e` any command that fails ends the script, with that command's status. \
        `grep` fails when it finds nothing, and so does `((count++))` when the count was 0. The \
        hook then exits with 1, and the rest of its checks never run. For the same reason, a \
        test of `$?` on the next line never sees a failure.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    for noted in &code.facts.hazards {
        let (message, help) = match noted.hazard {
            Hazard::StopsOnMiss => (
                "this fails in the normal course of things, and `set -e` then ends the hook with exit 1",
                "add `|| true`",
            ),
            Hazard::StopsBeforeStatus => (
                "if this fails, `set -e` ends the hook here, so the next line never sees the failure",
                "test the command itself, as in `if ! command; then`",
            ),
            _ => continue,
        };
        let Some(step) = noted.step else { continue };
        // After a test for the same text, a search for it does not miss.
        let has_matched = |test: &Test| test.question.is_match() && test.answer;
        let is_searching = code.excerpt.slice(&noted.span).contains("grep");
        if is_searching && code.graph().conditions(step).next().is_some_and(has_matched) {
            continue;
        }
        if !code.uses_at(step, |wiring| wiring != Wiring::UNKNOWN).is_empty() {
            report.add(code.at(&noted.span), message, help);
        }
    }
}
