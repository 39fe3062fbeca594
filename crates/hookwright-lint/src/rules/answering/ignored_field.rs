//! A reply has a field in a place where it is ignored.

use serde_json::Value;

use hookwright_engine::Event;
use hookwright_engine::reply::ignored_fields;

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
    let rightly_placed = Vec::from_iter(
        code.replies
            .iter()
            .flat_map(|reply| keys(reply.get("/hookSpecificOutput")))
            .filter(|key| event.spec().replies_with(key))
            .map(fold),
    );
    for reply in code
        .replies
        .iter()
        .filter(|reply| reply.stream == Stream::Stdout && reply.error(event).is_none())
    {
        let json = reply.get("");
        let slips =
            |event: Event| ignored_fields(event, json).into_iter().chain(misspelt(event, json));
        let is_repeated = |slip: &String| {
            slip.split('`').nth(1).is_some_and(|key| rightly_placed.contains(&fold(key)))
        };
        let slip = slips(event)
            .find(|slip| !is_repeated(slip))
            .filter(|_| events.iter().all(|event| slips(*event).next().is_some()));
        if let Some(slip) = slip {
            let own = Vec::from_iter(event.spec().reply.iter().map(|field| field.name)).join(", ");
            let help = match own.is_empty() {
                true => format!("{event} takes no `hookSpecificOutput`"),
                false => format!("on {event}, `hookSpecificOutput` takes hookEventName and: {own}"),
            };
            report.add(code.at(&reply.span), slip, help);
        }
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str)
}

fn misspelt(event: Event, reply: &Value) -> Option<String> {
    let fields = hookwright_engine::reply::REPLY_FIELDS.iter().chain(event.spec().reply);
    let known = Vec::from_iter(fields.map(|field| field.name));
    let mut unknown =
        keys(reply).chain(keys(&reply["hookSpecificOutput"])).filter(|key| !known.contains(key));
    unknown.find_map(|key| {
        let meant = closest(key, known.iter().copied()).filter(|_| key.len() > "reasons".len())?;
        Some(format!("{} is ignored; the field is `{meant}`", quoted(key)))
    })
}
