//! The unit of approval, and its digest.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::scripts::Unfollowed;
use crate::hook::{
    Action, Command, Handler, Hook, Http, MatcherKind, McpTool, Origin, Prompt, Rule,
};

/// What a [`Unit`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A handler. Its name is its event.
    Hook,
    /// A setting that runs a command, or governs hooks.
    Setting,
    /// An MCP server.
    Server,
    /// A plugin's language server.
    LanguageServer,
    /// A plugin's JavaScript module, which runs inside Claude Code. Its name is the plugin's.
    Mod,
    /// The guard's policy.
    Policy,
    /// A file that hookwright cannot read, and whose hooks are therefore unknown.
    Unreadable,
}

/// One thing that is approved, or is not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unit {
    /// What it is.
    pub kind: Kind,
    /// Its event, setting, server or file.
    pub name: String,
    /// The file that defines it.
    pub origin: Arc<Origin>,
    /// Its line there.
    pub line: usize,
    /// What the file says of it. This may hold secrets.
    pub definition: Value,
    /// The project's files that it runs.
    pub files: Vec<ProjectFile>,
    /// Whether it runs more files than could be followed.
    pub is_cut_short: bool,
    /// The code that it starts and that could not be followed. `files` has what stands in for it.
    pub unfollowed: Vec<Unfollowed>,
    /// The digest of its definition alone, which stays when its files or `env` change.
    pub key: String,
    /// The digest of all that is approved with it.
    pub digest: String,
}

/// A file of the project that a [`Unit`] runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProjectFile {
    /// Its path from the project's root.
    pub name: String,
    /// Where links lead, if there are any on the way.
    pub link: Option<String>,
    /// Whether it is started as a program, yet lacks the permission for that.
    pub cannot_execute: bool,
    /// The digest of the part of it that counts.
    pub digest: String,
    /// Its absolute path.
    #[serde(skip)]
    pub path: PathBuf,
    /// The part of it that counts, unless that is not text.
    #[serde(skip)]
    pub text: Option<Arc<str>>,
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The digest of a value, whatever the order of its keys.
pub(super) fn digest_of(mut value: Value) -> String {
    value.sort_all_objects();
    digest(value.to_string())
}

/// A hook's matcher and handler, less what is left at its default.
pub(super) fn definition(hook: &Hook) -> Value {
    // Taken apart in full, so that a new field cannot be left out of approvals unnoticed.
    let Handler { action, rule, timeout, blocks_on_failure, status_message, once } = &hook.handler;
    let own = match action {
        Action::Command(Command { command, args, powershell, background, rewake, direct: _ }) => {
            json!({
                "command": command,
                "args": args,
                "shell": powershell.then_some("powershell"),
                "async": background,
                "asyncRewake": rewake,
            })
        }
        Action::Http(Http { url, headers, allowed_env_vars }) => json!({
            "url": url,
            "headers": (!headers.is_empty()).then(|| BTreeMap::from_iter(headers.iter().cloned())),
            "allowedEnvVars": (!allowed_env_vars.is_empty()).then_some(allowed_env_vars),
        }),
        Action::McpTool(McpTool { server, tool, input }) => {
            json!({"server": server, "tool": tool, "input": input})
        }
        Action::Prompt(Prompt { prompt, model, continue_on_block })
        | Action::Agent(Prompt { prompt, model, continue_on_block }) => {
            json!({"prompt": prompt, "model": model, "continueOnBlock": continue_on_block})
        }
        Action::Function(function) => json!({"function": function.name()}),
    };
    let selection = json!({
        "matcher": (hook.matcher.kind() != MatcherKind::All).then(|| hook.matcher.as_str()),
        "if": rule.as_ref().map(Rule::as_str),
        "type": action.kind(),
    });
    let options = json!({
        "timeout": timeout.map(|timeout| format!("{} s", timeout.as_secs_f64())),
        "onFailure": blocks_on_failure.then_some("block"),
        "statusMessage": status_message,
        "once": once,
    });
    let mut fields = Map::new();
    for part in [selection, own, options] {
        if let Value::Object(part) = part {
            fields.extend(part);
        }
    }
    fields.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
    Value::Object(fields)
}

impl Unit {
    /// The unit in a few words, such as `PreToolUse hook`. It is not yet safe for a terminal.
    pub fn describe(&self) -> String {
        let name = &self.name;
        let whose = if self.origin.in_project { "" } else { "your own " };
        match self.kind {
            Kind::Hook => format!("{whose}{name} hook"),
            Kind::Setting => format!("{whose}setting `{name}`"),
            Kind::Server => format!("MCP server `{name}`"),
            Kind::LanguageServer => format!("language server `{name}`"),
            Kind::Mod => format!("{whose}mod `{name}`"),
            Kind::Policy => "guard policy".into(),
            Kind::Unreadable => "file that cannot be read, and may hold hooks".into(),
        }
    }
}
