//! Has Copilot leave a project's `.claude` hooks to the bridge.
//!
//! Copilot would run them with no regard for `if` or `args`, and lose some of their refusals. It
//! has no switch for those files, but its user settings can disable one hook by a key made from
//! the hook's text. That holds in every project, so it is done only with the bridge in all of them.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context as _, Result};
use hookwright_engine::config::{Action, Config, Format, Hook, Layer, Node, Origin, Source};
use hookwright_engine::{Context, json, limits};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::overlap::is_read;
use super::{HOST, home};
use crate::builtin::support::system_program;
use crate::host::setup::Scope;
use crate::json_edit::{self, Document};

/// The member of our own hooks file that holds the [`Record`].
const RECORD: &str = "hookwright";
const DISABLED: &str = "disabledHooks";
const PATIENCE: Duration = Duration::from_secs(30);

const OVERLAP: &str = "Copilot runs a project's .claude hooks without the bridge, and there ignores `if`, `args`, approvals and some refusals. The bridge does not repeat them, except for file and MCP tools, where Copilot gives them the wrong fields, and for a matching `if`: a right refusal matters more than a second run.";

/// The hooks that Copilot was told to leave. It is kept in the file that calls the bridge, so that
/// it cannot be lost alone.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// What we added to Copilot's list.
    keys: Vec<String>,
    /// Their command lines. A key ignores part of a handler, so it may disable any with this line.
    commands: Vec<String>,
}

impl Record {
    pub fn read(context: &Context) -> Self {
        let origin = Origin::new(Layer::Host, (HOST.setup.file)(Scope::User, context));
        let record =
            Source::read(origin, Format::Data).and_then(|file| Some(file.get(RECORD)?.to_value()));
        record.and_then(|record| serde_json::from_value(record).ok()).unwrap_or_default()
    }

    pub fn covers(&self, hook: &Hook) -> bool {
        command_of(hook).is_some_and(|command| self.commands.contains(command))
    }
}

fn command_of(hook: &Hook) -> Option<&String> {
    if let Action::Command(handler) = &hook.handler.action { Some(&handler.command) } else { None }
}

pub fn take_over(context: &Context, scope: Scope) -> Result<Vec<String>> {
    let config = Config::load(context);
    let nodes = config.sources().iter().flat_map(|source| source.hook_nodes());
    let is_wanted = |hook: &Hook| {
        is_read(hook) && command_of(hook).is_some() && config.why_inactive(hook).is_none()
    };
    let hooks: Vec<_> =
        nodes.filter(|(hook, ..)| is_wanted(hook)).map(|(hook, _, node)| (&**hook, node)).collect();
    let remedy = "`hookwright install copilot`, run in a project with approved hooks, has Copilot leave them to the bridge.";
    let news = match scope {
        Scope::User if !hooks.is_empty() => match discover_keys(&hooks, context) {
            Ok(keys) => {
                disable(&hooks, keys, context)?;
                format!(
                    "This project's approved hooks are now left to the bridge alone, through `{DISABLED}` in Copilot's settings. Repeat this command in other projects, and after adding a hook."
                )
            }
            Err(error) => format!(
                "Copilot could not be told to leave this project's hooks to the bridge: {error:#}."
            ),
        },
        _ => remedy.into(),
    };
    Ok(vec![OVERLAP.into(), news])
}

fn disable(hooks: &[(&Hook, &Node)], mut keys: Vec<String>, context: &Context) -> Result<()> {
    let settings = home(context).join("settings.json");
    let before = Source::read(Origin::new(Layer::Host, &settings), Format::Data);
    let listed =
        before.as_ref().and_then(|file| file.get(DISABLED)).into_iter().flat_map(Node::texts);
    listed.for_each(|listed| keys.retain(|key| key != listed));

    let mut record = Record::read(context);
    record.keys.extend(keys.iter().cloned());
    record.commands.extend(hooks.iter().filter_map(|(hook, _)| command_of(hook)).cloned());
    for list in [&mut record.keys, &mut record.commands] {
        list.sort();
        list.dedup();
    }
    // The record comes first: a hook that is in it but not disabled only runs twice.
    let own = (HOST.setup.file)(Scope::User, context);
    json_edit::edit(&own, context, |document| document.set(&[RECORD], &json!(record)))?;
    let add = |document: &mut Document| {
        keys.iter().try_for_each(|key| document.push(&[DISABLED], &json!(key)))
    };
    json_edit::edit(&settings, context, add).map(drop)
}

