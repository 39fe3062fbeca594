//! The JSON replies that code prints.

use hookwright_code::shell::lists;
use hookwright_engine::Event;
use hookwright_engine::config::Span;
use hookwright_engine::reply::{Reply, ReplyError};
use serde_json::Value;

use super::{Act, Facts, HOLE, Step, Stream};

/// Keys that hardly anything but a reply has.
const KEYS: &str = "hookSpecificOutput decision continue systemMessage stopReason permissionDecision \
    additionalContext updatedInput behavior hook_specific_output permission_decision additional_context";

/// Text that was evidently meant as a reply.
#[derive(Debug)]
pub struct Printed {
    /// The index of the step that prints it.
    pub step: usize,
    pub span: Span,
    pub stream: Stream,
    /// Its value, with [`HOLE`] for each string that is not known, or why it is not JSON.
    pub json: Result<Value, String>,
}

impl Printed {
    /// The value at a JSON pointer, `null` if there is none.
    pub fn get(&self, pointer: &str) -> &Value {
        self.json.as_ref().ok().and_then(|json| json.pointer(pointer)).unwrap_or(&Value::Null)
    }

    /// Whether it is on stdout and blocks, denies or asks.
    pub fn refuses(&self) -> bool {
        let permission = self.get("/hookSpecificOutput/permissionDecision");
        let says_no = self.get("/decision") == "block"
            || permission == "deny"
            || permission == "ask"
            || self.get("/hookSpecificOutput/decision/behavior") == "deny";
        says_no && self.stream == Stream::Stdout
    }

    /// Why Claude Code rejects it on `event`, whatever its unknown parts are.
    pub fn error(&self, event: Event) -> Option<ReplyError> {
        let mut json = match &self.json {
            Ok(json) => json.clone(),
            Err(cause) => return Some(ReplyError::Syntax(cause.clone())),
        };
        let name = json.pointer_mut("/hookSpecificOutput/hookEventName");
        if let Some(name) = name.filter(|name| is_unknown(name)) {
            *name = event.name().into();
        }
        let is_partial = remove_unknown(&mut json);
        let error = Reply::from_json(json, event).err()?;
        let is_absence = matches!(&error, ReplyError::Field(mismatch) if mismatch.found.is_none());
        (!(is_partial && is_absence)).then_some(error)
    }
}

fn is_unknown(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(HOLE))
}

/// Takes out the fields whose values are not known, and says whether there were any.
fn remove_unknown(json: &mut Value) -> bool {
    let Value::Object(fields) = json else { return false };
    let before = fields.len();
    fields.retain(|_, value| !is_unknown(value));
    let is_partial = fields.len() < before;
    fields.values_mut().fold(is_partial, |is_partial, value| remove_unknown(value) | is_partial)
}

pub fn printed(facts: &Facts) -> Vec<Printed> {
    let read = |(index, Step { act, span, .. }): (usize, &Step)| match act {
        Act::Print(stream @ (Stream::Stdout | Stream::Stderr), text) => {
            let json = parse(text.trim())?;
            Some(Printed { step: index, span: span.clone(), stream: *stream, json })
        }
        _ => None,
    };
    facts.steps.iter().enumerate().filter_map(read).collect()
}

/// The JSON of a text that was evidently meant as a reply.
fn parse(text: &str) -> Option<Result<Value, String>> {
    let inside = text.strip_prefix('{')?.strip_suffix('}')?.trim_start();
    if !KEYS.split(' ').any(|key| inside.contains(key)) {
        return None;
    }
    match serde_json::from_str::<Value>(&quote_holes(text)) {
        Ok(json) => {
            let keys = || json.as_object().into_iter().flat_map(|it| it.keys());
            let is_reply = keys().any(|key| lists(KEYS, key));
            (is_reply && !keys().any(|key| key.contains(HOLE))).then_some(Ok(json))
        }
        // A hole may hold the very punctuation that is missing, unless the first key is already wrong.
        Err(_) if text.contains(HOLE) && (inside.starts_with('"') || inside.starts_with(HOLE)) => {
            None
        }
        Err(error) => Some(Err(error.to_string())),
    }
}

/// Makes a string of each hole that stands for a whole value.
fn quote_holes(text: &str) -> String {
    let (mut quoted, mut in_string, mut is_escaped) = (String::new(), false, false);
    for c in text.chars() {
        match !in_string && HOLE.starts_with(c) {
            true => quoted.extend(['"', c, '"']),
            false => quoted.push(c),
        }
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    quoted
}
