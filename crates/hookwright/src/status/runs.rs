//! Which hooks have lately failed or been slow in this project.

use std::io;

use hookwright_base::text::abridge;
use serde::Serialize;

use super::{Configured, StatusRemark, StatusRemarks, StatusScene, Topic};
use crate::log::{self, HistoryReach, HookStats, Journal, LogCoverage, LogReader, Stats};
use crate::terminal::counted;

/// `status` must stay quick, so it reads less than `log --stats`.
const REACH: HistoryReach =
    HistoryReach { here: true, since: None, most_sessions: 20, most_bytes: 128 << 20 };
/// From this median on, a person notices the wait.
const SLOW_MS: f64 = 1000.0;
/// How many characters of a hook's command are shown.
const NAME_LENGTH: usize = 60;
const SHOW_FAILURES: &str = "hookwright log --failed --here";

#[derive(Default, Serialize)]
pub struct RunCounts {
    pub runs: u64,
    pub failures: u64,
    /// How many of the runs were read from a transcript.
    pub from_transcripts: u64,
    /// How many sessions' transcripts were read.
    pub sessions: usize,
    /// What those cannot show, if any were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

pub(super) fn count(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> RunCounts {
    let (hooks, coverage) = match read(scene) {
        Ok(read) => read,
        Err(error) => {
            let message = format!("The log cannot be read: {error}.");
            remarks.problems.push(StatusRemark::new(Topic::Broken, message, "hookwright log"));
            return RunCounts::default();
        }
    };
    let mut counts = RunCounts { sessions: coverage.sessions, ..RunCounts::default() };
    if coverage.sessions > 0 {
        counts.caveat = Some(log::TRANSCRIPTS_LACK.replace('\n', " "));
    }
    // A transcript can name a hook that is not configured here, such as one from `--settings`.
    let mut strangers = Vec::new();
    for stats in &hooks {
        counts.runs += stats.runs;
        counts.failures += stats.failures;
        counts.from_transcripts += stats.from_transcripts;
        let running = still_running(stats, scene);
        if !running.is_empty() {
            note_failures(stats, &running, &coverage, remarks);
            note_slowness(stats, &running, remarks);
        } else if stats.file.is_empty() && is_failing(stats, &coverage) {
            strangers.push(format!("`{}`", name(stats)));
        }
    }
    if !strangers.is_empty() {
        let names = strangers.join(", ");
        let message = format!("Failed in the last session, and not in today's settings: {names}.");
        remarks.notes.push(StatusRemark::new(Topic::Failing, message, SHOW_FAILURES));
    }
    counts
}

fn read(scene: &StatusScene<'_>) -> io::Result<(Vec<HookStats>, LogCoverage)> {
    let context = scene.context;
    let project = context.project.to_string_lossy();
    let mut stats = Stats::default();
    let mut reader = LogReader::open(context, Journal::Main)?;
    let coverage = log::read_history(context, &mut reader, &REACH, |record, _| {
        if record.project == project {
            for run in &record.hooks {
                stats.add(run, record);
            }
        }
        Ok(())
    })?;
    Ok((stats.finish(), coverage))
}

/// The configured hooks that some figures are of, and that some agent still runs.
fn still_running<'a>(stats: &HookStats, scene: &'a StatusScene<'_>) -> Vec<&'a Configured> {
    let is_same = |entry: &&Configured| {
        let hook = &entry.hook;
        // Release 0.1.0 logged no ids.
        if stats.ids.is_empty() {
            return hook.origin.path.to_string_lossy() == stats.file
                && hook.handler.action.to_string() == stats.hook;
        }
        stats.ids.contains(&hook.id())
    };
    let running =
        scene.hooks.iter().filter(|entry| entry.is_active() || entry.runs_in_claude_code());
    running.filter(is_same).collect()
}

/// Whether a hook has failed, and nothing suggests that it has worked since.
fn is_failing(stats: &HookStats, coverage: &LogCoverage) -> bool {
    let Some(last) = &stats.last_failure else { return false };
    // A success leaves no trace in a transcript, so there a later session must stand for one.
    let is_recent =
        last.transcript.as_ref().is_none_or(|session| *session == coverage.latest_session);
    is_recent && stats.last_success.is_none_or(|success| success <= last.time)
}

fn note_failures(
    stats: &HookStats,
    running: &[&Configured],
    coverage: &LogCoverage,
    remarks: &mut StatusRemarks,
) {
    let Some(last) = &stats.last_failure else { return };
    let message = format!(
        "`{}` failed {}, last at {}: {}",
        name(stats),
        counted(stats.failures, "time"),
        log::local_time(last.time),
        last.why
    );
    let mut remark = StatusRemark::new(Topic::Failing, message, SHOW_FAILURES);
    remark = remark.about(running.iter().copied());
    if is_failing(stats, coverage) {
        remarks.problems.push(remark);
    } else {
        remarks.notes.push(remark);
    }
}

fn note_slowness(stats: &HookStats, running: &[&Configured], remarks: &mut StatusRemarks) {
    let Some(median) = stats.median_ms.filter(|&median| median >= SLOW_MS) else { return };
    // The time of a hook that only ever times out has been told as its failure.
    if stats.failures == stats.runs {
        return;
    }
    let message = format!(
        "`{}` is slow: it usually takes {:.1} s on {}.",
        name(stats),
        median / 1000.0,
        running[0].hook.event
    );
    let mut remark = StatusRemark::new(Topic::Slow, message, "hookwright log --stats --here");
    remark = remark.about(running.iter().copied());
    if !running.iter().any(|entry| entry.hook.is_managed()) {
        remark.command = format!("hookwright disable {} --for 1h", remark.hooks.join(" "));
    }
    remarks.notes.push(remark);
}

fn name(stats: &HookStats) -> String {
    abridge(&crate::explain::name_of_line(&stats.hook), NAME_LENGTH).into()
}
