//! The projects and inputs that are measured.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::client::event;
use crate::sandbox::{Sandbox, command, settings};

pub const SCRIPT: &str = ".claude/hooks/hook.sh";
pub const TRANSCRIPT: &str = "past.jsonl";

/// An approved git project with these settings and a script that reads its input.
pub fn approved(settings: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(sandbox.program("git").args(["init", "-q"]).status().unwrap().success());
    sandbox
        .write(SCRIPT, "#!/bin/sh\nread -r line\n")
        .write(".claude/settings.json", format!("{settings:#}"));
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox
}

pub fn script(index: usize) -> Value {
    command(&format!("\"$CLAUDE_PROJECT_DIR\"/{SCRIPT} {index}"))
}

/// Hooks that every tool call selects.
pub fn with_scripts(count: usize) -> Sandbox {
    approved(&settings("PreToolUse", &Vec::from_iter((0..count).map(script))))
}

/// Hooks that no Bash call selects, their matchers lists and regular expressions by turns.
pub fn with_matchers(count: usize) -> Sandbox {
    let group = |index: usize| {
        let matchers = [
            "Edit|Write".into(),
            format!("mcp__server{index}__.*"),
            format!("^(Read|mcp__files{index}__read)$"),
        ];
        json!({"matcher": matchers[index % 3], "hooks": [script(index)]})
    };
    approved(&json!({"hooks": {"PreToolUse": Vec::from_iter((0..count).map(group))}}))
}

/// The guard as the only hook, and a transcript of this many different calls.
pub fn with_transcript(calls: usize) -> Sandbox {
    let sandbox = approved(&settings("PreToolUse", &[command("hookwright hook guard")]));
    let entry = |index| {
        let input = json!({"command": format!("cd src && grep -rn 'word{index}' . | head -n 20")});
        let call = json!({"type": "tool_use", "id": format!("toolu_{index}"), "name": "Bash", "input": input});
        let message = json!({"role": "assistant", "content": [call]});
        format!("{}\n", json!({"type": "assistant", "cwd": sandbox.project, "message": message}))
    };
    sandbox.write(TRANSCRIPT, String::from_iter((0..calls).map(entry)));
    sandbox
}

/// Adds skills that each have a hook.
pub fn add_skills(sandbox: &Sandbox, count: usize) {
    for index in 0..count {
        let hook = format!(
            "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - {}",
            script(index)
        );
        let text = format!(
            "---\nname: skill-{index}\ndescription: Use when doing task {index}.\n{hook}\n---\n{}",
            "Do it well.\n".repeat(100)
        );
        sandbox.write(&format!(".claude/skills/skill-{index}/SKILL.md"), text);
    }
}

/// Adds source files that have nothing to do with hooks.
pub fn add_sources(sandbox: &Sandbox, count: usize) {
    for index in 0..count {
        sandbox.write(&format!("src/{}/{index}.js", index % 100), "export default 1;\n");
    }
}

pub fn tool_call(sandbox: &Sandbox, tool: &str, arguments: Value) -> Value {
    let fields = json!({
        "transcript_path": sandbox.path("~/transcript.jsonl"), "cwd": sandbox.project, "permission_mode": "default",
        "tool_name": tool, "tool_input": arguments, "tool_use_id": "toolu_01",
    });
    event("PreToolUse", fields)
}

pub fn usual_call(sandbox: &Sandbox) -> Value {
    tool_call(
        sandbox,
        "Bash",
        json!({"command": "cd src && git status --short | head -n 20", "description": "Look"}),
    )
}

/// The input in a file, for stdin.
pub fn saved(sandbox: &Sandbox, input: &Value) -> PathBuf {
    sandbox.write("../input.json", input).path("../input.json")
}
