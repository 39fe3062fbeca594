//! The results of background hooks, from their start to their delivery.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Sessions, State};
use crate::event::{Event, Input};
use crate::hook::Hook;
use crate::limits;
use crate::outcome::{Decision, Outcome, Warning};
use crate::reply::{Exit, Failure, Finished};
use hookwright_base::json;
use hookwright_base::text;

/// How long past its timeout a hook may stay unheard of before its supervisor counts as dead.
const SLACK: Duration = Duration::from_secs(10);
/// How many results wait for a host that takes none, before the oldest are dropped.
const UNDELIVERED: usize = 1024;

/// What a background hook came back with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BackgroundResult {
    /// The session that started it.
    pub session_id: String,
    /// The event that started it.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub event: Event,
    /// The hook's file and line.
    pub hook: String,
    /// Text for the model.
    pub to_model: Vec<String>,
    /// Whether an idle agent should start a turn to read it, as after exit 2 with `asyncRewake`.
    pub wake: bool,
    /// Why the hook failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// A background hook's claim to a [`Slot`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    id: String,
    session_id: String,
    event: Event,
    hook: String,
    rewake: bool,
}

/// The place in a session that is kept for one background hook's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    ticket: String,
    /// When its hook was started. Release 0.1.0 did not store this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started: Option<SystemTime>,
    expires: SystemTime,
    result: Option<BackgroundResult>,
}

impl Slot {
    /// Its result, if an event that began at this time may have it.
    ///
    /// A quick hook can end before its own event does. Its result still comes with a later one, so
    /// that an outcome does not depend on that race.
    fn result_for(&self, event_began: SystemTime) -> Option<&BackgroundResult> {
        let is_earlier = self.started.is_none_or(|started| started < event_began);
        if is_earlier { self.result.as_ref() } else { None }
    }
}

impl BackgroundResult {
    pub(crate) fn new(ticket: &Ticket, finished: &Finished) -> Self {
        let Ticket { session_id, event, hook, rewake, .. } = ticket.clone();
        let mut result =
            Self { session_id, event, hook, to_model: Vec::new(), wake: false, failure: None };
        let output = match finished {
            Finished::Exited(output) => output,
            Finished::Failed(failure) => {
                return Self { failure: Some(failure.to_string()), ..result };
            }
            // Only commands run in the background.
            Finished::Responded(_) | Finished::Returned(_) | Finished::Judged(_) => return result,
        };
        let stdout = text::trim(&output.stdout);
        let stderr = text::trim(&output.stderr);
        // Unlike a reply that is waited for, one with a mistyped field loses only that field.
        let last_line = stdout.lines().next_back().unwrap_or_default();
        let reply = json::parse(stdout).or_else(|_| json::parse(last_line)).unwrap_or_default();
        let said = [&reply["hookSpecificOutput"]["additionalContext"], &reply["systemMessage"]];
        result
            .to_model
            .extend(said.into_iter().filter_map(|text| text.as_str()).map(str::to_owned));
        result.wake = rewake && output.exit == Exit::Code(2);
        if result.wake {
            let said = [stderr, stdout].into_iter().find(|text| !text.is_empty());
            result
                .to_model
                .push(said.unwrap_or("A background hook failed and gave no reason.").into());
        } else if !matches!(output.exit, Exit::Code(0 | 2)) && !reply.is_object() {
            result.failure = Some(Failure::Exit(output.exit).to_string());
        }
        result.to_model.retain(|text| !text.is_empty());
        result
    }
}

