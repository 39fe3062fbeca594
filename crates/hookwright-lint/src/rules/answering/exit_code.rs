//! A guard refuses with an exit code that does not block.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Condition, Status, Stream};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{is_refusal, mentions};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "exit-code",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A guard refuses with an exit code that does not block.",
    explanation: "\
        Only exit 2 blocks. With exit 1, or any other, Claude Code notes that the hook failed \
        and goes ahead. An exit is reported where the code says that it is refusing, or has just \
        found a pattern in the input. Exit with 2, or give the handler `\"onFailure\": \
        \"block\"`.",
    fix: None,
    check: Check::Code(check),
};

/// What code says when it fails for another reason than to refuse.
const NO_REFUSAL: &str =
    "warn|non-blocking|usage:|not installed|invalid json|\"decision\"|hookspecificoutput";

fn check(code: &Code, report: &mut Report<'_>) {
    let hooks = code.hooks(|wiring| wiring.status == Status::Passed);
    let Some(event) = hooks.iter().find(|hook| needs_exit_2(hook)).map(|hook| hook.event) else {
        return;
    };
    let facts = &code.facts;
    // Code that knows how to refuse means something else by its other exits.
    let matches_refuse = code.refusal().is_none() && !event.spec().stop_like;
    for (index, step) in facts.steps.iter().enumerate() {
        let Act::Exit(Some(exit @ (1 | 3..))) = step.act else { continue };
        let said = said_with(code, index);
        let follows_match = facts.condition(step.block) == Some(Condition::InputMatches);
        if (is_refusal(&said) || follows_match && matches_refuse)
            && !mentions(&said, NO_REFUSAL)
            && !facts.depends_on(step.block, Condition::Failure)
        {
            let message = format!("exit {exit} does not block {event}, so the action goes ahead");
            report.add(code.at(&step.span), message, "exit with 2, and give the reason on stderr");
        }
    }
}

/// Whether a hook can block, and not by just any failure.
fn needs_exit_2(Hook { event, handler, .. }: &Hook) -> bool {
    matches!(event.spec().block, Block::Prevents(_) | Block::Resumes)
        && *event != Event::WorktreeCreate
        && !handler.blocks_on_failure
        && !handler.action.is_background()
}

/// What the code prints on its way to the exit at `index`.
fn said_with(code: &Code, index: usize) -> String {
    let texts = code.leading_to(index).filter_map(|step| match &step.act {
        Act::Print(Stream::Stdout | Stream::Stderr, text) => Some(text.as_str()),
        _ => None,
    });
    Vec::from_iter(texts).join("\n")
}
