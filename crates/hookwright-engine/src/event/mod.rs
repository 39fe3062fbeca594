//! The events, and the input that each gives its hooks.

mod handler_type;
mod input;
mod reply_fields;
mod sample;
mod spec;
mod table;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use self::handler_type::HandlerType;
pub use self::input::{Input, InputError};
pub use self::reply_fields::REPLY_FIELDS;
pub use self::sample::Sample;
pub use self::spec::{Audience, Block, COMMON_FIELDS, InputField, Spec, Subject};
pub use self::table::{Event, Payload};
pub use crate::shape::{Field, Mismatch, Shape};
use hookwright_base::text;

impl Event {
    /// The event's name, as settings and inputs spell it.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// Whether a hook can refuse it: by a block or, on PermissionRequest, by a deny.
    pub fn is_refusable(self) -> bool {
        self.spec().block.takes_effect() || self == Self::PermissionRequest
    }
}

/// A name that is no event's.
#[derive(Clone, Debug)]
pub struct UnknownEvent {
    /// The name, abridged if long.
    pub name: String,
}

impl UnknownEvent {
    /// The event that was probably meant.
    pub fn closest(&self) -> Option<Event> {
        let slips = text::fold(&self.name).chars().count() / 3;
        text::nearest(&self.name, Event::ALL.map(Event::name), slips)?.parse().ok()
    }
}

impl fmt::Display for UnknownEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown event {:?}", self.name)?;
        if let Some(event) = self.closest() {
            write!(f, "; did you mean {event}?")?;
        }
        Ok(())
    }
}

impl std::error::Error for UnknownEvent {}

impl FromStr for Event {
    type Err = UnknownEvent;

    fn from_str(name: &str) -> Result<Self, UnknownEvent> {
        let known = Self::ALL.into_iter().find(|event| event.name() == name);
        known.ok_or_else(|| UnknownEvent { name: text::abridge(name, 60).into() })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
