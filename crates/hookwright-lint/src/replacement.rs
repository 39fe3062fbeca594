//! What hookwright itself could do in the place of a script.

use hookwright_engine::Event;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Role, Taint};

/// The built-in or the kind of rule that does this code's job, as advice.
pub fn advice(code: &Code) -> Option<&'static str> {
    let event = code.uses().first()?.event();
    let runs = |role: Role| code.launches_of(role).next().is_some();
    let steps = || code.graph().steps.iter();
    let tests_input =
        steps().any(|step| matches!(&step.act, Act::Branch(test) if test.question.is_match()));
    let reads =
        |taint: Taint| code.facts.fields.iter().any(|read| Taint::of_field(&read.path).has(taint));
    let only_tests = code.facts.launches.iter().all(|launch| launch.role == Role::TextTool);
    if event.spec().block == Block::Resumes && runs(Role::Check) {
        Some("`hookwright add gate -- COMMAND` does this job with no script")
    } else if event == Event::PostToolUse && runs(Role::Formatter) {
        Some("`hookwright add format` does this job with no script")
    } else if runs(Role::Notifier) || event == Event::Notification {
        Some("`hookwright add notify` does this job with no script")
    } else if event == Event::PreToolUse
        && tests_input
        && (only_tests || reads(Taint::COMMAND | Taint::PATH))
    {
        Some(
            "a `[[rule]]` in .claude/hookwright.toml does this with no script, after `hookwright add guard`",
        )
    } else {
        None
    }
}
