//! The model-labelled cases in `cases/`. They are only ever read, never executed.
//!
//! A file `ANSWER/RULE.txt` has commands that this rule stops with this answer, and `pass.txt` has
//! commands that pass. Each line is one command, with `⏎` for a newline and `PS> ` before one in
//! PowerShell. `calls.jsonl` has calls of any tool, each with its `want` in the same form.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod scene;

use std::fs;
use std::path::Path;

use hookwright_guard::Guard;
use scene::Scene;
use serde_json::{Value, json};

/// `pass`, or the answer and the rule, as in `deny/secrets`.
fn outcome(scene: &Scene, guard: &Guard, tool: &str, input: &Value) -> String {
    match scene.call(guard, tool, input) {
        Some(verdict) => format!("{}/{}", verdict.decision.as_str(), verdict.name),
        None => "pass".to_owned(),
    }
}

#[test]
fn calls_meet_the_right_rule() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let mut wrong = Vec::new();
    for line in include_str!("cases/calls.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let got = outcome(&scene, &guard, case["tool_name"].as_str().unwrap(), &case["tool_input"]);
        if case["want"] != got {
            wrong.push(format!("got {got}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn commands_meet_the_right_rule() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut files = vec![cases.join("pass.txt")];
    for answer in ["ask", "deny"] {
        files.extend(fs::read_dir(cases.join(answer)).unwrap().map(|entry| entry.unwrap().path()));
    }
    let mut wrong = Vec::new();
    for file in files {
        let wanted = file.strip_prefix(&cases).unwrap().with_extension("");
        for line in fs::read_to_string(&file).unwrap().lines() {
            let (tool, command) =
                line.strip_prefix("PS> ").map_or(("Bash", line), |rest| ("PowerShell", rest));
            let got =
                outcome(&scene, &guard, tool, &json!({"command": command.replace('⏎', "\n")}));
            if Path::new(&got) != wanted {
                wrong.push(format!("want {}, got {got}: {line}", wanted.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
