//! The end of the conversation, which a model needs to judge whether the agent may stop.

use std::fmt::Write;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::event::{Block, Input};
use hookwright_base::files;
use hookwright_base::json;
use hookwright_base::text::abridge;

/// How much of a transcript's end is read.
const TAIL_BYTES: u64 = 2 << 20;
/// How much of the conversation's end the model gets.
const KEPT_BYTES: usize = 200_000;

/// The recent messages in the transcript of the agent that is stopping, as plain text.
pub(super) fn before_stop(input: &Input) -> Option<String> {
    if input.event().spec().block != Block::Resumes {
        return None;
    }
    let path = input.text("agent_transcript_path").or(input.text("transcript_path"))?;
    let (mut file, metadata) = files::open_regular(Path::new(path)).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let mut text = String::new();
    // The first line is probably cut, and is passed over like any other that does not parse.
    for entry in String::from_utf8_lossy(&tail).lines().flat_map(json::parse) {
        let Some(role) = entry["message"]["role"].as_str() else { continue };
        let content = &entry["message"]["content"];
        let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
        for said in blocks.iter().filter_map(describe) {
            writeln!(text, "{role}: {said}").ok()?;
        }
    }
    let start = text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES));
    (!text.is_empty()).then(|| text.split_off(start))
}

fn describe(block: &Value) -> Option<String> {
    let brief = |value: &Value| abridge(&value.to_string(), 2000).into_owned();
    match block["type"].as_str() {
        Some("tool_use") => {
            Some(format!("[calls {} with {}]", block["name"], brief(&block["input"])))
        }
        Some("tool_result") => Some(format!("[tool result {}]", brief(&block["content"]))),
        _ => block.as_str().or(block["text"].as_str()).map(str::to_owned),
    }
}
