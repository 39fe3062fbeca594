//! What an event is told of approved hooks that are gone.

use std::sync::Arc;

use super::{Checks, Gate};
use crate::config::{Config, Hook};
use crate::event::{Event, Input};
use crate::outcome::HookReport;
use crate::select::Skip;
use crate::sync::lock;
use crate::trust::Standing;
use crate::trust::baseline::{self, Baseline, Missing};

/// An approved hook that would have been selected, and is gone.
pub(crate) struct Absence {
    pub message: String,
    /// Whether it looks disarmed rather than removed, so that its calls are left to the user.
    pub is_disarmed: bool,
}

impl Gate {
    /// Whether an approved hook of this event is gone.
    pub fn misses_any(&self, event: Event, config: &Config) -> bool {
        self.0.as_ref().is_some_and(|checks| {
            checks.has_lost_plugins()
                || !checks.approvals.baselines.is_empty()
                    && !checks.missing(event, config).is_empty()
        })
    }

    /// The approved hooks that this input would select, were they still there.
    pub fn absences(&self, input: &Input, config: &Config, reports: &[HookReport]) -> Vec<Absence> {
        let Some(checks) = &self.0 else { return Vec::new() };
        if checks.has_lost_plugins() {
            let message = "without their approvals, the project's plugins cannot be loaded".into();
            return vec![Absence { message, is_disarmed: true }];
        }
        let missing = checks.missing(input.event(), config);
        let selected = missing.iter().filter(|it| it.would_select(input, &checks.survey.context));
        selected.filter_map(|it| checks.absence(it, input.event(), config, reports)).collect()
    }
}

impl Checks {
    /// Whether a damaged store keeps out plugins, any of which may be a guard.
    fn has_lost_plugins(&self) -> bool {
        self.is_damaged && self.withheld.iter().any(|(_, name)| name.starts_with("enabledPlugins."))
    }

    fn missing(&self, event: Event, config: &Config) -> Arc<[Missing]> {
        let find = || {
            let missing = baseline::missing(&self.approvals, &self.survey, config, Some(event));
            missing.into_iter().map(|expected| Missing::new(expected, event)).collect()
        };
        lock(&self.missing).entry(event).or_insert_with(find).clone()
    }

    fn absence(
        &self,
        Missing { expected, .. }: &Missing,
        event: Event,
        config: &Config,
        reports: &[HookReport],
    ) -> Option<Absence> {
        let subject = format!("an approved {event} hook of {}", expected.file);
        let is_author = self.otherwise == Standing::Edited;
        let absence = |fate: &str, is_disarmed: bool| Absence {
            message: format!("{subject} {fate}; review the project with `hookwright trust`"),
            is_disarmed: is_disarmed && !expected.background && !is_author,
        };
        if let Some(cause) = baseline::breakage(expected, event, &self.survey, config) {
            return Some(absence(&format!("cannot be loaded ({cause})"), true));
        }
        // Another version in its place has either been approved, or is reported as changed.
        let is_known =
            || self.approvals.digests.contains(&Baseline::of(&self.survey, config).digest());
        let succeeds = |report: &&HookReport| {
            report.hook.origin.in_project
                && (matches!(report.skipped(), Some(Skip::Changed))
                    || report.is_selected() && (is_known() || self.is_edited(&report.hook, config)))
        };
        let successors = Vec::from_iter(reports.iter().filter(succeeds).map(|it| &it.hook.handler));
        if successors.is_empty() {
            return Some(absence("would have run here, but was removed or narrowed", false));
        }
        let is_weaker =
            !expected.background && successors.iter().all(|it| it.action.is_background());
        is_weaker.then(|| {
            absence("now runs in the background, where it can refuse nothing", !is_known())
        })
    }

    fn is_edited(&self, hook: &Hook, config: &Config) -> bool {
        self.otherwise == Standing::Edited && config.gate.standing(hook, config) == Standing::Edited
    }
}
