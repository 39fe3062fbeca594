//! Approvals, through `trust`, `untrust` and every way in to the engine.

mod author;
mod builtin;
mod changes;
mod components;
mod plugins;
mod prompt;
mod protection;
mod repositories;
mod settings;
mod store;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command};

const SETTINGS: &str = ".claude/settings.json";
const GUARD: &str = ".claude/hooks/guard.sh";
const GUARD_TEXT: &str = "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\n\
    echo ran >>\"$CLAUDE_PROJECT_DIR/ran.log\"\nif grep -q \"$BAD\"; then exit 2; fi\n";

fn guard_handler() -> Value {
    command(r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh"#)
}

fn guard_settings(matcher: &str, handler: Value) -> Value {
    json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}})
}

/// A project whose guard refuses commands with `danger` in them.
fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(GUARD, GUARD_TEXT).write(".claude/hooks/lib.sh", "BAD=danger\n");
    sandbox.write(SETTINGS, guard_settings("Bash", guard_handler()));
    sandbox
}

fn approved() -> Sandbox {
    let sandbox = guarded();
    approve(&sandbox);
    sandbox
}

#[track_caller]
fn approve(sandbox: &Sandbox) {
    sandbox.run(&["trust", "--yes"]).expect(0, "");
}

/// The outcome of an event that a host sends.
#[track_caller]
fn send(sandbox: &Sandbox, input: &Value) -> Value {
    sandbox.pipe(&["fire", "--json"], input).json()
}

/// The outcome of a call that the guard refuses.
#[track_caller]
fn danger(sandbox: &Sandbox) -> Value {
    send(sandbox, &crate::client::bash("danger"))
}

fn warnings(outcome: &Value) -> String {
    outcome["warnings"].to_string()
}
