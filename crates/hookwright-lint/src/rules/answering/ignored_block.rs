//! A hook blocks on an event that cannot be blocked.

use hookwright_engine::Event;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Deeds, Fate, Step, StepId};
use crate::report::Report;
use crate::rule::Check;
use crate::wording::{claims_to_block, is_refusal, mentions};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-block",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A hook blocks on an event that cannot be blocked.",
    explanation: "\
        Exit 2 and `\"decision\": \"block\"` stop nothing on events that only report, such as \
        Notification or SessionEnd. On PostToolUse the tool has already run. PermissionRequest \
        ignores them too, and takes `{\"hookSpecificOutput\": {\"hookEventName\": \
        \"PermissionRequest\", \"decision\": {\"behavior\": \"deny\"}}}`.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    for (id, step) in graph.exits(2) {
        let uses = code.uses_at(id, |wiring| wiring.fate == Fate::Passed);
        let Some(event) = uses.first().map(|own| own.event()) else { continue };
        if step.handles_error || uses.iter().any(|own| own.is_background()) {
            continue;
        }
        if uses.iter().all(|own| own.event() == Event::PostToolUse) && guards_the_call(code, id) {
            let message = "on PostToolUse the tool has already run, so this prevents nothing";
            report
                .add(code.at(&step.span), message, "move the hook to PreToolUse")
                .severity(Severity::Warning);
        }
        if uses.iter().any(|own| own.event().spec().block.takes_effect()) {
            continue;
        }
        // Where the user is shown stderr, exit 2 is also the way to tell them something.
        let says_no =
            |text: &str| is_refusal(text) || mentions(text, &["cannot start", "abort", "prevent"]);
        let is_meant = event.spec().block == Block::Ignored || says(graph.before(id), says_no);
        let is_denied = graph.before(id).any(|step| step.must_follow.has(Deeds::REFUSING_REPLY));
        if is_meant && !is_denied {
            let message = format!("exit 2 blocks nothing on {event}, so the action goes ahead");
            report.add(code.at(&step.span), message, help(event));
        }
    }
}

fn help(event: Event) -> &'static str {
    match event {
        Event::PermissionRequest => {
            "reply with `decision.behavior` \"deny\" in `hookSpecificOutput`, or use PreToolUse"
        }
        _ => "refuse on an event that can be blocked, such as PreToolUse or UserPromptSubmit",
    }
}

/// Whether an exit depends only on the call's arguments, and says that the call is blocked.
fn guards_the_call(code: &Code, exit: StepId) -> bool {
    let graph = code.graph();
    let follows_match =
        graph.conditions(exit).next().is_some_and(|test| test.question.is_match() && test.answer);
    let reads_result = code.facts.fields.iter().any(|read| read.path[0] == "tool_response");
    follows_match && !reads_result && says(graph.since_branch(exit), claims_to_block)
}

fn says<'g>(mut steps: impl Iterator<Item = &'g Step>, is_it: impl Fn(&str) -> bool) -> bool {
    steps.any(|step| matches!(&step.act, Act::Print(_, value) if is_it(value.to_text().as_str())))
}
