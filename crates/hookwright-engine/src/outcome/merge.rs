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

pub(crate) fn merge(
    outcome: &mut Outcome,
    mut votes: Vec<Vote>,
    input: &Input,
    cwd: &Path,
    can_defer: bool,
) {
    let deferring = votes.iter_mut().filter(|vote| vote.answer.decision == Decision::Defer);
    for vote in deferring.filter(|_| !can_defer) {
        vote.answer.decision = Decision::None;
        let message = "`defer` is ignored, since this host cannot pause a run";
        outcome.warnings.push(vote.warning(message));
    }
    decide(outcome, &votes, input);
    route_text(outcome, &votes);
    if !outcome.is_refusal() && outcome.decision != Decision::Defer {
        outcome.updated_input =
            last_rewrite(outcome, &votes, "input", |it| it.updated_input.as_ref());
    }
    let is_mcp = input.tool_name().is_some_and(|tool| tool.starts_with("mcp__"));
    if !is_mcp {
        votes.iter_mut().for_each(|vote| drop_misshapen_output(outcome, vote, input));
    }
    outcome.updated_output = last_rewrite(outcome, &votes, "output", |it| {
        it.updated_tool_output.as_ref().or(it.updated_mcp_tool_output.as_ref().filter(|_| is_mcp))
    });
    for vote in &mut votes {
        add_terminal_sequence(outcome, vote);
        add_effects(outcome, std::mem::take(&mut vote.answer.specific), cwd);
    }
}

fn decide(outcome: &mut Outcome, votes: &[Vote], input: &Input) {
    let (event, answers) = (outcome.event, || votes.iter().map(|vote| &vote.answer));
    let block = event.spec().block;
    outcome.halt = answers().any(|answer| answer.halt);
    outcome.decision = answers().map(|answer| answer.decision).max().unwrap_or_default();
    if block == Block::Resumes && answers().any(|it| it.specific.additional_context.is_some()) {
        outcome.decision = Decision::Block;
    }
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
    if let (Some(vote), Event::PermissionRequest, Decision::Block) =
        (allowing, event, outcome.decision)
    {
        let message = "this hook allows what another denies; here the deny wins, but Claude \
            Code takes whichever answers first";
        outcome.warnings.push(vote.warning(message).differing());
    }
}

fn route_text(outcome: &mut Outcome, votes: &[Vote]) {
    let spec = outcome.event.spec();
    for Vote { answer, .. } in votes {
        let counts = answer.decision == outcome.decision && answer.decision != Decision::None;
        let is_block = answer.decision == Decision::Block;
        let unexplained =
            || is_block.then(|| format!("Blocked by a {} hook that gave no reason.", spec.name));
        let reason = answer.reason.clone().or_else(unexplained);
        let audience = match spec.block {
            Block::Reported if is_block && answer.reason.is_some() => Audience::User,
            // A reason that halts is told once, as the reason for halting.
            _ if !counts || answer.halt && answer.stop_reason == answer.reason => Audience::Nobody,
            _ if !is_block => Audience::User,
            Block::Prevents(audience) => audience,
            _ => Audience::Model,
        };
        outcome.reasons.extend(reason.clone().filter(|_| counts));
        tell(outcome, audience, reason);
    }
    for Vote { answer, .. } in votes {
        tell(outcome, Audience::Model, answer.specific.additional_context.clone());
        tell(outcome, Audience::User, answer.stop_reason.clone().filter(|_| answer.halt));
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
    let Some(sequence) = vote.answer.terminal_sequence.as_ref().filter(|it| !it.is_empty()) else {
        return;
    };
    if terminal::is_allowed(sequence) {
        outcome.effects.terminal_sequence.get_or_insert_default().push_str(sequence);
    } else {
        let message =
            "`terminalSequence` is ignored: it may hold only OSC 0, 1, 2, 9, 99, 777 and BEL";
        outcome.warnings.push(vote.warning(message));
    }
}

fn add_effects(outcome: &mut Outcome, said: Specific, cwd: &Path) {
    let (decision, effects) = (outcome.decision, &mut outcome.effects);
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
    if decision == Decision::Block {
        let declines = outcome.event.spec().replies_with("action");
        effects.action = declines.then_some(ElicitationAction::Decline);
        return;
    }
    effects.session_title = said.session_title.or(effects.session_title.take());
    if said.action.is_some() && said.action >= effects.action {
        effects.action = said.action;
        effects.content = said.content.filter(|_| said.action == Some(ElicitationAction::Accept));
    }
    if effects.worktree_path.is_none() {
        effects.worktree_path = said.worktree_path.map(|path| files::absolute(cwd, path));
    }
    let granted = said.decision.filter(|_| decision == Decision::Allow);
    let updates = granted.and_then(|request| request.updated_permissions).unwrap_or_default();
    effects.updated_permissions.extend(updates);
}
