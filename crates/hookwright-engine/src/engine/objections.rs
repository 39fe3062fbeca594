//! What the engine itself has to say, where a hook that might have refused cannot be asked.

use std::sync::Arc;

use super::{Shared, unreadable};
use crate::config::Source;
use crate::event::{Block, Event, Input};
use crate::hook::{Hook, Layer, PatternError, Skip};
use crate::outcome::{Decision, HookReport, Vote, Warning};
use crate::reply::Answer;
use crate::trust::{Candidate, GatedConfig};
use crate::{Context, limits, run};

/// An event's votes and warnings. The engine's own come first, and the hooks' join them.
#[derive(Default)]
pub(super) struct Objections {
    pub votes: Vec<Vote>,
    pub warnings: Vec<Warning>,
}

impl Objections {
    /// A managed policy that cannot be read may be one that forbids this.
    pub fn note_unreadable_policy(&mut self, config: &GatedConfig, event: Event) {
        if !may_refuse(event) {
            return;
        }
        let mut managed =
            config.sources().iter().filter(|source| source.origin.layer == Layer::Managed);
        let Some(cause) = managed.find_map(|source| source.describe_failure()) else { return };
        let reason = "The managed settings cannot be read; an administrator must mend them.";
        self.vote(None, Decision::Block, format!("{reason} {cause}"));
        let message = format!("{event} is blocked because a managed file cannot be read: {cause}");
        self.warnings.push(Warning::new(message).differing());
    }

    /// One of the user's own files that cannot be read may have held a guard, so tool calls are left
    /// to the user. Prompts go through, so that the agent can be asked to repair the file.
    pub fn note_unreadable_files(
        &mut self,
        shared: &Shared,
        config: &GatedConfig,
        active: &[Arc<Source>],
        input: &Input,
    ) {
        let event = input.event();
        let Some(decision) = in_place_of_guard(event) else { return };
        let mut broken = Vec::new();
        for source in config.sources().iter().chain(active) {
            let problem = unreadable::losing_problem(source, event, config, shared.host);
            broken.extend(problem.map(|problem| (source, problem)));
        }
        let Some((source, problem)) = broken.first() else { return };
        let is_repair = broken.iter().any(|(source, _)| {
            unreadable::is_repair_of(&source.origin.path, input, &shared.context)
        });
        // Where a question becomes a refusal, asking about the repair would make it impossible.
        if is_repair && !shared.host.can_ask {
            return;
        }
        let mut reason = format!(
            "This call was not checked, because {event} hooks may have been lost to a fault in \
             {}. Repair that file first.",
            source.describe(problem)
        );
        if !shared.host.can_ask {
            reason +=
                " A call that only reads it (also with a plain `cat`) or edits it goes through.";
        }
        self.vote(None, decision, reason);
        let message =
            "Claude Code goes ahead without the hooks that it cannot read, and does not ask";
        self.warnings.push(Warning::new(message).differing());
    }

    /// A hook that the system had no room for might have refused, so the event does not simply pass.
    pub fn note_starved_guards(&mut self, reports: &[HookReport]) {
        for report in reports {
            let hook = &report.hook;
            let Some(run) = report.run() else { continue };
            let Some(failure) = &run.failure else { continue };
            if run.decision == Decision::Block
                || hook.handler.action.is_background()
                || !failure.is_lack_of_resources(&run.stderr)
            {
                continue;
            }
            let is_preventable = matches!(hook.event.spec().block, Block::Prevents(_));
            let decision = match in_place_of_guard(hook.event) {
                Some(decision) => decision,
                None if is_preventable && may_refuse(hook.event) => Decision::Block,
                None => continue,
            };
            let reason = format!(
                "The hook at {} could refuse this, but the system is short of processes, memory \
                 or open files, and {}.",
                hook.place(),
                failure.for_model()
            );
            self.vote(Some(hook), decision, reason);
            let message = "Claude Code goes ahead when the system has no room for a hook";
            self.warnings.push(Warning::about(hook, message).differing());
        }
    }

    /// Hooks that keep starting hookwright would never end.
    pub fn stop_if_too_deep(
        &mut self,
        context: &Context,
        event: Event,
        reports: &mut [HookReport],
    ) {
        let limit = limits::NESTING;
        if run::depth(context) < limit || !reports.iter().any(HookReport::is_selected) {
            return;
        }
        let why = format!("hooks that start hookwright are nested past the limit of {limit} deep");
        for report in reports.iter_mut().filter(|report| report.is_selected()) {
            report.skip(Skip::Host(why.as_str().into()));
        }
        if may_refuse(event) {
            self.vote(None, Decision::Block, format!("No hook can run: {why}."));
        }
        self.warnings.push(Warning::new(why));
    }

