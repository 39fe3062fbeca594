//! A hook that refuses runs in the background.

use hookwright_engine::config::Action;

use crate::code::Code;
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
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Command(command) = &site.hook.handler.action else { return };
    let event = site.hook.event;
    // `asyncRewake` asks for just this: exit 2 wakes the agent later.
    if !command.background || command.rewake || !event.is_refusable() {
        return;
    }
    // A script that serves several events may refuse only on the others.
    let refuses = |code: &Code| code.refusal().is_some() && code.events(|_| true) == [event];
    if site.program().is_some_and(|program| program.voices().any(refuses)) {
        let message = "this hook can refuse, but it runs in the background, so Claude Code goes on without its answer";
        report.add(site.at("async"), message, "remove `async`");
    }
}
