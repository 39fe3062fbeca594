//! A hook that refuses runs in the background.

use hookwright_engine::config::Action;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "async-guard",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A hook that refuses runs in the background.",
    explanation: "\
        With `async` the event goes on without waiting, so the hook's exit \
        2 or its denial stops nothing.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Command(command) = &site.hook.handler.action else { return };
    let Some(program) = site.program() else { return };
    // `asyncRewake` asks for just this: exit 2 wakes the agent later.
    if !command.background || command.rewake || !site.hook.event.is_refusable() {
        return;
    }
    if program.voices().any(|part| part.code.refusals().any(|step| part.reaches(step))) {
        let message = "this hook can refuse, but it runs in the background, so Claude Code goes \
                       on without its answer";
        report.add(site.at("async"), message, "remove `async`");
    }
}
