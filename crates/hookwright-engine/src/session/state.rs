//! What a session remembers between events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::results::Slot;
use crate::event::{Block, Event, Input};
use crate::hook::{Hook, Layer};
use crate::outcome::{Decision, HookReport, Outcome, Status, Warning};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// For each agent that a hook has kept from stopping in this turn, how many times in a row.
    /// The main agent's key is empty.
    pub stop_blocks: BTreeMap<String, u32>,
    /// The `once` hooks that have run.
    pub ran_once: BTreeSet<String>,
    pub skills: Vec<PathBuf>,
    pub agents: Vec<ActiveAgent>,
    /// Background hooks that are running or have a result to deliver, in the order they started.
    pub background: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ActiveAgent {
    pub file: PathBuf,
    /// The `agent_id` of the events that its hooks see. Without one they see all.
    pub id: Option<String>,
}

impl ActiveAgent {
    pub fn sees(&self, input: &Input) -> bool {
        self.id.is_none() || self.id.as_deref() == input.text("agent_id")
    }
}

/// Whose Stop count an event belongs to. The main agent's name is empty.
fn agent_of(input: &Input) -> &str {
    match input.text("agent_id") {
        Some(id) => id,
        // Not every host gives its subagents an id.
        None if input.event() == Event::SubagentStop => {
            input.text("agent_type").unwrap_or_default()
        }
        None => "",
    }
}

/// What a hook that runs once is remembered by, or `None` for any other hook.
pub(crate) fn once_key(hook: &Hook) -> Option<String> {
    if !hook.handler.once || hook.origin.layer != Layer::Skill {
        return None;
    }
    Some(format!("{}:{}", hook.place(), hook.span.start))
}

/// A `once` hook that blocks or fails stays in place, so that a retry meets it again.
fn has_succeeded(report: &HookReport) -> bool {
    match &report.status {
        Status::Finished(run) => {
            run.failure.is_none() && run.decision != Decision::Block && !run.halt
        }
        Status::Background => true,
        Status::Selected | Status::Skipped(_) => false,
    }
}

impl State {
    /// Whether this Stop follows one that a hook blocked.
    pub fn stop_hook_active(&self, input: &Input) -> bool {
        input.event().spec().block == Block::Resumes
            && self.stop_blocks.contains_key(agent_of(input))
    }

    /// The files of the skills and agents whose hooks see `input`.
    pub fn components(&self, input: &Input) -> Vec<(Layer, PathBuf)> {
        let skills = self.skills.iter().map(|file| (Layer::Skill, file.clone()));
        let agents = self.agents.iter().filter(|agent| agent.sees(input));
        skills.chain(agents.map(|agent| (Layer::Agent, agent.file.clone()))).collect()
    }

    /// Whether the session and `outcome` could change each other. An empty session takes note of
    /// nothing but a blocked Stop.
    pub fn is_concerned_with(&self, outcome: &Outcome) -> bool {
        let resumes = outcome.event.spec().block == Block::Resumes;
        resumes && outcome.decision == Decision::Block || *self != Self::default()
    }

    /// Takes note of an outcome, ending the turn if Stop has been blocked `cap` times in a row.
    /// There is no `cap` where the host counts those blocks itself.
    pub fn record(
        &mut self,
        input: &Input,
        outcome: &mut Outcome,
        cap: impl FnOnce() -> Option<u32>,
    ) {
        if !self.skills.is_empty() {
            let succeeded = outcome.hooks.iter().filter(|report| has_succeeded(report));
            self.ran_once.extend(succeeded.filter_map(|report| once_key(&report.hook)));
        }
        match input.event() {
            Event::Stop | Event::SubagentStop => self.record_stop(input, outcome, cap()),
            Event::UserPromptSubmit | Event::StopFailure | Event::Interrupt => {
                self.stop_blocks.remove(agent_of(input));
            }
            Event::PreToolUse
            | Event::PostToolUse
            | Event::PostToolUseFailure
            | Event::PostToolBatch => {
                // The entry stays, since `stop_hook_active` holds for the rest of the turn.
                if let Some(count) = self.stop_blocks.get_mut(agent_of(input)) {
                    *count = 0;
                }
            }
            _ => {}
        }
    }

    fn record_stop(&mut self, input: &Input, outcome: &mut Outcome, cap: Option<u32>) {
        if outcome.decision == Decision::Block && !outcome.halt {
            let Some(cap) = cap else { return };
            let count = self.stop_blocks.entry(agent_of(input).into()).or_default();
            // A cap of 0 is no limit.
            if cap == 0 || *count < cap {
                *count = count.saturating_add(1);
                return;
            }
            let message = format!(
                "a hook blocked {} {cap} times in a row, so the turn ends; \
                 CLAUDE_CODE_STOP_HOOK_BLOCK_CAP sets the limit",
                outcome.event
            );
            outcome.decision = Decision::None;
            outcome.to_model.clear();
            outcome.reasons.clear();
            outcome.warnings.push(Warning::new(message));
        } else {
            self.stop_blocks.remove(agent_of(input));
        }
        if input.event() == Event::SubagentStop {
            self.agents.retain(|agent| !agent.sees(input));
        }
    }
}
