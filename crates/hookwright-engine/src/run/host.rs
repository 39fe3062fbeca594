//! What a host can supply: its own handlers, and its own ways to a model and to MCP servers.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use futures_util::FutureExt;
pub use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::{Environment, Failure, Finished, Output, Verdict};
use crate::config::McpServer;
use crate::event::Input;
use crate::hook::Hook;
use crate::reply::Reply;

/// Answers `prompt` and `agent` handlers.
pub trait Model: Send + Sync {
    /// Decides one question. The engine drops the future at the handler's timeout.
    fn judge<'a>(&'a self, question: Question<'a>) -> BoxFuture<'a, Result<Verdict, Failure>>;
}

/// What a `prompt` or `agent` handler asks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question<'a> {
    /// The handler's prompt, with the event's input filled in.
    pub prompt: String,
    /// The model that the handler names.
    pub model: Option<&'a str>,
    /// Whether the model may first read files, as an `agent` handler's may.
    pub with_tools: bool,
    /// The event's input.
    pub input: &'a Input,
    /// The directory that the agent works in.
    pub cwd: &'a Path,
    /// The project's root.
    pub project: &'a Path,
    /// The hook's environment, which has the API's address and key.
    pub env: &'a Environment,
    /// The command of the `apiKeyHelper` setting. A project's is here only once it is approved.
    pub key_helper: Option<&'a str>,
    /// The `modelOverrides` setting: the id to send in place of each of Anthropic's.
    pub model_overrides: HashMap<&'a str, &'a str>,
}

/// Answers `mcp_tool` handlers.
pub trait Mcp: Send + Sync {
    /// Calls a tool and gives its text. An error result is a [`Failure::remote`].
    fn call<'a>(&'a self, request: ToolRequest<'a>) -> BoxFuture<'a, Result<String, Failure>>;

    /// Lets go of what was kept for a session.
    fn end_session<'a>(&'a self, _session_id: &'a str) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }
}

/// What an `mcp_tool` handler calls.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolRequest<'a> {
    /// The session that the connection is for.
    pub session_id: &'a str,
    /// The server's name.
    pub server: &'a str,
    /// The server's definition, if the configuration has one. An unapproved one never gets here.
    pub definition: Option<&'a McpServer>,
    /// The tool's name.
    pub tool: &'a str,
    /// The tool's arguments, with the event's input filled in.
    pub arguments: Map<String, Value>,
    /// The project's root.
    pub project: &'a Path,
    /// The environment for the server and for the variables in its definition.
    pub env: &'a Environment,
}

/// Does the work of certain `command` handlers in this process, to save starting one.
///
/// It runs on the caller's thread and has no timeout, so its work must be bounded.
pub trait Shortcut: Send + Sync {
    /// Whether this is such a handler.
    fn claims(&self, hook: &Hook) -> bool;

    /// Whether all such handlers do the same work, so that an event needs to run only one.
    fn runs_once(&self) -> bool {
        false
    }

    /// What the command would have left behind.
    fn run(&self, hook: &Hook, input: &Input, env: &Environment) -> Output;
}

/// The function behind a handler that the host added.
pub(crate) struct HostFunction(Box<dyn Fn(Arc<Input>) -> BoxFuture<'static, Reply> + Send + Sync>);

impl HostFunction {
    pub fn new<F>(call: impl Fn(Arc<Input>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        Self(Box::new(move |input| call(input).boxed()))
    }

    pub(super) async fn run(&self, input: &Arc<Input>) -> Result<Finished, Failure> {
        let guarded = std::panic::AssertUnwindSafe(async { (self.0)(input.clone()).await });
        let reply = guarded.catch_unwind().await.map_err(|_| Failure::remote("it panicked", ""))?;
        Ok(Finished::Responded(reply.to_json(input.event()).to_string()))
    }
}
