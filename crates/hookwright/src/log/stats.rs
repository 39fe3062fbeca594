//! Each hook's runs, failures and times, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use hookwright_engine::Decision;
use jiff::Timestamp;
use serde::Serialize;

use super::HookRun;

/// How many different hooks are counted. The rest are counted as one.
const MOST_HOOKS: usize = 5000;

#[derive(Default)]
pub struct Stats {
    /// By file, and then by what the hook runs. Its line changes with every edit above it.
    files: HashMap<String, HashMap<String, HookStats>>,
    count: usize,
}

/// One hook's figures.
#[derive(Default, Serialize)]
pub struct HookStats {
    pub hook: String,
    pub file: String,
    pub runs: u64,
    /// Timeouts count among these.
    pub failures: u64,
    pub blocks: u64,
    pub asks: u64,
    /// Neither is known of a hook that has only run in the background.
    pub median_ms: Option<f64>,
    pub worst_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_failure: Option<Failure>,
    /// How often it took each time, in microseconds to three digits.
    #[serde(skip)]
    times: BTreeMap<u64, u64>,
}

#[derive(Serialize)]
pub struct Failure {
    pub time: Timestamp,
    pub why: String,
}

impl Stats {
    pub fn add(&mut self, run: &HookRun<'_>, time: Timestamp) {
        if let Some(known) = self.files.get_mut(&*run.file).and_then(|it| it.get_mut(&*run.runs)) {
            return known.add(run, time);
        }
        self.count += 1;
        let (file, hook) = match self.count <= MOST_HOOKS {
            true => (run.file.to_string(), run.runs.to_string()),
            false => (String::new(), "(other hooks)".to_owned()),
        };
        let entry = self.files.entry(file.clone()).or_default().entry(hook.clone());
        entry.or_insert(HookStats { hook, file, ..HookStats::default() }).add(run, time);
    }

    /// The hooks, those that fail most first.
    pub fn finish(self) -> Vec<HookStats> {
        let mut hooks = Vec::from_iter(self.files.into_values().flat_map(HashMap::into_values));
        hooks.iter_mut().for_each(|hook| hook.median_ms = hook.median());
        hooks.sort_by_cached_key(|it| {
            (Reverse((it.failures, it.runs)), it.hook.clone(), it.file.clone())
        });
        hooks
    }
}

impl HookStats {
    fn add(&mut self, run: &HookRun<'_>, time: Timestamp) {
        self.runs += 1;
        self.blocks += u64::from(run.decision == Decision::Block);
        self.asks += u64::from(run.decision == Decision::Ask);
        if run.has_failed() {
            self.failures += 1;
            self.last_failure = Some(Failure { time, why: run.why.to_string() });
        }
        // Nobody waited for a background hook, and its time is not known.
        if run.status != "background" {
            let micros = (run.ms * 1000.0).round() as u64;
            let unit = 10_u64.pow(micros.max(1).ilog10().saturating_sub(2));
            *self.times.entry(micros / unit * unit).or_default() += 1;
            self.worst_ms = Some(self.worst_ms.map_or(run.ms, |worst| worst.max(run.ms)));
        }
    }

    fn median(&self) -> Option<f64> {
        let total: u64 = self.times.values().sum();
        let at = |rank: u64| {
            let mut seen = 0;
            let found = self.times.iter().find(|(_, count)| {
                seen += **count;
                seen > rank
            });
            found.map(|(micros, _)| *micros as f64)
        };
        Some(at(total.checked_sub(1)? / 2)?.midpoint(at(total / 2)?) / 1000.0)
    }
}
