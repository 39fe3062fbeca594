//! What an event is told of approved hooks that are gone.

use std::sync::Arc;

use super::{Checks, Gate};
use crate::Context;
use crate::config::{Config, Fault, Problem, Source};
use crate::event::{Event, Input};
use crate::hook::{Hook, Matcher, Rule};
use crate::trust::Standing;
use crate::trust::baseline::Baseline;
use crate::trust::expected::Expected;
use crate::trust::survey::is_project_settings;
use hookwright_base::sync::lock;

/// An approved hook that would have been selected, and is gone.
pub(crate) struct Absence {
    pub message: String,
    /// Whether it looks disarmed rather than removed, so that its calls are left to the user.
    pub is_disarmed: bool,
}

/// A hook that the input selects, and that may therefore have replaced one that is gone.
pub(crate) struct Candidate<'a> {
    pub hook: &'a Hook,
    /// Whether it is kept from running because it is new or changed.
    pub is_changed: bool,
}

/// An expected hook that is gone, ready to be tried on inputs.
#[derive(Debug)]
pub(super) struct Missing {
    expected: Expected,
    event: Event,
    /// The skill or agent that it was in, if any.
    component: Option<Arc<Source>>,
    matcher: Matcher,
    rule: Option<Rule>,
}

impl Missing {
    fn new(expected: &Expected, event: Event, component: Option<&Arc<Source>>) -> Self {
        Self {
            expected: expected.clone(),
            event,
            component: component.cloned(),
            matcher: Matcher::new(&expected.matcher, event),
            rule: expected.rule.as_deref().map(Rule::new),
        }
    }

    fn would_select(&self, input: &Input, context: &Context) -> bool {
        self.matcher.test(input.subject().unwrap_or_default()) == Ok(true)
            && self.rule.as_ref().is_none_or(|rule| rule.matches(input, context))
    }
}

impl Gate {
    /// Whether an approved hook of this event is gone, from the settings or an `active` component.
    pub fn misses_any(&self, event: Event, config: &Config, active: &[Arc<Source>]) -> bool {
        let Some(checks) = &self.0 else { return false };
        if checks.approvals.baselines.is_empty() {
            return checks.may_have_lost(event, config).is_some();
        }
        !checks.missing(event, config).is_empty()
            || !checks.missing_from(active, event, config).is_empty()
    }

    /// Whether a skill or an agent had hooks when it was approved, whatever it has now.
    pub fn expects_hooks_in(&self, component: &Source) -> bool {
        let Some(checks) = self.checks_for(&component.origin) else { return false };
        let Some(baseline) = checks.baseline() else { return false };
        baseline.hooks_in(component, &checks.survey).next().is_some()
    }

    /// The approved hooks that this input would select, were they still there.
    pub fn absences(
        &self,
        input: &Input,
        config: &Config,
        active: &[Arc<Source>],
        candidates: &[Candidate<'_>],
    ) -> Vec<Absence> {
        let Some(checks) = &self.0 else { return Vec::new() };
        if let Some(what) = checks.may_have_lost(input.event(), config) {
            let message = format!("without their approvals, the project's {what} cannot be loaded");
            return vec![Absence { message, is_disarmed: true }];
        }
        let of_settings = checks.missing(input.event(), config);
        let of_components = checks.missing_from(active, input.event(), config);
        let missing = of_settings.iter().chain(&of_components);
        let selected =
            missing.filter(|missing| missing.would_select(input, &checks.survey.context));
        selected.filter_map(|missing| checks.absence(missing, config, candidates)).collect()
    }
}

impl Checks {
    /// What cannot be loaded and may have held a guard, where a damaged store no longer says.
    fn may_have_lost(&self, event: Event, config: &Config) -> Option<&'static str> {
        if !self.is_damaged {
            return None;
        }
        if self.withheld.settings.iter().any(|(_, name)| name.starts_with("enabledPlugins.")) {
            return Some("plugins");
        }
        let own = config.sources().iter().filter(|source| source.origin.in_project);
        let mut problems = own.flat_map(|source| &source.problems);
        problems.any(|problem| problem.loses_hooks_of(event)).then_some("hooks")
    }

    fn baseline(&self) -> Option<&Baseline> {
        Baseline::nearest(&self.approvals, &self.survey)
    }

