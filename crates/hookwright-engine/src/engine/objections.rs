//! What the engine itself has to say, where a hook that might have refused cannot be asked.

use std::sync::Arc;

use crate::config::Source;
use crate::event::{Event, Input};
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
        let mut managed =
            config.sources().iter().filter(|source| source.origin.layer == Layer::Managed);
        let cause = managed.find_map(|source| source.describe_failure());
        let Some(cause) = cause.filter(|_| may_refuse(event)) else { return };
        let reason = "The managed settings cannot be read; an administrator must mend them.";
        self.vote(None, Decision::Block, format!("{reason} {cause}"));
        let message = format!("{event} is blocked because a managed file cannot be read: {cause}");
        self.warnings.push(Warning::new(message).differing());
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
                let (place, why) = (hook.place(), skip.explain(hook));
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

    pub fn note_awaiting_approval(&mut self, reports: &[HookReport]) {
        let mut waiting =
            reports.iter().filter(|report| report.skipped().is_some_and(Skip::awaits_approval));
        let Some(first) = waiting.next().map(|report| report.hook.place()) else { return };
        let which = match waiting.count() {
            0 => format!("the hook at {first} awaits"),
            more => format!("the hook at {first} and {more} more await"),
        };
        self.warnings.push(Warning::new(format!(
            "{which} approval and did not run; review the project with `hookwright trust`"
        )));
    }

    /// Warns of each file whose hooks run here although Claude Code drops it.
    pub fn note_dropped_files<'a>(
        &mut self,
        reports: &[HookReport],
        sources: impl Iterator<Item = &'a Source>,
    ) {
        for source in sources.filter(|source| source.origin.dropped) {
            let path = &source.origin.path;
            if !reports.iter().any(|it| it.skipped().is_none() && it.hook.origin.path == *path) {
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
