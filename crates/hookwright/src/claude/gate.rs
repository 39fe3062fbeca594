//! Whether the client may run its own list of hooks for an event.
//!
//! That list was right when it was given. Since then a script may have been edited, or a hook
//! approved or switched off. It also has hooks that no mod can take off it: those of skills and
//! agents, and those of the session's first moments.

use std::time::Duration;

use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::outcome::HookReport;
use hookwright_engine::select::Skip;
use hookwright_engine::{Context, Decision, Engine, Outcome};

use super::arrangement::{Arrangement, Identity, Runner, is_our_objection, is_rescued};
use super::division::is_all_approved;

/// How long the client may go on with a list after it has been given another.
const CHANGEOVER: Duration = Duration::from_secs(2);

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
pub fn judge(preview: &Outcome, engine: &Engine, given: &Arrangement) -> ListState {
    let context = engine.context();
    if !given.is_taken_up && has_doubtful_project(preview, engine) {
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
        let is_wrong_for = |runner: Runner| match runner {
            Runner::Client => is_kept_out(report, preview),
            Runner::Nobody => report.is_selected(),
            Runner::Server => false,
        };
        if !runners(hook, given, context).into_iter().any(is_wrong_for) {
            continue;
        }
        state = state.max(match hook.origin.layer {
            Layer::Skill | Layer::Agent => ListState::Wrong,
            Layer::Plugin => ListState::StalePlugins,
            _ if given.runner(hook).is_some_and(is_wrong_for) => ListState::StaleSettings,
            _ => ListState::Wrong,
        });
    }
    state
}

/// Everyone who may have `hook` at this event. There is nobody if the client does not load it.
///
/// The client does not say which list it has chosen an event's hooks from, so each that it could
/// still be using counts.
pub fn runners(hook: &Hook, given: &Arrangement, context: &Context) -> Vec<Runner> {
    let mut runners = Vec::from_iter(given.runner(hook));
    let layer = hook.origin.layer;
    if !matches!(layer, Layer::User | Layer::Project | Layer::Local | Layer::Flag) {
        return runners;
    }
    if let Some((when, earlier)) = &given.replaced
        && when.elapsed() < CHANGEOVER
    {
        runners.extend(earlier.get(&Identity::of(hook)));
    }
    if !given.is_taken_up {
        if is_rescued(hook, context) {
            runners.push(Runner::Nobody);
        } else if given.has_layer(layer) {
            runners.push(Runner::Client);
        }
    }
    runners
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
    let has_problem = config
        .sources()
        .iter()
        .any(|source| source.origin.in_project && !source.problems.is_empty());
    let has_odd_matcher = preview.hooks.iter().any(|report| {
        report.hook.origin.in_project && matches!(report.skipped(), Some(Skip::BadMatcher(_)))
    });
    (has_problem || has_odd_matcher) && !is_all_approved(engine.context())
}
