//! A guard refuses with an exit code that does not block.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;
use hookwright_engine::event::Block;

use std::sync::Arc;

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

fn check(code: &Code, report: &mut Report<'_>) {
    let hooks = code.hooks(|wiring| wiring.status == Status::Passed);
    let is_guard = |hook: &&Arc<Hook>| {
        let can_block = matches!(hook.event.spec().block, Block::Prevents(_) | Block::Resumes)
            && hook.event != Event::WorktreeCreate;
        can_block && !hook.handler.blocks_on_failure && !hook.handler.action.is_background()
    };
    let Some(hook) = hooks.iter().find(is_guard) else { return };
    let (facts, refuses_elsewhere) = (&code.facts, code.refusal().is_some());
    for (index, step) in facts.steps.iter().enumerate() {
        let Act::Exit(Some(exit @ (1 | 3..))) = step.act else { continue };
        let said = Vec::from_iter(code.leading_to(index).filter_map(|it| match &it.act {
            Act::Print(Stream::Stdout | Stream::Stderr, text) => Some(text.as_str()),
            _ => None,
        }))
        .join("\n");
        let follows_match = facts.condition(step.block) == Some(Condition::InputMatches)
            && !refuses_elsewhere
            && !hook.event.spec().stop_like;
        let is_other = mentions(
            &said,
            "warn|non-blocking|usage:|not installed|invalid json|\"decision\"|hookspecificoutput",
        );
        if (is_refusal(&said) || follows_match)
            && !is_other
            && !facts.depends_on(step.block, Condition::Failure)
        {
            let message =
                format!("exit {exit} does not block {}, so the action goes ahead", hook.event);
            report.add(code.at(&step.span), message, "exit with 2, and give the reason on stderr");
        }
    }
}
