//! Running one hook, of any type.

mod background;
mod child;
mod command;
mod environment;
mod host;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "model")]
mod model;
mod pipes;
mod process;
mod result;
mod sys;
mod template;
#[cfg(feature = "http")]
mod web;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

pub use self::background::supervise;
pub(crate) use self::background::{Background, Listener};
pub use self::child::find_program;
pub use self::environment::Environment;
pub(crate) use self::environment::depth;
pub use self::host::{BoxFuture, Function, Mcp, Model, Question, Shortcut, ToolRequest, Verdict};
pub(crate) use self::result::Finished;
pub use self::result::{Exit, Failure, Output};
pub use self::sys::keep_exit_statuses;
use crate::Context;
use crate::config::{Action, Config, Hook, McpTool, Prompt};
use crate::event::Input;

/// What an engine keeps for running hooks.
pub(crate) struct Services {
    pub model: Option<Arc<dyn Model>>,
    pub mcp: Option<Arc<dyn Mcp>>,
    pub shortcut: Option<Arc<dyn Shortcut>>,
    pub background: Background,
    /// One for each command that there are descriptors for.
    turns: Semaphore,
    #[cfg(feature = "http")]
    web: Arc<web::Web>,
}

impl Services {
    pub fn new(background: Background) -> Self {
        // A command holds up to four, and as many again are left for everything else.
        let turns = Semaphore::new((sys::descriptor_limit() / 8).clamp(1, 4096) as usize);
        #[cfg(feature = "http")]
        let web = Arc::<web::Web>::default();
        Self {
            #[cfg(feature = "model")]
            model: Some(Arc::new(model::Anthropic { web: web.clone() })),
            #[cfg(not(feature = "model"))]
            model: None,
            #[cfg(feature = "mcp")]
            mcp: Some(Arc::new(mcp::Servers::new(web.clone()))),
            #[cfg(not(feature = "mcp"))]
            mcp: None,
            shortcut: None,
            background,
            turns,
            #[cfg(feature = "http")]
            web,
        }
    }

    /// The shortcut that stands in for this hook's command.
    pub fn shortcut_for(&self, hook: &Hook) -> Option<&dyn Shortcut> {
        let is_awaited =
            matches!(&hook.handler.action, Action::Command(command) if !command.background);
        self.shortcut.as_deref().filter(|shortcut| is_awaited && shortcut.claims(hook))
    }
}

/// One hook about to run on one input.
pub(crate) struct Call<'a> {
    pub hook: &'a Hook,
    pub input: &'a Arc<Input>,
    pub env: Environment,
    pub cwd: &'a Path,
    pub timeout: Duration,
    pub context: &'a Context,
    pub config: &'a Config,
    pub services: &'a Services,
}

impl Call<'_> {
    /// Runs the hook, or gives `None` if it goes on in the background.
    pub async fn run(&self) -> Option<Finished> {
        if let Some(shortcut) = self.services.shortcut_for(self.hook) {
            return Some(Finished::Exited(shortcut.run(self.hook, self.input, &self.env)));
        }
        let work: BoxFuture<'_, _> = match &self.hook.handler.action {
            Action::Command(command) => {
                return command::run(self, command)
                    .await
                    .unwrap_or_else(|it| Some(Finished::Failed(it)));
            }
            #[cfg(feature = "http")]
            Action::Http(http) => Box::pin(http::post(self, http)),
            #[cfg(not(feature = "http"))]
            Action::Http(_) => Box::pin(async { Err(built_without("http")) }),
            Action::McpTool(tool) => Box::pin(self.call_tool(tool)),
            Action::Prompt(prompt) => Box::pin(self.ask(prompt, false)),
            Action::Agent(prompt) => Box::pin(self.ask(prompt, true)),
            Action::Function(function) => Box::pin(function.run(self.input)),
        };
        let finished = tokio::time::timeout(self.timeout, work).await;
        Some(
            finished
                .unwrap_or(Err(Failure::TimedOut(self.timeout)))
                .unwrap_or_else(Finished::Failed),
        )
    }

    /// Why the hook's program did not start, if it seems not to have.
    pub fn diagnose(&self, finished: &Finished) -> Option<String> {
        let Action::Command(command) = &self.hook.handler.action else { return None };
        command::diagnose(self, command, finished)
    }

    async fn ask(&self, prompt: &Prompt, with_tools: bool) -> Result<Finished, Failure> {
        let model = self.services.model.as_ref().ok_or_else(|| built_without("model"))?;
        let question = Question {
            prompt: template::prompt(&prompt.prompt, self.input),
            model: prompt.model.as_deref(),
            with_tools,
            input: self.input,
            cwd: self.cwd,
            project: &self.context.project,
            env: &self.env,
        };
        model.judge(question).await.map(Finished::Judged)
    }

    async fn call_tool(&self, tool: &McpTool) -> Result<Finished, Failure> {
        let mcp = self.services.mcp.as_ref().ok_or_else(|| built_without("mcp"))?;
        let definition = self.config.mcp_server(&tool.server, self.context)?;
        let mut env = self.env.without_owner();
        definition.iter().for_each(|server| env.add_owner(&server.origin));
        let arguments = template::arguments(&tool.input, self.input);
        let request = ToolRequest {
            session_id: self.input.session_id(),
            server: &tool.server,
            definition,
            tool: &tool.tool,
            arguments: if let serde_json::Value::Object(fields) = arguments {
                fields
            } else {
                Default::default()
            },
            project: &self.context.project,
            env: &env,
        };
        mcp.call(request).await.map(Finished::Returned)
    }
}

fn built_without(feature: &str) -> Failure {
    Failure::Start(format!("this engine was built without its `{feature}` feature"))
}
