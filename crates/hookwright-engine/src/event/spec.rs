//! The columns of the event table.

use std::time::Duration;

use serde_json::{Map, Value};

use super::HandlerType;
use crate::shape::{Field, Shape};

/// How one event behaves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// The event's name.
    pub name: &'static str,
    /// When it fires, in one sentence.
    pub summary: &'static str,
    /// Its input's own fields, beside [`COMMON_FIELDS`].
    pub fields: &'static [InputField],
    /// What a matcher tests. Without one, matchers are ignored.
    pub subject: Option<Subject>,
    /// What exit 2 or `decision: "block"` does.
    pub block: Block,
    /// The types of handler that run.
    pub types: &'static [HandlerType],
    /// The fields of its `hookSpecificOutput`. With none, a reply may not have that object at all.
    pub reply: &'static [Field],
    /// Whether `additionalContext` reaches the model.
    pub takes_context: bool,
    /// Whether plain stdout reaches the model.
    pub text_is_context: bool,
    /// Whether `continue: false` halts the agent.
    pub halts: bool,
    /// Whether a prompt handler's "not ok" halts too, unless it has `continueOnBlock`.
    pub prompt_halts: bool,
    /// Whether a failure never blocks, since blocking here keeps the agent working for ever.
    pub stop_like: bool,
    /// Who reads `systemMessage`.
    pub system_message: Audience,
    /// The timeout of a command, http or mcp_tool handler that sets none.
    pub timeout: Duration,
    /// Whether hooks get `CLAUDE_ENV_FILE`.
    pub env_file: bool,
}

impl Spec {
    /// An event that hooks only observe. Each row of the table says how it differs from this.
    pub(super) const OBSERVED: Spec = Spec {
        name: "",
        summary: "",
        fields: &[],
        subject: None,
        block: Block::Ignored,
        types: &[HandlerType::Command, HandlerType::Http, HandlerType::McpTool],
        reply: &[],
        takes_context: false,
        text_is_context: false,
        halts: false,
        prompt_halts: false,
        stop_like: false,
        system_message: Audience::User,
        timeout: Duration::from_secs(600),
        env_file: false,
    };

    /// Whether the event is about one tool call, and so takes `if` rules.
    pub fn is_tool_event(&self) -> bool {
        self.subject.is_some_and(|subject| subject.field == "tool_name")
    }

    /// Whether `hookSpecificOutput` has this field.
    pub fn replies_with(&self, field: &str) -> bool {
        self.reply.iter().any(|known| known.name == field)
    }
}

/// The input field that an event's matchers test.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// The field's name.
    pub field: &'static str,
    /// Every value that it can have, or none if there is no fixed set.
    pub values: &'static [&'static str],
    /// Whether `-`, `,` and space make a matcher a regular expression.
    pub narrow_lists: bool,
}

/// What a block does on an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// Nothing.
    Ignored,
    /// Nothing, but the user sees the reason.
    Reported,
    /// What was about to happen does not, and this audience gets the reason.
    Prevents(Audience),
    /// It has happened already, and the model gets the reason.
    Feedback,
    /// The agent goes on instead of stopping, and gets the reason.
    Resumes,
}

impl Block {
    /// Whether a block makes the outcome's decision `block`.
    pub fn takes_effect(self) -> bool {
        !matches!(self, Self::Ignored | Self::Reported)
    }
}

/// Who reads a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The model.
    Model,
    /// The user.
    User,
    /// It is dropped.
    Nobody,
}

/// A field of an event's input.
#[derive(Clone, Copy, Debug)]
pub struct InputField {
    /// Its name and type. It is required only where an event means nothing without it.
    pub field: Field,
    /// A realistic value as JSON, or `null` if real inputs usually lack the field.
    pub sample: &'static str,
}

/// The fields that the input of any event may have.
pub const COMMON_FIELDS: &[Field] = &[
    Field::optional("session_id", Shape::Text),
    Field::optional("transcript_path", Shape::Text),
    Field::optional("cwd", Shape::Text),
    Field::optional("prompt_id", Shape::Text),
    Field::optional("permission_mode", Shape::Text),
    Field::optional("agent_id", Shape::Text),
    Field::optional("agent_type", Shape::Text),
    Field::optional("effort", Shape::OBJECT),
    Field::optional("model", Shape::Text),
    Field::optional("context_window", Shape::OBJECT),
];

/// A Rust type that an input field can have.
pub(super) trait FieldType {
    const SHAPE: Shape;
    const REQUIRED: bool = true;
}

impl<T: FieldType> FieldType for Option<T> {
    const SHAPE: Shape = T::SHAPE;
    const REQUIRED: bool = false;
}

impl FieldType for String {
    const SHAPE: Shape = Shape::Text;
}

impl FieldType for bool {
    const SHAPE: Shape = Shape::Bool;
}

impl FieldType for u64 {
    const SHAPE: Shape = Shape::Number;
}

impl FieldType for f64 {
    const SHAPE: Shape = Shape::Number;
}

impl FieldType for Value {
    const SHAPE: Shape = Shape::Any;
}

impl FieldType for Vec<Value> {
    const SHAPE: Shape = Shape::List(&Shape::Any);
}

impl FieldType for Map<String, Value> {
    const SHAPE: Shape = Shape::OBJECT;
}

/// An identifier less the `r#` that a keyword needs.
pub(super) const fn unraw(name: &str) -> &str {
    if matches!(name.as_bytes(), [b'r', b'#', ..]) { name.split_at(2).1 } else { name }
}

/// Turns the rows of the table into [`Event`](super::Event), [`Payload`](super::Payload) and the specs.
macro_rules! events {
    ($(
        #[doc = $summary:literal]
        $event:ident { $($field:ident: $type:ty = $sample:tt),* $(,)? } => $spec:expr;
    )*) => {
        /// A point in an agent's session where hooks run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = $summary] $event,)*
        }

        /// An event's own input fields, typed. They are named as in the JSON that hooks read.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "hook_event_name")]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the fields are the protocol's")]
        pub enum Payload {
            $(#[doc = $summary] $event { $($field: $type,)* },)*
        }

        impl Payload {
            /// The event that the fields belong to.
            pub fn event(&self) -> Event {
                match self {
                    $(Self::$event { .. } => Event::$event,)*
                }
            }
        }

        impl Event {
            /// Every event.
            pub const ALL: [Event; [$(Event::$event),*].len()] = [$(Event::$event),*];

            /// How the event behaves.
            pub fn spec(self) -> &'static Spec {
                static SPECS: [Spec; Event::ALL.len()] = [$(Spec {
                    name: stringify!($event),
                    summary: $summary.trim_ascii(),
                    fields: &[$(InputField {
                        field: Field {
                            name: unraw(stringify!($field)),
                            shape: <$type>::SHAPE,
                            required: <$type>::REQUIRED,
                        },
                        sample: stringify!($sample),
                    },)*],
                    ..$spec
                },)*];
                &SPECS[self as usize]
            }
        }
    };
}
pub(super) use events;
