//! The model-labelled cases in `cases/`. They are only ever read, never executed.
//!
//! A `.txt` file is named after the rule that stops its commands, or `pass`. Each line is one
//! command, with `⏎` for a newline and `PS> ` before one in PowerShell.

mod scene;

use scene::Scene;
use serde_json::Value;

#[test]
fn calls_are_stopped_or_passed() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let is_wrong = |line: &&str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let verdict = scene.call(&guard, case["tool_name"].as_str().unwrap(), &case["tool_input"]);
        verdict.is_some() != (case["want"] == "stop")
    };
    let wrong: Vec<_> = include_str!("cases/calls.jsonl").lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn commands_meet_the_right_rule() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let (mut wrong, mut count) = (Vec::new(), 0);
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "txt") {
            continue;
        }
        let wanted = path.file_stem().unwrap().to_string_lossy();
        for command in std::fs::read_to_string(&path).unwrap().lines() {
            let got = scene.rule(&guard, &command.replace('⏎', "\n"));
            wrong.extend((got != wanted).then(|| format!("want {wanted}, got {got}: {command}")));
            count += 1;
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}
