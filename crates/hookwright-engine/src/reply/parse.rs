//! Tells a JSON reply from plain text, and checks it against its event.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{REPLY_FIELDS, Reply};
use crate::event::Event;
use crate::shape::{self, Mismatch};
use hookwright_base::json;
use hookwright_base::text;

/// Why Claude Code rejects a JSON reply, and with it all that the reply says.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplyError {
    /// It looks like a JSON object but does not parse.
    #[error("it is not valid JSON: {0}")]
    Syntax(String),
    /// A known field has a wrong type or value.
    #[error("{0}")]
    Field(Mismatch),
    /// `hookSpecificOutput` does not name its event.
    #[error("`hookSpecificOutput.hookEventName` is missing; it must be \"{0}\"")]
    NoEventName(Event),
    /// `hookSpecificOutput` names another event.
    #[error("`hookSpecificOutput.hookEventName` must be \"{0}\"")]
    WrongEventName(Event),
    /// The event has no fields of its own.
    #[error("{0} takes no `hookSpecificOutput`")]
    NothingSpecific(Event),
}

/// What a hook printed.
#[derive(Debug)]
pub(crate) enum Stdout<'a> {
    /// Plain text, trimmed. It may be empty.
    Text(&'a str),
    Reply(Reply),
    /// A reply that lacks only `hookEventName`.
    Unnamed(Reply),
    Invalid(ReplyError),
}

impl Reply {
    /// Checks JSON as Claude Code checks the reply of a hook of `event`. Unknown fields are ignored.
    pub fn from_json(json: Value, event: Event) -> Result<Self, ReplyError> {
        let CheckedReply { reply, is_named } = check(json, event)?;
        if is_named { Ok(reply) } else { Err(ReplyError::NoEventName(event)) }
    }
}

/// A reply whose fields are valid.
struct CheckedReply {
    reply: Reply,
    /// Whether its `hookSpecificOutput`, if any, names the event.
    is_named: bool,
}

/// Reads what a hook of `event` printed.
pub(crate) fn read(stdout: &str, event: Event) -> Stdout<'_> {
    let trimmed = text::trim(stdout);
    if !(trimmed.starts_with('{') && trimmed.ends_with('}')) {
        return Stdout::Text(trimmed);
    }
    match parse(trimmed).map(|json| check(keep_block(json, event), event)) {
        Ok(Ok(CheckedReply { reply, is_named: true })) => Stdout::Reply(reply),
        Ok(Ok(CheckedReply { reply, is_named: false })) => Stdout::Unnamed(reply),
        Ok(Err(error)) => Stdout::Invalid(error),
        Err(_) if is_json_log(trimmed) => Stdout::Text(trimmed),
        Err(error) => Stdout::Invalid(ReplyError::Syntax(error.to_string())),
    }
}

/// Parses a reply. A field that is too deep or too large to hold becomes `null`, which costs the
/// reply nothing unless the field is a known one.
fn parse(text: &str) -> serde_json::Result<Value> {
    fn by_field(text: &str, is_top: bool) -> Option<Value> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
        let field = |(name, raw): (String, &RawValue)| {
            let opens = is_top && name == "hookSpecificOutput";
            (name, if opens { by_field(raw.get(), false) } else { json::parse(raw.get()).ok() })
        };
        Some(fields.into_iter().map(field).collect())
    }
    json::parse(text).or_else(|error| by_field(text, true).ok_or(error))
}

/// `decision: "block"` outlives a `hookSpecificOutput` that is valid for another event.
fn keep_block(mut json: Value, event: Event) -> Value {
    let name = &json["hookSpecificOutput"]["hookEventName"];
    if json["decision"] == "block"
        && let Some(named) = Event::ALL.into_iter().find(|known| name == known.name())
        && named != event
        && check(json.clone(), named).is_ok()
        && let Value::Object(fields) = &mut json
    {
        fields.remove("hookSpecificOutput");
    }
    json
}

/// Whether text is `{"async": true}`, with which a hook lets the event go on.
pub(crate) fn announces_background(text: &str) -> bool {
    text.contains("\"async\"")
        && json::parse(text::trim(text)).is_ok_and(|json| json["async"] == true)
}

/// Whether the text is several lines of JSON, none of which tries to be a reply.
fn is_json_log(text: &str) -> bool {
    let is_record = |json: Value| REPLY_FIELDS.iter().all(|field| json.get(field.name).is_none());
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| json::parse(line).is_ok_and(is_record))
}

/// A deny is not held to the fields of an allow, nor an allow to those of a deny.
fn drop_unused_request_fields(specific: &mut Value) {
    let Some(Value::Object(decision)) = specific.get_mut("decision") else { return };
    let denies = decision.get("behavior").is_some_and(|behavior| behavior == "deny");
    let unused =
        if denies { ["updatedInput", "updatedPermissions"] } else { ["message", "interrupt"] };
    decision.retain(|name, _| !unused.contains(&name.as_str()));
}

fn check(mut json: Value, event: Event) -> Result<CheckedReply, ReplyError> {
    let mismatched = |(_, mismatch)| ReplyError::Field(mismatch);
    shape::Shape::Object(REPLY_FIELDS).check(&json).map_err(mismatched)?;
    let mut is_named = true;
    if let Some(specific) = json.get_mut("hookSpecificOutput") {
        let spec = event.spec();
        match specific.get("hookEventName") {
            None => is_named = false,
            Some(name) if name != event.name() => return Err(ReplyError::WrongEventName(event)),
            Some(_) if spec.reply.is_empty() => return Err(ReplyError::NothingSpecific(event)),
            Some(_) => {}
        }
        drop_unused_request_fields(specific);
        let checked =
            shape::within("hookSpecificOutput", shape::check_fields(spec.reply, specific));
        checked.map_err(|(_, mismatch)| ReplyError::Field(mismatch))?;
        if let Value::Object(fields) = specific {
            fields.retain(|name, _| spec.replies_with(name));
        }
    }
    let reply =
        serde_json::from_value(json).map_err(|error| ReplyError::Syntax(error.to_string()))?;
    Ok(CheckedReply { reply, is_named })
}
