//! What an event's hooks decided, together.

mod merge;
mod report;
mod spill;
mod terminal;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use self::merge::{Vote, merge};
pub use self::report::{HookReport, Run, Status};
pub(crate) use self::spill::spill;
use crate::event::{Audience, Block, Event};
pub use crate::hook::Warning;
pub use crate::reply::Decision;
use crate::reply::ElicitationAction;

/// The result of firing one event.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Outcome {
    /// The event.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub event: Event,
    /// What to do about it.
    pub decision: Decision,
    /// Whether the agent must stop altogether. This outranks the decision.
    pub halt: bool,
    /// Exactly the text that the model gets: the reasons for a block first, then context.
    pub to_model: Vec<String>,
    /// Text for the user.
    pub to_user: Vec<String>,
    /// The reasons for the decision, whoever is told them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// The tool's arguments to use, in place of all the model's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Map<String, Value>>,
    /// What the model gets in place of the tool's output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updated_output: Option<Value>,
    /// What only some events have.
    #[serde(flatten)]
    pub effects: Effects,
    /// What went wrong, or differs from Claude Code.
    pub warnings: Vec<Warning>,
    /// Every hook of the event in configuration order, with what it did or why it did not run.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<report::Row>"))]
    pub hooks: Arc<[HookReport]>,
}

/// The effects that belong to particular events.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Effects {
    /// PermissionRequest: changes to the host's permission rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub updated_permissions: Vec<Value>,
    /// PermissionDenied: the model may try the call again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retry: bool,
    /// PostToolUse: text for auto mode's classifier.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classifier_context: Vec<String>,
    /// SessionStart and UserPromptSubmit: the session's new title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_title: Option<String>,
    /// A dropped prompt is left out of the message about it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suppress_original_prompt: bool,
    /// SessionStart: the first prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial_user_message: Option<String>,
    /// SessionStart: look for skills again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reload_skills: bool,
    /// The files to watch from now on, beside those that matchers name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watch_paths: Option<Vec<String>>,
    /// The file of `export` lines to source before the session's Bash commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_file: Option<PathBuf>,
    /// Elicitation and ElicitationResult: the answer to give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<ElicitationAction>,
    /// The values of an accepted form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Map<String, Value>>,
    /// WorktreeCreate: the worktree that a hook made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree_path: Option<PathBuf>,
    /// MessageDisplay: what to show in place of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display_content: Option<String>,
    /// Escape sequences to write to the terminal: titles, notifications and the bell only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terminal_sequence: Option<String>,
}

impl Outcome {
    /// The outcome of an event on which nothing was said.
    pub(crate) fn new(event: Event, hooks: Arc<[HookReport]>, warnings: Vec<Warning>) -> Self {
        Self {
            event,
            decision: Decision::None,
            halt: false,
            to_model: Vec::new(),
            to_user: Vec::new(),
            reasons: Vec::new(),
            updated_input: None,
            updated_output: None,
            effects: Effects::default(),
            warnings,
            hooks,
        }
    }

    /// Whether the event is blocked or the agent halted.
    pub fn is_refusal(&self) -> bool {
        self.halt || self.decision == Decision::Block
    }

    /// Whether Claude Code would have dropped a hook or a refusal that counted here.
    pub fn differs_from_claude_code(&self) -> bool {
        self.warnings.iter().any(|warning| warning.claude_code_differs)
    }

    /// Whether the model is called again with this event's text, so that `to_model` can hold any.
    pub(crate) fn reaches_model(&self) -> bool {
        let spec = self.event.spec();
        match (self.decision, spec.block) {
            _ if self.halt && !spec.is_tool_event() => false,
            (Decision::Defer, _) => false,
            (Decision::Block, Block::Prevents(audience)) => audience == Audience::Model,
            (decision, Block::Resumes) => decision == Decision::Block,
            _ => true,
        }
    }
}
