//! One reading of the configuration, and what was worked out from it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use crate::Context;
use crate::config::Source;
use crate::event::{Event, Input};
use crate::hook::Hook;
use crate::outcome::{HookReport, Warning};
use crate::run::Environment;
use crate::select;
use crate::trust::GatedConfig;
use hookwright_base::sync::lock;

/// How many subjects of one event are remembered. A session uses a few dozen tools.
const SUBJECTS: usize = 256;
/// The longest subject that is remembered.
const SUBJECT_BYTES: usize = 256;

pub(super) struct Snapshot {
    pub config: Arc<GatedConfig>,
    env: OnceLock<Environment>,
    matched: Mutex<HashMap<Event, HashMap<String, Matched>>>,
}

/// An event's hooks as their matchers leave them for one subject.
#[derive(Clone)]
pub(super) struct Matched {
    pub reports: Arc<[HookReport]>,
    pub selects_any: bool,
    pub warnings: Vec<Warning>,
}

impl Snapshot {
    pub fn new(config: GatedConfig) -> Self {
        Self { config: Arc::new(config), env: OnceLock::new(), matched: Mutex::default() }
    }

    pub fn env(&self, context: &Context) -> &Environment {
        self.env.get_or_init(|| Environment::new(context, &self.config))
    }

    /// Tries the matchers, once for each subject, so an event that selects nothing costs a look-up.
    pub fn matched(
        &self,
        input: &Input,
        components: &[Arc<Source>],
        handlers: &[Arc<Hook>],
    ) -> Matched {
        let event = input.event();
        let subject = input.subject().unwrap_or_default();
        // Skills and agents come and go, so an answer that depends on them is not kept.
        if !components.is_empty() || subject.len() > SUBJECT_BYTES {
            return self.try_matchers(event, subject, components, handlers);
        }
        let mut matched = lock(&self.matched);
        let subjects = matched.entry(event).or_default();
        if let Some(known) = subjects.get(subject) {
            return known.clone();
        }
        if subjects.len() == SUBJECTS {
            subjects.clear();
        }
        let fresh = self.try_matchers(event, subject, &[], handlers);
        subjects.insert(subject.into(), fresh.clone());
        fresh
    }

    fn try_matchers(
        &self,
        event: Event,
        subject: &str,
        components: &[Arc<Source>],
        handlers: &[Arc<Hook>],
    ) -> Matched {
        let sources = || self.config.sources().iter().chain(components);
        let mut warnings: Vec<_> = sources().flat_map(|source| lost_hooks(source, event)).collect();
        let hooks = sources().flat_map(|source| &source.hooks).chain(handlers);
        let reports = select::by_subject(
            hooks.filter(|hook| hook.event == event),
            subject,
            &self.config,
            &mut warnings,
        );
        Matched {
            selects_any: reports.iter().any(HookReport::is_selected),
            reports: reports.into(),
            warnings,
        }
    }
}

/// A warning for each problem that may have cost a file its hooks of `event`.
fn lost_hooks(source: &Source, event: Event) -> impl Iterator<Item = Warning> {
    const SHOWN: usize = 20;
    let losing = source.problems.iter().filter(move |problem| problem.loses_hooks_of(event));
    losing.take(SHOWN).map(|problem| Warning::new(source.describe(problem)))
}
