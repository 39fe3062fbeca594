//! Approved hooks that go missing from skills and agents.

use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::client::{bash, event};

const SKILL: &str = ".claude/skills/a/SKILL.md";
const AGENT: &str = ".claude/agents/a.md";
const WITHOUT_HOOKS: &str = "---\nname: a\n---\n";

fn with_hook(matcher: &str, handler: Value) -> String {
    format!("---\nname: a\nhooks: {}\n---\n", guard_settings(matcher, handler)["hooks"])
}

/// A project with a hook in its settings that refuses nothing, and one in `file` that does.
fn approved_with(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, guard_settings("Bash", command("true")));
    approve(sandbox.write(file, with_hook("Bash", command("exit 2"))));
    sandbox
}

fn start(sandbox: &Sandbox, file: &str) {
    let skill = json!({"tool_name": "Skill", "tool_input": {"skill": "a"}, "tool_response": {}});
    let agent = json!({"agent_type": "a", "agent_id": "1"});
    let input =
        if file == SKILL { event("PostToolUse", skill) } else { event("SubagentStart", agent) };
    send(sandbox, &input);
}

fn call(sandbox: &Sandbox) -> Value {
    let mut input = bash("ls");
    input["agent_id"] = "1".into();
    send(sandbox, &input)
}

#[test]
fn a_removed_or_narrowed_hook_warns_where_it_would_have_run() {
    for file in [SKILL, AGENT] {
        for text in [WITHOUT_HOOKS.into(), with_hook("Read", command("exit 2"))] {
            let sandbox = approved_with(file);
            sandbox.write(file, &text);
            assert_eq!(call(&sandbox)["warnings"], json!([]), "{file}: {text}");
            start(&sandbox, file);
            let outcome = call(&sandbox);
            assert_eq!(outcome["decision"], "none");
            assert!(warnings(&outcome).contains(&format!("{file} would have run")), "{outcome}");
            sandbox.run(&["trust", "--check"]).expect(1, "- matcher: Bash");
            approve(&sandbox);
            assert_eq!(call(&sandbox)["warnings"], json!([]), "{file}: {text}");
        }
    }
}

#[test]
fn a_broken_hook_asks() {
    for file in [SKILL, AGENT] {
        for text in ["---\nhooks: [\n---\n".into(), with_hook("Bash", json!({"type": "comand"}))] {
            let sandbox = approved_with(file);
            start(sandbox.write(file, &text), file);
            assert_eq!(call(&sandbox)["decision"], "ask", "{file}: {text}");
        }
    }
}

#[test]
fn a_deleted_skill_is_a_removal() {
    let sandbox = approved_with(SKILL);
    start(&sandbox, SKILL);
    let outcome = call(&sandbox);
    assert_eq!((&outcome["decision"], &outcome["warnings"]), (&json!("block"), &json!([])));
    fs::remove_file(sandbox.path(SKILL)).unwrap();
    assert_eq!(call(&sandbox)["decision"], "none");
    sandbox.run(&["trust", "--check"]).expect(1, &format!("removed PreToolUse hook  {SKILL}"));
}
