//! What the mod shows on screen, and which events it must watch.

use std::collections::BTreeSet;

use hookwright_engine::Context;
use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::select::Skip;
use hookwright_engine::trust::GatedConfig;
use serde::Serialize;

use super::arrangement::{Arrangement, Identity, Runner, is_our_objection};
use crate::terminal::counted;

#[derive(Debug, Serialize)]
pub struct Overview {
    /// The line under the prompt.
    pub line: String,
    /// The events with a hook that the server does not run itself, and so must check on.
    pub watch: BTreeSet<&'static str>,
    /// Whether it matters which subagent a call is made in.
    pub has_agent_hooks: bool,
    /// Whether a hook of the settings is on the client's list and must not be, or the reverse.
    pub is_stale: bool,
    /// The events on which a skill's or an agent's hook must be kept from running.
    #[serde(skip)]
    pub barred_component_events: BTreeSet<&'static str>,
}

impl Overview {
    pub fn new(config: &GatedConfig, context: &Context, arrangement: &Arrangement) -> Self {
        let components = config.components(context);
        let of_components = components.iter().flat_map(|source| &source.hooks);
        let mut overview = Self {
            line: String::new(),
            watch: BTreeSet::new(),
            has_agent_hooks: false,
            is_stale: false,
            barred_component_events: BTreeSet::new(),
        };
        let mut counts = Counts::default();
        let mut active = BTreeSet::new();
        for hook in config.hooks().chain(of_components) {
            let skip = config.why_inactive(hook);
            if skip.is_none() {
                active.insert(Identity::of(hook));
            }
            counts.add(skip.as_ref());
            overview.note(hook, skip.as_ref(), arrangement);
        }
        overview.is_stale = arrangement.settings.iter().any(|(identity, runner)| match runner {
            Runner::Client => !active.contains(identity),
            Runner::Nobody => active.contains(identity),
            Runner::Server => false,
        });
        counts.waiting_plugins = arrangement.refused_plugins.len();
        overview.line = counts.line();
        overview
    }

    fn note(&mut self, hook: &Hook, skip: Option<&Skip>, arrangement: &Arrangement) {
        let runner = arrangement.runner(hook);
        // A plugin that awaits approval may be loaded later in this session.
        let is_waiting = runner.is_none() && skip.is_some_and(Skip::awaits_approval);
        if is_waiting || matches!(runner, Some(Runner::Client | Runner::Nobody)) {
            self.watch.insert(hook.event.name());
        }
        self.has_agent_hooks |= hook.origin.layer == Layer::Agent;
        let is_components = matches!(hook.origin.layer, Layer::Skill | Layer::Agent);
        if is_components && skip.is_some_and(is_our_objection) {
            self.barred_component_events.insert(hook.event.name());
        }
    }
}

#[derive(Default)]
struct Counts {
    active: usize,
    off: usize,
    waiting: usize,
    waiting_plugins: usize,
}

impl Counts {
    fn add(&mut self, skip: Option<&Skip>) {
        match skip {
            None | Some(Skip::Dormant) => self.active += 1,
            Some(skip) if skip.awaits_approval() => self.waiting += 1,
            Some(_) => self.off += 1,
        }
    }

    fn line(&self) -> String {
        let mut line = format!("{} active", counted(self.active, "hook"));
        if self.off > 0 {
            line += &format!(", {} off", self.off);
        }
        if self.waiting > 0 {
            line += &format!(", {} waiting", self.waiting);
        }
        if self.waiting_plugins > 0 {
            line += &format!(", {} waiting", counted(self.waiting_plugins, "plugin"));
        }
        if self.waiting + self.waiting_plugins > 0 {
            line += " (/hookwright trust)";
        }
        line
    }
}
