//! The counts of a replay as a whole.

use hookwright_engine::outcome::HookReport;
use hookwright_engine::{Decision, Outcome, Warning};
use serde::Serialize;

/// How many different warnings are kept.
const WARNINGS: usize = 20;

#[derive(Default, Serialize)]
pub struct Totals {
    pub transcripts: u64,
    pub calls: u64,
    pub refused: u64,
    pub asked: u64,
    pub deferred: u64,
    pub rewritten: u64,
    pub damaged_lines: u64,
    pub repeated_calls: u64,
    pub relocated_transcripts: u64,
    pub warnings: Vec<Warning>,
}

impl Totals {
    pub fn record(&mut self, outcome: &Outcome) {
        self.calls += 1;
        match outcome.decision {
            _ if outcome.is_refusal() => self.refused += 1,
            Decision::Ask => self.asked += 1,
            Decision::Defer => self.deferred += 1,
            _ => self.rewritten += u64::from(outcome.updated_input.is_some()),
        }
        // Failures are counted by hook, and their words differ from call to call.
        let failures = Vec::from_iter(outcome.hooks.iter().filter_map(HookReport::failure_warning));
        for warning in outcome.warnings.iter().filter(|warning| !failures.contains(warning)) {
            if self.warnings.len() < WARNINGS && !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
    }
}
