//! Asking Copilot for the keys by which its settings disable hooks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::json;
use hookwright_base::process::Job;
use hookwright_engine::config::{Hook, Node};
use hookwright_engine::{Context, limits};
use serde_json::{Value, json};

use crate::program;

const PATIENCE: Duration = Duration::from_secs(30);

/// Asks Copilot for the hooks' keys, in a scratch project that holds nothing else. None is run.
pub fn keys(hooks: &[(&Hook, &Node)], context: &Context) -> Result<BTreeSet<String>> {
    let program = program::of_system("copilot", context).context("`copilot` is not on the PATH")?;
    let scratch = tempfile::tempdir()?;
    fs::create_dir(scratch.path().join(".claude"))?;
    fs::write(scratch.path().join(".claude/settings.json"), settings(hooks).to_string())?;

    let response = request(&program, scratch.path())?;
    let rows = response["result"]["hooks"].as_array().into_iter().flatten();
    let own = rows.filter(|row| row["origin"] == "repository");
    let keys = BTreeSet::from_iter(own.filter_map(|row| Some(row["disableKey"].as_str()?.into())));
    ensure!(!keys.is_empty(), "this version of it gives no keys for hooks");
    Ok(keys)
}

/// Settings with only these handlers, each as it was written.
fn settings(hooks: &[(&Hook, &Node)]) -> Value {
    let mut events = BTreeMap::<_, Vec<_>>::new();
    for (hook, handler) in hooks {
        let mut group = json!({"hooks": [handler.to_value()]});
        if !hook.matcher.as_str().is_empty() {
            group["matcher"] = hook.matcher.as_str().into();
        }
        events.entry(hook.event.name()).or_default().push(group);
    }
    json!({"hooks": events})
}

/// One `hooks.discover` request to Copilot's JSON-RPC server.
fn request(program: &Path, scratch: &Path) -> Result<Value> {
    let mut server = Command::new(program);
    server.args(["--headless", "--stdio", "--no-auto-update"]).current_dir(scratch);
    server.env("COPILOT_HOME", scratch.join("home"));
    // It lists the hooks of trusted folders only.
    server.env("COPILOT_ALLOW_ALL", "true");
    let params = json!({"projectPaths": [scratch.to_string_lossy()]});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "hooks.discover", "params": params})
        .to_string();
    let response = Job::new(server, PATIENCE).converse(move |mut stdin, stdout| {
        // A server that has gone shows as one that does not answer.
        let _ = write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len());
        read_response(stdout)
    });
    response.context("cannot start `copilot`")?.flatten().context("`copilot` did not answer")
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
