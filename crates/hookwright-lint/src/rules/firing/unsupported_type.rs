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
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let (event, kind) = (site.hook.event, site.hook.handler.action.kind());
    let types = event.spec().types;
    if !types.contains(&kind) {
        let names = Vec::from_iter(types.iter().map(|it| it.name())).join(", ");
        let message = format!("{event} runs no handlers of type {kind}, so this one never runs");
        report.add(site.at("type"), message, format!("use one of: {names}"));
    }
}
