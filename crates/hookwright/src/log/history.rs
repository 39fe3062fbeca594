//! Every known run of a hook, once: those in the log, and those that only Claude Code's transcripts
//! have.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::sync::Arc;

use hookwright_base::secrets::Masker;
use hookwright_engine::config::{Action, Config, Hook};
use hookwright_engine::{Context, Event};
use jiff::Timestamp;

use super::record::{RunStatus, VERSION};
use super::{HookRun, LogReader, Record};
use crate::masking;
use crate::transcript::{self, Firing, RecordedRun, RunEnding, RunReader, SessionFiles};

/// The `source` of a record that was made from a transcript.
pub const TRANSCRIPT: &str = "transcript";
/// What must be said wherever figures from transcripts are shown.
pub const TRANSCRIPTS_LACK: &str = "\
    A transcript has no trace of a hook that succeeded in silence, except on Stop.\n\
    It has no time for a block, and names no hook that denied a call in JSON.";
/// How far apart the log and a transcript may put one run, where no call's id ties them.
const SAME_RUN_MILLISECONDS: u64 = 10_000;

/// Which transcripts to read. They can run to gigabytes, so the latest come first.
pub struct HistoryReach {
    /// Only this project's, and not every project's.
    pub here: bool,
    pub since: Option<Timestamp>,
    pub most_sessions: usize,
    /// No further session is begun once this much has been read.
    pub most_bytes: u64,
}

/// What was read of the transcripts.
#[derive(Default)]
pub struct LogCoverage {
    pub sessions: usize,
    /// How many older sessions were beyond the reach.
    pub left_out: usize,
    /// How many files could not be read.
    pub unreadable: usize,
    /// The id of the latest session.
    pub latest_session: String,
}

