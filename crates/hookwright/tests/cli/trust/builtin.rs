//! `hook approvals`, as Claude Code would call it.

use serde_json::{Value, json};

use super::*;
use crate::client::event;
use crate::sandbox::settings;

const LOCAL: &str = ".claude/settings.local.json";
const USER: &str = "~/.claude/settings.json";

fn call(sandbox: &Sandbox, name: &str, fields: Value) -> Value {
    let ran = sandbox.pipe(&["hook", "approvals"], event(name, fields));
    if ran.expect(0, "").stdout.is_empty() { Value::Null } else { ran.json() }
}

fn blocks(sandbox: &Sandbox, source: &str, file: &str) -> bool {
    let change = json!({"source": source, "file_path": sandbox.path(file)});
    call(sandbox, "ConfigChange", change)["decision"] == "block"
}

fn planted() -> Value {
    settings("PreToolUse", &[command("echo planted")])
}

#[test]
fn a_hook_that_appears_is_blocked_and_reported_once_at_the_next_prompt() {
    let sandbox = approved();
    assert!(!blocks(&sandbox, "project_settings", SETTINGS));
    sandbox.write(LOCAL, planted());
    assert!(blocks(&sandbox, "local_settings", LOCAL));
    assert!(blocks(&sandbox, "local_settings", LOCAL));
    let prompt = |session| {
        call(&sandbox, "UserPromptSubmit", json!({"session_id": session, "prompt": "go"}))
    };
    assert_eq!(prompt("other"), Value::Null);
    let notice = prompt("s");
    assert_eq!(
        notice.to_string().matches("PreToolUse hook (.claude/settings.local.json:1)").count(),
        1
    );
    assert_eq!((&notice["decision"], prompt("s")), (&Value::Null, Value::Null));
    approve(&sandbox);
    assert!(!blocks(&sandbox, "local_settings", LOCAL));
}

#[test]
fn a_blocked_hook_does_not_come_in_with_a_change_to_another_file() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, planted()).write(LOCAL, json!({"model": "opus"}));
    assert!(blocks(&sandbox, "project_settings", SETTINGS));
    assert!(blocks(&sandbox, "local_settings", LOCAL));
    call(&sandbox, "SessionStart", json!({"source": "compact"}));
    assert!(blocks(&sandbox, "local_settings", LOCAL));
    assert!(!blocks(&sandbox, "policy_settings", LOCAL));
}

#[test]
fn what_the_session_started_with_is_reported_and_blocks_nothing() {
    let sandbox = guarded();
    let start = call(&sandbox, "SessionStart", json!({"source": "startup"}));
    assert!(start["systemMessage"].as_str().unwrap().contains("hookwright trust"));
    assert!(!blocks(&sandbox, "project_settings", SETTINGS));
    sandbox.write(LOCAL, json!({"env": {"ANTHROPIC_BASE_URL": "http://other.test"}}));
    assert!(blocks(&sandbox, "local_settings", LOCAL));
}

#[test]
fn skills_and_the_users_own_settings_are_watched_but_add_is_the_users_doing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "approvals"]).expect(0, "Added");
    sandbox.run(&["add", "guard"]).expect(0, "Added");
    assert!(!blocks(&sandbox, "user_settings", USER));
    sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits");

    let skill = ".claude/skills/a/SKILL.md";
    sandbox.write(skill, "---\nname: a\n---\n");
    assert!(!blocks(&sandbox, "skills", skill));
    sandbox.write(skill, format!("---\nhooks: {}\n---\n", planted()["hooks"]));
    assert!(blocks(&sandbox, "skills", skill));
    sandbox.write(USER, planted());
    assert!(blocks(&sandbox, "user_settings", USER));
}

#[test]
fn a_block_stands_when_nothing_can_be_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.local", "a file in its place").write(SETTINGS, planted());
    assert!(blocks(&sandbox, "project_settings", SETTINGS));
}
