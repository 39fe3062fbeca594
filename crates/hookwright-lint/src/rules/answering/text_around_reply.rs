//! Other output spoils a reply.

use crate::code::{Act, Code, HOLE, Step, Stream};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "text-around-reply",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "Other output spoils a reply.",
    explanation: "\
        Stdout is a reply only if all of it is one JSON object. With a line of text before or \
        after, Claude Code takes it for plain text and ignores the decision. Print messages on \
        stderr.",
    fix: None,
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    if !code.is_hooked(|wiring| wiring.is_heard) {
        return;
    }
    for reply in code.replies_on(Stream::Stdout) {
        let mut around = code.facts.before(reply.step).chain(code.facts.after(reply.step));
        if let Some(step) = around.find(|step| prints_text(step)) {
            let message = "this shares stdout with a JSON reply, so Claude Code ignores the reply";
            let help = "print one reply on stdout, and all else on stderr";
            report.add(code.at(&step.span), message, help);
        }
    }
}

/// Whether a step surely prints something, other than the line that sends a hook to the background.
fn prints_text(step: &Step) -> bool {
    let Act::Print(Stream::Stdout, text) = &step.act else { return false };
    !text.replace(HOLE, "").trim().is_empty() && !text.contains("\"async\"")
}
