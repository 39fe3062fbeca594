//! A reason or a reply goes to the wrong stream.

use hookwright_engine::trust::scripts::Language;

use crate::code::{Act, Code, HOLE, Status, Step, Stream};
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
    if !events.iter().any(|event| event.spec().block.takes_effect()) || code.runs_in_background() {
        return;
    }
    let facts = &code.facts;
    let builds_replies = mentions(code.text(), "decision");
    for (index, exit) in facts.exits(2) {
        let before = Vec::from_iter(facts.before(index));

        let may_explain = |step: &&Step| match &step.act {
            Act::Print(Stream::Stderr, _) => true,
            Act::Print(Stream::Stdout, text) => {
                text.trim_start().starts_with('{') || text == HOLE && builds_replies
            }
            Act::Call => step.block == exit.block,
            _ => false,
        };
        let reason = code
            .leading_to(index)
            .find(|step| matches!(&step.act, Act::Print(Stream::Stdout, text) if !text.is_empty()));
        let Some(reason) = reason.filter(|_| !before.iter().any(may_explain)) else { continue };
        let written = code.excerpt.slice(&reason.span);
        let is_echo = code.language == Language::Shell
            && written.starts_with("echo ")
            && !written.contains(['>', '<']);
        let is_only =
            before.iter().filter(|step| matches!(step.act, Act::Print(Stream::Stdout, _))).count()
                == 1;
        let fix = code
            .excerpt
            .replace(reason.span.end..reason.span.end, " >&2")
            .filter(|_| is_echo && is_only);
        let message = "with exit 2 the reason is read from stderr, so nobody sees this one";
        report.add(code.at(&reason.span), message, "print it on stderr").fix(fix);
    }
    let exits_with_2 = facts.exits(2).next().is_some()
        || code.replies.iter().any(|reply| reply.stream == Stream::Stdout);
    for reply in code
        .replies
        .iter()
        .filter(|reply| reply.stream == Stream::Stderr && reply.json.is_ok() && !exits_with_2)
    {
        report.add(
            code.at(&reply.span),
            "a reply counts only on stdout, so this one is ignored",
            "print it on stdout",
        );
    }
}
