//! A reason or a reply goes to the wrong stream.

use hookwright_code::script::Language;
use hookwright_engine::config::Span;
use hookwright_engine::event::{Audience, Block};

use crate::code::{Act, Code, Deeds, Launch, Question, Role, Sink, Step, StepId, Wiring};
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::wording::speaks_to_model;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "wrong-stream",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A reason or a reply goes to the wrong stream.",
    explanation: "\
        With exit 2, Claude Code takes the reason from stderr, and a reason on stdout is lost: \
        the model is refused without being told why. That includes the report of a linter or a \
        test. A JSON reply is the other way round, and counts only on stdout. An exit with 2 \
        that gives no reason at all gets a note. A refused prompt's reason goes only to the user.",
    fix: Some("sends a shell's `echo` of the reason to stderr"),
    checks: &[Check::Code(check_reasons), Check::Code(check_replies), Check::Code(check_readers)],
};

/// Whether a hook that can block, and is waited for, gets to a step.
fn can_block_at(code: &Code, step: StepId) -> bool {
    let uses = code.uses_at(step, Wiring::speaks_for_hook);
    uses.iter().any(|own| own.event().spec().block.takes_effect())
        && !uses.iter().any(|own| own.is_background())
}

fn check_reasons(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    for (id, exit) in graph.exits(2) {
        if graph.before(id).any(|step| writes_to_stderr(step, code))
            || graph.since_branch(id).any(may_reply)
        {
            continue;
        }
        if !can_block_at(code, id) {
            continue;
        }
        let reasons: Vec<&Step> = graph.since_branch(id).filter(|step| prints_text(step)).collect();
        let message = "with exit 2 the reason is read from stderr, so nobody sees this one";
        if let Some(reason) = reasons.last() {
            let draft = report.add(code.at(&reason.span), message, "print it on stderr");
            // In a function, the same `echo` may serve other callers.
            let is_own = graph.steps.iter().filter(|step| step.span == reason.span).count() == 1;
            if is_own && graph.before(id).filter(|step| prints_text(step)).count() == 1 {
                draft.fix(to_stderr(code, &reason.span));
            }
        } else if let Some(check) = failed_check(code, id) {
            let message = "with exit 2 the reason is read from stderr, so the model does not see this check's report";
            report.add(code.at(&check.span()), message, "add `>&2` to it");
        } else if !exit
            .may_precede
            .has(Deeds::STDERR | Deeds::REPLY | Deeds::OPAQUE | Deeds::UNREAD_OUTPUT)
        {
            let message = "this refuses with nothing on stderr, so the model is not told why";
            report
                .add(code.at(&exit.span), message, "print a reason on stderr first")
                .severity(Severity::Note);
        }
    }
}

fn writes_to_stderr(step: &Step, code: &Code) -> bool {
    match &step.act {
        Act::Print(sink, _) => matches!(sink, Sink::Stderr | Sink::Unknown),
        Act::Launch(index) => code.facts.launches[*index].wiring.stdout == Sink::Stderr,
        _ => false,
    }
}

/// Whether a step may print a reply, which can carry the reason too.
fn may_reply(step: &Step) -> bool {
    match step.act {
        Act::Opaque => true,
        Act::Print(Sink::Stdout, _) => step.must_follow.has(Deeds::REPLY | Deeds::UNREAD_OUTPUT),
        _ => false,
    }
}

fn prints_text(step: &Step) -> bool {
    matches!(&step.act, Act::Print(Sink::Stdout, value) if value.known() != Some(""))
}

/// The check whose failure leads to an exit, if its report goes to stdout.
fn failed_check(code: &Code, exit: StepId) -> Option<&Launch> {
    let graph = code.graph();
    if graph.conditions(exit).next()?.question != Question::CheckPasses {
        return None;
    }
    let check = graph.before(exit).find_map(|step| match step.act {
        Act::Launch(index) => {
            Some(&code.facts.launches[index]).filter(|launch| launch.role == Role::Check)
        }
        _ => None,
    })?;
    // These also write their errors to stderr.
    let uses_stderr = matches!(check.name(), "cargo" | "go" | "make" | "just")
        && check.wiring.stderr == Sink::Stderr;
    (check.wiring.is_heard() && !uses_stderr).then_some(check)
}

/// Redirects a plain `echo`.
fn to_stderr(code: &Code, span: &Span) -> Option<Fix> {
    let written = code.excerpt.slice(span);
    if code.language != Language::Shell
        || !written.starts_with("echo ")
        || written.contains(['>', '<'])
    {
        return None;
    }
    code.excerpt.replace(span.end..span.end, " >&2")
}

fn check_replies(code: &Code, report: &mut Report<'_>) {
    for reply in code.replies.iter().filter(|reply| reply.sink == Sink::Stderr) {
        // JSON on stderr is otherwise the reason for a block, or a copy for a log.
        let step = &code.graph().steps[reply.step];
        let has_use = step.may_follow.has(Deeds::EXIT_2)
            || (step.may_follow | step.may_precede).has(Deeds::REPLY);
        let is_hooked = !code.uses_at(reply.step, Wiring::is_heard).is_empty();
        if reply.is_evident() && reply.json.is_ok() && !has_use && is_hooked {
            let message = "a reply counts only on stdout, so this one is ignored";
            report.add(code.at(&reply.span), message, "print it on stdout");
        }
    }
}

/// Looks for a refusal that is meant for the model, where only the user gets the reason.
fn check_readers(code: &Code, report: &mut Report<'_>) {
    for (id, exit) in code.graph().exits(2) {
        let events = code.events_at(id, Wiring::speaks_for_hook);
        if let [event] = events[..]
            && event.spec().block == Block::Prevents(Audience::User)
            && speaks_to_model(&code.said_before(id))
        {
            let message = format!(
                "exit 2 blocks {event} and tells only the user, so the model never gets this instruction"
            );
            report.add(code.at(&exit.span), message, "print it on stdout, and exit with 0");
        }
    }
}
