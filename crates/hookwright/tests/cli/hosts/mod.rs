//! `install`, `uninstall` and `bridge`. Inputs have the shapes that the hosts send.

mod codex;
mod copilot;
mod cursor;
mod every_host;
mod gemini;
mod install;
mod opencode;

use hookwright_code::shell::quote;
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, command};

/// A hook that appends its input to a file in the project.
fn recorder() -> Value {
    command(r#"cat >> "$CLAUDE_PROJECT_DIR/seen""#)
}

/// A hook that refuses with exit 2.
fn refusing(reason: &str) -> Value {
    command(&format!("echo {} >&2; exit 2", quote(reason)))
}

fn replying(reply: &Value) -> Value {
    command(&format!("printf %s {}", quote(&reply.to_string())))
}

/// A hook that replies with these fields of `hookSpecificOutput`.
fn saying(event: &str, fields: Value) -> Value {
    replying(&json!({"hookSpecificOutput": merged(json!({"hookEventName": event}), fields)}))
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// The host's reply: the last line that the bridge printed.
#[track_caller]
fn reply_of(ran: &Ran) -> Value {
    ran.expect(0, "");
    serde_json::from_str(ran.stdout.lines().last().unwrap()).unwrap()
}

impl Sandbox {
    #[track_caller]
    fn bridge(&self, host: &str, event: &str, input: &Value) -> Value {
        reply_of(&self.pipe(&["bridge", host, event], input))
    }

    /// Gives the user a [`recorder`] on each of these events.
    fn record(&self, events: &[&str]) -> &Self {
        let groups = events.iter().map(|event| (*event, json!([{"hooks": [recorder()]}])));
        self.write("~/.claude/settings.json", json!({"hooks": Value::from_iter(groups)}))
    }

    /// The inputs that recorders have got since the last call, with `/p` for the project.
    fn seen(&self) -> Vec<Value> {
        let text = self.read("seen").replace(self.project.to_str().unwrap(), "/p");
        self.write("seen", "");
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The same, as pairs of a tool and its input.
    fn seen_calls(&self) -> Value {
        self.seen().iter().map(|input| json!([input["tool_name"], input["tool_input"]])).collect()
    }
}