    fn missing(&self, event: Event, config: &Config) -> Arc<[Missing]> {
        let find = || {
            let missing =
                self.baseline().map(|baseline| baseline.missing(event, &self.survey, config));
            missing
                .into_iter()
                .flatten()
                .map(|expected| Missing::new(expected, event, None))
                .collect()
        };
        lock(&self.missing).entry(event).or_insert_with(find).clone()
    }

    fn missing_from(&self, active: &[Arc<Source>], event: Event, config: &Config) -> Vec<Missing> {
        let mut found = Vec::new();
        for component in active.iter().filter(|component| component.origin.in_project) {
            let Some(baseline) = self.baseline() else { break };
            let missing = baseline.missing_from(component, event, &self.survey, config);
            found.extend(
                missing.into_iter().map(|expected| Missing::new(expected, event, Some(component))),
            );
        }
        found
    }

    fn absence(
        &self,
        missing: &Missing,
        config: &Config,
        candidates: &[Candidate<'_>],
    ) -> Option<Absence> {
        let Missing { expected, event, component, .. } = missing;
        let subject = format!("an approved {event} hook of {}", expected.file);
        let is_author = self.authorship.is_some();
        let absence = |fate: &str, is_disarmed: bool| Absence {
            message: format!("{subject} {fate}; review the project with `hookwright trust`"),
            is_disarmed: is_disarmed && !expected.background && !is_author,
        };
        if let Some(cause) = self.breakage(missing, config) {
            return Some(absence(&format!("cannot be loaded ({cause})"), true));
        }
        // Another version in its place has either been approved, or is reported as changed.
        let is_known = self.is_known_set(missing, config);
        let succeeds = |candidate: &&Candidate<'_>| {
            let origin = &candidate.hook.origin;
            origin.in_project
                && component.as_ref().is_none_or(|component| component.origin.path == origin.path)
                && (candidate.is_changed || is_known || self.is_edited(candidate.hook, config))
        };
        let successors = Vec::from_iter(
            candidates.iter().filter(succeeds).map(|candidate| &candidate.hook.handler),
        );
        if successors.is_empty() {
            return Some(absence("would have run here, but was removed or narrowed", false));
        }
        // It still runs, but what it says no longer decides anything.
        let is_weaker =
            !expected.background && successors.iter().all(|handler| handler.action.is_background());
        is_weaker
            .then(|| absence("now runs in the background, where it can refuse nothing", !is_known))
    }

    /// Whether the set of hooks that a missing one has left was approved at some time.
    fn is_known_set(&self, missing: &Missing, config: &Config) -> bool {
        let current = |components: &[Source]| Baseline::of(&self.survey, config, components);
        self.approvals.digests.contains(&match missing.component {
            Some(_) => current(&config.components(&self.survey.context)).frontmatter_digest(),
            None => current(&[]).digest(),
        })
    }

    /// Why a missing hook may only be broken: the first problem that loses such hooks of its file.
    fn breakage(&self, missing: &Missing, config: &Config) -> Option<String> {
        let Missing { expected, event, component, .. } = missing;
        let may_be_cause = |source: &&Arc<Source>| {
            let plugin = source.origin.plugin.as_ref().map(|plugin| &plugin.id);
            let is_of_plugin = expected.plugin.is_some() && plugin == expected.plugin.as_ref();
            let may_enable_plugin = expected.plugin.is_some() && is_project_settings(source);
            self.survey.name(&source.origin.path) == expected.file
                || is_of_plugin && source.problems.iter().any(rejects_plugin)
                || may_enable_plugin && source.failure().is_some()
        };
        // A skill stays active when its file is deleted, which is a removal.
        let component = component.iter().filter(|component| component.origin.path.exists());
        for source in config.sources().iter().filter(may_be_cause).chain(component) {
            let mut problems = source.problems.iter();
            if let Some(problem) =
                problems.find(|problem| problem.loses_hooks_of(*event) || rejects_plugin(problem))
            {
                return Some(source.describe(problem));
            }
        }
        None
    }

    fn is_edited(&self, hook: &Hook, config: &Config) -> bool {
        self.authorship.is_some() && self.standing_at_root(hook, config) == Standing::Edited
    }
}

fn rejects_plugin(problem: &Problem) -> bool {
    matches!(problem.fault, Fault::RejectedPlugin(_))
}
