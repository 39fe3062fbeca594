//! A hook is stopped before it can finish.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;

use crate::code::{Fate, Launch, Role, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "cut-short",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A hook is stopped before it can finish.",
    explanation: "\
        When its `timeout` is up, a hook is killed and its output is discarded. The timeout is \
        in seconds. All SessionEnd hooks together get only 1.5 seconds, unless one has a \
        `timeout` of its own, and that is too little for a test run, a model call or a push.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, .. } = site.hook;
    let Some(program) = site.program() else { return };
    let limit = handler.timeout.unwrap_or(event.spec().timeout).as_secs_f64();
    let is_ending = *event == Event::SessionEnd && handler.timeout.is_none();
    if handler.action.is_background() {
        return;
    }
    for part in program
        .parts
        .iter()
        .filter(|part| part.wiring.fate != Fate::Lost && part.wiring != Wiring::UNKNOWN)
    {
        let is_awaited = |launch: &&Launch| {
            !launch.setting.is_background && launch.step.is_some_and(|step| part.reaches(step))
        };
        let candidates =
            part.code.facts.launches.iter().filter(|launch| is_ending || launch.name() == "sleep");
        let Some(launch) =
            candidates.filter(is_awaited).find(|launch| takes_longer(launch, limit, is_ending))
        else {
            continue;
        };
        let message = format!("this hook is killed after {limit} s, which is less than this takes");
        let help = if is_ending {
            "give the handler a `timeout` of up to 60, or start the work in the background"
        } else {
            "raise the handler's `timeout`"
        };
        report.add(part.code.at(&launch.span()), message, help);
    }
}

fn takes_longer(launch: &Launch, limit: f64, is_ending: bool) -> bool {
    match launch.texts()[..] {
        ["sleep", seconds] => seconds.parse::<f64>().is_ok_and(|seconds| seconds >= limit),
        ["git", "push" | "pull", ..] | ["npx" | "uvx", ..] => is_ending,
        _ => is_ending && matches!(launch.role, Role::Claude | Role::Check),
    }
}
