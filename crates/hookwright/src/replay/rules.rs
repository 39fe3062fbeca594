//! How often each house rule would have held.
//!
//! The rules are tried here as well as in the guard's hook, which names only the gravest objection.
//! So a new rule is counted also behind another, before it is approved, and with no guard added.

use std::fmt::Write;

use hookwright_engine::{Context, Input};
use hookwright_guard::{Approval, Guard};
use serde_json::{Value, json};

use crate::builtin::guard;
use crate::terminal::{BOLD, paint, safe};

pub struct RuleCounts {
    guard: Guard,
    /// For each of the guard's house rules, how many calls it held for.
    calls: Vec<u64>,
}

impl RuleCounts {
    pub fn new(context: &Context) -> Self {
        let guard = Guard::load_approving(guard::surroundings(context), |_, _| Approval::Whole);
        let calls = vec![0; guard.house_rules().count()];
        Self { guard, calls }
    }

    pub fn has_rules(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn record(&mut self, input: &Input) {
        if !self.has_rules() {
            return;
        }
        let held = guard::examine_past(&self.guard, input).rules_held;
        for (entry, calls) in self.guard.house_rules().zip(&mut self.calls) {
            *calls += u64::from(held.contains(&entry.rule.name));
        }
    }

    /// Rules about prompts are left out, since no prompt is replayed.
    fn rows(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        let counted = self.guard.house_rules().zip(&self.calls);
        let of_calls = counted.filter(|(entry, _)| entry.rule.prompt.is_empty());
        of_calls.map(|(entry, calls)| (&*entry.rule.name, entry.rule.action.as_str(), *calls))
    }

    pub fn to_json(&self) -> Value {
        let row = |(name, action, calls)| json!({"name": name, "action": action, "calls": calls});
        self.rows().map(row).collect()
    }

    pub fn table(&self) -> Result<String, std::fmt::Error> {
        let mut rows = String::new();
        for (name, action, calls) in self.rows() {
            writeln!(rows, "{calls:7}  {action:8} {}", safe(name))?;
        }
        if rows.is_empty() {
            return Ok(rows);
        }
        Ok(format!("{}\n{rows}\n", paint(BOLD, "  calls  action   house rule")))
    }
}
