//! JSON Schemas, generated from the event table and the types.

use serde_json::{Map, Value, json};

use crate::config::GROUP_FIELDS;
use crate::event::{COMMON_FIELDS, Event, HandlerType};
use crate::outcome::Outcome;
use crate::reply::REPLY_FIELDS;
use crate::shape::{Field, Shape, object_schema};

/// What a hook receives, and what `fire` and `serve` take.
pub fn input() -> Value {
    let of_event = |event: Event| {
        let own = event.spec().fields.iter().map(|known| known.field);
        let mut schema =
            tagged("hook_event_name", event.name(), COMMON_FIELDS.iter().copied().chain(own));
        for known in event.spec().fields.iter().filter(|known| !known.field.required) {
            let property = &mut schema["properties"][known.field.name];
            *property = json!({"anyOf": [property, {"type": "null"}]});
        }
        schema["description"] = event.spec().summary.into();
        schema
    };
    document("Hook input", json!({"oneOf": Event::ALL.map(of_event).as_slice()}))
}

/// What a hook may print.
pub fn reply() -> Value {
    let events = Event::ALL.into_iter().filter(|event| !event.spec().reply.is_empty());
    let specific = events
        .map(|event| tagged("hookEventName", event.name(), event.spec().reply.iter().copied()));
    let mut schema = Shape::Object(REPLY_FIELDS).schema();
    schema["properties"]["hookSpecificOutput"] = json!({"oneOf": Vec::from_iter(specific)});
    document("Hook reply", schema)
}

/// What `fire --json` and `serve` return.
pub fn outcome() -> Value {
    let mut schema = schemars::schema_for!(Outcome).to_value();
    schema["properties"]["event"]["enum"] = json!(Event::ALL.as_slice());
    schema
}

/// The `hooks` of a settings file or of a plugin's `hooks.json`. Other settings are left open.
pub fn hooks() -> Value {
    let of_type = |kind: HandlerType| {
        let fields = kind.fields().iter().chain(HandlerType::COMMON_FIELDS).copied();
        (kind.name().into(), tagged("type", kind.name(), fields))
    };
    let of_event = |event: Event| {
        let handlers =
            event.spec().types.iter().map(|kind| json!({"$ref": format!("#/$defs/{kind}")}));
        let mut group = Shape::Object(GROUP_FIELDS).schema();
        group["properties"]["hooks"]["items"] = json!({"oneOf": Vec::from_iter(handlers)});
        (
            event.name().into(),
            json!({"description": event.spec().summary, "type": "array", "items": group}),
        )
    };
    let events = Map::from_iter(Event::ALL.map(of_event));
    let hooks = json!({"type": "object", "properties": events, "additionalProperties": false});
    let definitions = Map::from_iter(HandlerType::CONFIGURABLE.map(of_type));
    document(
        "Hook settings",
        json!({"type": "object", "properties": {"hooks": hooks}, "$defs": definitions}),
    )
}

/// An object whose `key` must be `name`.
fn tagged(key: &'static str, name: &str, fields: impl Iterator<Item = Field>) -> Value {
    let mut schema = object_schema([Field::required(key, Shape::Text)].into_iter().chain(fields));
    schema["properties"][key] = json!({"const": name});
    schema
}

fn document(title: &str, mut schema: Value) -> Value {
    if let Value::Object(keys) = &mut schema {
        keys.shift_insert(0, "title".into(), title.into());
        keys.shift_insert(
            0,
            "$schema".into(),
            "https://json-schema.org/draft/2020-12/schema".into(),
        );
    }
    schema
}
