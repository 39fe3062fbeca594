//! Merges the hooks' answers, in configuration order, into one outcome.

use std::path::Path;
use std::sync::Arc;

use super::{Decision, Outcome, Warning, terminal};
use crate::event::{Audience, Block, Event, Input};
use crate::hook::Hook;
use crate::reply::{Answer, ElicitationAction, Specific};
use hookwright_base::files;

/// An answer and the hook that gave it. The engine's own refusals have no hook.
pub(crate) struct Vote {
    pub hook: Option<Arc<Hook>>,
    pub answer: Answer,
}

impl Vote {
    fn warning(&self, message: impl std::fmt::Display) -> Warning {
        match &self.hook {
            Some(hook) => Warning::about(hook, message),
            None => Warning::new(message.to_string()),
        }
    }
}

/// Fills in an outcome from the votes. Relative paths in them are under `cwd`.
pub(crate) fn merge(
    outcome: &mut Outcome,
    mut votes: Vec<Vote>,
    input: &Input,
    cwd: &Path,
    can_defer: bool,
) {
    for vote in &mut votes {
        if vote.answer.decision == Decision::Defer && !can_defer {
            vote.answer.decision = Decision::None;
            let message = "`defer` is ignored, since this host cannot pause a run";
            outcome.warnings.push(vote.warning(message));
        }
    }
    decide(outcome, &votes, input);
    route_text(outcome, &votes);
    if !outcome.is_refusal() && outcome.decision != Decision::Defer {
        outcome.updated_input =
            last_rewrite(outcome, &votes, "input", |said| said.updated_input.as_ref());
    }
    let is_mcp = input.tool_name().is_some_and(|tool| tool.starts_with("mcp__"));
    if !is_mcp {
        for vote in &mut votes {
            vote.answer.specific.updated_mcp_tool_output = None;
            drop_misshapen_output(outcome, vote, input);
        }
    }
    outcome.updated_output = last_rewrite(outcome, &votes, "output", |said| {
        said.updated_tool_output.as_ref().or(said.updated_mcp_tool_output.as_ref())
    });
    for vote in &mut votes {
        add_terminal_sequence(outcome, vote);
        add_effects(outcome, std::mem::take(&mut vote.answer.specific), cwd);
    }
}

fn decide(outcome: &mut Outcome, votes: &[Vote], input: &Input) {
    let event = outcome.event;
    let answers = || votes.iter().map(|vote| &vote.answer);
    let block = event.spec().block;
    outcome.halt = answers().any(|answer| answer.halt);
    outcome.decision = answers().map(|answer| answer.decision).max().unwrap_or_default();
    // Context for an agent that is stopping makes it go on, or it would never read it.
    if block == Block::Resumes
        && answers().any(|answer| answer.specific.additional_context.is_some())
    {
        outcome.decision = Decision::Block;
    }
    // No hook may keep an administrator's policy out.
    let is_policy = event == Event::ConfigChange && input.subject() == Some("policy_settings");
    if !event.is_refusable() || is_policy {
        outcome.decision = Decision::None;
    }
    for vote in votes.iter().filter(|vote| vote.answer.unnamed) {
        let message = format!(
            "Claude Code ignores this refusal: its `hookSpecificOutput` lacks `\"hookEventName\": \"{event}\"`"
        );
        outcome.warnings.push(vote.warning(message).differing());
    }
    let allowing = votes.iter().find(|vote| vote.answer.decision == Decision::Allow);
    if event == Event::PermissionRequest
        && outcome.decision == Decision::Block
        && let Some(vote) = allowing
    {
        let message = "this hook allows what another denies; here the deny wins, but Claude \
            Code takes whichever answers first";
        outcome.warnings.push(vote.warning(message).differing());
    }
}

/// Gives each reason, context and message to whoever reads it on this event.
fn route_text(outcome: &mut Outcome, votes: &[Vote]) {
    let spec = outcome.event.spec();
    for Vote { answer, .. } in votes {
        let counts = answer.decision == outcome.decision && answer.decision != Decision::None;
        let is_block = answer.decision == Decision::Block;
        let mut reason = answer.reason.clone();
        if is_block && reason.is_none() {
            reason = Some(format!("Blocked by a {} hook that gave no reason.", spec.name));
        }
        let audience = match spec.block {
            Block::Reported if is_block && answer.reason.is_some() => Audience::User,
            _ if !counts => Audience::Nobody,
            // A reason that halts is told once, below, as the reason for halting.
            _ if answer.halt && answer.stop_reason == answer.reason => Audience::Nobody,
            _ if !is_block => Audience::User,
            Block::Prevents(audience) => audience,
            _ => Audience::Model,
        };
        if counts {
            outcome.reasons.extend(reason.clone());
        }
        tell(outcome, audience, reason);
    }
    for Vote { answer, .. } in votes {
        tell(outcome, Audience::Model, answer.specific.additional_context.clone());
        if answer.halt {
            tell(outcome, Audience::User, answer.stop_reason.clone());
        }
        tell(outcome, spec.system_message, answer.system_message.clone());
    }
    if !outcome.reaches_model() {
        outcome.to_model.clear();
    }
}

