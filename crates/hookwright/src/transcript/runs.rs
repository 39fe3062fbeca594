//! The runs of hooks that a transcript tells of.
//!
//! It has a line for a hook that printed something, failed, timed out or blocked, and a summary of
//! the hooks of each Stop. Any other hook that succeeded in silence leaves nothing.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bstr::Finder;
use hookwright_base::files;
use hookwright_engine::{Decision, limits};
use jiff::Timestamp;
use serde_json::Value;

use super::{parse, time_of};

const BUFFER_BYTES: usize = 256 << 10;
/// A line that has none of these says nothing about a hook's run, and is not parsed.
const SIGNS: [&str; 3] = ["\"hookEvent\"", "stop_hook_summary", " hook error: "];

/// One event, and what is known of the hooks that ran on it.
#[derive(Debug, Default)]
pub struct Firing {
    pub time: Timestamp,
    pub event: String,
    /// The tool's name, or what the event's matchers test.
    pub subject: String,
    /// The id of the tool call, or one that Claude Code made up for the event.
    pub call: String,
    pub session: String,
    pub cwd: String,
    pub runs: Vec<RecordedRun>,
    has_summary: bool,
}

#[derive(Debug)]
pub struct RecordedRun {
    /// The hook's `statusMessage` if it has one, else its command, prompt or URL. Not every kind of
    /// line has it.
    pub label: Option<String>,
    pub ending: RunEnding,
    pub ms: Option<f64>,
    pub decision: Decision,
}

#[derive(Debug, PartialEq)]
pub enum RunEnding {
    Succeeded,
    /// With Claude Code's account of the failure, which is not yet masked.
    Failed(String),
    TimedOut,
    /// It timed out or the user interrupted it, and the line does not say which.
    Cancelled,
}

/// Reads any number of transcripts, and gives each run once.
pub struct RunReader {
    signs: [Finder<'static>; SIGNS.len()],
    hasher: RandomState,
    /// A resumed or forked session starts with a copy of the lines of the one that it came from.
    seen_lines: HashSet<u64>,
}

impl RunReader {
    pub fn new() -> Self {
        Self {
            signs: SIGNS.map(Finder::new),
            hasher: RandomState::new(),
            seen_lines: HashSet::new(),
        }
    }

    /// The events of one transcript that left a trace of a hook, in order.
    pub fn read(&mut self, path: &Path) -> io::Result<Vec<Firing>> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, files::open_regular(path)?.0);
        let mut firings = Firings::default();
        let mut line = Vec::new();
        // A longer line is read in pieces, none of which parses.
        while reader.by_ref().take(limits::INPUT_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
            if self.signs.iter().any(|sign| sign.find(&line).is_some())
                && let Some(entry) = parse(&line)
                && self.is_new(&entry)
            {
                firings.add(&entry);
            }
            line.clear();
        }
        Ok(firings.all)
    }

    fn is_new(&mut self, entry: &Value) -> bool {
        let Some(uuid) = entry["uuid"].as_str() else { return true };
        self.seen_lines.insert(self.hasher.hash_one((
            uuid,
            &entry["timestamp"],
            &entry["attachment"],
        )))
    }
}

#[derive(Default)]
struct Firings {
    all: Vec<Firing>,
    /// Places in `all`, by event and call. The lines of parallel tool calls are interleaved.
    places: HashMap<(String, String), usize>,
}

impl Firings {
    fn add(&mut self, entry: &Value) {
        match entry["type"].as_str() {
            Some("attachment") => self.add_attachment(entry),
            Some("system") if entry["subtype"] == "stop_hook_summary" => self.add_summary(entry),
            Some("user") => self.add_refused_calls(entry),
            _ => {}
        }
    }

    fn add_attachment(&mut self, entry: &Value) {
        let attachment = &entry["attachment"];
        let Some(run) = run_of(attachment) else { return };
        let event = text(&attachment["hookEvent"]);
        let subject = text(&attachment["hookName"]).split_once(':').unwrap_or_default().1;
        self.firing(entry, event, subject, text(&attachment["toolUseID"])).add(run);
    }

    /// The summary of a Stop names all its hooks, including those that have had a line of their own.
    fn add_summary(&mut self, entry: &Value) {
        let is_open = |firing: &Firing| firing.event.ends_with("Stop") && !firing.has_summary;
        let call = text(&entry["toolUseID"]);
        let firing = match self.all.last_mut() {
            Some(last) if is_open(last) && (call.is_empty() || last.call == call) => last,
            _ => {
                let is_subagent = entry["isSidechain"] == true;
                self.firing(entry, if is_subagent { "SubagentStop" } else { "Stop" }, "", call)
            }
        };
        firing.has_summary = true;
        for info in items(&entry["hookInfos"]) {
            // A callback is a function of the program that drives Claude Code, and nobody's hook.
            let Some(label) = info["command"].as_str().filter(|label| *label != "callback") else {
                continue;
            };
            if firing.runs.iter().any(|run| run.label.as_deref() == Some(label)) {
                continue;
            }
            let mark = format!("[{label}]: ");
            let blocks = items(&entry["hookErrors"]).any(|error| text(error).starts_with(&mark));
            firing.runs.push(RecordedRun {
                label: Some(label.into()),
                ending: RunEnding::Succeeded,
                ms: info["durationMs"].as_f64(),
                decision: if blocks { Decision::Block } else { Decision::None },
            });
        }
    }

