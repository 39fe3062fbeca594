//! One occurrence of an event.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Event, Payload, UnknownEvent};
use crate::limits;
use crate::shape::{self, Field, Mismatch, Shape};
use hookwright_base::json;
use hookwright_base::text;

/// Why some JSON is not an event's input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// It is past [`limits::INPUT_BYTES`].
    #[error("the input is over the limit of {} MiB", limits::INPUT_BYTES >> 20)]
    TooLarge,
    /// There is nothing but white space.
    #[error("the input is empty; expected an event as a JSON object")]
    Empty,
    /// It does not parse.
    #[error("the input is not JSON: {0}")]
    Syntax(serde_json::Error),
    /// It names no known event.
    #[error(transparent)]
    Event(#[from] UnknownEvent),
    /// A field that the engine reads is missing or has the wrong type.
    #[error("bad input: {0}")]
    Field(Mismatch),
}

const ENVELOPE: Shape = Shape::Object(&[Field::required("hook_event_name", Shape::Text)]);

/// The JSON object that an event's hooks receive.
///
/// Fields that hookwright does not know are kept, and reach hooks as they were written.
#[derive(Clone, Debug)]
pub struct Input {
    event: Event,
    value: Value,
    /// The text that `value` was parsed from, until a field changes.
    written: Option<String>,
    line: OnceLock<Arc<[u8]>>,
}

impl Input {
    /// An input from typed fields.
    pub fn new(session_id: &str, cwd: &Path, payload: &Payload) -> Self {
        let mut fields = Map::new();
        fields.insert("session_id".into(), session_id.into());
        fields.insert("cwd".into(), cwd.to_string_lossy().into());
        if let Ok(Value::Object(own)) = serde_json::to_value(payload) {
            fields.extend(own.into_iter().filter(|(_, value)| !value.is_null()));
        }
        Self { event: payload.event(), value: fields.into(), written: None, line: OnceLock::new() }
    }

    /// Reads an input from JSON text.
    pub fn parse(json: impl Into<String>) -> Result<Self, InputError> {
        let json = json.into();
        if json.len() > limits::INPUT_BYTES {
            return Err(InputError::TooLarge);
        }
        let value = match text::trim(&json) {
            "" => return Err(InputError::Empty),
            trimmed => json::parse(trimmed).map_err(InputError::Syntax)?,
        };
        Ok(Self { written: Some(json), ..Self::try_from(value)? })
    }

    /// The input with one top-level field set, such as `transcript_path` or `permission_mode`.
    ///
    /// The event stays the same, whatever the field.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.value[field] = value.into();
        Self { written: None, line: OnceLock::new(), ..self }
    }

    /// Which event this is.
    pub fn event(&self) -> Event {
        self.event
    }

    /// The whole object.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The event's own fields, typed. Fails if an optional one has another type than the protocol's.
    pub fn payload(&self) -> serde_json::Result<Payload> {
        Payload::deserialize(&self.value)
    }

    /// A top-level field, if it is a string.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.value.get(field)?.as_str()
    }

    /// The session's id, or the empty one of a session that is never kept on disk.
    pub fn session_id(&self) -> &str {
        self.text("session_id").unwrap_or_default()
    }

    /// The agent's working directory.
    pub fn cwd(&self) -> Option<&Path> {
        self.text("cwd").filter(|cwd| !cwd.is_empty()).map(Path::new)
    }

    /// The tool's name, on a tool event.
    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    /// The tool's arguments on a tool event, else `null`.
    pub fn tool_input(&self) -> &Value {
        &self.value["tool_input"]
    }

    /// The text that matchers test, on an event that has matchers.
    pub fn subject(&self) -> Option<&str> {
        let value = self.text(self.event.spec().subject?.field)?;
        if self.event == Event::FileChanged { value.rsplit('/').next() } else { Some(value) }
    }

    /// The input as a hook reads it: one line of compact JSON and a newline.
    pub fn line(&self) -> &Arc<[u8]> {
        self.line.get_or_init(|| {
            let mut line = match &self.written {
                Some(written) => json::compact(text::trim(written)),
                None => self.value.to_string().into_bytes(),
            };
            line.push(b'\n');
            line.into()
        })
    }
}

impl TryFrom<Value> for Input {
    type Error = InputError;

    fn try_from(value: Value) -> Result<Self, InputError> {
        let mismatched = |(_, mismatch)| InputError::Field(mismatch);
        ENVELOPE.check(&value).map_err(mismatched)?;
        let event: Event = value["hook_event_name"].as_str().unwrap_or_default().parse()?;
        // Only what the engine itself reads is checked. The rest is for the hooks to judge.
        for known in event.spec().fields.iter().filter(|known| known.field.required) {
            shape::check_fields(&[known.field], &value).map_err(mismatched)?;
        }
        for name in ["session_id", "cwd"] {
            if !value[name].is_null() {
                let field = Field::optional(name, Shape::Text);
                shape::check_fields(&[field], &value).map_err(mismatched)?;
            }
        }
        Ok(Self { event, value, written: None, line: OnceLock::new() })
    }
}
