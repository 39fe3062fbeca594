//! Who gets each thing that a hook printed.
//!
//! Nothing here works the protocol out a second time: a text has reached someone if the outcome
//! holds it. Only the advice on text that reached nobody knows about events.

use hookwright_base::json;
use hookwright_engine::config::{HandlerType, Hook};
use hookwright_engine::event::Audience;
use hookwright_engine::outcome::Run;
use hookwright_engine::reply::{Failure, REPLY_FIELDS};
use hookwright_engine::{Decision, Event, Outcome};
use serde_json::{Map, Value};

/// The fields of a reply that hold words for someone, as pointers.
const TEXT_FIELDS: [&str; 6] = [
    "/reason",
    "/stopReason",
    "/systemMessage",
    "/hookSpecificOutput/permissionDecisionReason",
    "/hookSpecificOutput/decision/message",
    "/hookSpecificOutput/additionalContext",
];

/// One thing that a hook printed. Its texts are not yet safe for a terminal.
pub enum Said {
    /// It is part of the outcome, as this sentence says.
    Delivered { sentence: String, text: String },
    /// It is not, and is shown whole.
    Undelivered { name: String, text: String, note: String },
}

/// All that a hook printed, taken apart.
pub fn said(hook: &Hook, run: &Run, outcome: &Outcome) -> Vec<Said> {
    let mut parts = Vec::new();
    let stdout = run.stdout.trim();
    let is_invalid = matches!(run.failure, Some(Failure::Reply(_)));
    match json::parse(stdout) {
        _ if stdout.is_empty() => {}
        Ok(reply)
            if matches!(hook.handler.action.kind(), HandlerType::Prompt | HandlerType::Agent) =>
        {
            parts.extend(field("the judge's reason", &reply["reason"], outcome, || None));
        }
        Ok(Value::Object(reply)) if !is_invalid => parts = of_reply(reply, run, outcome),
        _ => parts.push(of_plain_stdout(stdout, run, outcome)),
    }
    let stderr = run.stderr.trim();
    if !stderr.is_empty() {
        parts.push(of_stderr(stderr, run, outcome));
    }
    parts
}

/// Who is given this text, which may be only the start of what the hook printed.
fn audience(text: &str, outcome: &Outcome) -> Option<&'static str> {
    let holds = |delivered: &String| match text.trim().strip_suffix('…') {
        Some(start) => delivered.contains(start.lines().next().unwrap_or_default()),
        // The reason of a hook that must not fail has a line of ours before its stderr.
        None => delivered.trim() == text.trim() || delivered.ends_with(&format!("\n{text}")),
    };
    match (outcome.to_model.iter().any(holds), outcome.to_user.iter().any(holds)) {
        (true, true) => Some("the model and the user"),
        (true, false) => Some("the model"),
        (false, true) => Some("the user"),
        (false, false) => None,
    }
}

fn delivered(name: &str, text: &str, outcome: &Outcome) -> Option<Said> {
    let sentence = format!("{name} goes to {}", audience(text, outcome)?);
    Some(Said::Delivered { sentence, text: text.into() })
}

fn undelivered(name: &str, text: &str, why: Option<String>) -> Said {
    let note = match why {
        Some(why) => format!("nobody gets this: {why}"),
        None => "nobody gets this".to_owned(),
    };
    Said::Undelivered { name: name.into(), text: text.into(), note }
}

fn fact(sentence: impl Into<String>) -> Said {
    Said::Delivered { sentence: sentence.into(), text: String::new() }
}

fn field(
    name: &str,
    value: &Value,
    outcome: &Outcome,
    why: impl FnOnce() -> Option<String>,
) -> Option<Said> {
    let text = value.as_str().filter(|text| !text.trim().is_empty())?;
    Some(delivered(name, text, outcome).unwrap_or_else(|| undelivered(name, text, why())))
}

