//! Each hook's runs, failures and times, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use hookwright_engine::Decision;
use jiff::Timestamp;
use serde::Serialize;

use super::record::RunStatus;
use super::{HookRun, Record, TRANSCRIPT};

/// How many different hooks are counted. The rest are counted as one.
const MOST_HOOKS: usize = 5000;
/// How many ids are kept for one command.
const MOST_IDS: usize = 16;

#[derive(Default)]
pub struct Stats {
    /// By file, and then by what the hook runs. Its line changes with every edit above it.
    files: HashMap<String, HashMap<String, HookStats>>,
    count: usize,
}

/// The figures of one command in one file, on whichever events it runs.
#[derive(Default, Serialize)]
pub struct HookStats {
    pub hook: String,
    pub file: String,
    /// The ids that it has had: one for each event and matcher that it is under.
    pub ids: BTreeSet<String>,
    pub runs: u64,
    /// How many of the runs were read from a transcript.
    pub from_transcripts: u64,
    /// Timeouts count among these.
    pub failures: u64,
    pub blocks: u64,
    pub asks: u64,
    /// Neither is known of a hook that has only run in the background.
    pub median_ms: Option<f64>,
    pub worst_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_failure: Option<LastFailure>,
    #[serde(skip)]
    pub last_success: Option<Timestamp>,
    /// How often it took each time, in microseconds to three digits.
    #[serde(skip)]
    times: BTreeMap<u64, u64>,
}

#[derive(Serialize)]
pub struct LastFailure {
    pub time: Timestamp,
    pub why: String,
    /// The session whose transcript tells of it, or `None` if the log does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

impl Stats {
    pub fn add(&mut self, run: &HookRun<'_>, record: &Record<'_>) {
        if let Some(hooks) = self.files.get_mut(&*run.file)
            && let Some(known) = hooks.get_mut(&*run.runs)
        {
            known.add(run, record);
            return;
        }
        self.count += 1;
        let mut fresh = HookStats { hook: "(other hooks)".into(), ..HookStats::default() };
        if self.count <= MOST_HOOKS {
            fresh.hook = run.runs.to_string();
            fresh.file = run.file.to_string();
        }
        let hooks = self.files.entry(fresh.file.clone()).or_default();
        hooks.entry(fresh.hook.clone()).or_insert(fresh).add(run, record);
    }

    /// The hooks, those that fail most first.
    pub fn finish(self) -> Vec<HookStats> {
        let mut hooks: Vec<_> = self.files.into_values().flat_map(HashMap::into_values).collect();
        for hook in &mut hooks {
            hook.median_ms = hook.median();
        }
        hooks.sort_by_cached_key(|hook| {
            (Reverse((hook.failures, hook.runs)), hook.hook.clone(), hook.file.clone())
        });
        hooks
    }
}

impl HookStats {
    fn add(&mut self, run: &HookRun<'_>, record: &Record<'_>) {
        let is_from_transcript = record.source == TRANSCRIPT;
        self.runs += 1;
        self.from_transcripts += u64::from(is_from_transcript);
        self.blocks += u64::from(run.decision == Decision::Block);
        self.asks += u64::from(run.decision == Decision::Ask);
        if !run.id.is_empty() && self.ids.len() < MOST_IDS && !self.ids.contains(&*run.id) {
            self.ids.insert(run.id.to_string());
        }
        if run.has_failed() {
            self.failures += 1;
            // The log and the transcripts are read one after the other, so times are not in order.
            if self.last_failure.as_ref().is_none_or(|last| last.time <= record.time) {
                self.last_failure = Some(LastFailure {
                    time: record.time,
                    why: run.why.to_string(),
                    transcript: is_from_transcript.then(|| record.session.to_string()),
                });
            }
        } else if run.status != RunStatus::Delegated {
            self.last_success = self.last_success.max(Some(record.time));
        }
        if let Some(ms) = run.waited_ms() {
            *self.times.entry(to_three_digits((ms * 1000.0).round() as u64)).or_default() += 1;
            self.worst_ms = Some(self.worst_ms.map_or(ms, |worst| worst.max(ms)));
        }
    }

    fn median(&self) -> Option<f64> {
        let total: u64 = self.times.values().sum();
        let lower = self.microseconds_at(total.checked_sub(1)? / 2)?;
        let upper = self.microseconds_at(total / 2)?;
        Some(lower.midpoint(upper) / 1000.0)
    }

    /// The time of the run that has `rank` faster ones before it.
    fn microseconds_at(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        for (&microseconds, count) in &self.times {
            seen += count;
            if seen > rank {
                return Some(microseconds as f64);
            }
        }
        None
    }
}

/// Rounding down bounds how many different times there can be.
fn to_three_digits(number: u64) -> u64 {
    let unit = 10_u64.pow(number.max(1).ilog10().saturating_sub(2));
    number / unit * unit
}
