//! An outcome in the two forms that the client takes: a hook's reply, and a mod's result.

use hookwright_engine::reply::{Behavior, Permission, RequestDecision, Ruling, Specific};
use hookwright_engine::{Decision, Event, Outcome, Reply, limits};
use serde_json::{Map, Value, json};

/// What stands between the texts of several hooks where the client takes only one.
const SEPARATOR: &str = "\n";

/// The texts for the model that are not reasons for the decision.
pub fn context_of(outcome: &Outcome) -> Vec<String> {
    outcome.to_model.iter().filter(|text| !outcome.reasons.contains(text)).cloned().collect()
}

/// The texts for the user that the client does not show by itself with the decision.
pub fn messages_of(outcome: &Outcome) -> Vec<String> {
    outcome.to_user.iter().filter(|text| !outcome.reasons.contains(text)).cloned().collect()
}

/// Takes out the texts that would make one reply so long that the client cuts it short.
pub fn split_off_overflow(context: &mut Vec<String>) -> Vec<String> {
    let mut length = 0;
    for (index, text) in context.iter().enumerate() {
        length += text.encode_utf16().count() + SEPARATOR.len();
        if index > 0 && length > limits::MODEL_TEXT {
            return context.split_off(index);
        }
    }
    Vec::new()
}

/// Adds texts for the model to a mod's result.
pub fn add_context(result: &mut Map<String, Value>, texts: Vec<String>) {
    if !texts.is_empty()
        && let Value::Array(all) = result.entry("additionalContext").or_insert(json!([]))
    {
        all.extend(texts.into_iter().map(Value::from));
    }
}

fn joined(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join(SEPARATOR))
}

/// The reply of one hook that says what all of an outcome's hooks said, and `notices` besides.
pub fn reply(outcome: &Outcome, context: &[String], notices: Vec<String>) -> Reply {
    let effects = &outcome.effects;
    let reason = joined(&outcome.reasons);
    let mut reply =
        Reply { terminal_sequence: effects.terminal_sequence.clone(), ..Reply::default() };
    let mut specific = Specific {
        additional_context: joined(context),
        updated_tool_output: outcome.updated_output.clone(),
        classifier_context: joined(&effects.classifier_context),
        session_title: effects.session_title.clone(),
        suppress_original_prompt: effects.suppress_original_prompt.then_some(true),
        retry: effects.retry.then_some(true),
        ..Specific::default()
    };
    match outcome.event {
        Event::PreToolUse => {
            specific.permission_decision = permission(outcome.decision);
            specific.permission_decision_reason = reason;
            specific.updated_input.clone_from(&outcome.updated_input);
        }
        Event::PermissionRequest => specific.decision = request_decision(outcome),
        // On Stop, context alone keeps the agent going, and then there is no reason.
        _ if outcome.decision == Decision::Block && (reason.is_some() || context.is_empty()) => {
            reply.decision = Some(Ruling::Block);
            reply.reason = reason;
        }
        _ => {}
    }
    let mut messages = messages_of(outcome);
    if outcome.halt && outcome.event != Event::PermissionRequest {
        reply.proceed = Some(false);
        reply.stop_reason = joined(&outcome.to_user);
        messages.clear();
    }
    messages.extend(notices);
    reply.system_message = joined(&messages);
    reply.specific = (specific != Specific::default()).then_some(specific);
    reply
}

fn permission(decision: Decision) -> Option<Permission> {
    match decision {
        Decision::None => None,
        Decision::Allow => Some(Permission::Allow),
        Decision::Ask => Some(Permission::Ask),
        Decision::Defer => Some(Permission::Defer),
        Decision::Block => Some(Permission::Deny),
    }
}

fn request_decision(outcome: &Outcome) -> Option<RequestDecision> {
    let updates = &outcome.effects.updated_permissions;
    match outcome.decision {
        Decision::Block => Some(RequestDecision {
            behavior: Behavior::Deny,
            message: joined(&outcome.reasons),
            interrupt: outcome.halt.then_some(true),
            updated_input: None,
            updated_permissions: None,
        }),
        Decision::Allow => Some(RequestDecision {
            behavior: Behavior::Allow,
            message: None,
            interrupt: None,
            updated_input: outcome.updated_input.clone(),
            updated_permissions: (!updates.is_empty()).then(|| updates.clone()),
        }),
        // The user is being asked already.
        Decision::None | Decision::Ask | Decision::Defer => None,
    }
}

/// What a mod returns for an event that it answers in place of the client's own runner.
pub fn mod_result(outcome: &Outcome) -> Map<String, Value> {
    let effects = &outcome.effects;
    let context = context_of(outcome);
    let reason = joined(&outcome.reasons);
    let mut fields = vec![("additionalContext", json!((!context.is_empty()).then_some(&context)))];
    if outcome.event == Event::PreToolUse {
        let reason =
            reason.or_else(|| joined(&outcome.to_user)).unwrap_or("A hook objects.".into());
        // A mod can neither halt nor defer before a call. Refusing it is the nearest thing.
        match outcome.decision {
            _ if outcome.halt => fields.push(("deny", json!(reason))),
            Decision::Block | Decision::Defer => fields.push(("deny", json!(reason))),
            Decision::Ask => fields.push(("ask", json!(reason))),
            Decision::Allow => fields.push(("allow", json!(true))),
            Decision::None => {}
        }
        fields.push(("updatedInput", json!(outcome.updated_input)));
    } else if outcome.event == Event::PermissionRequest {
        fields.push(("decision", json!(request_decision(outcome))));
    } else {
        let block = if outcome.decision == Decision::Block { reason } else { None };
        fields.extend([
            ("block", json!(block)),
            ("preventContinuation", json!(outcome.halt.then_some(true))),
            ("updatedToolOutput", json!(outcome.updated_output)),
            ("sessionTitle", json!(effects.session_title)),
            ("suppressOriginalPrompt", json!(effects.suppress_original_prompt.then_some(true))),
            ("initialUserMessage", json!(effects.initial_user_message)),
            ("watchPaths", json!(effects.watch_paths)),
            ("reloadSkills", json!(effects.reload_skills.then_some(true))),
            ("retry", json!(effects.retry.then_some(true))),
            ("displayContent", json!(effects.display_content)),
            ("worktreePath", json!(effects.worktree_path)),
        ]);
    }
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.into(), value))
        .collect()
}
