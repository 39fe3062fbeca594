//! `guard`: puts tool calls, prompts and tools' results to [`hookwright_guard`].

use std::ffi::OsString;

use anyhow::Result;
use hookwright_engine::reply::{Behavior, Permission, RequestDecision, Specific};
use hookwright_engine::{Context, Event, Input, Reply, trust};
use hookwright_guard::{Decision, MistakeKind};

use super::{Entry, Recipe};

/// The events that the guard needs.
pub const EVENTS: [Event; 3] = [Event::PreToolUse, Event::UserPromptSubmit, Event::PostToolUse];

/// The variable that is set, to the name of the command, when an event is only being tried out.
pub const REHEARSAL: &str = "HOOKWRIGHT_REHEARSAL";

/// How many mistakes in the policy files one reply names.
const MAX_MISTAKES: usize = 5;

pub struct Guard;

impl Recipe for Guard {
    fn entries(&self) -> Vec<Entry> {
        // No matcher, so that a tool that a later release knows needs no change to the settings.
        EVENTS.map(|event| Entry { fails_closed: true, ..Entry::on(event) }).into()
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let guard = load(surroundings(context), context);
        Ok(Occasion { guard: &guard, input, context }.answer())
    }
}

pub fn surroundings(context: &Context) -> hookwright_guard::Context {
    let text = |text: &OsString| text.to_string_lossy().into_owned();
    let variables = context.env.iter().map(|(name, value)| (text(name), text(value)));
    hookwright_guard::Context::new(&context.project, &context.home, variables)
        .with_directories(context.directories())
}

pub fn load(surroundings: hookwright_guard::Context, context: &Context) -> hookwright_guard::Guard {
    let own = context.clone();
    let surroundings =
        surroundings.with_hook_scripts(move || trust::scripts::named_in_settings(&own));
    hookwright_guard::Guard::load(surroundings, || trust::policy_is_approved(context))
}

/// One event that is put to the guard, in a process of its own or inside our engine.
pub struct Occasion<'a> {
    pub guard: &'a hookwright_guard::Guard,
    pub input: &'a Input,
    pub context: &'a Context,
}

impl Occasion<'_> {
    pub fn answer(&self) -> Reply {
        match self.input.event() {
            Event::PreToolUse | Event::PermissionRequest | Event::PreSkillShellCommand => {
                self.before_call()
            }
            Event::UserPromptSubmit => self.at_prompt(),
            Event::PostToolUse => self.after_call(),
            event => {
                let mistake =
                    format!("hookwright guard: it stops nothing on {event}; use PreToolUse.");
                Reply { system_message: Some(mistake), ..Reply::default() }
            }
        }
    }

    /// Whether the event does not really happen, so that nothing may be saved or used up for it.
    fn is_rehearsal(&self) -> bool {
        self.context.var(REHEARSAL).is_some()
    }

    fn before_call(&self) -> Reply {
        let input = self.input;
        let Some(tool) = input.tool_name() else {
            return unsure(&anyhow::anyhow!("the event names no tool"));
        };
        let cwd = input.cwd().unwrap_or(".".as_ref());
        let examination = self.guard.examine(tool, input.tool_input(), cwd);
        let system_message = self.mistakes(examination.verdict.is_some());
        let reply = match examination.verdict {
            Some(verdict) => object(input.event(), verdict.decision, verdict.reason),
            None => Reply::default(),
        };
        Reply { system_message, ..reply }
    }

    fn at_prompt(&self) -> Reply {
        if self.is_rehearsal() {
            return Reply::default();
        }
        Reply { system_message: self.mistakes(false), ..Reply::default() }
    }

    fn after_call(&self) -> Reply {
        Reply::default()
    }

    /// What is wrong in the policy files, for the user.
    fn mistakes(&self, is_stopped: bool) -> Option<String> {
        let mut lines = Vec::new();
        for mistake in self.guard.mistakes() {
            // An exception that awaits approval matters only when something is stopped.
            if lines.len() < MAX_MISTAKES && (is_stopped || mistake.kind != MistakeKind::Unapproved)
            {
                lines.push(format!("hookwright guard: {mistake}"));
            }
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

/// The reply that stops a call, in the form that the event takes.
fn object(event: Event, decision: Decision, reason: String) -> Reply {
    match (event, decision) {
        // The user is being asked already.
        (Event::PermissionRequest, Decision::Ask) => Reply::default(),
        (Event::PermissionRequest, Decision::Deny) => {
            let decision = RequestDecision {
                behavior: Behavior::Deny,
                message: Some(reason),
                interrupt: None,
                updated_input: None,
                updated_permissions: None,
            };
            Specific { decision: Some(decision), ..Specific::default() }.into()
        }
        (_, Decision::Ask) => Reply::permission(Permission::Ask, reason),
        (_, Decision::Deny) => Reply::permission(Permission::Deny, reason),
    }
}

/// The answer when the call could not be judged.
pub fn unsure(cause: &anyhow::Error) -> Reply {
    let reason = format!("hookwright guard [error]: the call was not checked: {cause:#}");
    Reply::permission(Permission::Ask, reason)
}
