//! What the user is told about hooks, apart from what the hooks say.

use std::fmt;

use serde::Serialize;

use super::Hook;

/// Something that the hooks' owner should know.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Warning {
    /// What happened.
    pub message: String,
    /// Whether Claude Code would have dropped a hook or a refusal that counted here.
    pub claude_code_differs: bool,
}

impl Warning {
    /// A warning about something that Claude Code does the same way.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), claude_code_differs: false }
    }

    pub(crate) fn about(hook: &Hook, message: impl fmt::Display) -> Self {
        Self::new(format!("{}: {message}", hook.place()))
    }

    pub(crate) fn differing(self) -> Self {
        Self { claude_code_differs: true, ..self }
    }
}
