//! A hook approves every call.

use hookwright_engine::Event;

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
    let hook = site.hook;
    let is_narrowed = hook
        .handler
        .rule
        .as_ref()
        .is_some_and(|rule| rule.parts().is_none_or(|(_, pattern)| pattern.is_some()));
    let decides = matches!(hook.event, Event::PreToolUse | Event::PermissionRequest)
        && !hook.handler.action.is_background();
    let Some(program) = site.program().filter(|_| decides && !is_narrowed) else { return };
    for code in program.sure_voices() {
        let Some(reply) = code.inevitable_replies().find(|reply| allows(reply)) else { continue };
        if let Some(tool) =
            ["Bash", "Write", "Edit"].into_iter().find(|it| tools::selects(hook, it))
        {
            let message = format!(
                "this approves every call of {tool}, so Claude Code never asks for permission"
            );
            report.add(
                code.at(&reply.span),
                message,
                "allow only what the hook has checked, and print nothing otherwise",
            );
        }
    }
}

fn allows(reply: &Printed) -> bool {
    let permission = reply.get("/hookSpecificOutput/permissionDecision");
    permission == "allow"
        || reply.get("/decision") == "approve" && permission.is_null()
        || reply.get("/hookSpecificOutput/decision/behavior") == "allow"
}