pub fn give_back(context: &Context) -> Result<()> {
    let Record { keys, commands } = Record::read(context);
    if commands.is_empty() {
        return Ok(());
    }
    json_edit::edit(&home(context).join("settings.json"), context, |document| {
        let listed = document.get(&[DISABLED]).into_iter().flat_map(Node::texts);
        match Vec::from_iter(listed.filter(|key| !keys.iter().any(|ours| ours == key))).as_slice() {
            [] => document.remove(&[DISABLED]),
            others => document.set(&[DISABLED], &json!(others)),
        }
    })?;
    let own = (HOST.setup.file)(Scope::User, context);
    json_edit::edit(&own, context, |document| document.remove(&[RECORD])).map(drop)
}

/// Asks Copilot for the hooks' keys, in a scratch project that holds nothing else. None is run.
fn discover_keys(hooks: &[(&Hook, &Node)], context: &Context) -> Result<Vec<String>> {
    let program = system_program("copilot", context).context("`copilot` is not on the PATH")?;
    let scratch = tempfile::tempdir()?;
    let mut events = json!({});
    for (hook, handler) in hooks {
        let mut group = json!({"hooks": [handler.to_value()]});
        if !hook.matcher.as_str().is_empty() {
            group["matcher"] = hook.matcher.as_str().into();
        }
        let groups = &mut events[hook.event.name()];
        *groups = groups.as_array().into_iter().flatten().cloned().chain([group]).collect();
    }
    fs::create_dir(scratch.path().join(".claude"))?;
    fs::write(scratch.path().join(".claude/settings.json"), json!({"hooks": events}).to_string())?;

    let response = request(&program, scratch.path())?;
    let rows = response["result"]["hooks"].as_array().into_iter().flatten();
    let own = rows.filter(|row| row["origin"] == "repository");
    let mut keys: Vec<_> =
        own.filter_map(|row| row["disableKey"].as_str().map(str::to_owned)).collect();
    keys.sort();
    keys.dedup();
    Some(keys).filter(|keys| !keys.is_empty()).context("this version of it gives no keys for hooks")
}

/// One `hooks.discover` request to Copilot's JSON-RPC server.
fn request(program: &Path, scratch: &Path) -> Result<Value> {
    let mut server = Command::new(program)
        .args(["--headless", "--stdio", "--no-auto-update"])
        .current_dir(scratch)
        .env("COPILOT_HOME", scratch.join("home"))
        // It lists the hooks of trusted folders only.
        .env("COPILOT_ALLOW_ALL", "true")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start `copilot`")?;
    let (mut stdin, stdout) =
        server.stdin.take().zip(server.stdout.take()).context("it has no pipes")?;
    let params = json!({"projectPaths": [scratch.to_string_lossy()]});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "hooks.discover", "params": params})
        .to_string();
    // A server that has gone shows as one that does not answer.
    let _ = write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(read_response(stdout)));
    let response = receiver.recv_timeout(PATIENCE).ok().flatten();
    drop(stdin);
    let _ = (server.kill(), server.wait());
    response.context("`copilot` did not answer")
}

fn read_response(stdout: impl Read) -> Option<Value> {
    let mut reader = BufReader::new(stdout.take(limits::OUTPUT_BYTES as u64));
    loop {
        let headers =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = headers
            .filter_map(|line| line.strip_prefix("Content-Length:")?.trim().parse().ok())
            .last()?;
        let message =
            json::parse(&std::io::read_to_string(reader.by_ref().take(length)).ok()?).ok()?;
        if message["id"] == 1 {
            return Some(message);
        }
    }
}
