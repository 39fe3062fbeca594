//! What a test file holds. The doc comments here are the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{Decision, Event};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use crate::event_flags::{self, EventFlags};

/// Tests of Claude Code hooks, for `hookwright test`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "hookwright tests")]
pub struct Document {
    /// Variables for every test in the file.
    pub env: BTreeMap<String, String>,
    /// The git branch for every test in the file. By default `main`.
    pub branch: Option<String>,
    /// Files to write before every test, by path.
    pub files: BTreeMap<String, String>,
    /// A shell script to run in the scratch copy before every test.
    pub setup: Option<String>,
    /// How many seconds each `setup` and `check` in the file may take. By default 60.
    pub timeout: Option<Seconds>,
    /// Hooks to leave out of every test, each named by part of what it runs.
    pub skip: Texts,
    /// The tests.
    #[schemars(with = "Vec<Test>")]
    pub test: Vec<Spanned<Test>>,
}

/// A test, or one step of a test.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    /// What it shows.
    pub name: Option<String>,
    /// The event. By default PreToolUse, or UserPromptSubmit with `prompt`.
    #[schemars(schema_with = "event_schema")]
    pub event: Option<Event>,
    /// A Bash call with this command, which is never run.
    pub bash: Option<String>,
    /// A Write call on this path.
    pub write: Option<String>,
    /// An Edit call on this path.
    pub edit: Option<String>,
    /// A Read call on this path.
    pub read: Option<String>,
    /// A call of the tool with this name.
    pub tool: Option<String>,
    /// The tool's arguments, or more of them.
    pub input: Option<Arguments>,
    /// The user's prompt.
    pub prompt: Option<String>,
    /// Any other fields of the event's input.
    pub set: Option<Fields>,
    /// Skill files whose hooks are active from here on.
    pub skill: Texts,
    /// Agent files whose hooks are active from here on.
    pub agent: Texts,
    /// Variables for the hooks. They outrank the settings' `env`, and a step cannot have them.
    pub env: BTreeMap<String, String>,
    /// The git branch to be on. By default `main`.
    pub branch: Option<String>,
    /// Files to write first, by path. One that starts with `#!` is executable.
    pub files: BTreeMap<String, String>,
    /// A shell script to run in the scratch copy, after `files` are written.
    pub setup: Option<String>,
    /// How many seconds each `setup` and `check` may take. By default 60.
    pub timeout: Option<Seconds>,
    /// Hooks to leave out, each named by part of what it runs.
    pub skip: Texts,
    /// What the model answers to `prompt` and `agent` hooks.
    pub verdict: Option<ScriptedVerdict>,
    /// What must come of the event.
    pub expect: Expect,
    /// Several events in one session, in place of one.
    #[serde(alias = "steps")]
    #[schemars(with = "Vec<Test>")]
    pub step: Vec<Spanned<Test>>,
}

/// What must come of an event. A text need only be contained, and `[]` means that there is none.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// The decision of all the hooks together.
    pub decision: Option<Decision>,
    /// Whether the agent is halted.
    pub halt: Option<bool>,
    /// Text that the model gets.
    pub to_model: Option<Texts>,
    /// Text that the model does not get.
    pub not_to_model: Texts,
    /// Text that the user gets.
    pub to_user: Option<Texts>,
    /// Text that the user does not get.
    pub not_to_user: Texts,
    /// Text in the reasons for the decision, whoever is told them.
    pub reason: Option<Texts>,
    /// Fields of the rewritten tool input, or whether there is one.
    pub updated_input: Option<Value>,
    /// The rewritten tool output or fields of it, or whether there is one.
    pub updated_output: Option<Value>,
    /// The event's own effects as `fire --json` names them, such as `session_title`.
    pub effects: Map<String, Value>,
    /// Text in the session's `CLAUDE_ENV_FILE`.
    pub env_file: Option<Texts>,
    /// Hooks that ran, each named by part of what it runs.
    pub ran: Option<Texts>,
    /// Hooks that did not run.
    pub not_ran: Texts,
    /// Hooks that failed or timed out. Any other that does fails the test.
    pub failed: Option<Texts>,
    /// Files afterwards, by path.
    pub files: BTreeMap<String, FileState>,
    /// A shell script that must succeed afterwards, in the scratch copy.
    pub check: Option<String>,
}

/// A number of seconds above zero.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        match Duration::try_from_secs_f64(seconds) {
            Ok(time) if !time.is_zero() => Ok(Self(time)),
            _ => Err("expected a number of seconds above zero"),
        }
    }
}

/// One text, or several.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or an array of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

/// Whether a file exists, or text that it contains.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, or text that the file contains")]
pub enum FileState {
    Exists(bool),
    Contains(Texts),
}

/// A table, or a JSON object in a string.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a table, or a JSON object in a string")]
pub enum Arguments {
    Table(Map<String, Value>),
    Json(String),
}

/// A table, or `KEY=VALUE` strings as `fire --set` takes them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a table, or \"KEY=VALUE\" strings")]
pub enum Fields {
    Table(Map<String, Value>),
    Assignments(Texts),
}

/// A model's answer.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Verdict")]
pub struct ScriptedVerdict {
    /// Whether the event may go on.
    pub ok: bool,
    /// Why not.
    pub reason: Option<String>,
    /// Whether the condition can never be met, which lets the agent stop.
    #[serde(default)]
    pub impossible: bool,
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    /// The texts. An empty one would be found anywhere, so it counts as none.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let all = match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        };
        all.iter().map(String::as_str).filter(|text| !text.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

/// The keys that make the scratch copy ready, which a file, a test and a step all have.
pub struct Preparation<'a> {
    pub branch: Option<&'a str>,
    pub files: &'a BTreeMap<String, String>,
    pub setup: Option<&'a str>,
}

impl Document {
    pub fn preparation(&self) -> Preparation<'_> {
        Preparation {
            branch: self.branch.as_deref(),
            files: &self.files,
            setup: self.setup.as_deref(),
        }
    }
}

impl Test {
    pub fn preparation(&self) -> Preparation<'_> {
        Preparation {
            branch: self.branch.as_deref(),
            files: &self.files,
            setup: self.setup.as_deref(),
        }
    }

    /// The input keys as `fire`'s flags, less a `set` that is a table.
    pub fn flags(&self) -> Result<EventFlags> {
        let input = match &self.input {
            Some(Arguments::Table(table)) => Some(table.clone()),
            Some(Arguments::Json(json)) => {
                Some(event_flags::object(json).context("input is not a JSON object")?)
            }
            None => None,
        };
        let set = match &self.set {
            Some(Fields::Assignments(texts)) => {
                texts.iter().map(event_flags::assignment).collect::<Result<_>>()?
            }
            Some(Fields::Table(table)) => {
                ensure!(!table.contains_key("hook_event_name"), "the event is not set as a field");
                Vec::new()
            }
            None => Vec::new(),
        };
        Ok(EventFlags {
            bash: self.bash.clone(),
            write: self.write.clone(),
            edit: self.edit.clone(),
            read: self.read.clone(),
            tool: self.tool.clone(),
            prompt: self.prompt.clone(),
            input,
            set,
        })
    }
}

/// The JSON Schema of a test file.
pub fn schema() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Document>()
}

fn event_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": Event::ALL.map(Event::name).as_slice()})
}
