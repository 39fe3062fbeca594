//! A reason does not go with its decision.

use hookwright_engine::Event;
use hookwright_engine::event::{Audience, Block};

use crate::code::{Code, Deeds, Printed, Wiring, base_name};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "lost-reason",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A reason does not go with its decision.",
    explanation: "\
        Each decision has its own field for the reason: `permissionDecisionReason` for \
        `permissionDecision`, `reason` for `\"decision\": \"block\"`, and `stopReason` for \
        `\"continue\": false`. The model does not get a reason that is in another field, and \
        `systemMessage` reaches only the user. A reason with no decision does nothing: to keep \
        the agent working on Stop, write `\"decision\": \"block\"`, not `\"continue\": true`.",
    fix: None,
    checks: &[Check::Code(check)],
};

const PERMISSION: &str = "/hookSpecificOutput/permissionDecision";
const PERMISSION_REASON: &str = "/hookSpecificOutput/permissionDecisionReason";

fn check(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers() {
        let events = code.events_at(reply.step, Wiring::is_heard);
        let faults: Option<Vec<_>> =
            events.iter().map(|event| fault(reply, *event, code)).collect();
        if let Some([(message, help), ..]) = faults.as_deref() {
            report.add(code.at(&reply.span), message, *help);
        }
    }
}

/// What is wrong with a reply's reason, and the help.
fn fault(reply: &Printed, event: Event, code: &Code) -> Option<(String, &'static str)> {
    let block = event.spec().block;
    if reply.error(event).is_some() || !block.takes_effect() {
        return None;
    }
    let step = &code.graph().steps[reply.step];
    // With exit 2, stderr can give the reason and the exit can give the decision.
    let exits_with_2 = step.may_follow.has(Deeds::EXIT_2);
    let uses_stderr = exits_with_2 && (step.may_follow | step.may_precede).has(Deeds::STDERR);
    let has_text =
        |pointer: &&str| reply.get(pointer).as_str().is_some_and(|text| !text.is_empty());
    let elsewhere =
        |pointers: &[&'static str]| pointers.iter().copied().find(has_text).map(base_name);
    let blocks = reply.get("/decision") == "block";

    if blocks && reply.get("/continue") == false && block == Block::Resumes {
        let message =
            "`\"continue\": false` outranks the block, so the agent stops instead of going on";
        return Some((message.into(), "remove `continue`"));
    }
    let has_context = !reply.lacks("/hookSpecificOutput/additionalContext");
    if reply.get(PERMISSION) == "deny"
        && reply.lacks(PERMISSION_REASON)
        && !blocks
        && !uses_stderr
        && !has_context
    {
        let field = elsewhere(&[
            "/systemMessage",
            "/reason",
            "/stopReason",
            "/hookSpecificOutput/reason",
            "/hookSpecificOutput/message",
        ])?;
        let message =
            format!("the model is refused without being told why, since it does not get `{field}`");
        return Some((message, "put the reason in `permissionDecisionReason`"));
    }
    if blocks
        && reply.lacks("/reason")
        && reply.lacks(PERMISSION_REASON)
        && !uses_stderr
        && !has_context
    {
        let field = elsewhere(&["/systemMessage", "/stopReason"]);
        let message = match field {
            Some(field) if block != Block::Prevents(Audience::User) => {
                format!(
                    "the model is refused without being told why, since it does not get `{field}`"
                )
            }
            None if block == Block::Resumes => {
                "the agent is sent back with no `reason`, so it does not know what to do".into()
            }
            _ => return None,
        };
        return Some((message, "put the reason in `reason`"));
    }
    let decides = !reply.lacks("/decision")
        || !reply.lacks(PERMISSION)
        || reply.has("/permissionDecision")
        || exits_with_2;
    if decides || reply.is_unknown("/continue") {
        return None;
    }
    if reply.get("/continue") == false {
        if !reply.lacks("/stopReason") {
            return None;
        }
        let field = elsewhere(&["/reason"])?;
        let message =
            format!("`\"continue\": false` halts the agent, and nobody gets its `{field}`");
        return Some((
            message,
            "to refuse, write \"decision\": \"block\"; to halt, give a `stopReason`",
        ));
    }
    let field = elsewhere(&["/reason", PERMISSION_REASON, "/stopReason"])?;
    let message =
        format!("this has a `{field}` but no decision, so it blocks nothing and nobody reads it");
    Some((message, "add \"decision\": \"block\", or give the text as `additionalContext`"))
}
