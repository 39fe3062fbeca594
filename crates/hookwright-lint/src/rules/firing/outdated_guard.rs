//! hookwright's guard is not registered for every event that it needs.

use hookwright_engine::Event;
use hookwright_engine::config::{Action, Hook, Layer};

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "outdated-guard",
    category: Category::Firing,
    severity: Severity::Warning,
    summary: "hookwright's guard is not registered for every event that it needs.",
    explanation: "\
        The guard judges calls on PreToolUse. It needs UserPromptSubmit for rules about prompts \
        and to save uncommitted work, and PostToolUse to mask secrets in a tool's output. An entry \
        that an earlier release wrote has only the first.",
    fix: None,
    checks: &[Check::Hooks(check)],
};

fn check(sites: &[Site<'_>], report: &mut Report<'_>) {
    let guards: Vec<_> = sites.iter().filter(|site| is_guard(site.hook)).collect();
    let Some(entry) = guards.iter().find(|site| site.hook.event == Event::PreToolUse) else {
        return;
    };
    let mut missing = Vec::new();
    for event in [Event::UserPromptSubmit, Event::PostToolUse] {
        if !guards.iter().any(|site| site.hook.event == event) {
            missing.push(event.name());
        }
    }
    if !missing.is_empty() {
        let message = format!("the guard is not registered for {}", missing.join(" or "));
        let help = format!("run `hookwright add guard{}`", scope_option(entry.hook));
        report.add(entry.at("command"), message, help);
    }
}

fn is_guard(hook: &Hook) -> bool {
    let Action::Command(handler) = &hook.handler.action else { return false };
    let runs_guard = match &handler.args {
        Some(args) => args == &["hook", "guard"],
        None => handler.command.trim_end().ends_with(" hook guard"),
    };
    runs_guard && handler.command.contains("hookwright")
}

fn scope_option(hook: &Hook) -> String {
    match hook.origin.layer {
        layer @ (Layer::Project | Layer::Local | Layer::Managed) => format!(" --scope {layer}"),
        _ => String::new(),
    }
}