    /// A guard that cannot run as it stands leaves the call to the user, so that editing never
    /// disarms it.
    pub fn note_skipped_guards(&mut self, reports: &[HookReport]) {
        for report in reports {
            let hook = &report.hook;
            if let Some(skip @ (Skip::Changed | Skip::BadMatcher(PatternError::TooLong))) =
                report.skipped()
                && let Some(decision) = in_place_of_guard(hook.event)
                && !hook.handler.action.is_background()
            {
                let place = hook.place();
                let why = skip.explain(hook);
                let reason =
                    format!("The hook at {place} could refuse this call, but did not run: {why}.");
                self.vote(Some(hook), decision, reason);
            }
        }
    }

    /// An approved hook that is gone is a warning. One that is only broken still leaves calls to
    /// the user.
    pub fn note_missing_guards(
        &mut self,
        config: &GatedConfig,
        input: &Input,
        active: &[Arc<Source>],
        reports: &[HookReport],
    ) {
        let mut candidates = Vec::new();
        for report in reports {
            let is_changed = matches!(report.skipped(), Some(Skip::Changed));
            if is_changed || report.is_selected() {
                candidates.push(Candidate { hook: &report.hook, is_changed });
            }
        }
        let absences = config.gate.absences(input, config, active, &candidates);
        self.warnings.extend(absences.iter().map(|absence| Warning::new(&absence.message)));
        if let Some(disarmed) = absences.iter().find(|absence| absence.is_disarmed)
            && let Some(decision) = in_place_of_guard(input.event())
        {
            self.vote(None, decision, format!("This call was not checked: {}.", disarmed.message));
        }
    }

    /// Where nobody can be asked, damaged approvals must not let pass what a hook might have refused.
    pub fn note_damaged_approvals(&mut self, config: &GatedConfig, reports: &[HookReport]) {
        let is_kept_out = |report: &&HookReport| {
            let Hook { event, handler, .. } = &*report.hook;
            matches!(report.skipped(), Some(Skip::Changed))
                && !handler.action.is_background()
                && may_refuse(*event)
                && in_place_of_guard(*event).is_none()
        };
        if config.gate.is_damaged()
            && let Some(report) = reports.iter().find(is_kept_out)
        {
            let why = "the approvals cannot be read; `hookwright trust` renews them";
            let reason = format!("The hook at {} did not run: {why}.", report.hook.place());
            self.vote(None, Decision::Block, reason);
        }
    }

    /// One warning for all the hooks that were skipped for want of approval.
    pub fn note_awaiting_approval(&mut self, reports: &[HookReport]) {
        self.warnings.extend(HookReport::approval_warning(reports));
    }

    /// Warns of each file whose hooks run here although Claude Code drops it.
    pub fn note_dropped_files<'a>(
        &mut self,
        reports: &[HookReport],
        sources: impl Iterator<Item = &'a Source>,
    ) {
        for source in sources.filter(|source| source.origin.dropped) {
            let path = &source.origin.path;
            let ran_from_it = |report: &HookReport| {
                report.skipped().is_none() && report.hook.origin.path == *path
            };
            if !reports.iter().any(ran_from_it) {
                continue;
            }
            let cause = match source.problems.iter().find(|problem| problem.drops_file) {
                Some(problem) => source.describe(problem),
                None => format!(
                    "{}: the plugin's manifest, or the file that enables it, is invalid",
                    path.display()
                ),
            };
            let message =
                format!("{cause}; Claude Code drops the whole file and runs none of its hooks");
            self.warnings.push(Warning::new(message).differing());
        }
    }

    fn vote(&mut self, hook: Option<&Arc<Hook>>, decision: Decision, reason: String) {
        self.votes.push(Vote { hook: hook.cloned(), answer: Answer::decided(decision, reason) });
    }
}

/// The engine never blocks a Stop by itself, which would keep the agent working for ever.
fn may_refuse(event: Event) -> bool {
    event.is_refusable() && !event.spec().stop_like
}

/// What stands in for the answer of a tool call's guard: a question, where the user can be asked.
fn in_place_of_guard(event: Event) -> Option<Decision> {
    match event {
        Event::PreToolUse | Event::PermissionRequest => Some(Decision::Ask),
        Event::PreSkillShellCommand => Some(Decision::Block),
        _ => None,
    }
}
