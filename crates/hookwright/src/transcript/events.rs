//! The last event of some kind in a transcript, read from its end.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use hookwright_base::files;
use hookwright_engine::{Event, limits};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{parse, time_of};

/// The starts of the texts that Claude Code itself writes in the user's name.
const NOT_PROMPTS: [&str; 7] = [
    "<command-",
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
    "[Request interrupted",
    "Stop hook feedback:",
];

/// When an event happened, and an object with those fields of its input that the transcript gives.
pub type Found = (Timestamp, Value);

/// The last `event` in a transcript. Only tool calls, prompts, stops and starts can be told from one.
pub fn last_event(path: &Path, event: Event) -> io::Result<Option<Found>> {
    let tail = read_tail(path)?;
    let mut latest_first = tail.rsplit_str("\n").filter_map(parse);
    let found = match event {
        Event::PreToolUse => latest_first.find_map(|entry| Some((last_call(&entry)?, entry))),
        Event::PostToolUse => last_finished_call(&mut latest_first, false),
        Event::PostToolUseFailure => last_finished_call(&mut latest_first, true),
        Event::UserPromptSubmit => latest_first.find_map(|entry| Some((prompt(&entry)?, entry))),
        Event::Stop => latest_first.find_map(|entry| Some((stop(&entry)?, entry))),
        Event::SessionStart => last_start(&tail),
        _ => None,
    };
    let Some((mut fields, entry)) = found else { return Ok(None) };
    fields["cwd"] = entry["cwd"].clone();
    fields["agent_id"] = entry["agentId"].clone();
    // The mode is noted at each prompt, so it may be some way further back.
    let mode = |entry: &Value| entry.get("permissionMode").cloned();
    fields["permission_mode"] =
        mode(&entry).or_else(|| latest_first.find_map(|earlier| mode(&earlier))).into();
    Ok(Some((time_of(&entry).unwrap_or_default(), fields)))
}

/// As much of a file's end as the largest input could take up.
fn read_tail(path: &Path) -> io::Result<Vec<u8>> {
    let limit = limits::INPUT_BYTES as u64;
    let (mut file, metadata) = files::open_regular(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(limit)))?;
    let mut tail = Vec::new();
    file.take(limit).read_to_end(&mut tail)?;
    Ok(tail)
}

/// The content blocks of one type in a message from `role`, the last first.
fn blocks<'a>(entry: &'a Value, role: &str, kind: &str) -> Vec<&'a Value> {
    if entry["type"] != role {
        return Vec::new();
    }
    let all = entry["message"]["content"].as_array().into_iter().flatten();
    all.rev().filter(|block| block["type"] == kind).collect()
}

fn last_call(entry: &Value) -> Option<Value> {
    blocks(entry, "assistant", "tool_use").into_iter().find_map(call_fields)
}

fn call_fields(call: &Value) -> Option<Value> {
    // An agent that is asked to run `fire --last` makes that the last call, and it is not the one meant.
    let command = call["input"]["command"].as_str().unwrap_or_default();
    let is_this_command =
        ["hookwright", " fire", " --last"].iter().all(|word| command.contains(word));
    if is_this_command || !call["name"].is_string() || !call["input"].is_object() {
        return None;
    }
    Some(json!({"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}))
}

/// The last call that ran and failed, or else the last that ran and did not.
fn last_finished_call(
    latest_first: &mut impl Iterator<Item = Value>,
    has_failed: bool,
) -> Option<(Value, Value)> {
    let (result, entry) = latest_first.find_map(|entry| {
        let mut results = blocks(&entry, "user", "tool_result").into_iter();
        let result = results.find(|result| {
            (result["is_error"] == true) == has_failed && !was_refused(&entry, result)
        })?;
        Some((result.clone(), entry))
    })?;
    let mut fields = latest_first.find_map(|earlier| {
        let mut calls = blocks(&earlier, "assistant", "tool_use").into_iter();
        calls.find(|call| call["id"] == result["tool_use_id"]).and_then(call_fields)
    })?;
    if has_failed {
        fields["error"] = plain_text(&result["content"]).into();
    } else {
        fields["tool_response"] = entry.get("toolUseResult").unwrap_or(&result["content"]).clone();
    }
    Some((fields, entry))
}

/// Whether an error result is of a call that never ran, so that no event followed it.
fn was_refused(entry: &Value, result: &Value) -> bool {
    let error = result["content"].as_str().unwrap_or_default();
    let starts = ["PreToolUse:", "<tool_use_error>", "The user doesn't want to proceed"];
    result["is_error"] == true
        && (entry.get("toolDenialKind").is_some()
            || starts.iter().any(|start| error.starts_with(start)))
}

fn prompt(entry: &Value) -> Option<Value> {
    let is_made_up =
        ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|key| entry[key] == true);
    if entry["type"] != "user" || is_made_up || !blocks(entry, "user", "tool_result").is_empty() {
        return None;
    }
    let prompt = plain_text(&entry["message"]["content"]);
    if prompt.is_empty() || NOT_PROMPTS.iter().any(|start| prompt.starts_with(start)) {
        return None;
    }
    Some(json!({"prompt": prompt}))
}

fn stop(entry: &Value) -> Option<Value> {
    let message = &entry["message"];
    // Older versions leave the reason out.
    let ends_turn = message["stop_reason"] == "end_turn" || message["stop_reason"].is_null();
    if !ends_turn || entry["isSidechain"] == true || blocks(entry, "assistant", "text").is_empty() {
        return None;
    }
    Some(
        json!({"stop_hook_active": false, "last_assistant_message": plain_text(&message["content"])}),
    )
}

/// The last start that a hook's line names the source of, or else the start of the transcript.
fn last_start(tail: &[u8]) -> Option<(Value, Value)> {
    let mentions = tail.rsplit_str("\n").filter(|line| line.contains_str("\"SessionStart:"));
    for entry in mentions.filter_map(parse) {
        let name = entry["attachment"]["hookName"].as_str().or(entry["data"]["hookName"].as_str());
        if let Some(source) = name.and_then(|name| name.strip_prefix("SessionStart:")) {
            return Some((json!({"source": source}), entry));
        }
    }
    let first = tail.lines().filter_map(parse).find(|entry| entry["isSidechain"] == false)?;
    Some((json!({"source": "startup"}), first))
}

/// A message's content, which is a string or a list of blocks, as text.
fn plain_text(content: &Value) -> String {
    let Some(blocks) = content.as_array() else {
        return content.as_str().unwrap_or_default().into();
    };
    let texts: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    texts.join("\n")
}
