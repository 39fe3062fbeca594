//! What can be known of a value without running the code.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::BitOr;

use super::facts::{BlockId, Facts};

/// Stands in a text for a part that is known only when the code runs.
pub const HOLE: &str = "\u{e000}";

/// Where a value may have come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taint(u8);

impl Taint {
    /// Text that the model or a tool chose.
    pub const INPUT: Self = Self(1);
    pub const DOWNLOAD: Self = Self(2);
    pub const DECODED: Self = Self(4);
    pub const SECRET: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The taint of a field of the input.
    pub fn of_field(key: &str) -> Self {
        let chosen = "tool_input tool_response tool_calls prompt message last_assistant_message \
                      command_args task_subject task_description";
        if hookwright_code::shell::lists(chosen, key) { Self::INPUT } else { Self::default() }
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What is known of a string or other value.
#[derive(Clone, Debug)]
pub struct Value {
    /// Its text, with holes.
    pub text: String,
    /// Whether the text is the JSON of something other than a string.
    pub is_json: bool,
    pub taint: Taint,
    /// Whether it is the event's input as it arrived.
    pub is_input: bool,
    /// The keys that lead to it, if it is part of the parsed input.
    pub path: Option<Vec<String>>,
}

impl Value {
    /// Longer texts are not followed, so that doubling one in a loop costs nothing.
    const LONGEST: usize = 16 * 1024;

    pub fn text(text: impl Into<String>) -> Self {
        let text = Some(text.into()).filter(|text| text.len() <= Self::LONGEST);
        let text = text.unwrap_or_else(|| HOLE.into());
        Self { text, is_json: false, taint: Taint::default(), is_input: false, path: None }
    }

    pub fn json(text: impl Into<String>) -> Self {
        let value = Self::text(text);
        Self { is_json: value.text != HOLE, ..value }
    }

    pub fn tainted(taint: Taint) -> Self {
        Self { taint, ..Self::text(HOLE) }
    }

    /// An unknown value that is made from these.
    pub fn made_from<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::tainted(Self::taint_of(values))
    }

    pub fn unknown() -> Self {
        Self::text(HOLE)
    }

    pub fn input() -> Self {
        Self { is_input: true, ..Self::tainted(Taint::INPUT) }
    }

    /// Whether it is text that the model or a tool chose, and not the input as a whole.
    pub fn is_chosen_text(&self) -> bool {
        let is_whole =
            self.path.as_ref().is_some_and(|path| path.is_empty() || path == &["tool_input"]);
        self.taint.has(Taint::INPUT) && !is_whole
    }

    /// The values one after another.
    pub fn join<'a>(values: impl IntoIterator<Item = &'a Value>, separator: &str) -> Self {
        let values = Vec::from_iter(values.into_iter().filter(|value| !value.text.is_empty()));
        if let [only] = values[..] {
            return only.clone();
        }
        let text = Vec::from_iter(values.iter().map(|value| value.text.as_str())).join(separator);
        // As in `local input=$(cat)`.
        let is_input =
            matches!(values[..], [name, value] if name.text.ends_with('=') && value.is_input);
        Self { taint: Self::taint_of(values), is_input, ..Self::text(text) }
    }

    pub fn taint_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Taint {
        values.into_iter().fold(Taint::default(), |taint, value| taint | value.taint)
    }
}

impl AsRef<str> for Value {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// The values of a program's own variables.
#[derive(Default)]
pub struct Bindings {
    values: HashMap<String, (Value, BlockId)>,
    /// How many bytes of text have been looked up.
    copied: Cell<usize>,
}

impl Bindings {
    /// Past this, texts are unknown, so that naming a long one again and again costs little.
    const MOST_COPIED: usize = 4 << 20;

    pub fn set(&mut self, name: &str, value: Value, block: BlockId) {
        self.values.insert(name.to_owned(), (value, block));
    }

    /// A variable's value as seen from `block`. Its text is known only if it was surely set.
    pub fn get(&self, name: &str, block: BlockId, facts: &Facts) -> Option<Value> {
        let (value, set_in) = self.values.get(name)?;
        self.copied.update(|copied| copied.saturating_add(value.text.len()));
        Some(match facts.encloses(*set_in, block) && self.copied.get() < Self::MOST_COPIED {
            true => value.clone(),
            false => Value {
                is_input: value.is_input,
                path: value.path.clone(),
                ..Value::tainted(value.taint)
            },
        })
    }
}
