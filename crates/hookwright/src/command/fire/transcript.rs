//! A short transcript for a made-up event, since many hooks read the one that their input names.

use std::fs;
use std::io;
use std::path::Path;

use hookwright_engine::Input;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The fields of an input that name a transcript.
const FIELDS: [&str; 2] = ["transcript_path", "agent_transcript_path"];

/// Gives `input` a transcript under each field that it has and that `is_given` does not pick.
///
/// The file lasts as long as the directory that is returned. It is not among Claude Code's own
/// transcripts, where it would show up as a session.
pub fn provide(input: &Input, is_given: impl Fn(&str) -> bool) -> io::Result<(Input, TempDir)> {
    let directory = tempfile::Builder::new().prefix("hookwright-").tempdir()?;
    // Some hooks take the session's id from the file's name.
    let usual = input.text("transcript_path").and_then(|path| Path::new(path).file_name());
    let path = directory.path().join(usual.unwrap_or("session.jsonl".as_ref()));
    // Past `ulimit -f` the write should fail, and not end the process.
    hookwright_base::sys::signals::survive_file_size_limit();
    fs::write(&path, text_for(input))?;
    let mut input = input.clone();
    for field in FIELDS {
        if input.text(field).is_some() && !is_given(field) {
            input = input.with(field, path.to_string_lossy().into_owned());
        }
    }
    Ok((input, directory))
}

/// One turn that leads up to the event: a prompt, and the model's call or its last words.
fn text_for(input: &Input) -> String {
    let mut text = line(input, "user", json!(input.text("prompt").unwrap_or("Please go ahead.")));
    if let Some(tool) = input.tool_name() {
        let id = input.text("tool_use_id");
        let call =
            json!([{"type": "tool_use", "id": id, "name": tool, "input": input.tool_input()}]);
        text += &line(input, "assistant", call);
    } else if let Some(words) = input.text("last_assistant_message") {
        text += &line(input, "assistant", json!([{"type": "text", "text": words}]));
    }
    text
}

fn line(input: &Input, role: &str, content: Value) -> String {
    let entry = json!({
        "type": role,
        "uuid": uuid::Uuid::new_v4().to_string(),
        "sessionId": input.session_id(),
        "timestamp": jiff::Timestamp::now(),
        "cwd": input.text("cwd"),
        "isSidechain": false,
        "message": {"role": role, "content": content},
    });
    format!("{entry}\n")
}
