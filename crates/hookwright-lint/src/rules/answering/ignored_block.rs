//! A hook blocks on an event that cannot be blocked.

use std::collections::HashSet;

use hookwright_engine::Event;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Condition, Status, Step};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{is_refusal, mentions};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-block",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A hook blocks on an event that cannot be blocked.",
    explanation: "\
        Exit 2 and `\"decision\": \"block\"` stop nothing on events that only report, such as \
        Notification or SessionEnd. PermissionRequest ignores them too, and takes \
        `{\"hookSpecificOutput\": {\"hookEventName\": \"PermissionRequest\", \"decision\": \
        {\"behavior\": \"deny\"}}}`.",
    fix: None,
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let events = code.events(|wiring| wiring.status == Status::Passed);
    let Some(&event) = events.first() else { return };
    if events.iter().any(|event| event.spec().block.takes_effect()) || code.runs_in_background() {
        return;
    }
    let help = match event {
        Event::PermissionRequest => {
            "reply with `decision.behavior` \"deny\" in `hookSpecificOutput`, or use PreToolUse"
        }
        _ => "refuse on an event that can be blocked, such as PreToolUse or UserPromptSubmit",
    };
    let facts = &code.facts;
    let refusals = code.replies.iter().filter(|reply| reply.refuses());
    let denying: HashSet<_> = refusals.map(|reply| facts.steps[reply.step].block).collect();
    for (index, step) in facts.exits(2) {
        // Where the user is shown stderr, exit 2 is also the way to tell them something.
        let is_meant = event.spec().block == Block::Ignored || facts.before(index).any(says_no);
        let is_denied = facts.outward(step.block).any(|block| denying.contains(&block));
        if is_meant && !is_denied && !facts.depends_on(step.block, Condition::Failure) {
            let message = format!("exit 2 blocks nothing on {event}, so the action goes ahead");
            report.add(code.at(&step.span), message, help);
        }
    }
}

fn says_no(step: &Step) -> bool {
    let Act::Print(_, text) = &step.act else { return false };
    is_refusal(text) || mentions(text, "cannot start|abort|prevent")
}