    /// A block before a tool leaves only the call's error. That names the hook if it used exit 2.
    fn add_refused_calls(&mut self, entry: &Value) {
        for result in items(&entry["message"]["content"]).filter(|block| block["is_error"] == true)
        {
            let Some(rest) = text(&result["content"]).strip_prefix("PreToolUse:") else { continue };
            let Some((tool, reason)) = rest.split_once(" hook error: ") else { continue };
            let Some((label, _)) = reason.strip_prefix('[').and_then(|rest| rest.split_once("]: "))
            else {
                continue;
            };
            let run = RecordedRun::of_block(Some(label.into()));
            self.firing(entry, "PreToolUse", tool, text(&result["tool_use_id"])).add(run);
        }
    }

    /// The firing of `event` for `call`, which is made if this is its first line.
    fn firing(&mut self, entry: &Value, event: &str, subject: &str, call: &str) -> &mut Firing {
        let next = self.all.len();
        let mut place = next;
        if !call.is_empty() {
            place = *self.places.entry((event.into(), call.into())).or_insert(next);
        }
        if place == next {
            self.all.push(Firing {
                time: time_of(entry).unwrap_or_default(),
                event: event.into(),
                subject: subject.into(),
                call: call.into(),
                session: text(&entry["sessionId"]).into(),
                cwd: text(&entry["cwd"]).into(),
                ..Firing::default()
            });
        }
        &mut self.all[place]
    }
}

impl Firing {
    fn add(&mut self, run: RecordedRun) {
        // One hook can leave a line for its output, and then another for its block.
        let is_bare_block = run.decision == Decision::Block && run.ms.is_none();
        let same_hook = self.runs.iter_mut().find(|known| known.label == run.label);
        match same_hook {
            Some(known) if is_bare_block => known.decision = Decision::Block,
            _ => self.runs.push(run),
        }
    }
}

impl RecordedRun {
    fn of_block(label: Option<String>) -> Self {
        Self { label, ending: RunEnding::Succeeded, ms: None, decision: Decision::Block }
    }
}

fn run_of(attachment: &Value) -> Option<RecordedRun> {
    let stderr = text(&attachment["stderr"]);
    let exit_code = attachment["exitCode"].as_i64();
    let mut label = attachment["command"].as_str().map(str::to_owned);
    let ending = match attachment["type"].as_str()? {
        "hook_success" => RunEnding::Succeeded,
        "hook_blocking_error" => {
            let command = attachment["blockingError"]["command"].as_str();
            return Some(RecordedRun::of_block(command.map(str::to_owned).or(label)));
        }
        "hook_cancelled" => match attachment["timedOut"].as_bool() {
            Some(true) => RunEnding::TimedOut,
            Some(false) => return None,
            None => RunEnding::Cancelled,
        },
        "hook_non_blocking_error" => {
            // An `http` hook is named only in its error, as in `HTTP 500 from URL`.
            match stderr.strip_prefix("HTTP ").and_then(|rest| rest.split_once(" from ")) {
                Some((status, url)) if label.is_none() => {
                    label = Some(url.trim().into());
                    RunEnding::Failed(format!("the server answered {status}"))
                }
                _ => failure(exit_code, stderr),
            }
        }
        "hook_error_during_execution" => failure(None, text(&attachment["content"])),
        "async_hook_response" if !matches!(exit_code, None | Some(0 | 2)) => {
            failure(exit_code, stderr)
        }
        _ => return None,
    };
    let decision = match ending {
        RunEnding::Succeeded => decision_in(text(&attachment["stdout"])),
        _ => Decision::None,
    };
    Some(RecordedRun { label, ending, ms: attachment["durationMs"].as_f64(), decision })
}

fn failure(exit_code: Option<i64>, stderr: &str) -> RunEnding {
    // Claude Code puts this before a hook's own stderr, whose last line usually has the cause. Any
    // other text is Claude Code's, and starts with the cause.
    let own_words = stderr.strip_prefix("Failed with non-blocking status code:");
    let mut lines =
        own_words.unwrap_or(stderr).lines().map(str::trim).filter(|line| !line.is_empty());
    let cause = if own_words.is_some() { lines.next_back() } else { lines.next() };
    RunEnding::Failed(match (exit_code, cause) {
        (Some(code), Some(cause)) if code != 0 => format!("it ended with exit {code} ({cause})"),
        (_, Some(cause)) => cause.into(),
        (Some(code), None) => format!("it ended with exit {code}"),
        (None, None) => "Claude Code gave no cause".into(),
    })
}

fn decision_in(stdout: &str) -> Decision {
    let reply = parse(stdout.as_bytes()).unwrap_or_default();
    match reply["hookSpecificOutput"]["permissionDecision"].as_str() {
        _ if reply["decision"] == "block" => Decision::Block,
        Some("deny") => Decision::Block,
        Some("defer") => Decision::Defer,
        Some("ask") => Decision::Ask,
        Some("allow") => Decision::Allow,
        _ => Decision::None,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