/// Gives `visit` each record of the log and those made from transcripts, in no useful order. The
/// text of a record comes with it if that is at hand.
pub fn read_history(
    context: &Context,
    log: &mut LogReader,
    reach: &HistoryReach,
    mut visit: impl FnMut(&Record<'_>, Option<&str>) -> io::Result<()>,
) -> io::Result<LogCoverage> {
    let here = transcript::directories_here(context);
    let directories = if reach.here { here.clone() } else { transcript::all_directories(context) };
    let (sessions, mut coverage) = reach.narrow(transcript::sessions_in(&directories));

    if sessions.is_empty() {
        log.read(|record, text| visit(record, Some(text)))?;
        return Ok(coverage);
    }

    let mut logged = KnownRuns::default();
    // A transcript knows more than the log of a run that was left to Claude Code, so those wait.
    let mut delegated = Vec::new();
    log.read(|record, text| {
        if record.is_delegated() {
            delegated.push(text.to_owned());
            return Ok(());
        }
        logged.add(record);
        visit(record, Some(text))
    })?;

    let mut transcribed = KnownRuns::default();
    let roster = HookRoster::read(context);
    let mut reader = RunReader::new();
    // The oldest first, so that a run counts for the session that it happened in and not for a copy.
    for session in sessions.iter().rev() {
        coverage.latest_session = session_id(&Firing::default(), &session.files[0]).into();
        let is_here = here.iter().any(|directory| session.files[0].starts_with(directory));
        for file in &session.files {
            let Ok(firings) = reader.read(file) else {
                coverage.unreadable += 1;
                continue;
            };
            for firing in &firings {
                let mut record = roster.record(firing, is_here);
                record.session = session_id(firing, &session.files[0]);
                record.project =
                    if is_here { context.project.to_string_lossy() } else { record.cwd };
                record.cwd = Cow::default();
                logged.remove_from(&mut record);
                if !delegated.is_empty() {
                    transcribed.add(&record);
                }
                if !record.hooks.is_empty() {
                    visit(&record, None)?;
                }
                coverage.latest_session = record.session.into_owned();
            }
        }
    }
    for text in &delegated {
        let mut record = serde_json::from_str(text)?;
        transcribed.remove_from(&mut record);
        if !record.hooks.is_empty() {
            visit(&record, None)?;
        }
    }
    Ok(coverage)
}

fn session_id<'a>(firing: &'a Firing, file: &'a Path) -> Cow<'a, str> {
    if firing.session.is_empty() {
        file.file_stem().unwrap_or_default().to_string_lossy()
    } else {
        firing.session.as_str().into()
    }
}

impl HistoryReach {
    /// Those of the sessions, which come latest first, that are within reach.
    fn narrow(&self, mut sessions: Vec<SessionFiles>) -> (Vec<SessionFiles>, LogCoverage) {
        if let Some(since) = self.since {
            sessions.retain(|session| super::timestamp(session.modified) >= since);
        }
        let mut count = 0;
        let mut bytes = 0;
        while count < sessions.len().min(self.most_sessions) && bytes < self.most_bytes {
            bytes += sessions[count].bytes();
            count += 1;
        }
        let left_out = sessions.split_off(count).len();
        (sessions, LogCoverage { sessions: count, left_out, ..LogCoverage::default() })
    }
}

/// The runs that have been counted, so that another account of the same run can be left out.
#[derive(Default)]
struct KnownRuns {
    hasher: RandomState,
    /// When each ran, by a hash of its session, event, call and command.
    times: HashMap<u64, Vec<Timestamp>>,
}

impl KnownRuns {
    fn key(&self, record: &Record<'_>, call: &str, hook: &str) -> u64 {
        self.hasher.hash_one((&record.session, &record.event, call, hook))
    }

    fn add(&mut self, record: &Record<'_>) {
        for run in &record.hooks {
            let key = self.key(record, &record.call, &run.runs);
            self.times.entry(key).or_default().push(record.time);
        }
    }

    /// Takes out of a record the runs that are known.
    fn remove_from(&mut self, record: &mut Record<'_>) {
        let mut runs = std::mem::take(&mut record.hooks);
        runs.retain(|run| !self.claim(record, run));
        record.hooks = runs;
    }

    /// Whether this run is known. Each known run answers for only one.
    fn claim(&mut self, record: &Record<'_>, run: &HookRun<'_>) -> bool {
        // A transcript tells of a background hook's failure whenever that comes, and names no hook.
        if run.status == RunStatus::Background {
            let key = self.key(record, "", &unnamed(&record.event));
            return self.times.get_mut(&key).and_then(Vec::pop).is_some();
        }
        if !record.call.is_empty()
            && let Some(times) = self.times.get_mut(&self.key(record, &record.call, &run.runs))
            && times.pop().is_some()
        {
            return true;
        }
        let Some(times) = self.times.get_mut(&self.key(record, "", &run.runs)) else {
            return false;
        };
        // A record has the time of its event's end, and a quick hook may have ended long before.
        let reach = SAME_RUN_MILLISECONDS.saturating_add(record.ms.unwrap_or_default() as u64);
        let is_near = |time: &Timestamp| {
            time.as_millisecond().abs_diff(record.time.as_millisecond()) <= reach
        };
        times.iter().position(is_near).map(|place| times.swap_remove(place)).is_some()
    }
}

/// The hooks that are configured now, by which a transcript's labels get a file and an id.
struct HookRoster {
    /// By event and by the label that Claude Code gives them.
    hooks: HashMap<(Event, String), Vec<Arc<Hook>>>,
    masker: Masker,
}

impl HookRoster {
    fn read(context: &Context) -> Self {
        let config = Config::load(context);
        let of_components = config.components(context).into_iter().flat_map(|source| source.hooks);
        let mut hooks: HashMap<_, Vec<_>> = HashMap::new();
        for hook in config.hooks().cloned().chain(of_components) {
            for label in labels(&hook) {
                hooks.entry((hook.event, label)).or_default().push(hook.clone());
            }
        }
        Self { hooks, masker: masking::with_settings(context, &config) }
    }

    /// A firing as the log would have recorded it. `is_here` says whether it is of this project.
    fn record<'a>(&'a self, firing: &'a Firing, is_here: bool) -> Record<'a> {
        let event: Option<Event> = firing.event.parse().ok();
        let mut record = Record {
            version: VERSION,
            time: firing.time,
            source: TRANSCRIPT.into(),
            event: firing.event.as_str().into(),
            cwd: firing.cwd.as_str().into(),
            ..Record::default()
        };
        if event.is_some_and(|event| event.spec().is_tool_event()) {
            record.tool = firing.subject.as_str().into();
            record.call = firing.call.as_str().into();
        } else {
            record.subject = firing.subject.as_str().into();
        }
        for run in &firing.runs {
            if run.label.as_deref().is_some_and(is_own_relay) {
                continue;
            }
            let hook = event.and_then(|event| self.find(event, firing, run, is_here));
            record.hooks.extend(hook_run(run, hook, firing));
        }
        record.decision = record.hooks.iter().map(|run| run.decision).max().unwrap_or_default();
        record.mask(&self.masker);
        record
    }

    fn find(
        &self,
        event: Event,
        firing: &Firing,
        run: &RecordedRun,
        is_here: bool,
    ) -> Option<&Hook> {
        let same_label = self.hooks.get(&(event, run.label.clone()?))?;
        let possible = same_label.iter().filter(|hook| is_here || !hook.origin.in_project);
        // Of several that are the same, Claude Code runs the last that the matchers select.
        possible.max_by_key(|hook| hook.matcher.test(&firing.subject) == Ok(true)).map(Arc::as_ref)
    }
}

/// What a transcript may call a hook.
fn labels(hook: &Hook) -> Vec<String> {
    let mut labels = vec![match &hook.handler.action {
        // Claude Code joins the arguments without quoting them.
        Action::Command(command) => {
            let words = [&command.command].into_iter().chain(command.args.iter().flatten());
            words.map(String::as_str).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }];
    labels.extend(hook.handler.status_message.clone());
    labels
}

/// Whether a label is that of the hook through which Claude Code reaches hookwright. The hooks
/// behind it are in the log.
fn is_own_relay(label: &str) -> bool {
    label.starts_with("http://127.0.0.1:") && label.ends_with("/hookwright")
}

fn unnamed(event: &str) -> String {
    format!("(an unnamed {event} hook)")
}

/// A run as the log would have recorded it, or `None` if it was only interrupted.
fn hook_run<'a>(
    run: &'a RecordedRun,
    hook: Option<&'a Hook>,
    firing: &Firing,
) -> Option<HookRun<'a>> {
    let timed_out = || match run.ms {
        Some(ms) => format!("it timed out after {:.1} s", ms / 1000.0),
        None => "it timed out".into(),
    };
    let (status, why) = match &run.ending {
        RunEnding::Succeeded => (RunStatus::Ran, String::new()),
        RunEnding::Failed(why) => (RunStatus::Failed, why.clone()),
        RunEnding::TimedOut => (RunStatus::TimedOut, timed_out()),
        RunEnding::Cancelled => {
            let limit = hook.and_then(|hook| hook.handler.timeout);
            let ms = run.ms?;
            // Before its time was up, only the user can have ended it.
            if limit.is_some_and(|limit| ms < limit.as_secs_f64() * 1000.0) {
                return None;
            }
            (RunStatus::TimedOut, timed_out() + ", or was interrupted")
        }
    };
    let runs = match (hook, &run.label) {
        (Some(hook), _) => hook.handler.action.to_string(),
        (None, Some(label)) => label.clone(),
        (None, None) => unnamed(&firing.event),
    };
    Some(HookRun {
        id: hook.map(Hook::id).unwrap_or_default().into(),
        runs: runs.into(),
        file: hook.map(|hook| hook.origin.path.to_string_lossy()).unwrap_or_default(),
        line: hook.map_or(0, |hook| hook.line),
        status,
        ms: run.ms,
        decision: run.decision,
        why: why.into(),
    })
}
