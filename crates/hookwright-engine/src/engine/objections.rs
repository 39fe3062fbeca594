//! What the engine itself has to say, where a hook that might have refused cannot be asked.

use crate::config::{Config, Layer, Source};
use crate::event::{Event, Input};
use crate::outcome::{Decision, HookReport, Status, Vote, Warning};
use crate::reply::Answer;
use crate::select::{PatternError, Skip};
use crate::{Context, limits, run};

fn can_be_refused(event: Event) -> bool {
    event.is_refusable() && !event.spec().stop_like
}

fn refusal(event: Event, reason: String) -> Option<Vote> {
    can_be_refused(event)
        .then(|| Vote { hook: None, answer: Answer::decided(Decision::Block, reason) })
}

/// A managed policy that cannot be read may be one that forbids this.
pub(super) fn unreadable_policy(
    config: &Config,
    event: Event,
    warnings: &mut Vec<Warning>,
) -> Option<Vote> {
    let mut managed =
        config.sources().iter().filter(|source| source.origin.layer == Layer::Managed);
    let cause = managed.find_map(|source| Some(source.describe(source.failure()?)))?;
    let vote = refusal(
        event,
        format!("The managed settings cannot be read; an administrator must mend them. {cause}"),
    )?;
    warnings.push(
        Warning::new(format!("{event} is blocked because a managed file cannot be read: {cause}"))
            .differing(),
    );
    Some(vote)
}

/// Hooks that keep starting hookwright would never end.
pub(super) fn too_deep(
    context: &Context,
    event: Event,
    reports: &mut [HookReport],
    warnings: &mut Vec<Warning>,
) -> Option<Vote> {
    let mut selected = reports.iter_mut().filter(|report| report.is_selected()).peekable();
    selected.peek().filter(|_| run::depth(context) >= limits::NESTING)?;
    let why = format!(
        "hooks that start hookwright are nested past the limit of {} deep",
        limits::NESTING
    );
    selected.for_each(|report| report.skip(Skip::Host(why.as_str().into())));
    warnings.push(Warning::new(&why));
    refusal(event, format!("No hook can run: {why}."))
}

/// A guard that cannot run as it stands leaves the call to the user, so that editing never disarms it.
pub(super) fn absent_guard(report: &HookReport) -> Option<Vote> {
    let hook = &report.hook;
    let skip = report
        .skipped()
        .filter(|skip| matches!(skip, Skip::Changed | Skip::BadMatcher(PatternError::TooLong)))?;
    let decision =
        in_place_of_guard(hook.event).filter(|_| !hook.handler.action.is_background())?;
    let reason = format!(
        "The hook at {} could refuse this call, but did not run: {}.",
        hook.place(),
        skip.explain(hook)
    );
    Some(Vote { hook: Some(hook.clone()), answer: Answer::decided(decision, reason) })
}

/// An approved hook that is gone is a warning. One that is only broken still leaves calls to the user.
pub(super) fn missing_guards(
    config: &Config,
    input: &Input,
    reports: &[HookReport],
    warnings: &mut Vec<Warning>,
) -> Option<Vote> {
    let absences = config.gate.absences(input, config, reports);
    warnings.extend(absences.iter().map(|absence| Warning::new(&absence.message)));
    let disarmed = absences.iter().find(|absence| absence.is_disarmed)?;
    let reason = format!("This call was not checked: {}.", disarmed.message);
    Some(Vote { hook: None, answer: Answer::decided(in_place_of_guard(input.event())?, reason) })
}

/// Where nobody can be asked, damaged approvals must not let pass what a hook might have refused.
pub(super) fn damaged_approvals(config: &Config, reports: &[HookReport]) -> Option<Vote> {
    let is_kept_out = |report: &&HookReport| {
        matches!(report.skipped(), Some(Skip::Changed))
            && !report.hook.handler.action.is_background()
            && in_place_of_guard(report.hook.event).is_none()
    };
    let hook = &reports.iter().find(is_kept_out).filter(|_| config.gate.is_damaged())?.hook;
    let why = "the approvals cannot be read; `hookwright trust` renews them";
    refusal(hook.event, format!("The hook at {} did not run: {why}.", hook.place()))
}

fn in_place_of_guard(event: Event) -> Option<Decision> {
    match event {
        Event::PreToolUse | Event::PermissionRequest => Some(Decision::Ask),
        Event::PreSkillShellCommand => Some(Decision::Block),
        _ => None,
    }
}

pub(super) fn awaiting_approval(reports: &[HookReport]) -> Option<Warning> {
    let mut waiting =
        reports.iter().filter(|report| report.skipped().is_some_and(Skip::awaits_approval));
    let first = waiting.next()?.hook.place();
    let which = match waiting.count() {
        0 => format!("the hook at {first} awaits"),
        more => format!("the hook at {first} and {more} more await"),
    };
    Some(Warning::new(format!(
        "{which} approval and did not run; review the project with `hookwright trust`"
    )))
}

/// A warning for each file whose hooks run here although Claude Code drops it.
pub(super) fn dropped_files<'a>(
    reports: &'a [HookReport],
    sources: impl Iterator<Item = &'a Source>,
) -> impl Iterator<Item = Warning> {
    let runs =
        |report: &&HookReport| report.is_selected() || !matches!(report.status, Status::Skipped(_));
    let has_run = move |source: &&Source| {
        source.origin.dropped
            && reports.iter().filter(runs).any(|it| it.hook.origin.path == source.origin.path)
    };
    sources.filter(has_run).map(|source| {
        let cause = match source.problems.iter().find(|problem| problem.drops_file) {
            Some(problem) => source.describe(problem),
            None => format!(
                "{}: the plugin's manifest, or the file that enables it, is invalid",
                source.origin.path.display()
            ),
        };
        Warning::new(format!(
            "{cause}; Claude Code drops the whole file and runs none of its hooks"
        ))
        .differing()
    })
}
