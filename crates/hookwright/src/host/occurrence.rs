//! A host's input, on its way to becoming Claude Code's.

use std::path::PathBuf;

use anyhow::Result;
use hookwright_base::files;
use hookwright_base::json;
use hookwright_engine::{Context, Event, Input};
use serde_json::{Value, json};

use super::Route;
use super::call::HostCall;
use super::tools::Tool;

/// One event of a host.
#[derive(Debug)]
pub struct Occurrence {
    pub event: Event,
    /// The input's fields, an object. Those that only the host has are passed on.
    pub fields: Value,
    /// On a tool event, the call.
    pub call: Option<HostCall>,
}

impl Occurrence {
    /// The host's input as it came.
    pub fn new(route: &Route, fields: Value) -> Self {
        Self { event: route.event(), fields, call: None }
    }

    /// A field, or nothing unless it is text.
    pub fn text(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub(super) fn cwd(&self, context: &Context) -> PathBuf {
        files::absolute(&context.cwd, self.text("cwd"))
    }

    /// Removes a field, giving `null` if there is none.
    pub(super) fn take(&mut self, field: &str) -> Value {
        let fields = self.fields.as_object_mut();
        fields.and_then(|fields| fields.shift_remove(field)).unwrap_or_default()
    }

    /// Sets a field, unless the value is `null`.
    pub(super) fn set(&mut self, field: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.fields[field] = value;
        }
    }

    /// Gives fields Claude Code's names. Each pair has the host's first.
    pub(super) fn rename(&mut self, names: &[(&str, &str)]) {
        for (theirs, ours) in names {
            let value = self.take(theirs);
            self.set(ours, value);
        }
    }

    /// Parses a field that is an object written as text.
    pub(super) fn decode(&mut self, field: &str) {
        let parsed = json::parse(self.text(field)).ok();
        self.set(field, parsed.filter(Value::is_object));
    }

    /// On a tool event, makes the call from `tool_name` and `tool_input`.
    pub(super) fn read_call(&mut self, tools: &'static [Tool], context: &Context) -> Result<()> {
        if self.event.spec().is_tool_event() {
            let arguments = self.take("tool_input");
            let cwd = self.cwd(context);
            let mut call =
                HostCall::new(tools, self.text("tool_name"), arguments, cwd, &context.home)?;
            if self.event == Event::PostToolUse {
                call.leave_out_removed_files();
            }
            self.call = Some(call);
        }
        Ok(())
    }

    /// Notes what a tool gave. As in Claude Code, a command that exits non-zero has failed.
    pub(super) fn set_output(&mut self, output: &str, exit_code: Option<i64>) {
        if let Some(code) = exit_code
            && code != 0
            && self.is_shell()
        {
            self.fail(format!("Exit code {code}\n{output}"));
        } else if let Some(call) = &mut self.call {
            call.output = Some(output.into());
        }
    }

    pub(super) fn is_shell(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.parts.iter().any(|part| part.tool == "Bash"))
    }

    pub(super) fn fail(&mut self, error: impl Into<Value>) {
        self.event = Event::PostToolUseFailure;
        self.set("error", error);
    }

    /// Claude Code's inputs: one for each part of a tool call, else one.
    pub fn inputs(&self, route: &Route) -> impl Iterator<Item = Result<Input>> {
        let parts = self.call.as_ref().map_or(1, |call| call.parts.len());
        (0..parts).map(move |index| {
            let mut fields = self.fields.clone();
            fields["hook_event_name"] = self.event.name().into();
            if let Some(subject) = self.event.spec().subject {
                let value = route.subject(self.text(subject.field));
                fields[subject.field] = value.into();
            }
            if let Some(call) = &self.call {
                call.describe(index, &mut fields);
            }
            Ok(Input::try_from(fields)?)
        })
    }

    /// The PostToolBatch input for a call that has ended.
    pub fn batch(&self) -> Result<Input> {
        let mut fields = self.fields.clone();
        let mut calls = Vec::new();
        if let Some(call) = &self.call {
            // In a batch, a result is the text that the model gets, and only this tag marks a failure.
            let response = match &call.output {
                Some(output) => output.clone(),
                None => format!("<tool_use_error>{}</tool_use_error>", self.text("error")),
            };
            for part in &call.parts {
                calls.push(json!({
                    "tool_name": part.tool,
                    "tool_input": part.input,
                    "tool_use_id": self.text("tool_use_id"),
                    "tool_response": response,
                }));
            }
        }
        fields["hook_event_name"] = Event::PostToolBatch.name().into();
        fields["tool_calls"] = calls.into();
        Ok(Input::try_from(fields)?)
    }
}
