//! Whether the client may run its own list of hooks for an event.
//!
//! That list was right when it was given. Since then a script may have been edited, or a hook
//! approved or switched off. It also has hooks that no mod can take off it: those of skills and
//! agents, and those of the session's first moments.

use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::outcome::HookReport;
use hookwright_engine::select::Skip;
use hookwright_engine::{Context, Decision, Engine, Event, Input, Outcome};

use super::arrangement::{Arrangement, Identity, Runner, is_our_objection, is_rescued};
use super::division::is_all_approved;

/// How the client's list for one event compares with what should run. The later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ListState {
    Right,
    /// It will be right once the client has read its settings again.
    StaleSettings,
    /// Nothing that the client can be told will make it right.
    Wrong,
    /// It will be right once the client has loaded its plugins again.
    StalePlugins,
}

/// Judges the client's list by a preview of the event.
pub fn judge(input: &Input, preview: &Outcome, engine: &Engine, given: &Arrangement) -> ListState {
    let context = engine.context();
    let is_first = comes_before_division(input);
    if is_first && has_doubtful_project(preview, engine) {
        return ListState::Wrong;
    }
    // Without the relay, nothing else carries the engine's own questions, such as about a guard
    // that has changed.
    if given.relay.is_none() && preview.decision != Decision::None {
        return ListState::Wrong;
    }
    let mut state = ListState::Right;
    for report in preview.hooks.iter() {
        let hook = &report.hook;
        let is_stale = match runner_at(input, hook, given, context) {
            Some(Runner::Client) => is_kept_out(report, preview),
            Some(Runner::Nobody) => report.is_selected(),
            Some(Runner::Server) | None => false,
        };
        if is_stale {
            state = state.max(match hook.origin.layer {
                Layer::Skill | Layer::Agent => ListState::Wrong,
                Layer::Plugin => ListState::StalePlugins,
                _ if is_first => ListState::Wrong,
                _ => ListState::StaleSettings,
            });
        }
    }
    state
}

/// Who has `hook` at the time of this event, or `None` if the client does not load it at all.
pub fn runner_at(
    input: &Input,
    hook: &Hook,
    given: &Arrangement,
    context: &Context,
) -> Option<Runner> {
    let layer = hook.origin.layer;
    let is_in_settings = matches!(layer, Layer::User | Layer::Project | Layer::Local | Layer::Flag);
    if !is_in_settings || !comes_before_division(input) {
        return given.runner(hook);
    }
    if is_rescued(hook, context) {
        return Some(Runner::Nobody);
    }
    given.has_layer(layer).then_some(Runner::Client)
}

/// For these the client uses the settings as it first read them, whatever a mod has answered since.
fn comes_before_division(input: &Input) -> bool {
    match input.event() {
        Event::Setup => true,
        Event::SessionStart => !matches!(input.subject(), Some("clear" | "compact")),
        _ => false,
    }
}

/// Whether a hook must not run, and no copy of it that may run is selected either.
fn is_kept_out(report: &HookReport, preview: &Outcome) -> bool {
    let is_copy = |other: &HookReport| Identity::of(&other.hook) == Identity::of(&report.hook);
    report.skipped().is_some_and(is_our_objection)
        && !preview.hooks.iter().any(|other| other.is_selected() && is_copy(other))
}

/// Whether an unapproved project has something that the client may read otherwise than we do.
fn has_doubtful_project(preview: &Outcome, engine: &Engine) -> bool {
    let config = engine.config();
    let has_problem =
        config.sources().iter().any(|it| it.origin.in_project && !it.problems.is_empty());
    let has_odd_matcher = preview.hooks.iter().any(|report| {
        report.hook.origin.in_project && matches!(report.skipped(), Some(Skip::BadMatcher(_)))
    });
    (has_problem || has_odd_matcher) && !is_all_approved(engine.context())
}
