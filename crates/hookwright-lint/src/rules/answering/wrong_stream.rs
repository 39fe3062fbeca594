//! A reason or a reply goes to the wrong stream.

use hookwright_engine::config::Span;
use hookwright_engine::trust::scripts::Language;

use crate::code::{Act, Code, HOLE, Status, Step, Stream};
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::mentions;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "wrong-stream",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A reason or a reply goes to the wrong stream.",
    explanation: "\
        With exit 2, Claude Code takes the reason from stderr, and a reason on stdout is lost: \
        the model is refused without being told why. A JSON reply is the other way round, and \
        counts only on stdout.",
    fix: Some("sends a shell's `echo` of the reason to stderr"),
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let events = code.events(|wiring| wiring.is_heard && wiring.status == Status::Passed);
    if events.iter().any(|event| event.spec().block.takes_effect()) && !code.runs_in_background() {
        check_reasons(code, report);
        check_replies(code, report);
    }
}

fn check_reasons(code: &Code, report: &mut Report<'_>) {
    let builds_replies = mentions(code.text(), "decision");
    for (index, exit) in code.facts.exits(2) {
        let may_explain = |step: &Step| match &step.act {
            Act::Print(Stream::Stderr, _) => true,
            Act::Print(Stream::Stdout, text) => {
                text.trim_start().starts_with('{') || text == HOLE && builds_replies
            }
            Act::Call => step.block == exit.block,
            _ => false,
        };
        let reason = code.leading_to(index).find(|it| printed(it).is_some_and(|it| !it.is_empty()));
        if let Some(reason) = reason.filter(|_| !code.facts.before(index).any(may_explain)) {
            let is_only = code.facts.before(index).filter_map(printed).count() == 1;
            let fix = to_stderr(code, &reason.span).filter(|_| is_only);
            let message = "with exit 2 the reason is read from stderr, so nobody sees this one";
            report.add(code.at(&reason.span), message, "print it on stderr").fix(fix);
        }
    }
}

/// What a step prints on stdout.
fn printed(step: &Step) -> Option<&str> {
    if let Act::Print(Stream::Stdout, text) = &step.act { Some(text) } else { None }
}

/// Redirects a plain `echo`.
fn to_stderr(code: &Code, span: &Span) -> Option<Fix> {
    let written = code.excerpt.slice(span);
    let is_echo = code.language == Language::Shell && written.starts_with("echo ");
    code.excerpt
        .replace(span.end..span.end, " >&2")
        .filter(|_| is_echo && !written.contains(['>', '<']))
}

fn check_replies(code: &Code, report: &mut Report<'_>) {
    // JSON on stderr is then the reason for a block, or a copy for a log.
    if code.facts.exits(2).next().is_some() || code.replies_on(Stream::Stdout).next().is_some() {
        return;
    }
    for reply in code.replies_on(Stream::Stderr).filter(|reply| reply.json.is_ok()) {
        let message = "a reply counts only on stdout, so this one is ignored";
        report.add(code.at(&reply.span), message, "print it on stdout");
    }
}
