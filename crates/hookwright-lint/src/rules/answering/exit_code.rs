//! A guard refuses with an exit code that does not block.

use hookwright_engine::Event;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Deeds, Fate, Sink, Status, StepId, Use};
use crate::report::Report;
use crate::rule::Check;
use crate::wording::{claims_to_block, is_refusal, mentions};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "exit-code",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A guard refuses with an exit code that does not block.",
    explanation: "\
        Only exit 2 blocks. With exit 1, or any other, Claude Code notes that the hook failed \
        and goes ahead, and the model is told nothing. With exit 0 it simply goes ahead. An exit \
        is reported where the code says that it is refusing, or has just found a pattern in the \
        input. Exit with 2, or give the handler `\"onFailure\": \"block\"`.",
    fix: None,
    checks: &[Check::Code(check_failures), Check::Code(check_successes)],
};

/// What code says when it fails for another reason than to refuse.
const NO_REFUSAL: &[&str] = &["warn", "non-blocking", "usage:", "not installed", "invalid json"];

/// What a handler of exceptions says when it means to refuse.
const FAILS_CLOSED: &[&str] = &["call denied", "call blocked", "fail closed", "failing closed"];

fn check_failures(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    for (id, step) in graph.iter() {
        let Act::Exit(Status::Code(exit @ (1 | 3..))) = step.act else { continue };
        // A reply counts whatever the exit code is.
        if step.may_precede.has(Deeds::REFUSING_REPLY) && follows_reply(code, id) {
            continue;
        }
        let said = code.said_before(id);
        if step.handles_error && !mentions(&said, FAILS_CLOSED) {
            continue;
        }
        let uses = code.uses_at(id, |wiring| wiring.fate == Fate::Passed);
        let Some(event) = uses.iter().find(|own| needs_exit_2(own)).map(|own| own.event()) else {
            continue;
        };
        let follows_match =
            graph.conditions(id).next().is_some_and(|test| test.question.is_match() && test.answer);
        // Code that knows how to refuse means something else by its other exits.
        let is_guard = follows_match && !code.can_refuse() && !event.spec().stop_like;
        if (is_refusal(&said) || is_guard) && !mentions(&said, NO_REFUSAL) {
            let message = match event.spec().block {
                Block::Feedback => format!(
                    "exit {exit} tells the model nothing on {event}; only the user sees an error"
                ),
                _ => format!("exit {exit} does not block {event}, so the action goes ahead"),
            };
            report.add(code.at(&step.span), message, "exit with 2, and give the reason on stderr");
        }
    }
}

fn follows_reply(code: &Code, exit: StepId) -> bool {
    code.graph().since_branch(exit).any(|step| step.must_follow.has(Deeds::REPLY))
}

/// Looks for code that says that it blocks, and then succeeds.
fn check_successes(code: &Code, report: &mut Report<'_>) {
    let answers =
        Deeds::EXIT_2 | Deeds::EXIT_OTHER | Deeds::REPLY | Deeds::UNREAD_OUTPUT | Deeds::OPAQUE;
    for (id, step) in code.graph().iter() {
        let Act::Print(Sink::Stdout | Sink::Stderr, value) = &step.act else { continue };
        if step.may_follow.has(answers) || step.may_precede.has(Deeds::REPLY) || step.handles_error
        {
            continue;
        }
        if code.reply_at(id).is_some() || !claims_to_block(&value.to_text().without_holes()) {
            continue;
        }
        let uses = code.uses_at(id, |wiring| wiring.fate == Fate::Passed);
        let can_prevent =
            |own: &&&Use| own.is_alone && matches!(own.event().spec().block, Block::Prevents(_));
        if let Some(own) = uses.iter().find(can_prevent) {
            let message = format!(
                "this says that it blocks, but the hook then exits with 0, so {} goes ahead",
                own.event()
            );
            report.add(code.at(&step.span), message, "exit with 2, and give the reason on stderr");
        }
    }
}

/// Whether a hook can block, and not by just any failure.
fn needs_exit_2(own: &Use) -> bool {
    own.event().spec().block.takes_effect()
        && own.event() != Event::WorktreeCreate
        && !own.hook.handler.blocks_on_failure
        && !own.is_background()
}
