//! What release 0.1.0 stored opens whole.
//!
//! That release wrote `approvals.json`, `shown.json`, `log.jsonl` and `session.json` in
//! `tests/data/format-1`, for the project whose files are beside them. None of these may be
//! regenerated: users have such files.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Where the home directory and the project were when the files were written.
const RECORDED_ROOT: &str = "/tmp/example";

fn fixture(sandbox: &Sandbox, name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/format-1").join(name);
    fs::read_to_string(path).unwrap().replace(RECORDED_ROOT, sandbox.root.to_str().unwrap())
}

/// The project and all that was stored about it.
fn restored() -> Sandbox {
    let sandbox = Sandbox::new();
    // A store is named after its project's path, and notes when that directory was made. Approving
    // the project while it is empty gives both for this sandbox.
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    let stores = fs::read_dir(sandbox.path("~/.local/share/hookwright/trust")).unwrap();
    let mut stores = stores.map(|entry| entry.unwrap().path());
    let store = stores.find(|path| path.is_dir() && !path.ends_with("user")).unwrap();
    let fresh: Value = fs::read_to_string(store.join("approvals.json")).unwrap().parse().unwrap();
    let mut approvals: Value = fixture(&sandbox, "approvals.json").parse().unwrap();
    approvals["created"] = fresh["created"].clone();
    fs::write(store.join("approvals.json"), approvals.to_string()).unwrap();
    fs::write(store.join("shown.json"), fixture(&sandbox, "shown.json")).unwrap();

    for (name, place) in [
        ("settings.json", ".claude/settings.json"),
        ("hookwright.toml", ".claude/hookwright.toml"),
        ("check.sh", ".claude/hooks/check.sh"),
        ("skill.md", ".claude/skills/deploy/SKILL.md"),
        ("mcp.json", ".mcp.json"),
        ("log.jsonl", "~/.local/state/hookwright/log.jsonl"),
        ("session.json", "~/.local/state/hookwright/sessions/one/state.json"),
    ] {
        sandbox.write(place, fixture(&sandbox, name));
    }
    sandbox
}

/// Fires an event as a host would, so that only approved hooks run.
fn fire(sandbox: &Sandbox, mut input: Value) -> Value {
    input["session_id"] = "one".into();
    sandbox.pipe(&["fire", "--json"], input).json()
}

fn bash(command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
}

#[test]
fn every_approval_still_holds() {
    let sandbox = restored();
    sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits approval");
    assert_eq!(fire(&sandbox, bash("npm publish"))["reasons"], json!(["Do not publish."]));
}

#[test]
fn a_change_since_then_is_noticed_and_shown_against_what_was_approved() {
    let sandbox = restored();
    sandbox.write(".claude/hooks/check.sh", "exit 0\n");
    assert_eq!(fire(&sandbox, bash("npm publish"))["decision"], "ask");
    sandbox.run(&["trust", "--check"]).expect(1, "Do not publish.");
    sandbox.write(".claude/settings.json", "{");
    assert_eq!(fire(&sandbox, bash("npm publish"))["decision"], "ask");
}

#[test]
fn the_log_gives_back_every_record_and_run() {
    let sandbox = restored();
    let shown = sandbox.run(&["log", "--all", "--json"]);
    assert_eq!((shown.stdout, shown.stderr), (fixture(&sandbox, "log.jsonl"), String::new()));
    sandbox.run(&["log", "--failed"]).expect(0, "it ended with exit 1");
    let stats = sandbox.run(&["log", "--stats", "--json"]).json();
    let counts = |hook: &Value| json!([hook["runs"], hook["failures"], hook["blocks"]]);
    let counts: Vec<_> = stats.as_array().unwrap().iter().map(counts).collect();
    assert_eq!(json!(counts), json!([[1, 1, 0], [1, 0, 0], [1, 0, 1], [1, 0, 1]]));
}

#[test]
fn a_session_keeps_its_skill_its_once_its_result_and_its_stop_count() {
    let sandbox = restored();
    let outcome = fire(&sandbox, bash("ls"));
    assert_eq!(outcome["to_model"], json!(["warmed up"]));
    assert!(outcome["hooks"][1]["why"].as_str().unwrap().contains("once"), "{outcome:#}");
    assert_eq!(outcome["hooks"][2]["stdout"], "always");
    // The hook blocks unless the session remembers that it has done so.
    let stop = json!({"hook_event_name": "Stop", "stop_hook_active": false});
    assert_eq!(fire(&sandbox, stop)["decision"], "none");
}
