//! The flags from which a realistic input is built.

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use hookwright_engine::event::Shape;
use hookwright_engine::event::{COMMON_FIELDS, Sample};
use hookwright_engine::{Context, Event, Input};
use serde_json::{Map, Value, json};

// Not a doc comment, which clap would take for the description of the command.
#[derive(Clone, Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Input")]
pub struct EventFlags {
    /// A Bash call that runs CMD; hookwright itself never runs it
    #[arg(long, value_name = "CMD", group = "call", allow_hyphen_values = true)]
    pub bash: Option<String>,

    /// A Write call on PATH
    #[arg(long, value_name = "PATH", group = "call")]
    pub write: Option<String>,

    /// An Edit call on PATH
    #[arg(long, value_name = "PATH", group = "call")]
    pub edit: Option<String>,

    /// A Read call on PATH
    #[arg(long, value_name = "PATH", group = "call")]
    pub read: Option<String>,

    /// A call of any tool
    #[arg(long, value_name = "NAME", group = "call")]
    pub tool: Option<String>,

    /// The tool's arguments, or more of them, as a JSON object
    #[arg(long, value_name = "JSON", requires = "call", value_parser = object)]
    pub input: Option<Map<String, Value>>,

    /// The user's prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prompt: Option<String>,

    /// Set any field, such as source=resume or tool_input.content=hello; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

/// The value of `--input`.
pub fn object(json: &str) -> Result<Map<String, Value>> {
    Ok(serde_json::from_str(json)?)
}

/// The value of `--set`.
pub fn assignment(text: &str) -> Result<(String, String)> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).context("expected KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

impl EventFlags {
    /// The event that these flags imply, if they say anything.
    pub fn implied_event(&self) -> Option<Event> {
        let implied =
            if self.prompt.is_some() { Event::UserPromptSubmit } else { Event::PreToolUse };
        (*self != Self::default()).then_some(implied)
    }

    /// An input of `event` in a new session.
    pub fn build(&self, event: Event, context: &Context) -> Result<Input> {
        Ok(self.sample(event, context)?.build(&context.cwd)?)
    }

    /// The same, open to further changes.
    pub fn sample(&self, event: Event, context: &Context) -> Result<Sample> {
        let mut sample = Sample::new(event, context);
        if let Some((tool, mut arguments)) = self.call()? {
            ensure!(sample.takes_tool(), "{event} is not about a tool call");
            for (key, value) in self.input.iter().flatten() {
                arguments[key] = value.clone();
            }
            sample.tool(tool, arguments);
        }
        if let Some(prompt) = &self.prompt {
            ensure!(sample.get("prompt").is_some(), "{event} has no prompt");
            sample.set("prompt", prompt.as_str().into());
        }
        for (key, text) in &self.set {
            ensure!(key != "hook_event_name", "the event is not set as a field");
            // `session_id=123` is text, and `stop_hook_active=true` is not.
            let mut known = event.spec().fields.iter().map(|own| &own.field).chain(COMMON_FIELDS);
            let wants_text = sample.get(key).is_some_and(Value::is_string)
                || known.any(|field| field.name == key && matches!(field.shape, Shape::Text));
            let value = match serde_json::from_str(text) {
                Ok(parsed) if !wants_text => parsed,
                _ => text.as_str().into(),
            };
            sample.set(key, value);
        }
        Ok(sample)
    }

    /// The tool and the arguments that one of the flags stands for.
    fn call(&self) -> Result<Option<(&str, Value)>> {
        let mut calls = Vec::new();
        if let Some(command) = &self.bash {
            calls.push(("Bash", json!({"command": command})));
        }
        if let Some(path) = &self.write {
            calls.push(("Write", json!({"file_path": path, "content": ""})));
        }
        if let Some(path) = &self.edit {
            let edit = json!({"file_path": path, "old_string": "old", "new_string": "new", "replace_all": false});
            calls.push(("Edit", edit));
        }
        if let Some(path) = &self.read {
            calls.push(("Read", json!({"file_path": path})));
        }
        if let Some(tool) = &self.tool {
            calls.push((current_name(tool), json!({})));
        }
        // The command line's parser rules these out, but a test file gives the same fields.
        ensure!(calls.len() <= 1, "give only one of bash, write, edit, read and tool");
        ensure!(self.input.is_none() || !calls.is_empty(), "input needs a tool");
        Ok(calls.pop())
    }

    /// Whether `--set` gives this field.
    pub fn sets(&self, field: &str) -> bool {
        self.set.iter().any(|(key, _)| key == field)
    }

    /// Says that the input names the tool otherwise than `--tool` does, if that is so.
    pub fn renaming_note(&self) -> Option<String> {
        let given = self.tool.as_deref()?;
        let sent = current_name(given);
        (sent != given).then(|| {
            format!("Claude Code now sends this tool as `{sent}`; a matcher may still say `{given}`, but a script will not see that name")
        })
    }
}

/// The name under which Claude Code sends a tool, which for one that was renamed is the new one.
fn current_name(tool: &str) -> &str {
    if tool == "Task" { "Agent" } else { tool }
}
