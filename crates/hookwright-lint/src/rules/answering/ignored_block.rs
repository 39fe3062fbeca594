//! A hook blocks on an event that cannot be blocked.

use hookwright_engine::Event;
use hookwright_engine::event::Block;

use crate::code::{Act, Code, Condition, Status};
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
    let Some(&event) =
        events.first().filter(|_| !events.iter().any(|event| event.spec().block.takes_effect()))
    else {
        return;
    };
    let facts = &code.facts;
    for (index, step) in facts.exits(2).filter(|_| !code.runs_in_background()) {
        let says_so = facts.before(index).any(
            |step| matches!(&step.act, Act::Print(_, text) if is_refusal(text) || mentions(text, "cannot start|abort|prevent")),
        );
        let is_denied = code.replies.iter().any(|reply| {
            reply.refuses() && facts.encloses(facts.steps[reply.step].block, step.block)
        });
        // Where the user is shown stderr, exit 2 is also the way to tell them something.
        let is_meant = says_so || event.spec().block == Block::Ignored;
        if is_meant && !is_denied && !facts.depends_on(step.block, Condition::Failure) {
            let help = match event {
                Event::PermissionRequest => {
                    "reply with `decision.behavior` \"deny\" in `hookSpecificOutput`, or use PreToolUse"
                }
                _ => {
                    "refuse on an event that can be blocked, such as PreToolUse or UserPromptSubmit"
                }
            };
            report.add(
                code.at(&step.span),
                format!("exit 2 blocks nothing on {event}, so the action goes ahead"),
                help,
            );
        }
    }
}
