//! A matcher is not a valid regular expression.

use hookwright_engine::select::PatternError;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "invalid-matcher",
    category: Category::Firing,
    severity: Severity::Error,
    summary: "A matcher is not a valid regular expression.",
    explanation: "\
        A matcher with any character but letters, digits, `_`, `-`, `,`, `|` and spaces is a \
        JavaScript regular expression, and an invalid one matches nothing. It is not a glob: \
        write `.*Edit`, not `*Edit`.",
    fix: None,
    checks: &[Check::Group(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(fault) = site.hook.matcher.fault() else { return };
    let text = site.hook.matcher.as_str();
    if fault == PatternError::TooCostly {
        let message = format!("the matcher {} could take very long to test", quoted(text));
        report
            .add(site.at_matcher(), message, "write it without nested repetition")
            .severity(Severity::Warning);
        return;
    }
    let help = match text.split_once('(') {
        Some((tool, _)) if tools::exists(tool) && text.ends_with(')') => {
            format!("make the matcher \"{tool}\", and put the rule in the handler's `if`")
        }
        _ if text.contains('*') => "a matcher is no glob: write `.*` for any text".into(),
        _ => "escape the special character, or list plain names as in \"Edit|Write\"".into(),
    };
    let message = format!("the matcher {} matches nothing: {fault}", quoted(text));
    report.add(site.at_matcher(), message, help);
}