fn of_reply(reply: Map<String, Value>, run: &Run, outcome: &Outcome) -> Vec<Said> {
    let event = outcome.event;
    let reply = Value::Object(reply);
    let mut parts = Vec::new();
    for pointer in TEXT_FIELDS {
        let name = pointer.rsplit('/').next().unwrap_or_default();
        let value = reply.pointer(pointer).unwrap_or(&Value::Null);
        let shown = match name {
            "reason" | "permissionDecisionReason" | "message" => "its reason".to_owned(),
            _ => format!("`{name}`"),
        };
        parts.extend(field(&shown, value, outcome, || why_unheard(name, run, outcome)));
    }
    let is_hinted = |key: &str| run.hints.iter().any(|hint| hint.contains(&format!("`{key}`")));
    let mut stray = |key: &str, value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // A hint names a real field that is only in the wrong place, and says where it belongs.
        let why = (!is_hinted(key)).then(|| "a reply has no such field".to_owned());
        parts.push(undelivered(&format!("`{key}`"), &text, why));
    };
    for (key, value) in reply.as_object().into_iter().flatten() {
        if key != "hookSpecificOutput" && !REPLY_FIELDS.iter().any(|field| field.name == key) {
            stray(key, value);
        }
    }
    let mut effects = Vec::new();
    for (key, value) in reply["hookSpecificOutput"].as_object().into_iter().flatten() {
        let is_shown = matches!(
            key.as_str(),
            "hookEventName"
                | "decision"
                | "permissionDecision"
                | "permissionDecisionReason"
                | "additionalContext"
        );
        if is_shown {
            continue;
        }
        if event.spec().replies_with(key) {
            effects.push(format!("`{key}`"));
        } else {
            stray(key, value);
        }
    }
    if !effects.is_empty() {
        parts.push(fact(format!("it sets {}", effects.join(", "))));
    }
    parts
}

/// Why a field of a valid reply reached nobody, unless a hint says so already.
fn why_unheard(name: &str, run: &Run, outcome: &Outcome) -> Option<String> {
    let event = outcome.event;
    if run.hints.iter().any(|hint| hint.contains(&format!("`{name}`"))) {
        return None;
    }
    Some(match name {
        "systemMessage" => format!("it is dropped on {event}"),
        "stopReason" => "it is shown only with `\"continue\": false`".into(),
        "additionalContext" if !event.spec().takes_context => format!("{event} takes no context"),
        "additionalContext" => "the model is not called after this outcome".into(),
        _ if run.decision == Decision::None => "a reason counts only with a decision".into(),
        _ if run.decision != outcome.decision => {
            format!("another hook's {} outranks it", outcome.decision)
        }
        _ => format!("the reason for a block is not shown on {event}"),
    })
}

fn of_plain_stdout(text: &str, run: &Run, outcome: &Outcome) -> Said {
    let event = outcome.event;
    let succeeded = run.failure.is_none() && run.exit.is_none_or(|exit| exit.code() == Some(0));
    if succeeded && event == Event::WorktreeCreate {
        return fact("the last line of stdout is the worktree's path");
    }
    if run.failure.is_none() && text.starts_with('{') && text.ends_with('…') {
        return fact("its reply is too long to take apart here; the outcome has what it says");
    }
    if succeeded && let Some(said) = delivered("stdout", text, outcome) {
        return said;
    }
    // A failure and its hints say what went wrong.
    if !succeeded || !run.hints.is_empty() {
        return undelivered("stdout", text, None);
    }
    let why = if event.spec().text_is_context {
        "the model is not called after this outcome".to_owned()
    } else {
        format!("plain text is not context on {event}{}", advice(event))
    };
    undelivered("stdout", text, Some(why))
}

fn of_stderr(text: &str, run: &Run, outcome: &Outcome) -> Said {
    let event = outcome.event;
    let is_exit_2 = run.exit.and_then(|exit| exit.code()) == Some(2);
    if (is_exit_2 || run.failure.is_some())
        && let Some(said) = delivered("stderr", text, outcome)
    {
        return said;
    }
    if run.failure.is_some() {
        let note = "the model does not get this; at most, the user sees it as a hook error";
        return Said::Undelivered { name: "stderr".into(), text: text.into(), note: note.into() };
    }
    let why = if !run.hints.is_empty() {
        None
    } else if !is_exit_2 {
        Some(format!("stderr counts only with exit 2{}", advice(event)))
    } else if outcome.reasons.iter().any(|reason| reason.trim() == text) {
        Some(format!("the reason for a block is not shown on {event}"))
    } else {
        Some("the reason in its reply takes its place".to_owned())
    };
    undelivered("stderr", text, why)
}

/// How a hook can be heard on this event, as a clause to append.
fn advice(event: Event) -> String {
    let spec = event.spec();
    let mut ways = Vec::new();
    if spec.takes_context {
        ways.push("`additionalContext` for the model");
    }
    match spec.system_message {
        Audience::User => ways.push("`systemMessage` for the user"),
        Audience::Model => ways.push("`systemMessage` for the model"),
        Audience::Nobody => {}
    }
    if ways.is_empty() { String::new() } else { format!("; reply with {}", ways.join(", or ")) }
}
