//! A Python or JavaScript script does not parse.

use std::ffi::OsStr;

use hookwright_code::script::Language;

use crate::code::{Code, syntax};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "script-syntax",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A Python or JavaScript script does not parse.",
    explanation: "\
        The interpreter stops with exit 1 before the first line runs, and the event goes on as \
        if there were no hook. `check` finds the common slips: a quote or a bracket with no \
        partner and, in Python, a missing colon or wrong indentation. It is not a full parser.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    let is_run = code.is_run();
    if !is_run
        || !code.is_complete
        || !matches!(code.language, Language::Python | Language::JavaScript)
    {
        return;
    }
    // The markup in JSX is not made of JavaScript's tokens.
    if matches!(code.path().extension().and_then(OsStr::to_str), Some("jsx" | "tsx")) {
        return;
    }
    if let Some(error) = syntax::first_error(code.text(), code.language) {
        let message = format!("{}, so the script cannot start", error.cause);
        report.add(code.at(&error.span), message, "correct the syntax here or just before");
    }
}
