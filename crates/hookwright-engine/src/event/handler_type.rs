//! The types of handler, and the fields that a file may give each.

use std::fmt;

use serde::Serialize;

use crate::shape::{Field, Shape};

/// The types of handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HandlerType {
    /// Runs a program.
    Command,
    /// Posts the input to a URL.
    Http,
    /// Calls a tool of an MCP server.
    McpTool,
    /// Asks a model once.
    Prompt,
    /// Lets a model look at files before it answers.
    Agent,
    /// Calls a function of the host. No file can name this type.
    Function,
}

const ON_FAILURE: Field = Field::optional("onFailure", Shape::Word(&["continue", "block"]));
const PROMPT: Field = Field::required("prompt", Shape::Text);
const MODEL: Field = Field::optional("model", Shape::Text);

impl HandlerType {
    /// The types that a file can name.
    pub const CONFIGURABLE: [Self; 5] =
        [Self::Command, Self::Http, Self::McpTool, Self::Prompt, Self::Agent];

    /// The fields that every type has, beside `type`.
    pub const COMMON_FIELDS: &[Field] = &[
        Field::optional("if", Shape::Text),
        Field::optional("timeout", Shape::Positive),
        Field::optional("statusMessage", Shape::Text),
        Field::optional("once", Shape::Bool),
    ];

    /// The type as settings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Http => "http",
            Self::McpTool => "mcp_tool",
            Self::Prompt => "prompt",
            Self::Agent => "agent",
            Self::Function => "function",
        }
    }

    /// The type's own fields.
    pub fn fields(self) -> &'static [Field] {
        const COMMAND: &[Field] = &[
            Field::required("command", Shape::Text),
            Field::optional("args", Shape::TEXTS),
            Field::optional("shell", Shape::Word(&["bash", "powershell"])),
            Field::optional("async", Shape::Bool),
            Field::optional("asyncRewake", Shape::Bool),
            ON_FAILURE,
        ];
        const HTTP: &[Field] = &[
            Field::required("url", Shape::Text),
            Field::optional("headers", Shape::Map(&Shape::Text)),
            Field::optional("allowedEnvVars", Shape::TEXTS),
            ON_FAILURE,
        ];
        const MCP_TOOL: &[Field] = &[
            Field::required("server", Shape::Text),
            Field::required("tool", Shape::Text),
            Field::optional("input", Shape::OBJECT),
            ON_FAILURE,
        ];
        const ONE_CALL: &[Field] =
            &[PROMPT, MODEL, Field::optional("continueOnBlock", Shape::Bool)];
        match self {
            Self::Command => COMMAND,
            Self::Http => HTTP,
            Self::McpTool => MCP_TOOL,
            Self::Prompt => ONE_CALL,
            Self::Agent => &[PROMPT, MODEL],
            Self::Function => &[],
        }
    }
}

impl fmt::Display for HandlerType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
