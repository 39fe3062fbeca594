//! A hook approves every call.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;

use crate::code::Printed;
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
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, .. } = site.hook;
    let is_wide = handler.rule.as_ref().is_none_or(|rule| matches!(rule.parts(), Some((_, None))));
    let decides = matches!(event, Event::PreToolUse | Event::PermissionRequest)
        && !handler.action.is_background()
        && is_wide;
    let Some(program) = site.program().filter(|_| decides) else { return };
    let is_selected = |tool: &&str| tools::selects(site.hook, tool);
    for code in program.sure_voices() {
        if let Some(reply) = code.inevitable_replies().find(|reply| allows(reply))
            && let Some(tool) = ["Bash", "Write", "Edit"].into_iter().find(is_selected)
        {
            let message = format!(
                "this approves every call of {tool}, so Claude Code never asks for permission"
            );
            let help = "allow only what the hook has checked, and print nothing otherwise";
            report.add(code.at(&reply.span), message, help);
        }
    }
}

fn allows(reply: &Printed) -> bool {
    let permission = reply.get("/hookSpecificOutput/permissionDecision");
    permission == "allow"
        || reply.get("/decision") == "approve" && permission.is_null()
        || reply.get("/hookSpecificOutput/decision/behavior") == "allow"
}