fn tell(outcome: &mut Outcome, audience: Audience, text: Option<String>) {
    match audience {
        Audience::Model => outcome.to_model.extend(text),
        Audience::User => outcome.to_user.extend(text),
        Audience::Nobody => {}
    }
}

/// The last hook's rewrite, with a warning about each earlier one that it overrides.
fn last_rewrite<T: Clone + PartialEq>(
    outcome: &mut Outcome,
    votes: &[Vote],
    what: &str,
    rewrite: impl Fn(&Specific) -> Option<&T>,
) -> Option<T> {
    let mut rewrites =
        votes.iter().filter_map(|vote| Some((vote, rewrite(&vote.answer.specific)?)));
    let (winner, last) = rewrites.next_back()?;
    let place = winner.hook.as_ref().map(|hook| hook.place()).unwrap_or_default();
    for (loser, _) in rewrites.filter(|(_, earlier)| *earlier != last) {
        outcome.warnings.push(loser.warning(format_args!(
            "its rewrite of the {what} conflicts with that of {place}, which comes later and \
             wins; in Claude Code the slower hook wins"
        )));
    }
    Some(last.clone())
}

/// A built-in tool's output can be replaced only by a value of its own shape.
fn drop_misshapen_output(outcome: &mut Outcome, vote: &mut Vote, input: &Input) {
    let is_object = input.value()["tool_response"].is_object();
    let rewrite = &mut vote.answer.specific.updated_tool_output;
    if rewrite.take_if(|new| is_object && !new.is_object()).is_some() {
        let message = "`updatedToolOutput` is ignored: it must be an object, like this tool's `tool_response`";
        outcome.warnings.push(vote.warning(message));
    }
}

fn add_terminal_sequence(outcome: &mut Outcome, vote: &Vote) {
    let sequence = vote.answer.terminal_sequence.as_deref().unwrap_or_default();
    if sequence.is_empty() {
        return;
    }
    if terminal::is_allowed(sequence) {
        outcome.effects.terminal_sequence.get_or_insert_default().push_str(sequence);
    } else {
        let message =
            "`terminalSequence` is ignored: it may hold only OSC 0, 1, 2, 9, 99, 777 and BEL";
        outcome.warnings.push(vote.warning(message));
    }
}

fn add_effects(outcome: &mut Outcome, said: Specific, cwd: &Path) {
    let decision = outcome.decision;
    let effects = &mut outcome.effects;
    effects.retry |= said.retry == Some(true);
    effects.reload_skills |= said.reload_skills == Some(true);
    effects.suppress_original_prompt |= said.suppress_original_prompt == Some(true);
    effects.classifier_context.extend(said.classifier_context);
    effects.initial_user_message =
        said.initial_user_message.or(effects.initial_user_message.take());
    effects.display_content = said.display_content.or(effects.display_content.take());
    if let Some(paths) = said.watch_paths {
        effects.watch_paths.get_or_insert_default().extend(paths);
    }
    // The effects below apply only to an event that goes ahead.
    if decision == Decision::Block {
        let declines = outcome.event.spec().replies_with("action");
        effects.action = declines.then_some(ElicitationAction::Decline);
        return;
    }
    effects.session_title = said.session_title.or(effects.session_title.take());
    if said.action.is_some() && said.action >= effects.action {
        effects.action = said.action;
        let accepts = said.action == Some(ElicitationAction::Accept);
        effects.content = if accepts { said.content } else { None };
    }
    if effects.worktree_path.is_none() {
        effects.worktree_path = said.worktree_path.map(|path| files::absolute(cwd, path));
    }
    if decision == Decision::Allow
        && let Some(request) = said.decision
    {
        effects.updated_permissions.extend(request.updated_permissions.unwrap_or_default());
    }
}
