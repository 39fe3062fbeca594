//! A matcher does not narrow its hooks at all.

use hookwright_engine::config::Hook;
use hookwright_engine::select::MatcherKind;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-matcher",
    category: Category::Firing,
    severity: Severity::Warning,
    summary: "A matcher does not narrow its hooks at all.",
    explanation: "\
        Some events, such as UserPromptSubmit and Stop, have nothing to match, and run their \
        hooks every time. And in a regular expression `a || b` has an empty alternative, which \
        matches everything. Test the input in the hook itself.",
    fix: None,
    checks: &[Check::Group(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, matcher, .. } = site.hook;
    let text = matcher.as_str();
    let means_everything =
        matches!(text.trim(), "" | "*" | ".*" | "**" | ".+" | "^.*$") || text == event.name();
    if event.spec().subject.is_none() && !means_everything {
        let message = format!("{event} ignores matchers, so these hooks run every time");
        report.add(
            site.at_matcher(),
            message,
            "remove the matcher, and test the input in the hook itself",
        );
    } else if matcher.kind() == MatcherKind::Regex
        && text.contains("||")
        && matcher.test("") == Ok(true)
    {
        let message =
            "`||` is an empty alternative in a regular expression, so these hooks run every time";
        report.add(site.at_matcher(), message, "list the names with one bar, as in \"Edit|Write\"");
    }
}
