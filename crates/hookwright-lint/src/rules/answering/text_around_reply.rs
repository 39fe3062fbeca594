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
    if code.hooks(|wiring| wiring.is_heard).is_empty() {
        return;
    }
    let facts = &code.facts;
    let is_text = |step: &&Step| match &step.act {
        Act::Print(Stream::Stdout, text) => {
            !text.replace(HOLE, "").trim().is_empty() && !text.contains("\"async\"")
        }
        _ => false,
    };
    for reply in code.replies.iter().filter(|reply| reply.stream == Stream::Stdout) {
        let block = facts.steps[reply.step].block;
        let later = facts.steps[reply.step + 1..]
            .iter()
            .take(64)
            .take_while(|step| !matches!(step.act, Act::Exit(_) | Act::Call));
        let mut around =
            facts.before(reply.step).chain(later.filter(|step| facts.encloses(step.block, block)));
        if let Some(step) = around.find(is_text) {
            let message = "this shares stdout with a JSON reply, so Claude Code ignores the reply";
            report.add(
                code.at(&step.span),
                message,
                "print one reply on stdout, and all else on stderr",
            );
        }
    }
}
