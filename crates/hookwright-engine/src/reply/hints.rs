//! The usual slips in what a hook answers, named as they happen.

use serde_json::Value;

use super::interpret::names_missing_script;
use super::{Answer, Decision, Exit, Failure, Finished, Output, REPLY_FIELDS, Stdout, read};
use crate::event::{Block, Event};
use crate::hook::Hook;
use hookwright_base::json;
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
    if let Stdout::Text(text) = read(stdout, event) {
        hints.extend(about_text(text));
    } else if let Ok(reply) = json::parse(stdout) {
        hints.extend(ignored_fields(event, &reply).into_iter().map(|(_, hint)| hint));
    }
    hints
}

fn about_exit(event: Event, output: &Output, answer: &Answer) -> Option<String> {
    let Exit::Code(code) = output.exit else { return None };
    let decides_nothing = answer.decision == Decision::None;
    let went_ahead = decides_nothing
        && event.spec().block.takes_effect()
        && matches!(answer.failure, Some(Failure::Exit(_)));
    match code {
        0 if decides_nothing && holds_reply(&output.stderr) => {
            Some("the JSON reply went to stderr, where it is ignored; print it on stdout".into())
        }
        2 => about_exit_2(event, output, answer),
        // Higher codes are the shell's own, and say that the hook did not start or was killed.
        1 | 3..=125 if went_ahead && !has_crashed(&output.stderr) => {
            Some(format!("exit {code} does not block, {}", without_a_block(event)))
        }
        _ => None,
    }
}

/// Whether a hook broke down by itself, and so did not choose its exit code to refuse something.
fn has_crashed(stderr: &str) -> bool {
    const SIGNS: [&str; 8] = [
        "Traceback (most recent call last)",
        "SyntaxError",
        "\nNode.js v",
        "No such file or directory",
        "Permission denied",
        "unbound variable",
        "parameter not set",
        "jq: ",
    ];
    SIGNS.iter().any(|sign| stderr.contains(sign))
}

/// What happens for want of a block, and what would have made one.
fn without_a_block(event: Event) -> &'static str {
    match event.spec().block {
        _ if event == Event::PermissionRequest => {
            "so the user is asked; reply with `decision.behavior` \"deny\""
        }
        Block::Feedback => "so the model is not told; exit 2 gives it stderr",
        Block::Resumes => "so the agent stops; only exit 2 makes it go on",
        _ => "so the action goes ahead; only exit 2 does",
    }
}

fn about_exit_2(event: Event, output: &Output, answer: &Answer) -> Option<String> {
    if !event.is_refusable() {
        return Some(format!("exit 2 blocks nothing: {event} cannot be blocked"));
    }
    let hint = if answer.decision == Decision::None {
        if event != Event::PermissionRequest {
            return None;
        }
        "exit 2 does nothing on PermissionRequest; reply with `decision.behavior` \"deny\""
    } else if answer.reason.is_none() && !output.stdout.trim().is_empty() {
        "the reason for exit 2 is read from stderr, not stdout; add `>&2`"
    } else if output.stdout.is_empty() && is_interpreters_complaint(text::trim(&output.stderr)) {
        "the interpreter could not find the script, and its exit 2 counts as a block"
    } else {
        return None;
    };
    Some(hint.into())
}

/// Whether stderr is one short line such as `python3: can't open file …`.
fn is_interpreters_complaint(stderr: &str) -> bool {
    !stderr.contains('\n')
        && stderr.len() < 1000
        && stderr.contains(" open ")
        && names_missing_script(stderr)
}

fn about_text(text: &str) -> Option<String> {
    if !holds_reply(text) {
        return None;
    }
    let slip = if text.starts_with('{') {
        "text after the JSON, or a missing `}`,"
    } else if text.starts_with('[') && text.ends_with(']') {
        "an array around the JSON"
    } else {
        "text before the JSON"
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
        let why = if spec.replies_with(key) {
            "at the top level; it belongs in `hookSpecificOutput`".into()
        } else {
            format!("on {event}")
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
