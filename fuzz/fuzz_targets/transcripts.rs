#![no_main]
#![allow(dead_code, unused_imports, reason = "the readers give more than this target looks at")]

#[path = "../../crates/hookwright/src/replay/transcript.rs"]
mod calls;
mod scratch;
#[path = "../../crates/hookwright/src/transcript/mod.rs"]
mod transcript;

use hookwright_engine::Event;

const CALL: &str = r#"
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Last","input":{}}]}}
"#;

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    let bytes = [lines, CALL.as_bytes()].concat();
    let file = scratch::DIRECTORY.join("session.jsonl");
    std::fs::write(&file, &bytes).unwrap();

    transcript::RunReader::new().read(&file).unwrap();
    for event in [
        Event::PostToolUse,
        Event::PostToolUseFailure,
        Event::UserPromptSubmit,
        Event::Stop,
        Event::SessionStart,
    ] {
        transcript::last_event(&file, event).unwrap();
    }
    let (_, last) = transcript::last_event(&file, Event::PreToolUse).unwrap().unwrap();
    assert_eq!(last["tool_name"], "Last");

    let mut reader = calls::Transcript::new(bytes.as_slice());
    let mut found = Vec::new();
    while reader.next_line(&mut found).unwrap().is_some() {}
    assert_eq!(found.last().unwrap().tool, "Last");
});
