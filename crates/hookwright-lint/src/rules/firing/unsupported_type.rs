//! An event does not run handlers of this type.

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unsupported-type",
    category: Category::Firing,
    severity: Severity::Error,
    summary: "An event does not run handlers of this type.",
    explanation: "\
        Only some events run `prompt` and `agent` handlers, and SessionStart and Setup run no \
        `http` ones. Claude Code skips the handler. Every event runs `command` handlers.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let event = site.hook.event;
    let kind = site.hook.handler.action.kind();
    let supported = event.spec().types;
    if !supported.contains(&kind) {
        let names: Vec<&str> = supported.iter().map(|kind| kind.name()).collect();
        let message = format!("{event} runs no handlers of type {kind}, so this one never runs");
        report.add(site.at("type"), message, format!("use one of: {}", names.join(", ")));
    }
}
