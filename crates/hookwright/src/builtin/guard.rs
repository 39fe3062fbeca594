//! `guard`: puts tool calls to [`hookwright_guard`].

use anyhow::Result;
use hookwright_engine::reply::{Behavior, Permission, RequestDecision, Specific};
use hookwright_engine::{Context, Event, Input, Reply, trust};
use hookwright_guard::{Decision, MistakeKind};

use super::{Entry, Recipe};

/// How many mistakes in the policy files one reply names.
const MAX_MISTAKES: usize = 5;

pub struct Guard;

impl Recipe for Guard {
    fn entries(&self) -> Vec<Entry> {
        // No matcher, so that a tool that a later release knows needs no change to the settings.
        vec![Entry { fails_closed: true, ..Entry::on(Event::PreToolUse) }]
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        Ok(judge(&load(surroundings(context), context), input))
    }
}

pub(super) fn surroundings(context: &Context) -> hookwright_guard::Context {
    let text = |text: &std::ffi::OsString| text.to_string_lossy().into_owned();
    let variables = context.env.iter().map(|(name, value)| (text(name), text(value)));
    hookwright_guard::Context::new(&context.project, &context.home, variables)
        .with_directories(context.directories())
}

pub(super) fn load(
    surroundings: hookwright_guard::Context,
    context: &Context,
) -> hookwright_guard::Guard {
    let own = context.clone();
    let surroundings =
        surroundings.with_hook_scripts(move || trust::scripts::named_in_settings(&own));
    hookwright_guard::Guard::load(surroundings, || trust::policy_is_approved(context))
}

pub(super) fn judge(guard: &hookwright_guard::Guard, input: &Input) -> Reply {
    let event = input.event();
    let can_refuse =
        matches!(event, Event::PreToolUse | Event::PermissionRequest | Event::PreSkillShellCommand);
    let Some(tool) = input.tool_name().filter(|_| can_refuse) else {
        let mistake = format!("hookwright guard: it stops nothing on {event}; use PreToolUse.");
        return Reply { system_message: Some(mistake), ..Reply::default() };
    };
    let verdict = guard.judge(tool, input.tool_input(), input.cwd().unwrap_or(".".as_ref()));
    // An exception that awaits approval matters only when something is stopped.
    let mistakes = (guard.mistakes().iter())
        .filter(|mistake| verdict.is_some() || mistake.kind != MistakeKind::Unapproved)
        .map(|mistake| format!("hookwright guard: {mistake}"));
    let mistakes = Vec::from_iter(mistakes.take(MAX_MISTAKES)).join("\n");
    let reply = verdict.map(|verdict| object(event, verdict.decision, verdict.reason));
    Reply {
        system_message: Some(mistakes).filter(|it| !it.is_empty()),
        ..reply.unwrap_or_default()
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
