//! The JSON replies that code prints.

use hookwright_engine::Event;
use hookwright_engine::config::Span;
use hookwright_engine::reply::{Reply, ReplyError};
use serde_json::Value as Json;

use super::facts::Sink;
use super::graph::{Act, Graph, StepId};
use super::text::{Piece, Text};
use super::value::{Form, Taint, Value};

/// Keys that hardly anything but a reply to Claude Code has.
const OWN_KEYS: &[&str] = &[
    "hookSpecificOutput",
    "decision",
    "continue",
    "systemMessage",
    "stopReason",
    "permissionDecision",
    "additionalContext",
    "updatedInput",
    "behavior",
    "terminalSequence",
    "hook_specific_output",
    "permission_decision",
    "additional_context",
    "system_message",
];

/// An object that code prints, or text that was evidently meant as a reply.
#[derive(Debug)]
pub struct Printed {
    /// The step that prints it.
    pub step: StepId,
    /// Where the object is written, or else where it is printed.
    pub span: Span,
    pub sink: Sink,
    /// Its value, with a string for each part that is not known, or why it is not JSON.
    pub json: Result<Json, String>,
    /// The pointers of the parts that are not known.
    unknown: Vec<String>,
    /// The pointers of the objects that may have more keys.
    open: Vec<String>,
    /// Whether text that may hold quotes or line breaks is pasted into it.
    pub has_unescaped_text: bool,
}

impl Printed {
    /// The value at a JSON pointer, `null` if there is none.
    pub fn get(&self, pointer: &str) -> &Json {
        self.json.as_ref().ok().and_then(|json| json.pointer(pointer)).unwrap_or(&Json::Null)
    }

    pub fn has(&self, pointer: &str) -> bool {
        !self.get(pointer).is_null()
    }

    pub fn is_unknown(&self, pointer: &str) -> bool {
        self.unknown.iter().any(|own| own == pointer)
    }

    /// Whether there is surely nothing at a pointer.
    pub fn lacks(&self, pointer: &str) -> bool {
        let may_hold = |outer: &String| {
            pointer.strip_prefix(outer.as_str()).is_some_and(|rest| rest.starts_with('/'))
        };
        !self.has(pointer) && !self.open.iter().chain(&self.unknown).any(may_hold)
    }

    /// The keys of the object at a pointer.
    pub fn keys(&self, pointer: &str) -> impl Iterator<Item = &str> {
        let object = self.get(pointer).as_object();
        object.into_iter().flat_map(|fields| fields.keys()).map(String::as_str)
    }

    /// Whether it has a key that only a reply to Claude Code has, or is such a reply gone wrong.
    pub fn is_evident(&self) -> bool {
        self.json.is_err() || self.keys("").any(|key| OWN_KEYS.contains(&key))
    }

    /// Whether it is on stdout and blocks, denies or asks.
    pub fn refuses(&self) -> bool {
        let permission = self.get("/hookSpecificOutput/permissionDecision");
        let says_no = self.get("/decision") == "block"
            || permission == "deny"
            || permission == "ask"
            || self.get("/hookSpecificOutput/decision/behavior") == "deny";
        says_no && self.sink == Sink::Stdout
    }

    /// Whether it skips the permission prompt.
    pub fn allows(&self) -> bool {
        let permission = self.get("/hookSpecificOutput/permissionDecision");
        permission == "allow"
            || self.get("/decision") == "approve" && permission.is_null()
            || self.get("/hookSpecificOutput/decision/behavior") == "allow"
    }

    /// Why Claude Code rejects it on `event`, whatever its unknown parts are.
    pub fn error(&self, event: Event) -> Option<ReplyError> {
        const NAME: &str = "/hookSpecificOutput/hookEventName";
        let mut json = match &self.json {
            Ok(json) => json.clone(),
            Err(cause) => return Some(ReplyError::Syntax(cause.clone())),
        };
        for pointer in &self.unknown {
            remove(&mut json, pointer);
        }
        let may_be_named = self.is_unknown(NAME) || !self.has(NAME) && !self.lacks(NAME);
        if may_be_named && let Some(Json::Object(specific)) = json.get_mut("hookSpecificOutput") {
            specific.insert("hookEventName".into(), event.name().into());
        }
        let error = Reply::from_json(json, event).err()?;
        let is_partial = !self.unknown.is_empty() || !self.open.is_empty();
        let is_absence = matches!(&error, ReplyError::Field(mismatch) if mismatch.found.is_none());
        if is_partial && is_absence { None } else { Some(error) }
    }

