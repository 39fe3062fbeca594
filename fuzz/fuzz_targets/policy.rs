#![no_main]

mod scratch;

use std::path::Path;

use hookwright_guard::{Context, Guard};
use serde_json::json;

const PROJECT: &str = "/nonexistent/project";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(newline) = data.iter().position(|byte| *byte == b'\n') else { return };
    let text = String::from_utf8_lossy(&data[..newline]);
    let policy = &data[newline + 1..];
    let variables =
        [("CLAUDE_CONFIG_DIR".to_owned(), scratch::DIRECTORY.to_string_lossy().into_owned())];
    let context = Context::new(PROJECT, "/nonexistent", variables);
    let file = context.user_policy();
    std::fs::write(&file, policy).unwrap();

    let lines = 1 + policy.iter().filter(|byte| **byte == b'\n').count();
    for mistake in Guard::check(context.clone(), &file) {
        assert!((1..=lines).contains(&mistake.line), "{mistake}");
    }

    let guard = Guard::load(context, || true);
    let is_lost = guard.mistakes().iter().any(|mistake| mistake.kind.loses_rules());
    guard.examine_prompt(&text, Path::new(PROJECT));
    let calls = [
        ("Bash", json!({"command": text})),
        ("Write", json!({"file_path": "src/a.ts", "content": text})),
        ("Edit", json!({"file_path": text, "old_string": text, "new_string": text.repeat(2)})),
    ];
    for (tool, input) in calls {
        let found = guard.examine(tool, &input, Path::new(PROJECT));
        assert!(found.verdict.is_none() || found.allowed_by.is_empty());
        assert!(found.verdict.is_some() || !is_lost);
    }
});
