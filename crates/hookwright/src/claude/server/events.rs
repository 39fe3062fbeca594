//! The events of a session: those that come through the relay, and those that the mod asks about.

use std::path::Path;
use std::sync::Arc;

use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::{Engine, Event, Input, Outcome, Reply};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{LOG_SOURCE, Server};
use crate::claude::answer;
use crate::claude::arrangement::Runner;
use crate::claude::gate::{self, ListState};
use crate::log::Log;
use crate::rpc::Error;
use crate::{explain, masking};

/// Why the server does not run a hook that an event selects.
const NOT_OURS: &str = "Claude Code runs it, or does not load it";

#[derive(Deserialize)]
pub struct EventParams {
    input: Value,
    /// The number by which the mod will say that the client has finished this event.
    ticket: Option<u64>,
}

#[derive(Deserialize)]
pub struct PromptedParams {
    /// What the client's runner made of the prompt.
    result: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct ComponentParams {
    unheard: Vec<String>,
}

/// What has become of the server's hooks for the prompt that is being submitted.
#[derive(Default)]
pub enum Prompt {
    #[default]
    Settled,
    /// The client should send it through the relay.
    Expected(Arc<Input>),
    /// It came through the relay, whose reply had no room for this context.
    Relayed(Vec<String>),
}

impl Server {
    /// Runs the server's share of an event's hooks, and gives their reply if they have one.
    pub(super) async fn answer_relayed(&self, input: Input) -> Option<Value> {
        let event = input.event();
        self.arrangement.borrow_mut().is_taken_up = true;
        let input = Arc::new(input);
        let (outcome, notices) = self.run(input.clone(), |hook| self.is_served(hook)).await;
        self.note_served(&input, &outcome);
        let mut context = answer::context_of(&outcome);
        if event == Event::UserPromptSubmit {
            self.prompt.replace(Prompt::Relayed(answer::split_off_overflow(&mut context)));
        }
        let notices = notices.iter().map(|notice| format!("hookwright: {notice}")).collect();
        let reply = answer::reply(&outcome, &context, notices);
        (reply != Reply::default()).then(|| reply.to_json(event))
    }

    /// Runs all of an event's hooks if the client's list for it is wrong, and otherwise none.
    pub(super) async fn gate_event(&self, params: EventParams) -> Result<Option<Value>, Error> {
        let input = Arc::new(Input::try_from(params.input).map_err(Error::params)?);
        let engine = self.engine();
        let preview = engine.plan(input.clone()).preview();
        let state = gate::judge(&preview, &engine, &self.arrangement.borrow());
        let mend = match state {
            ListState::Right => {
                if input.event() == Event::UserPromptSubmit {
                    self.prompt.replace(Prompt::Expected(input.clone()));
                }
                follow_session(&engine, input.clone()).await;
                self.delegate(params.ticket, input, &preview);
                return Ok(None);
            }
            ListState::StaleSettings => Some("reread"),
            ListState::StalePlugins => Some("reload"),
            ListState::Wrong => None,
        };
        let is_loaded = |hook: &Hook| {
            !gate::runners(hook, &self.arrangement.borrow(), engine.context()).is_empty()
        };
        let (outcome, notices) = self.run(input, is_loaded).await;
        Ok(Some(json!({
            "result": answer::mod_result(&outcome),
            "messages": ([answer::messages_of(&outcome), notices].concat()),
            "env_file": outcome.effects.env_file.as_deref().map(Path::to_string_lossy),
            "mend": mend,
        })))
    }

    /// Completes the result of a prompt's hooks. Every prompt should come through the relay, so one
    /// that did not shows that the client lacks the list or cannot reach the server.
    pub(super) async fn finish_prompt(&self, params: PromptedParams) -> Value {
        let mut result = params.result;
        let mut messages = Vec::new();
        let mut is_relay_lost = false;
        match self.prompt.take() {
            Prompt::Settled => {}
            Prompt::Relayed(overflow) => answer::add_context(&mut result, overflow),
            Prompt::Expected(input) => {
                is_relay_lost = self.make_up_for_relay(input, &mut result, &mut messages).await;
            }
        }
        let arrangement = self.arrangement.borrow();
        // A terminal that is slow to start misses the first list, but not one that it is asked for.
        let differs_from_files =
            arrangement.settings.values().any(|runner| *runner != Runner::Client);
        let needs_list =
            !arrangement.is_taken_up && (arrangement.relay.is_some() || differs_from_files);
        let reread = is_relay_lost || needs_list;
        json!({"result": result, "messages": messages, "reread": reread, "arrangement": *arrangement})
    }

