//! A reply has a field in a place where it is ignored.

use std::collections::HashSet;

use hookwright_engine::Event;
use hookwright_engine::reply::{REPLY_FIELDS, ignored_fields};
use serde_json::Value;

use crate::code::{Code, Stream};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{closest, fold, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "ignored-field",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A reply has a field in a place where it is ignored.",
    explanation: "\
        `permissionDecision`, `additionalContext` and each event's other own fields go inside \
        `hookSpecificOutput`; `decision`, `continue` and `systemMessage` go outside it. A field \
        in the wrong place, misspelt, or on an event that lacks it is ignored without a word.",
    fix: None,
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let events = code.events(|wiring| wiring.is_heard);
    let Some(&event) = events.first() else { return };
    // Some hooks say the same in two places, to suit several releases.
    let specific = code.replies.iter().flat_map(|reply| keys(reply.get("/hookSpecificOutput")));
    let rightly_placed: HashSet<_> =
        specific.filter(|key| event.spec().replies_with(key)).map(fold).collect();
    for reply in code.replies_on(Stream::Stdout).filter(|reply| reply.error(event).is_none()) {
        let json = reply.get("");
        if events.iter().any(|event| slips(*event, json).next().is_none()) {
            continue;
        }
        let mut slips = slips(event, json);
        if let Some((_, message)) = slips.find(|(key, _)| !rightly_placed.contains(&fold(key))) {
            report.add(code.at(&reply.span), message, help(event));
        }
    }
}

fn help(event: Event) -> String {
    let own = Vec::from_iter(event.spec().reply.iter().map(|field| field.name));
    match own.is_empty() {
        true => format!("{event} takes no `hookSpecificOutput`"),
        false => {
            format!("on {event}, `hookSpecificOutput` takes hookEventName and: {}", own.join(", "))
        }
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str)
}

/// The keys of a reply that are ignored, each with a message.
fn slips(event: Event, reply: &Value) -> impl Iterator<Item = (String, String)> {
    ignored_fields(event, reply).into_iter().chain(misspelt(event, reply))
}

fn misspelt(event: Event, reply: &Value) -> Option<(String, String)> {
    let known = Vec::from_iter(REPLY_FIELDS.iter().chain(event.spec().reply).map(|it| it.name));
    // A short key near a real one is as likely the hook's own.
    let is_suspect = |key: &&str| !known.contains(key) && key.len() > "reasons".len();
    keys(reply).chain(keys(&reply["hookSpecificOutput"])).filter(is_suspect).find_map(|key| {
        let meant = closest(key, known.iter().copied())?;
        Some((key.to_owned(), format!("{} is ignored; the field is `{meant}`", quoted(key))))
    })
}
