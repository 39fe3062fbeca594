//! The hooks that an approval saw, kept so that one that goes missing is noticed.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::expected::Expected;
use super::store::Approvals;
use super::survey::Survey;
use super::unit::digest_of;
use crate::config::{Config, Source};
use crate::event::Event;
use crate::hook::{Hook, Origin};

/// How many pairs of a worktree and a branch are remembered.
const BASELINES: usize = 8;

/// The project's hooks at the last approval on one branch of one worktree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Baseline {
    project: String,
    branch: String,
    /// The digest of the text of `hooks`. While it stays, no hook can have gone missing.
    written: String,
    /// Those of settings and plugins.
    hooks: Vec<Expected>,
    /// Those of skills and agents, whose files an event reads only if they are active.
    #[serde(default)]
    frontmatter_hooks: Vec<Expected>,
}

impl Baseline {
    /// The hooks that the project now has, or has a plugin bring, with those of these `components`.
    pub fn of(survey: &Survey, config: &Config, components: &[Source]) -> Self {
        let is_brought = |origin: &Origin| match &origin.plugin {
            Some(plugin) if plugin.not_loaded.is_some() => false,
            Some(plugin) => {
                let choice = config.policy.plugin_choice(&plugin.id);
                origin.in_project || choice.is_some_and(|choice| choice.by.in_project)
            }
            None => origin.in_project,
        };
        let expect = |hook: &Arc<Hook>| Expected::new(hook, survey);
        let own = components
            .iter()
            .filter(|source| source.origin.in_project && is_brought(&source.origin));
        Self {
            project: survey.repository.project.to_string_lossy().into(),
            branch: survey.repository.branch(),
            written: written(config),
            hooks: config.hooks().filter(|hook| is_brought(&hook.origin)).map(expect).collect(),
            frontmatter_hooks: own.flat_map(|source| &source.hooks).map(expect).collect(),
        }
    }

    /// The baseline to compare with. Branches differ in their hooks, so this branch's is best.
    pub fn nearest<'a>(approvals: &'a Approvals, survey: &Survey) -> Option<&'a Self> {
        // With one baseline there is no choice, and no need to read the branch.
        let branch = (approvals.baselines.len() > 1).then(|| survey.repository.branch());
        let nearness = |baseline: &&Self| {
            (Some(&baseline.branch) == branch.as_ref(), baseline.is_of_worktree(survey))
        };
        approvals.baselines.iter().max_by_key(nearness)
    }

    /// Whether it has a hook whose definition has this [key](super::Unit::key).
    pub fn has_key(&self, key: &str) -> bool {
        let mut hooks = self.hooks.iter().chain(&self.frontmatter_hooks);
        hooks.any(|hook| hook.key.as_deref() == Some(key))
    }

    fn is_of_worktree(&self, survey: &Survey) -> bool {
        self.project == survey.repository.project.to_string_lossy()
    }

    /// Stands for the set of the hooks of settings and plugins, among the approved digests.
    pub fn digest(&self) -> String {
        set_digest("hooks", &self.hooks)
    }

    /// The same for those of skills and agents.
    pub fn frontmatter_digest(&self) -> String {
        set_digest("frontmatter", &self.frontmatter_hooks)
    }

    /// Takes the place of the last baseline of its branch and worktree.
    pub fn record(self, approvals: &mut Approvals) {
        approvals.digests.extend([self.digest(), self.frontmatter_digest()]);
        let all = &mut approvals.baselines;
        all.retain(|other| (&other.project, &other.branch) != (&self.project, &self.branch));
        all.drain(..all.len().saturating_sub(BASELINES - 1));
        all.push(self);
    }

    /// Its hooks that are not in `current`, unless such a set of hooks was approved at some time.
    pub fn lost_in(
        &self,
        current: &Self,
        approvals: &Approvals,
        survey: &Survey,
        config: &Config,
    ) -> Vec<Expected> {
        let sets = [
            (current.digest(), &self.hooks, &current.hooks),
            (current.frontmatter_digest(), &self.frontmatter_hooks, &current.frontmatter_hooks),
        ];
        let mut lost = Vec::new();
        for (digest, old, new) in sets {
            if approvals.digests.contains(&digest) {
                continue;
            }
            let keys = new.iter().filter_map(|hook| hook.key.clone()).collect();
            lost.extend(
                old.iter().filter(|hook| self.is_gone(hook, &keys, survey, config)).cloned(),
            );
        }
        lost
    }

    /// Its hooks of `event` that are gone from the settings and plugins.
    pub fn missing(&self, event: Event, survey: &Survey, config: &Config) -> Vec<&Expected> {
        if self.written == written(config) {
            return Vec::new();
        }
        self.missing_among(self.hooks.iter(), config.hooks(), event, survey, config)
    }

    /// Its hooks of `event` that are gone from a skill or an agent.
    pub fn missing_from(
        &self,
        component: &Source,
        event: Event,
        survey: &Survey,
        config: &Config,
    ) -> Vec<&Expected> {
        let expected = self.hooks_in(component, survey);
        self.missing_among(expected, component.hooks.iter(), event, survey, config)
    }

    /// The hooks that a skill or an agent had.
    pub fn hooks_in<'a>(
        &'a self,
        component: &Source,
        survey: &Survey,
    ) -> impl Iterator<Item = &'a Expected> + use<'a> {
        let file = survey.name(&component.origin.path);
        self.frontmatter_hooks.iter().filter(move |hook| hook.file == file)
    }

    fn missing_among<'a, 'h>(
        &self,
        expected: impl Iterator<Item = &'a Expected>,
        present: impl Iterator<Item = &'h Arc<Hook>>,
        event: Event,
        survey: &Survey,
        config: &Config,
    ) -> Vec<&'a Expected> {
        let present = present.filter(|hook| hook.event == event && hook.origin.in_project);
        let keys = present.map(|hook| survey.bare_hook(hook).key).collect();
        let name = event.to_string();
        expected
            .filter(|hook| hook.event == name && self.is_gone(hook, &keys, survey, config))
            .collect()
    }

    /// Whether a hook is gone, where the project now has those with these `keys`.
    fn is_gone(
        &self,
        hook: &Expected,
        keys: &BTreeSet<String>,
        survey: &Survey,
        config: &Config,
    ) -> bool {
        match &hook.plugin {
            // A plugin given by directory is the user's choice, for one run.
            Some(id) if !config.plugins().any(|plugin| plugin.id == *id) => {
                !id.ends_with("@inline")
            }
            // Local settings stay in their worktree.
            None if hook.file.ends_with(".local.json") && !self.is_of_worktree(survey) => false,
            _ => hook.key.as_ref().is_some_and(|key| !keys.contains(key)),
        }
    }
}

fn set_digest(label: &str, hooks: &[Expected]) -> String {
    let members = hooks.iter().filter_map(|hook| hook.key.as_ref().or(hook.plugin.as_ref()));
    digest_of(json!([label, BTreeSet::from_iter(members)]))
}

/// A digest of the project's hooks as they are written, and of which plugins are in use.
fn written(config: &Config) -> String {
    let own = config.sources().iter().filter(|source| source.origin.in_project);
    let texts = own.filter_map(|source| source.text.get(source.get("hooks")?.span.clone()));
    let plugins = config.plugins().map(|plugin| plugin.id.as_str());
    let mut hasher = Sha256::new();
    for part in texts.chain(plugins) {
        hasher.update(part);
        hasher.update("\0");
    }
    format!("{:x}", hasher.finalize())
}
