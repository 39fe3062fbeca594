//! A handler: what one hook does.

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use hookwright_code::shell::Direct;
use serde_json::Value;

use super::Rule;
use crate::event::HandlerType;

/// A valid entry of a group's `hooks`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handler {
    /// What it runs.
    pub action: Action,
    /// Its `if`.
    pub rule: Option<Rule>,
    /// Its own `timeout`.
    pub timeout: Option<Duration>,
    /// Whether it has `onFailure: "block"`.
    pub blocks_on_failure: bool,
    /// What a host shows while it runs.
    pub status_message: Option<String>,
    /// Whether it has `once: true`, which counts only in a skill.
    pub once: bool,
}

/// What a handler runs.
#[derive(Clone, Debug)]
pub enum Action {
    /// A program.
    Command(Command),
    /// An HTTP request.
    Http(Http),
    /// An MCP tool.
    McpTool(McpTool),
    /// One model call.
    Prompt(Prompt),
    /// A model with tools.
    Agent(Prompt),
    /// A function of the host.
    Function(Function),
}

/// The fields of a `command` handler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// A shell command line or, with `args`, a program.
    pub command: String,
    /// The arguments of the exec form, which uses no shell.
    pub args: Option<Vec<String>>,
    /// Whether `shell` is `powershell`. Otherwise it is `/bin/sh`, even when it says `bash`.
    pub powershell: bool,
    /// Whether it has `async` or `asyncRewake`.
    pub background: bool,
    /// Whether it has `asyncRewake`.
    pub rewake: bool,
    pub(crate) direct: OnceLock<Option<Direct>>,
}

impl Command {
    /// The command line, read once for all events, if it may need no shell.
    pub(crate) fn direct(&self) -> Option<&Direct> {
        self.direct.get_or_init(|| Direct::parse(&self.command)).as_ref()
    }
}

/// The fields of an `http` handler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Http {
    /// Where to post.
    pub url: String,
    /// Header names and values, with variables not yet filled in.
    pub headers: Vec<(String, String)>,
    /// The variables that headers may use.
    pub allowed_env_vars: Vec<String>,
}

/// The fields of an `mcp_tool` handler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpTool {
    /// The server's name.
    pub server: String,
    /// The tool's name.
    pub tool: String,
    /// The tool's arguments, with `${path}` not yet filled in, or `null`.
    pub input: Value,
}

/// The fields of a `prompt` or `agent` handler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prompt {
    /// The question, with `$ARGUMENTS` not yet filled in.
    pub prompt: String,
    /// The model to ask.
    pub model: Option<String>,
    /// Whether "not ok" only blocks, and never halts. Always so for an agent.
    pub continue_on_block: bool,
}

/// A handler that is a function of the host.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) name: String,
    /// Its place among the functions that the host gave the engine.
    pub(crate) index: usize,
}

impl Function {
    /// The name that the host gave it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Handler {
    /// A handler with nothing but its action.
    pub(crate) fn plain(action: Action) -> Self {
        Self {
            action,
            rule: None,
            timeout: None,
            blocks_on_failure: false,
            status_message: None,
            once: false,
        }
    }
}

impl Action {
    /// The handler's `type`.
    pub fn kind(&self) -> HandlerType {
        match self {
            Self::Command(_) => HandlerType::Command,
            Self::Http(_) => HandlerType::Http,
            Self::McpTool(_) => HandlerType::McpTool,
            Self::Prompt(_) => HandlerType::Prompt,
            Self::Agent(_) => HandlerType::Agent,
            Self::Function(_) => HandlerType::Function,
        }
    }

    /// Whether the event goes on without waiting for it.
    pub fn is_background(&self) -> bool {
        matches!(self, Self::Command(command) if command.background)
    }
}

/// What a person would call the action: its command line, URL, tool or prompt.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(Command { command, args, .. }) => {
                f.write_str(command)?;
                for argument in args.iter().flatten() {
                    write!(f, " {}", hookwright_code::shell::quote(argument))?;
                }
                Ok(())
            }
            Self::Http(http) => f.write_str(&http.url),
            Self::McpTool(call) => write!(f, "{}: {}", call.server, call.tool),
            Self::Prompt(ask) | Self::Agent(ask) => f.write_str(&ask.prompt),
            Self::Function(function) => f.write_str(function.name()),
        }
    }
}
