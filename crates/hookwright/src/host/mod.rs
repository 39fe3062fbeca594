//! The other agents that hooks are carried to. A host is a translation of inputs, tools and
//! replies, and nothing else.

mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod notes;
mod opencode;
mod patch;
pub mod reach;
mod route;
pub mod setup;
#[cfg(test)]
mod table;
mod tools;
mod verdict;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwright_engine::config::Hook;
use hookwright_engine::{Context, Engine, Event, Input, files, json};
use serde_json::Value;

pub use self::route::{Can, Route};
use self::setup::Setup;
pub use self::tools::Call;
use self::tools::Tool;
pub use self::verdict::Verdict;

const HOSTS: [&Host; 5] =
    [&codex::HOST, &gemini::HOST, &copilot::HOST, &opencode::HOST, &cursor::HOST];

/// One agent's dialect.
#[derive(Debug)]
pub struct Host {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,
    pub routes: &'static [Route],
    pub tools: &'static [Tool],
    /// Puts the host's input in Claude Code's terms, or gives `None` if no event would fire there.
    pub read: fn(Occurrence, &Context) -> Result<Option<Occurrence>>,
    /// The host's reply, as lines of JSON.
    pub write: fn(&Verdict) -> Vec<Value>,
    /// For a host that runs some of Claude Code's hooks without a bridge.
    pub overlap: Option<Overlap>,
    pub setup: Setup,
}

/// How the bridge shares the work with a host that reads `.claude` itself.
#[derive(Debug)]
pub struct Overlap {
    /// Whether the host is sure to run this hook on this input, with the right fields.
    pub runs_itself: fn(&Hook, &Input, &Engine) -> bool,
    /// What the user should know of those hooks when a session starts.
    pub notice: fn(&Engine) -> Option<String>,
    /// Has the host leave the project's hooks to the bridge, and says what came of it.
    pub take_over: fn(&Context, setup::Scope) -> Result<Vec<String>>,
    /// Undoes `take_over`.
    pub give_back: fn(&Context) -> Result<()>,
}

/// One event of a host, on its way to becoming Claude Code's.
#[derive(Debug)]
pub struct Occurrence {
    pub event: Event,
    /// The input's fields, an object. Those that only the host has are passed on.
    pub fields: Value,
    /// On a tool event, the call.
    pub call: Option<Call>,
}

impl Host {
    /// Reads a host's name on the command line.
    pub fn parser() -> impl TypedValueParser<Value = &'static Self> {
        PossibleValuesParser::new(HOSTS.map(|host| host.name))
            .try_map(|name| HOSTS.into_iter().find(|host| host.name == name).ok_or("unknown host"))
    }

    /// The route with this name, in the host's spelling or in Claude Code's.
    pub fn route(&self, name: &str) -> Result<&'static Route> {
        let own = self.routes.iter().find(|route| route.name.eq_ignore_ascii_case(name));
        let claudes = || {
            let is_named = |event: &Event| event.name().eq_ignore_ascii_case(name);
            self.routes.iter().find(|route| route.events.iter().any(is_named))
        };
        own.or_else(claudes).ok_or_else(|| {
            let names: Vec<_> = self.routes.iter().map(|route| route.name).collect();
            anyhow!("{name:?} is not a bridged event of {}: {}", self.title, names.join(", "))
        })
    }

    /// The routes on which Claude Code's `event` can arrive.
    fn routes_to(&self, event: Event) -> impl Iterator<Item = &'static Route> {
        self.routes.iter().filter(move |route| route.events.contains(&event))
    }
}

impl Occurrence {
    /// A field, or nothing unless it is text.
    pub fn text(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    fn cwd(&self, context: &Context) -> PathBuf {
        files::absolute(&context.cwd, self.text("cwd"))
    }

    /// Removes a field, giving `null` if there is none.
    fn take(&mut self, field: &str) -> Value {
        let fields = self.fields.as_object_mut();
        fields.and_then(|fields| fields.shift_remove(field)).unwrap_or_default()
    }

    fn set(&mut self, field: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.fields[field] = value;
        }
    }

    fn rename(&mut self, names: &[(&str, &str)]) {
        for (theirs, ours) in names {
            let value = self.take(theirs);
            self.set(ours, value);
        }
    }

    /// Parses a field that is an object written as text.
    fn decode(&mut self, field: &str) {
        let parsed = json::parse(self.text(field)).ok();
        self.set(field, parsed.filter(Value::is_object));
    }

    /// On a tool event, makes the call from `tool_name` and `tool_input`.
    fn read_call(&mut self, tools: &'static [Tool], context: &Context) -> Result<()> {
        if self.event.spec().is_tool_event() {
            let arguments = self.take("tool_input");
            let cwd = self.cwd(context);
            let mut call = Call::new(tools, self.text("tool_name"), arguments, cwd, &context.home)?;
            if self.event == Event::PostToolUse {
                call.leave_out_removed_files();
            }
            self.call = Some(call);
        }
        Ok(())
    }

    /// Notes what a tool gave. As in Claude Code, a command that exits non-zero has failed.
    fn set_output(&mut self, output: &str, exit_code: Option<i64>) {
        match exit_code.filter(|code| *code != 0 && self.is_shell()) {
            Some(code) => self.fail(format!("Exit code {code}\n{output}")),
            None => self.call.iter_mut().for_each(|call| call.output = Some(output.into())),
        }
    }

    fn is_shell(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.parts.iter().any(|part| part.tool == "Bash"))
    }

    fn fail(&mut self, error: impl Into<Value>) {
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
            self.call.iter().for_each(|call| call.describe(index, &mut fields));
            Ok(Input::try_from(fields)?)
        })
    }
}

/// An object of the members that are neither `null` nor empty objects.
fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let is_said =
        |value: &Value| !value.is_null() && value.as_object().is_none_or(|it| !it.is_empty());
    members.into_iter().filter(|(_, value)| is_said(value)).collect()
}

/// Claude Code's `hookSpecificOutput`, which other hosts borrow, or `null` with nothing to say.
fn specific<const N: usize>(event: &str, members: [(&str, Value); N]) -> Value {
    let mut output = object(members);
    if output.as_object().is_some_and(|members| !members.is_empty()) {
        output["hookEventName"] = event.into();
        return output;
    }
    Value::Null
}