impl Sessions {
    /// Books a place for a background hook's result, unless the session has too many running.
    pub fn reserve(
        &self,
        session_id: &str,
        hook: &Hook,
        rewake: bool,
        timeout: Duration,
    ) -> Result<Ticket, Failure> {
        let id = uuid::Uuid::new_v4().to_string();
        let now = SystemTime::now();
        // A session that cannot be saved loses the result, but the hook should still do its work.
        let (has_room, _) = self.update(session_id, |state| {
            state.background.retain(|slot| slot.result.is_some() || slot.expires > now);
            let running = state.background.iter().filter(|slot| slot.result.is_none()).count();
            let has_room = running < limits::BACKGROUND_HOOKS;
            if has_room {
                let expires = now + timeout + SLACK;
                state.background.push(Slot {
                    ticket: id.clone(),
                    started: Some(now),
                    expires,
                    result: None,
                });
            }
            has_room
        });
        if !has_room {
            let limit = limits::BACKGROUND_HOOKS;
            return Err(Failure::Start(format!(
                "the session is at its limit of {limit} background hooks"
            )));
        }
        Ok(Ticket {
            id,
            session_id: session_id.into(),
            event: hook.event,
            hook: hook.place(),
            rewake,
        })
    }

    /// Keeps text for the model as if a background hook had just given it.
    pub fn postpone(&self, session_id: &str, event: Event, to_model: Vec<String>) {
        let result = BackgroundResult {
            session_id: session_id.into(),
            event,
            hook: String::new(),
            to_model,
            wake: false,
            failure: None,
        };
        let slot = Slot {
            ticket: String::new(),
            started: None,
            expires: SystemTime::now(),
            result: Some(result),
        };
        let _ = self.update(session_id, |state| state.background.push(slot));
    }

    /// Puts a result in its place, or gives the place up if there is nothing to say.
    pub fn settle(&self, ticket: &Ticket, result: Option<&BackgroundResult>) {
        let result =
            result.filter(|result| !result.to_model.is_empty() || result.failure.is_some());
        let place =
            |state: &State| state.background.iter().position(|slot| slot.ticket == ticket.id);
        // A session that has ended meanwhile must not get its files back.
        if self.read(&ticket.session_id, place).is_none() {
            return;
        }
        let _ = self.update(&ticket.session_id, |state| {
            let Some(index) = place(state) else { return };
            let slots = &mut state.background;
            match result {
                Some(result) => slots[index].result = Some(result.clone()),
                None => {
                    slots.remove(index);
                }
            }
            if slots.len() > UNDELIVERED
                && let Some(oldest) = slots.iter().position(|slot| slot.result.is_some())
            {
                slots.remove(oldest);
            }
        });
    }
}

impl State {
    /// Removes the results that are ready, in the order that their hooks started.
    pub fn take_results(&mut self) -> Vec<BackgroundResult> {
        self.background
            .extract_if(.., |slot| slot.result.is_some())
            .filter_map(|slot| slot.result)
            .collect()
    }

    /// Whether a background hook has yet to end.
    pub fn awaits_result(&self) -> bool {
        self.background.iter().any(|slot| slot.result.is_none())
    }

    /// Keeps the agent from stopping while a result that would wake it is unread.
    pub fn wake(&self, outcome: &mut Outcome, began: SystemTime) {
        let mut results = self.background.iter().filter_map(|slot| slot.result_for(began));
        if outcome.event == Event::Stop && results.any(|result| result.wake) {
            outcome.decision = Decision::Block;
        }
    }

    /// Adds the results that are ready to an outcome, if its text reaches the main agent's model.
    pub fn deliver_results(&mut self, input: &Input, outcome: &mut Outcome, began: SystemTime) {
        let is_subagents = input.text("agent_id").is_some()
            || matches!(outcome.event, Event::SubagentStart | Event::SubagentStop);
        if !outcome.event.spec().takes_context
            || is_subagents
            || outcome.halt
            || !outcome.reaches_model()
        {
            return;
        }
        let due = self.background.extract_if(.., |slot| slot.result_for(began).is_some());
        for BackgroundResult { hook, failure, to_model, .. } in due.filter_map(|slot| slot.result) {
            if let Some(failure) = failure {
                let message = format!("{hook}: the background hook failed: {failure}");
                outcome.warnings.push(Warning::new(message));
            }
            outcome.to_model.extend(to_model);
        }
    }
}
