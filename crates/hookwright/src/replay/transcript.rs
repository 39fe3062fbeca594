//! Reads the tool calls in a Claude Code transcript, one line at a time.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use hookwright_base::json;
use hookwright_base::text;
use hookwright_engine::limits;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// A tool call that the model made.
#[derive(Debug, PartialEq)]
pub struct ToolUse {
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    pub cwd: Option<String>,
    pub time: Option<String>,
    /// The git branch on which it was made.
    pub branch: Option<String>,
    /// The subagent that made it.
    pub agent_id: Option<String>,
}

pub struct Transcript<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The number of the line last read.
    pub line: u64,
    pub records: u64,
    /// How many lines could not be read, and were skipped.
    pub damaged: u64,
    /// The mode of the latest prompt.
    pub permission_mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TranscriptRecord<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    cwd: Option<String>,
    timestamp: Option<String>,
    git_branch: Option<String>,
    permission_mode: Option<String>,
    agent_id: Option<String>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct TranscriptMessage<'a> {
    #[serde(borrow)]
    content: Vec<ContentBlock<'a>>,
}

#[derive(Deserialize)]
struct ContentBlock<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

impl<R: BufRead> Transcript<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), line: 0, records: 0, damaged: 0, permission_mode: None }
    }

    /// Adds the calls on the next line, and gives its length, or `None` at the end.
    pub fn next_line(&mut self, calls: &mut Vec<ToolUse>) -> io::Result<Option<usize>> {
        self.buffer.clear();
        let mut bounded = self.reader.by_ref().take(limits::INPUT_BYTES as u64);
        let length = bounded.read_until(b'\n', &mut self.buffer)?;
        if length == 0 {
            return Ok(None);
        }
        self.line += 1;
        if length == limits::INPUT_BYTES && !self.buffer.ends_with(b"\n") {
            self.damaged += 1;
            return Ok(Some(length + self.reader.skip_until(b'\n')?));
        }
        // A line with a damaged byte may have any number of others, so it is not guessed at.
        let line = str::from_utf8(&self.buffer).ok().map(text::trim);
        if line == Some("") {
            return Ok(Some(length));
        }
        let Some(record) = line.and_then(|line| read_record(line, calls)) else {
            self.damaged += 1;
            return Ok(Some(length));
        };
        self.records += 1;
        if record.permission_mode.is_some() {
            self.permission_mode = record.permission_mode;
        }
        Ok(Some(length))
    }
}

/// Adds a line's calls to `calls`. It gives `None` if the line, or a call in it, is damaged.
fn read_record<'a>(line: &'a str, calls: &mut Vec<ToolUse>) -> Option<TranscriptRecord<'a>> {
    let mut record: TranscriptRecord<'_> = serde_json::from_str(line).ok()?;
    // Most messages have no call, and need not be parsed any further.
    let has_call = |raw: &&RawValue| raw.get().contains(r#""tool_use""#);
    let message = match &*record.kind {
        "assistant" => record.message.filter(has_call),
        // Some versions write a subagent's messages inside the progress of the call that started it.
        "progress" => record.data.filter(has_call).and_then(|data| {
            let progress: TranscriptRecord<'_> = serde_json::from_str(data.get()).ok()?;
            let inner: TranscriptRecord<'_> = serde_json::from_str(progress.message?.get()).ok()?;
            record.agent_id = progress.agent_id;
            if inner.kind == "assistant" { inner.message } else { None }
        }),
        _ => None,
    };
    let Some(message) = message else { return Some(record) };
    let blocks = serde_json::from_str::<TranscriptMessage<'_>>(message.get()).ok()?.content;
    let mut is_whole = true;
    for block in blocks.into_iter().filter(|block| block.kind == "tool_use") {
        match record.call(block) {
            Some(call) => calls.push(call),
            None => is_whole = false,
        }
    }
    is_whole.then_some(record)
}

impl TranscriptRecord<'_> {
    fn call(&self, block: ContentBlock<'_>) -> Option<ToolUse> {
        Some(ToolUse {
            id: block.id.unwrap_or_default(),
            tool: block.name?,
            arguments: json::parse(block.input?.get()).ok().filter(Value::is_object)?,
            cwd: self.cwd.clone(),
            time: self.timestamp.clone(),
            branch: self.git_branch.clone().filter(|branch| !branch.is_empty()),
            agent_id: self.agent_id.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const CALL: &str = concat!(
        r#"{"type":"assistant","cwd":"/p","message":{"content":[{"type":"text","text":"\ud83d"},"#,
        r#"{"type":"tool_use","id":"a","name":"Bash","input":{"command":"ls \ud83d"}}]}}"#,
    );

    fn read(bytes: &[u8]) -> (Vec<ToolUse>, u64) {
        let mut transcript = Transcript::new(bytes);
        let mut calls = Vec::new();
        while transcript.next_line(&mut calls).unwrap().is_some() {}
        (calls, transcript.damaged)
    }

    #[test]
    fn a_bom_crlf_blank_lines_and_half_an_emoji_are_no_damage() {
        let (calls, damaged) = read(format!("\u{feff}{CALL}\r\n\r\n{CALL}").as_bytes());
        assert_eq!((calls.len(), damaged), (2, 0));
        assert_eq!(calls[1].arguments["command"], "ls \u{fffd}");
    }

    #[test]
    fn a_subagents_calls_are_found_in_progress_records() {
        let line = format!(
            r#"{{"type":"progress","data":{{"type":"agent_progress","agentId":"b","message":{CALL}}}}}"#
        );
        assert_eq!(read(line.as_bytes()).0[0].agent_id.as_deref(), Some("b"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_line_cut_anywhere_costs_only_itself(cut in 1..CALL.len()) {
            let (calls, damaged) = read(format!("{CALL}\n{}\n{CALL}\n", &CALL[..cut]).as_bytes());
            prop_assert_eq!((calls.len(), damaged), (2, 1));
        }

        #[test]
        fn no_bytes_hide_the_next_line(noise: Vec<u8>) {
            prop_assert_eq!(read(&[&noise, &b"\n"[..], CALL.as_bytes()].concat()).0.len(), 1);
        }
    }
}