    /// Runs the hooks of a prompt that the relay was not called for, and says whether the relay had
    /// to be given up.
    async fn make_up_for_relay(
        &self,
        input: Arc<Input>,
        result: &mut Map<String, Value>,
        messages: &mut Vec<String>,
    ) -> bool {
        let Some(url) = self.arrangement.borrow().relay.as_ref().map(|address| address.url())
        else {
            return false;
        };
        let block = result.get("block").and_then(Value::as_str);
        let has_failed = block.is_some_and(|reason| reason.contains(&url));
        // A mod beneath ours has dropped the prompt before any hook saw it.
        if block.is_some() && !has_failed {
            return false;
        }
        result.remove("block");
        // On its first list the client has run the settings' hooks itself, but not the plugins'.
        let is_lost = has_failed || self.arrangement.borrow().is_taken_up;
        let was_missed =
            |hook: &Hook| self.is_served(hook) && (is_lost || hook.origin.layer == Layer::Plugin);
        let (outcome, notices) = self.run(input, was_missed).await;
        let mut own = answer::mod_result(&outcome);
        own.remove("additionalContext");
        result.extend(own);
        answer::add_context(result, answer::context_of(&outcome));
        messages.extend(answer::messages_of(&outcome).into_iter().chain(notices));
        if is_lost {
            self.arrangement.borrow_mut().relay = None;
            messages
                .push("Claude Code cannot reach 127.0.0.1, so it runs the hooks itself.".into());
        }
        is_lost
    }

    /// Refuses to start a skill or an agent while one has a hook that the mod could not stop, since
    /// it came after the mod chose its events.
    pub(super) fn judge_component(&self, params: &ComponentParams) -> Value {
        self.forget_packages();
        let overview = self.overview();
        let is_unheard = |event: &&str| params.unheard.iter().any(|unheard| unheard == event);
        let reason = "A skill or an agent of this project has new hooks that await approval. \
            The user can review them with /hookwright trust, or keep them off by restarting Claude Code.";
        json!({"refuse": overview.barred_component_events.iter().any(is_unheard).then_some(reason)})
    }

    fn is_served(&self, hook: &Hook) -> bool {
        self.arrangement.borrow().runner(hook) == Some(Runner::Server)
    }

    /// Runs and logs the chosen hooks of an event. It also gives the warnings to show: a failure
    /// each time, as the client does, and any other once.
    async fn run(
        &self,
        input: Arc<Input>,
        is_chosen: impl Fn(&Hook) -> bool,
    ) -> (Outcome, Vec<String>) {
        let engine = self.engine();
        let plan =
            engine.plan(input.clone()).skip(|hook| (!is_chosen(hook)).then(|| NOT_OURS.into()));
        let outcome = plan.run().await;
        Log::of_engine(&engine, LOG_SOURCE).record(&input, &outcome);

        let mut notices = Vec::new();
        for warning in &outcome.warnings {
            let is_failure = outcome
                .hooks
                .iter()
                .any(|report| report.failure_warning().as_ref() == Some(warning));
            if is_failure || self.told.borrow_mut().insert(warning.message.clone()) {
                masking::learn_settings(&engine.config());
                let lead = if warning.claude_code_differs { "stepped in, as " } else { "" };
                let message = explain::shorten(&masking::text(&warning.message), engine.context());
                notices.push(format!("{lead}{message}"));
            }
        }
        (outcome, notices)
    }
}

/// Lets the engine learn which skills and agents are in use, from an event that the client runs.
async fn follow_session(engine: &Engine, input: Arc<Input>) {
    let changes_session = match input.event() {
        Event::UserPromptExpansion | Event::SubagentStart | Event::SessionEnd => true,
        Event::PostToolUse => input.tool_name() == Some("Skill"),
        _ => false,
    };
    if !changes_session {
        return;
    }
    let outcome = engine.plan(input.clone()).skip(|_| Some(NOT_OURS.into())).run().await;
    // Late results of background hooks come with any event, and this one's text goes nowhere.
    if !outcome.to_model.is_empty() && input.event() != Event::SessionEnd {
        engine.session(input.session_id()).postpone(input.event(), outcome.to_model);
    }
}
