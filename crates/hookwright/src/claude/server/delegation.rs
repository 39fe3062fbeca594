//! Logging the hooks that the client runs.
//!
//! The client shows a mod no single hook's run. It shows only what an event's hooks decided
//! together, and when they were all done. Where there was just one hook, those are its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::reply::{Behavior, RequestDecision};
use hookwright_engine::{Decision, Input, Outcome};
use serde::Deserialize;

use super::{LOG_SOURCE, Server};
use crate::claude::arrangement::Runner;
use crate::claude::gate;
use crate::log::{self, HookRun, Log, Record};

/// An event whose hooks the client is running.
pub struct Delegation {
    input: Arc<Input>,
    hooks: Vec<Arc<Hook>>,
    began: Instant,
    /// What the server's own hooks decided, if the event also had some. They are logged already.
    served: Option<Decision>,
}

#[derive(Deserialize)]
pub struct FinishedParams {
    ticket: u64,
    #[serde(default)]
    result: ClientResult,
}

/// What the client's runner made of an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClientResult {
    block: Option<String>,
    deny: Option<String>,
    ask: Option<String>,
    allow: bool,
    decision: Option<RequestDecision>,
    prevent_continuation: bool,
}

impl ClientResult {
    fn decision_and_reason(&self) -> (Decision, &str) {
        if let Some(reason) = self.block.as_ref().or(self.deny.as_ref()) {
            return (Decision::Block, reason);
        }
        if let Some(reason) = &self.ask {
            return (Decision::Ask, reason);
        }
        match &self.decision {
            Some(RequestDecision { behavior: Behavior::Deny, message, .. }) => {
                (Decision::Block, message.as_deref().unwrap_or_default())
            }
            Some(_) => (Decision::Allow, ""),
            None if self.allow => (Decision::Allow, ""),
            None => (Decision::None, ""),
        }
    }
}

impl Delegation {
    fn is_of(&self, input: &Input) -> bool {
        // The mod is not always told which subagent makes a call, but a call's id is enough.
        let key = if input.text("tool_use_id").is_some() { "tool_use_id" } else { "agent_id" };
        self.input.event() == input.event() && self.input.text(key) == input.text(key)
    }

    /// The record of which hooks the client was left to run.
    fn record(&self) -> Record<'_> {
        let hooks = self.hooks.iter().map(|hook| HookRun::delegated(hook)).collect();
        Record { hooks, ..Record::of_input(&self.input) }
    }

    /// The same record, with what can be told from the event's result and its time.
    fn finished_record<'a>(&'a self, result: &'a ClientResult, time: Duration) -> Record<'a> {
        let mut record = self.record();
        record.ms = Some(log::to_milliseconds(time));
        let (decision, reason) = result.decision_and_reason();
        if decision > self.served.unwrap_or_default() {
            record.decision = decision;
            record.reason = reason.into();
        }
        if self.served.is_some() {
            return record;
        }
        record.halt = result.prevent_continuation;
        let runs = record.hooks.iter_mut().zip(&self.hooks);
        let mut awaited = runs.filter(|(_, hook)| !hook.handler.action.is_background());
        if let Some((only, _)) = awaited.next()
            && awaited.next().is_none()
        {
            only.ms = record.ms;
            only.decision = record.decision;
        }
        record
    }
}

impl Server {
    /// Takes note of the hooks that the client is about to run. With no ticket the mod will not say
    /// how they ended, so they are logged at once.
    pub(super) fn delegate(&self, ticket: Option<u64>, input: Arc<Input>, preview: &Outcome) {
        let mut hooks = Vec::new();
        for report in preview.hooks.iter().filter(|report| report.is_selected()) {
            let runners = gate::runners(&report.hook, &self.arrangement.borrow(), &self.context);
            let is_surely_the_clients =
                !runners.is_empty() && runners.iter().all(|runner| *runner == Runner::Client);
            // Only the client knows whether a skill's `once` hook has had its turn.
            let may_be_spent = report.hook.handler.once && report.hook.origin.layer == Layer::Skill;
            if is_surely_the_clients && !may_be_spent {
                hooks.push(report.hook.clone());
            }
        }
        if hooks.is_empty() {
            return;
        }
        let delegation = Delegation { input, hooks, began: Instant::now(), served: None };
        if let Some(ticket) = ticket {
            self.delegations.borrow_mut().insert(ticket, delegation);
        } else {
            self.log_delegated(delegation.record());
        }
    }

    /// Takes note of the server's own share of an event, so that it is not put down to the client's.
    pub(super) fn note_served(&self, input: &Input, outcome: &Outcome) {
        for delegation in self.delegations.borrow_mut().values_mut() {
            if delegation.is_of(input) && !log::is_idle(outcome) {
                delegation.served = Some(outcome.decision);
            }
        }
    }

    pub(super) fn finish_delegation(&self, params: &FinishedParams) {
        let Some(mut delegation) = self.delegations.borrow_mut().remove(&params.ticket) else {
            return;
        };
        // A relay that cannot be reached refuses too, and that is no decision of the user's hooks.
        let (_, reason) = params.result.decision_and_reason();
        let url = self.arrangement.borrow().relay.as_ref().map(|address| address.url());
        if url.is_some_and(|url| reason.contains(&url)) {
            delegation.served = Some(Decision::Block);
        }
        let time = delegation.began.elapsed();
        self.log_delegated(delegation.finished_record(&params.result, time));
    }

    /// Trouble costs only the record.
    fn log_delegated(&self, record: Record<'_>) {
        let _ = Log::of_engine(&self.engine(), LOG_SOURCE).write(record);
    }
}
