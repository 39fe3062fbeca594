//! Passes one hook to what runs its type.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};

#[cfg(feature = "http")]
use super::http;
use super::{
    BoxFuture, Environment, Failure, Finished, Question, Services, ToolRequest, command, diagnosis,
    template,
};
use crate::Context;
use crate::event::Input;
use crate::hook::{Action, Hook, McpTool, Prompt};
use crate::trust::GatedConfig;

/// One hook about to run on one input.
pub(crate) struct Call<'a> {
    pub hook: &'a Hook,
    pub input: &'a Arc<Input>,
    pub env: Environment,
    pub cwd: &'a Path,
    pub timeout: Duration,
    pub context: &'a Context,
    pub config: &'a GatedConfig,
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
                // A process keeps its own time, since it must be ended when that is up.
                let ran = command::run(self, command).await;
                return ran.unwrap_or_else(|failure| Some(Finished::Failed(failure)));
            }
            #[cfg(feature = "http")]
            Action::Http(http) => Box::pin(http::post(self, http)),
            #[cfg(not(feature = "http"))]
            Action::Http(_) => Box::pin(async { Err(built_without("http")) }),
            Action::McpTool(tool) => Box::pin(self.call_tool(tool)),
            Action::Prompt(prompt) => Box::pin(self.ask(prompt, false)),
            Action::Agent(prompt) => Box::pin(self.ask(prompt, true)),
            Action::Function(function) => {
                Box::pin(self.services.functions[function.index].run(self.input))
            }
        };
        let finished = tokio::time::timeout(self.timeout, work).await;
        let finished = finished.unwrap_or(Err(Failure::TimedOut(self.timeout)));
        Some(finished.unwrap_or_else(Finished::Failed))
    }

    /// Why the hook's program did not start, if it seems not to have.
    pub fn diagnose(&self, finished: &Finished) -> Option<String> {
        let Action::Command(command) = &self.hook.handler.action else { return None };
        diagnosis::diagnose(self, command, finished)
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
        let definition = self.config.mcp_server(&tool.server, self.context);
        let definition = definition.map_err(|error| Failure::Start(error.to_string()))?;
        let mut env = self.env.without_owner();
        if let Some(server) = definition {
            env.add_owner(&server.origin);
        }
        let arguments = match template::arguments(&tool.input, self.input) {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        let request = ToolRequest {
            session_id: self.input.session_id(),
            server: &tool.server,
            definition,
            tool: &tool.tool,
            arguments,
            project: &self.context.project,
            env: &env,
        };
        mcp.call(request).await.map(Finished::Returned)
    }
}

fn built_without(feature: &str) -> Failure {
    Failure::Start(format!("this engine was built without its `{feature}` feature"))
}
