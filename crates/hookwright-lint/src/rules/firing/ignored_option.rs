//! A handler's option has no effect where it is.

use hookwright_engine::config::{Hook, Layer};

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-option",
    category: Category::Firing,
    severity: Severity::Warning,
    summary: "A handler's option has no effect where it is.",
    explanation: "\
        `once` works only in a skill; anywhere else the hook runs every time. `onFailure: \
        \"block\"` does nothing on a hook that runs in the background, on an event that cannot \
        be blocked, or on Stop and its like.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, origin, .. } = site.hook;
    if handler.once && origin.layer != Layer::Skill {
        let message = "`once` works only in a skill, so this hook runs every time";
        let help = "remove it; to run once, have the hook keep a file named after `session_id`";
        report.add(site.at("once"), message, help);
    }
    if !handler.blocks_on_failure {
        return;
    }
    let place = if handler.action.is_background() {
        "in the background".to_owned()
    } else if event.spec().stop_like || !event.is_refusable() {
        format!("on {event}")
    } else {
        return;
    };
    let message = format!("`onFailure` is ignored {place}, so a failure blocks nothing");
    report.add(site.at("onFailure"), message, "remove it");
}
