//! A hook approves every call.

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "allows-everything",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A hook approves every call.",
    explanation: "\
        An `allow` skips the permission prompt. A hook that gives it with no condition, for \
        every tool or for one that runs commands or changes files, lets the agent do anything \
        unasked.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(program) = site.program() else { return };
    let has_pattern = site
        .hook
        .handler
        .rule
        .as_ref()
        .is_some_and(|rule| !matches!(rule.parts(), Some((_, None))));
    let Some(tool) = tools::risky_tool_approved_by(site.hook) else { return };
    if has_pattern {
        return;
    }
    for part in program.voices().filter(|part| part.is_sure) {
        let mut replies = part.code.answers();
        if let Some(reply) =
            replies.find(|reply| reply.allows() && part.code.graph().is_inevitable(reply.step))
        {
            let message = format!(
                "this approves every call of {tool}, so Claude Code never asks for permission"
            );
            let help = "allow only what the hook has checked, and print nothing otherwise";
            report.add(part.code.at(&reply.span), message, help);
        }
    }
}
