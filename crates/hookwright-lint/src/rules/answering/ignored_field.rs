//! A reply has a field that Claude Code ignores.

use hookwright_engine::Event;
use hookwright_engine::event::Audience;
use hookwright_engine::reply::{REPLY_FIELDS, ignored_fields};
use serde_json::Value as Json;

use crate::code::{Code, Printed, Question};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{closest, fold, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-field",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A reply has a field that Claude Code ignores.",
    explanation: "\
        `permissionDecision`, `additionalContext` and each event's other own fields go inside \
        `hookSpecificOutput`; `decision`, `continue` and `systemMessage` go outside it. A field \
        is ignored without a word if it is in the wrong place, misspelt, or on an event that \
        lacks it. So are the fields of other agents, such as `permission`, and made-up ones, \
        such as `block` or `message`.",
    fix: None,
    checks: &[Check::Code(check)],
};

/// What people mean by a key that Claude Code does not have.
#[derive(Clone, Copy)]
enum Intent {
    /// To refuse, if its value says so.
    Refuse,
    /// To say something.
    Tell,
    Rewrite,
}

fn intent(key: &str) -> Option<Intent> {
    match &*fold(key) {
        "permission" | "block" | "blocked" | "deny" | "denied" | "cancel" | "allow" | "allowed"
        | "approve" | "approved" | "action" | "status" | "result" | "ok" | "proceed" => {
            Some(Intent::Refuse)
        }
        "message"
        | "usermessage"
        | "agentmessage"
        | "followupmessage"
        | "feedback"
        | "context"
        | "warning"
        | "contextmodification"
        | "systemprompt"
        | "instructions"
        | "output"
        | "suggestion"
        | "reminder"
        | "content"
        | "addtoprompt" => Some(Intent::Tell),
        "modifiedargs" | "modifiedinput" | "modifiedtoolinput" | "toolinput"
        | "updatedtoolinput" | "prompt" | "updatedprompt" | "modifiedprompt" => {
            Some(Intent::Rewrite)
        }
        _ => None,
    }
}

fn check(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers() {
        let events = code.events_of(reply);
        let Some(&event) = events.first() else { continue };
        if reply.error(event).is_some()
            || events.iter().any(|event| slips(*event, reply).is_empty())
        {
            continue;
        }
        // Where a program is missing, there may be nothing better to do than to try.
        let condition = code.graph().conditions(reply.step).next();
        let is_fallback =
            condition.is_some_and(|test| test.question == Question::Exists && !test.answer);
        if is_fallback && reply.keys("").eq(["systemMessage"]) {
            continue;
        }
        // Some hooks say the same in two places, to suit several releases.
        let is_also_placed_rightly = |key: &str| {
            let mut keys = code.answers().flat_map(|other| other.keys("/hookSpecificOutput"));
            keys.any(|own| event.spec().replies_with(own) && fold(own) == fold(key))
        };
        if let Some((_, message)) =
            slips(event, reply).into_iter().find(|(key, _)| !is_also_placed_rightly(key))
        {
            report.add(code.at(&reply.span), message, help(event));
        }
    }
}

fn help(event: Event) -> String {
    let spec = event.spec();
    let own: Vec<&str> = spec.reply.iter().map(|field| field.name).collect();
    let mut parts = Vec::new();
    if !own.is_empty() {
        parts.push(format!(
            "on {event}, `hookSpecificOutput` takes hookEventName and: {}",
            own.join(", ")
        ));
    }
    if spec.block.takes_effect() && !own.contains(&"permissionDecision") {
        parts.push("to block, write \"decision\": \"block\" and a `reason`".into());
    }
    if spec.system_message == Audience::User {
        parts.push("`systemMessage` reaches the user".into());
    }
    if parts.is_empty() { format!("{event} takes no answer") } else { parts.join("; ") }
}

/// The keys of a reply that are ignored, each with a message.
fn slips(event: Event, reply: &Printed) -> Vec<(String, String)> {
    let spec = event.spec();
    let mut slips = Vec::new();
    if reply.is_evident() {
        slips = ignored_fields(event, reply.get(""));
        slips.extend(misspelt(event, reply));
    }
    if reply.has("/systemMessage") && spec.system_message == Audience::Nobody {
        slips.push((
            "systemMessage".into(),
            format!("`systemMessage` is dropped on {event}, so nobody sees this"),
        ));
    }
    if reply.has("/hookSpecificOutput/additionalContext")
        && spec.replies_with("additionalContext")
        && !spec.takes_context
    {
        slips.push((
            String::new(),
            format!("`additionalContext` does not reach the model on {event}"),
        ));
    }
    slips.extend(foreign(event, reply));
    slips
}

fn misspelt(event: Event, reply: &Printed) -> Option<(String, String)> {
    let known: Vec<&str> =
        REPLY_FIELDS.iter().chain(event.spec().reply).map(|field| field.name).collect();
    // A short key near a real one is as likely the hook's own.
    let is_suspect = |key: &&str| !known.contains(key) && key.len() > "reasons".len();
    reply.keys("").chain(reply.keys("/hookSpecificOutput")).filter(is_suspect).find_map(|key| {
        let meant = closest(key, known.iter().copied())?;
        Some((key.to_owned(), format!("{} is ignored; the field is `{meant}`", quoted(key))))
    })
}

/// A key of another agent's, or a made-up one, whose work no real key of the reply does.
fn foreign(event: Event, reply: &Printed) -> Option<(String, String)> {
    let has_any = |pointers: &[&str]| pointers.iter().any(|pointer| !reply.lacks(pointer));
    let decides = has_any(&[
        "/decision",
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision",
    ]);
    let tells = has_any(&[
        "/reason",
        "/stopReason",
        "/systemMessage",
        "/hookSpecificOutput/additionalContext",
        "/hookSpecificOutput/permissionDecisionReason",
        "/hookSpecificOutput/decision",
    ]);
    for object in ["", "/hookSpecificOutput"] {
        for key in reply.keys(object).filter(|key| !event.spec().replies_with(key)) {
            let value = reply.get(&format!("{object}/{key}"));
            let effect = match intent(key) {
                Some(Intent::Refuse) if !decides && says_no(key, value) => "this refuses nothing",
                Some(Intent::Tell)
                    if !tells && value.as_str().is_some_and(|text| !text.is_empty()) =>
                {
                    "nobody gets this text"
                }
                Some(Intent::Rewrite) if !has_any(&["/hookSpecificOutput/updatedInput"]) => {
                    "this changes nothing"
                }
                _ => continue,
            };
            return Some((
                key.to_owned(),
                format!("Claude Code's replies have no field {}, so {effect}", quoted(key)),
            ));
        }
    }
    None
}

fn says_no(key: &str, value: &Json) -> bool {
    match value {
        Json::Bool(is_set) => {
            *is_set == matches!(key, "block" | "blocked" | "deny" | "denied" | "cancel")
        }
        _ => matches!(
            value.as_str(),
            Some("deny" | "denied" | "block" | "blocked" | "reject" | "ask")
        ),
    }
}
