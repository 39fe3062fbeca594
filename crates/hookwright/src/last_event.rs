//! This project's most recent real event of some kind, for `fire --last`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use hookwright_base::secrets::MASK;
use hookwright_engine::event::Sample;
use hookwright_engine::{Context, Event, Input};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::log::{self, Journal, LogReader, Record};
use crate::paths::tool_path;
use crate::terminal::{safe, short_path};
use crate::transcript;

/// How many of the latest sessions are searched.
const SESSIONS: usize = 20;
/// How far apart a log and a transcript may put one event, which hooks can hold up.
const SAME_EVENT_MILLISECONDS: u64 = 60_000;

/// An event that really happened, as an input in a new session.
pub struct LastEvent {
    pub input: Input,
    /// When it happened, where it was found and what of it is missing. It is safe for a terminal.
    pub account: String,
}

struct PastEvent {
    time: Timestamp,
    /// Those fields of the input that are known. The others get sample values.
    fields: Value,
    origin: EventOrigin,
}

enum EventOrigin {
    Transcript(PathBuf),
    Log { source: String, session: String, is_altered: bool },
}

pub fn find(event: Event, context: &Context) -> Result<LastEvent> {
    let in_log = in_log(event, context).context("cannot read the log")?;
    let chosen = match (in_log, in_transcripts(event, context)) {
        // A transcript has all of an event, and the log only its gist.
        (Some(logged), Some(told)) if logged.time > told.time && !logged.is_same_as(&told) => {
            Some(logged)
        }
        (logged, told) => told.or(logged),
    };
    let chosen = chosen.with_context(|| {
        format!(
            "neither the log nor Claude Code's transcripts have a {event} event of this project; \
             without --last, `fire` makes one up"
        )
    })?;
    Ok(LastEvent { account: chosen.account(event, context), input: chosen.input(event, context)? })
}

fn in_transcripts(event: Event, context: &Context) -> Option<PastEvent> {
    let sessions = transcript::sessions_in(&transcript::directories_here(context));
    let mut latest: Option<PastEvent> = None;
    for file in sessions.into_iter().take(SESSIONS).flat_map(|session| session.files) {
        let modified = file.metadata().and_then(|found| found.modified());
        let modified = log::timestamp(modified.unwrap_or(SystemTime::UNIX_EPOCH));
        let is_too_old = |time: Timestamp| latest.as_ref().is_some_and(|best| time <= best.time);
        if is_too_old(modified) {
            continue;
        }
        if let Ok(Some((time, fields))) = transcript::last_event(&file, event)
            && !is_too_old(time)
        {
            latest = Some(PastEvent { time, fields, origin: EventOrigin::Transcript(file) });
        }
    }
    latest
}

fn in_log(event: Event, context: &Context) -> std::io::Result<Option<PastEvent>> {
    let project = context.project.to_string_lossy();
    let mut latest: Option<PastEvent> = None;
    for journal in [Journal::Main, Journal::Idle] {
        LogReader::open(context, journal)?.read(|record, _| {
            let is_later = latest.as_ref().is_none_or(|best| record.time >= best.time);
            if is_later && record.event == event.name() && record.project == project {
                latest = Some(PastEvent::of_record(record, event));
            }
            Ok(())
        })?;
    }
    Ok(latest)
}

impl PastEvent {
    fn of_record(record: &Record<'_>, event: Event) -> Self {
        let known = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
        let mut fields = json!({"cwd": known(&record.cwd), "tool_use_id": known(&record.call)});
        if !record.tool.is_empty() {
            fields["tool_name"] = known(&record.tool);
            fields["tool_input"] = json!({});
            if !record.subject.is_empty() {
                fields["tool_input"][record.subject_argument()] = known(&record.subject);
            }
        } else if record.subject.starts_with('/') {
            fields["file_path"] = known(&record.subject);
        } else if let Some(subject) = event.spec().subject {
            fields[subject.field] = known(&record.subject);
        }
        let origin = EventOrigin::Log {
            source: record.source.to_string(),
            session: record.session.to_string(),
            is_altered: record.subject.contains(MASK) || record.subject.ends_with('…'),
        };
        Self { time: record.time, fields, origin }
    }

    /// Whether this record of the log is of the event that a transcript has too.
    fn is_same_as(&self, told: &Self) -> bool {
        let (EventOrigin::Log { session, .. }, EventOrigin::Transcript(file)) =
            (&self.origin, &told.origin)
        else {
            return false;
        };
        if self.fields["tool_use_id"].is_string() {
            return self.fields["tool_use_id"] == told.fields["tool_use_id"];
        }
        let apart = self.time.as_millisecond().abs_diff(told.time.as_millisecond());
        file.file_stem() == Some(session.as_ref()) && apart <= SAME_EVENT_MILLISECONDS
    }

    /// The session is a new one, so that what hooks keep about the real one is not changed.
    fn input(mut self, event: Event, context: &Context) -> Result<Input> {
        // No hook starts outside this project on the word of a file.
        let cwd = self.fields["cwd"].take();
        let cwd = cwd.as_str().map(Path::new).filter(|cwd| context.is_in_project(cwd));
        let cwd = cwd.unwrap_or(&context.project);
        let mut sample = Sample::new(event, context);
        sample.set("cwd", cwd.to_string_lossy().into());
        if let EventOrigin::Transcript(file) = &self.origin {
            sample.set("transcript_path", file.to_string_lossy().into());
        }
        if let Value::String(tool) = self.fields["tool_name"].take() {
            let mut arguments = self.fields["tool_input"].take();
            // A transcript has the path as the model wrote it.
            if let Some(Value::String(path)) = arguments.get_mut("file_path") {
                *path = tool_path(path, cwd, &context.home);
            }
            sample.tool(&tool, arguments);
        }
        for (name, value) in self.fields.as_object().into_iter().flatten() {
            if !value.is_null() {
                sample.set(name, value.clone());
            }
        }
        Ok(sample.build(cwd)?)
    }

    fn account(&self, event: Event, context: &Context) -> String {
        let heading = format!("The last {event} was at {}", log::local_time(self.time));
        match &self.origin {
            EventOrigin::Transcript(file) => {
                format!("{heading}, in this transcript:\n{}", short_path(file, context))
            }
            EventOrigin::Log { source, is_altered, .. } => {
                let mut account = format!(
                    "{heading}, in the log ({}).\n\
                     The log keeps no prompts, contents or results, so those are not the real ones.",
                    safe(source)
                );
                if *is_altered {
                    account += "\nIt also masked a secret in this call, or cut it short.";
                }
                account
            }
        }
    }
}
