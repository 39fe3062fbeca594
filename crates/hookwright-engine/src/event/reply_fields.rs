//! The fields that a JSON reply can have. The event table says which event has which.

use crate::shape::Field;
use crate::shape::Shape::{self, Any, Bool, List, Object, Text, Word};

/// The top-level fields, which every event has.
pub const REPLY_FIELDS: &[Field] = &[
    Field::optional("continue", Bool),
    Field::optional("stopReason", Text),
    Field::optional("suppressOutput", Bool),
    Field::optional("decision", Word(&["block", "approve"])),
    Field::optional("reason", Text),
    Field::optional("systemMessage", Text),
    Field::optional("terminalSequence", Text),
    Field::optional("hookSpecificOutput", Shape::OBJECT),
];

pub const ACTION: Field = Field::optional("action", Word(&["accept", "decline", "cancel"]));
pub const CLASSIFIER_CONTEXT: Field = Field::optional("classifierContext", Text);
pub const CONTENT: Field = Field::optional("content", Shape::OBJECT);
pub const CONTEXT: Field = Field::optional("additionalContext", Text);
pub const DISPLAY_CONTENT: Field = Field::optional("displayContent", Text);
pub const INITIAL_MESSAGE: Field = Field::optional("initialUserMessage", Text);
pub const PERMISSION: Field =
    Field::optional("permissionDecision", Word(&["allow", "deny", "ask", "defer"]));
pub const PERMISSION_NOW: Field =
    Field::optional("permissionDecision", Word(&["allow", "deny", "ask"]));
pub const PERMISSION_REASON: Field = Field::optional("permissionDecisionReason", Text);
pub const RELOAD_SKILLS: Field = Field::optional("reloadSkills", Bool);
pub const RETRY: Field = Field::optional("retry", Bool);
pub const SESSION_TITLE: Field = Field::optional("sessionTitle", Text);
pub const SUPPRESS_PROMPT: Field = Field::optional("suppressOriginalPrompt", Bool);
pub const UPDATED_INPUT: Field = Field::optional("updatedInput", Shape::OBJECT);
pub const UPDATED_MCP_OUTPUT: Field = Field::optional("updatedMCPToolOutput", Any);
pub const UPDATED_OUTPUT: Field = Field::optional("updatedToolOutput", Any);
pub const WATCH_PATHS: Field = Field::optional("watchPaths", Shape::TEXTS);
pub const WORKTREE_PATH: Field = Field::required("worktreePath", Text);

const PERMISSION_UPDATE: Shape =
    Object(&[Field::required("type", Text), Field::required("destination", Text)]);

pub const REQUEST_DECISION: Field = Field::required(
    "decision",
    Object(&[
        Field::required("behavior", Word(&["allow", "deny"])),
        Field::optional("message", Text),
        Field::optional("interrupt", Bool),
        Field::optional("updatedPermissions", List(&PERMISSION_UPDATE)),
        UPDATED_INPUT,
    ]),
);
