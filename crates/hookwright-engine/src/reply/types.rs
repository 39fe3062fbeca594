//! A hook's JSON reply, typed.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::event::Event;

/// A JSON reply. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// `false` halts the agent.
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    pub proceed: Option<bool>,
    /// Why it halts, for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<String>,
    /// Whether to block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Ruling>,
    /// The reason for `decision`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// A message for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_message: Option<String>,
    /// An escape sequence for the terminal, such as a notification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminal_sequence: Option<String>,
    /// The event's own fields.
    #[serde(rename = "hookSpecificOutput", skip_serializing_if = "Option::is_none")]
    pub specific: Option<Specific>,
}

/// A reply's `hookSpecificOutput`. Each event reads only its own fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Specific {
    /// Text for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    /// Whether the call or switch may go ahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision: Option<Permission>,
    /// The reason for `permission_decision`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision_reason: Option<String>,
    /// The tool's new arguments, whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Map<String, Value>>,
    /// The answer to a permission request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<RequestDecision>,
    /// Whether the model may try a denied call again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry: Option<bool>,
    /// What the model gets in place of the tool's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_tool_output: Option<Value>,
    /// The same, for MCP tools only.
    #[serde(rename = "updatedMCPToolOutput", skip_serializing_if = "Option::is_none")]
    pub updated_mcp_tool_output: Option<Value>,
    /// Text for auto mode's classifier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classifier_context: Option<String>,
    /// The session's new title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_title: Option<String>,
    /// Whether a dropped prompt is left out of the message about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suppress_original_prompt: Option<bool>,
    /// The session's first prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_user_message: Option<String>,
    /// Files to watch for FileChanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch_paths: Option<Vec<String>>,
    /// Whether to look for skills again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reload_skills: Option<bool>,
    /// The answer to an MCP server's question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<ElicitationAction>,
    /// The values of an accepted form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Map<String, Value>>,
    /// The worktree that the hook made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree_path: Option<String>,
    /// What is shown in place of the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_content: Option<String>,
}

/// The answer to a PermissionRequest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestDecision {
    /// Whether permission is given.
    pub behavior: Behavior,
    /// The reason for a deny, for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether a deny also halts the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupt: Option<bool>,
    /// With an allow, the tool's new arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Map<String, Value>>,
    /// With an allow, changes to the host's permission rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_permissions: Option<Vec<Value>>,
}

/// A reply's top-level `decision`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// Does what the event's block does.
    Block,
    /// An old spelling of allow, on PreToolUse only.
    Approve,
}

/// A `permissionDecision`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Skips the permission prompt.
    Allow,
    /// Asks the user.
    Ask,
    /// Pauses a headless run at this call.
    Defer,
    /// Refuses.
    Deny,
}

/// The `behavior` of a [`RequestDecision`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behavior {
    /// Gives permission.
    Allow,
    /// Refuses.
    Deny,
}

/// The answer to an MCP server's question. Over several hooks the last variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ElicitationAction {
    /// Answers it.
    Accept,
    /// Dismisses it.
    Cancel,
    /// Refuses it.
    Decline,
}

impl Reply {
    /// Does what the event's block does: refuses a call, drops a prompt, keeps the agent going.
    pub fn block(reason: impl Into<String>) -> Self {
        Self { decision: Some(Ruling::Block), reason: Some(reason.into()), ..Self::default() }
    }

    /// Decides on a tool call.
    pub fn permission(decision: Permission, reason: impl Into<String>) -> Self {
        Self::from(Specific {
            permission_decision: Some(decision),
            permission_decision_reason: Some(reason.into()),
            ..Specific::default()
        })
    }

    /// Gives the model some text.
    pub fn context(text: impl Into<String>) -> Self {
        Self::from(Specific { additional_context: Some(text.into()), ..Specific::default() })
    }

    /// The reply as a hook of `event` prints it.
    pub fn to_json(&self, event: Event) -> Value {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        if let Some(Value::Object(specific)) = json.get_mut("hookSpecificOutput") {
            specific.shift_insert(0, "hookEventName".into(), event.name().into());
        }
        json
    }
}

impl From<Specific> for Reply {
    fn from(specific: Specific) -> Self {
        Self { specific: Some(specific), ..Self::default() }
    }
}
