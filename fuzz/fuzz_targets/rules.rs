#![no_main]

use hookwright_engine::select::{Matcher, Rule};
use hookwright_engine::{Context, Event, Input};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, subject) = text.split_once('\n').unwrap_or(("git *", text));
    let context = Context::new("/nonexistent/project", [("HOME", "/nonexistent")]);
    for (tool, key) in [("Bash", "command"), ("Write", "file_path")] {
        let call = json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {key: subject}});
        Rule::new(&format!("{tool}({pattern})")).matches(&Input::try_from(call).unwrap(), &context);
    }
    let _ = Matcher::new(pattern, Event::PreToolUse).test(subject);
});
