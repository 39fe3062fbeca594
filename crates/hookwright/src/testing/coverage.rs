//! The handlers of a suite, and which of them a test has reached.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use hookwright_engine::config::{Config, Hook};
use hookwright_engine::select::Skip;
use hookwright_engine::{Context, Outcome};

pub struct Coverage {
    pub hooks: Vec<Arc<Hook>>,
    reached: HashSet<(PathBuf, usize)>,
}

impl Coverage {
    pub fn new(context: &Context, config: &Config) -> Self {
        let components = config.components(context).into_iter().flat_map(|source| source.hooks);
        let hooks = config.hooks().cloned().chain(components).collect();
        Self { hooks, reached: HashSet::new() }
    }

    pub fn record(&mut self, outcome: &Outcome) {
        for report in outcome.hooks.iter() {
            // A duplicate is skipped only because the same handler ran.
            if matches!(report.skipped(), None | Some(Skip::Duplicate(_))) {
                self.reached.insert(key(&report.hook));
            }
        }
    }

    pub fn unreached(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.hooks.iter().filter(|hook| !self.reached.contains(&key(hook)))
    }
}

/// What tells a hook from the others, each time that its file is read.
fn key(hook: &Hook) -> (PathBuf, usize) {
    (hook.origin.path.clone(), hook.span.start)
}