    /// Turns a value of Python or JavaScript into JSON, and notes what is not known of it.
    fn convert(&mut self, value: &Value, pointer: &str) -> Json {
        match &value.form {
            Form::Scalar(scalar) => scalar.clone(),
            Form::Text(text) if text.known().is_some() => text.as_str().into(),
            // The items are left out, since no rule looks at them and they may not be known.
            Form::List(items) if !items.is_empty() => Json::Array(Vec::new()),
            Form::Object(object) => {
                if object.is_open {
                    self.open.push(pointer.to_owned());
                }
                let mut fields = serde_json::Map::new();
                for (key, value) in &object.entries {
                    fields.insert(key.clone(), self.convert(value, &format!("{pointer}/{key}")));
                }
                Json::Object(fields)
            }
            _ => {
                self.unknown.push(pointer.to_owned());
                value.to_text().as_str().into()
            }
        }
    }

    /// Reads JSON that is written as text. It says whether the text is an object, or a failed reply.
    ///
    /// The text is parsed twice, with its holes filled in two ways. What differs is not known.
    fn parse(&mut self, text: &Text) -> bool {
        let shown = text.as_str().trim();
        let Some(inside) = shown.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return false;
        };
        let (one, has_bare_holes) = with_holes_filled(text, "…");
        let (other, _) = with_holes_filled(text, "?");
        self.has_unescaped_text = text.has_hole_with(Taint::UNESCAPED);
        match (serde_json::from_str::<Json>(&one), serde_json::from_str::<Json>(&other)) {
            (Ok(one), Ok(other)) => {
                self.compare(&one, &other, "");
                self.json = Ok(one);
                true
            }
            (Err(error), _) | (_, Err(error)) => {
                self.json = Err(error.to_string());
                // A hole may hold the very punctuation that is missing, unless the first key is
                // already wrong.
                let has_bad_start = inside
                    .trim_start()
                    .starts_with(|first: char| first == '\'' || first.is_alphabetic());
                let is_sure = !has_bare_holes || has_bad_start;
                is_sure && OWN_KEYS.iter().any(|key| inside.contains(key))
            }
        }
    }

    fn compare(&mut self, one: &Json, other: &Json, pointer: &str) {
        let (Json::Object(fields), Json::Object(others)) = (one, other) else {
            if one != other {
                self.unknown.push(pointer.to_owned());
            }
            return;
        };
        for (key, value) in fields {
            match others.get(key) {
                Some(other) => self.compare(value, other, &format!("{pointer}/{key}")),
                None => self.open.push(pointer.to_owned()),
            }
        }
    }
}

fn remove(json: &mut Json, pointer: &str) {
    if let Some((parent, key)) = pointer.rsplit_once('/')
        && let Some(Json::Object(fields)) = json.pointer_mut(parent)
    {
        fields.shift_remove(key);
    }
}

/// The text with `filling` in each hole, and whether any hole was outside a string.
fn with_holes_filled(text: &Text, filling: &str) -> (String, bool) {
    let mut filled = String::new();
    let mut has_bare_holes = false;
    let mut in_string = false;
    let mut is_escaped = false;
    for piece in text.pieces() {
        match piece {
            Piece::Known(known) => {
                filled.push_str(known);
                for character in known.chars() {
                    in_string ^= character == '"' && !is_escaped;
                    is_escaped = character == '\\' && !is_escaped;
                }
            }
            Piece::Hole(_) if in_string => filled.push_str(filling),
            Piece::Hole(_) => {
                has_bare_holes = true;
                filled.extend(["\"", filling, "\""]);
            }
        }
    }
    (filled, has_bare_holes)
}

/// The objects that the steps of a graph print on stdout or stderr, in order.
pub fn printed(graph: &Graph) -> Vec<Printed> {
    let mut all = Vec::new();
    for (id, step) in graph.iter() {
        let Act::Print(sink @ (Sink::Stdout | Sink::Stderr), value) = &step.act else { continue };
        let mut printed = Printed {
            step: id,
            span: step.span.clone(),
            sink: *sink,
            json: Ok(Json::Null),
            unknown: Vec::new(),
            open: Vec::new(),
            has_unescaped_text: false,
        };
        let is_object = match &value.form {
            Form::Text(text) => printed.parse(text),
            Form::Json(inner) => {
                let Form::Object(object) = &inner.form else { continue };
                if !object.span.is_empty() {
                    printed.span = object.span.clone();
                }
                printed.json = Ok(printed.convert(inner, ""));
                true
            }
            Form::Object(object) => {
                printed.json = Err("it is printed in the language's own notation".into());
                OWN_KEYS.iter().any(|key| object.get(key).is_some())
            }
            _ => false,
        };
        if is_object {
            all.push(printed);
        }
    }
    all
}
