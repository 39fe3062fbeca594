//! Passes one hook to what runs its type.

use std::collections::HashMap;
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
use crate::config::{Format, Node};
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
        let key_helper = self.approved_values("apiKeyHelper").filter_map(Node::as_str).last();
        let mut model_overrides = HashMap::new();
        for member in self.approved_values("modelOverrides").flat_map(Node::members) {
            if let Some(id) = member.value.as_str() {
                model_overrides.insert(member.key.as_str(), id);
            }
        }
        let question = Question {
            prompt: template::prompt(&prompt.prompt, self.input),
            model: prompt.model.as_deref(),
            with_tools,
            input: self.input,
            cwd: self.cwd,
            project: &self.context.project,
            env: &self.env,
            key_helper: key_helper.filter(|command| !command.trim().is_empty()),
            model_overrides,
        };
        model.judge(question).await.map(Finished::Judged)
    }

    /// A setting's value in each layer that has it, in order. A project's counts only once approved,
    /// since it could run a command, or have a guard ask a model that does not exist.
    fn approved_values(&self, name: &'static str) -> impl Iterator<Item = &Node> {
        let settings = self.config.sources().iter().filter(|file| file.format == Format::Settings);
        settings.filter_map(move |file| {
            let value = file.get(name)?;
            self.config.approved_setting(file, name).then_some(value)
        })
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
