//! The usual slips in what a hook answers, named as they happen.

use serde_json::Value;

use super::interpret::names_missing_script;
use super::{Answer, Decision, Exit, Failure, Finished, Output, REPLY_FIELDS, Stdout, read};
use crate::event::Event;
use crate::hook::Hook;
use crate::json;
use hookwright_base::text;

/// What the hook's author probably did not intend.
pub(crate) fn hints(hook: &Hook, finished: &Finished, answer: &Answer) -> Vec<String> {
    let event = hook.event;
    let mut hints = Vec::new();
    let stdout = match finished {
        Finished::Exited(output) => {
            hints.extend(about_exit(event, output, answer));
            &output.stdout
        }
        Finished::Responded(text) | Finished::Returned(text) => text,
        Finished::Judged(_) | Finished::Failed(_) => return hints,
    };
    let stdout = text::trim(stdout);
    match read(stdout, event) {
        Stdout::Text(text) => hints.extend(about_text(text)),
        _ => {
            let ignored = json::parse(stdout).map(|reply| ignored_fields(event, &reply));
            hints.extend(ignored.into_iter().flatten().map(|(_, hint)| hint));
        }
    }
    hints
}

fn about_exit(event: Event, output: &Output, answer: &Answer) -> Option<String> {
    let block = event.spec().block;
    let stderr = text::trim(&output.stderr);
    let is_quiet = answer.decision == Decision::None;
    Some(match output.exit {
        Exit::Code(2) if event == Event::PermissionRequest && is_quiet => {
            "exit 2 does nothing on PermissionRequest; reply with `decision.behavior` \"deny\""
                .into()
        }
        Exit::Code(2) if !event.is_refusable() => {
            format!("exit 2 blocks nothing: {event} cannot be blocked")
        }
        Exit::Code(2)
            if answer.reason.is_none() && !is_quiet && !output.stdout.trim().is_empty() =>
        {
            "the reason for exit 2 is read from stderr, not stdout; add `>&2`".into()
        }
        Exit::Code(2)
            if !is_quiet && output.stdout.is_empty() && is_interpreters_complaint(stderr) =>
        {
            "the interpreter could not find the script, and its exit 2 counts as a block".into()
        }
        Exit::Code(code @ (1 | 3..=125))
            if block.takes_effect()
                && is_quiet
                && matches!(answer.failure, Some(Failure::Exit(_))) =>
        {
            format!("exit {code} does not block, so the action goes ahead; only exit 2 does")
        }
        Exit::Code(0) if is_quiet && holds_reply(stderr) => {
            "the JSON reply went to stderr, where it is ignored; print it on stdout".into()
        }
        _ => return None,
    })
}

/// Whether stderr is one short line such as `python3: can't open file …`.
fn is_interpreters_complaint(stderr: &str) -> bool {
    !stderr.contains('\n')
        && stderr.len() < 1000
        && stderr.contains(" open ")
        && names_missing_script(stderr)
}

fn about_text(text: &str) -> Option<String> {
    let slip = match (text.starts_with('{'), text.starts_with('[')) {
        _ if !holds_reply(text) => return None,
        (true, _) => "text after the JSON, or a missing `}`,",
        (_, true) if text.ends_with(']') => "an array around the JSON",
        _ => "text before the JSON",
    };
    Some(format!("{slip} makes all of stdout plain text, so the reply is ignored"))
}

fn holds_reply(text: &str) -> bool {
    let keys = ["\"decision\"", "\"hookSpecificOutput\"", "\"continue\"", "\"systemMessage\""];
    text.contains('{') && keys.iter().any(|key| text.contains(key))
}

/// The keys of a reply that are real, but not in that place or on that event, each with a hint.
pub fn ignored_fields(event: Event, reply: &Value) -> Vec<(String, String)> {
    let spec = event.spec();
    let is_top_level = |key: &str| REPLY_FIELDS.iter().any(|field| field.name == key);
    let is_specific = |key: &str| Event::ALL.iter().any(|other| other.spec().replies_with(key));
    let mut ignored = Vec::new();
    let mut add = |key: &str, hint| ignored.push((key.to_owned(), hint));
    for key in keys(reply).filter(|key| !is_top_level(key) && is_specific(key)) {
        let why = match spec.replies_with(key) {
            true => "at the top level; it belongs in `hookSpecificOutput`".into(),
            false => format!("on {event}"),
        };
        add(key, format!("`{key}` is ignored {why}"));
    }
    for key in keys(&reply["hookSpecificOutput"]).filter(|key| !spec.replies_with(key)) {
        if is_top_level(key) {
            let why = "in `hookSpecificOutput`; it belongs at the top level";
            add(key, format!("`{key}` is ignored {why}"));
        } else if is_specific(key) {
            add(key, format!("`{key}` is ignored on {event}"));
        }
    }
    if reply["decision"] == "block" && !spec.block.takes_effect() {
        add("decision", format!("`\"decision\": \"block\"` blocks nothing on {event}"));
    }
    if reply["continue"] == false && !spec.halts {
        add("continue", format!("`\"continue\": false` is ignored on {event}"));
    }
    ignored
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(|members| members.keys()).map(String::as_str)
}
