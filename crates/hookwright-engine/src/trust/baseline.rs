//! The hooks that an approval saw, kept so that one that goes missing is noticed.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::store::Approvals;
use super::survey::{Survey, is_project_settings};
use super::unit::{digest, digest_of};
use crate::Context;
use crate::config::{Config, Hook};
use crate::event::{Event, Input};
use crate::select::{Matcher, Rule};

/// How many pairs of a worktree and a branch are remembered.
const BASELINES: usize = 8;

/// The project's hooks at the last approval on one branch of one worktree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Baseline {
    project: String,
    branch: String,
    /// The digest of the hooks as they were written. While it stays, no hook needs a look.
    #[serde(default)]
    written: String,
    hooks: Vec<Expected>,
}

/// A hook that was there at an approval.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expected {
    /// The name of its event.
    pub event: String,
    /// Its matcher, empty if it had none.
    pub matcher: String,
    /// Its `if`.
    #[serde(default, rename = "if", skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Its file, from the project's root.
    pub file: String,
    /// Whether it ran in the background, and so could refuse nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
    /// The id of its plugin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// Its [key](super::Unit::key), unless it is in a plugin that the project only enables.
    pub key: Option<String>,
}

/// An expected hook that is gone, ready to be tried on inputs.
#[derive(Debug)]
pub(super) struct Missing {
    pub expected: Expected,
    matcher: Matcher,
    rule: Option<Rule>,
}

impl Missing {
    pub fn new(expected: &Expected, event: Event) -> Self {
        let matcher = Matcher::new(&expected.matcher, event);
        Self { expected: expected.clone(), matcher, rule: expected.rule.as_deref().map(Rule::new) }
    }

    pub fn would_select(&self, input: &Input, context: &Context) -> bool {
        self.matcher.test(input.subject().unwrap_or_default()) == Ok(true)
            && self.rule.as_ref().is_none_or(|rule| rule.matches(input, context))
    }
}

impl Baseline {
    /// The hooks that the project now has, or has a plugin bring.
    pub fn of(survey: &Survey, config: &Config) -> Self {
        let enablers = config.policy.plugins.iter().filter(|(_, by)| by.in_project);
        let enabled = BTreeSet::from_iter(enablers.map(|(id, _)| id));
        let expect = |hook: &Arc<Hook>| {
            let plugin = hook.origin.plugin.as_ref().map(|plugin| plugin.id.clone());
            let is_own = hook.origin.in_project;
            (is_own || plugin.as_ref().is_some_and(|id| enabled.contains(id))).then(|| Expected {
                event: hook.event.to_string(),
                matcher: hook.matcher.as_str().into(),
                rule: hook.handler.rule.as_ref().map(|rule| rule.as_str().into()),
                file: survey.name(&hook.origin.path),
                background: hook.handler.action.is_background(),
                key: is_own.then(|| survey.bare_hook(hook).key),
                plugin,
            })
        };
        Self {
            project: survey.repository.project.to_string_lossy().into(),
            branch: survey.repository.branch(),
            written: written(config),
            hooks: config.hooks().filter_map(expect).collect(),
        }
    }

    /// Stands for this set of hooks among the approved digests.
    pub fn digest(&self) -> String {
        let members =
            self.hooks.iter().filter_map(|hook| hook.key.as_ref().or(hook.plugin.as_ref()));
        digest_of(json!(["hooks", BTreeSet::from_iter(members)]))
    }

    /// Takes the place of the last baseline of its branch and worktree.
    pub fn record(self, approvals: &mut Approvals) {
        approvals.digests.insert(self.digest());
        let all = &mut approvals.baselines;
        all.retain(|other| (&other.project, &other.branch) != (&self.project, &self.branch));
        all.drain(..all.len().saturating_sub(BASELINES - 1));
        all.push(self);
    }
}

fn written(config: &Config) -> String {
    let own = config.sources().iter().filter(|source| source.origin.in_project);
    let texts = own.filter_map(|source| source.text.get(source.get("hooks")?.span.clone()));
    let plugins = config.plugins().map(|plugin| plugin.id.as_str());
    digest(Vec::from_iter(texts.chain(plugins)).join("\0"))
}

/// The hooks of `event`, or of all events, that the last approval saw and that are gone.
///
/// The last approval on this branch counts if there is one, since branches differ in their hooks.
pub(super) fn missing<'a>(
    approvals: &'a Approvals,
    survey: &Survey,
    config: &Config,
    event: Option<Event>,
) -> Vec<&'a Expected> {
    let project = survey.repository.project.to_string_lossy();
    let branch = (approvals.baselines.len() > 1).then(|| survey.repository.branch());
    let nearness = |baseline: &&Baseline| {
        (Some(&baseline.branch) == branch.as_ref(), baseline.project == project)
    };
    let nearest = approvals.baselines.iter().max_by_key(nearness);
    let Some(baseline) = nearest.filter(|baseline| baseline.written != written(config)) else {
        return Vec::new();
    };
    let present = config.hooks().filter(|hook| event.is_none_or(|event| hook.event == event));
    let present = present.filter(|hook| hook.origin.in_project);
    let keys = BTreeSet::from_iter(present.map(|hook| survey.bare_hook(hook).key));
    let is_gone = |expected: &&Expected| match &expected.plugin {
        // A plugin given by directory is the user's choice, for one run.
        Some(id) if !config.plugins().any(|plugin| plugin.id == *id) => !id.ends_with("@inline"),
        // Local settings stay in their worktree.
        None if baseline.project != project && expected.file.ends_with(".local.json") => false,
        _ => expected.key.as_ref().is_some_and(|key| !keys.contains(key)),
    };
    let name = event.map(|event| event.to_string());
    let of_event =
        baseline.hooks.iter().filter(|it| name.as_ref().is_none_or(|name| it.event == *name));
    of_event.filter(is_gone).collect()
}

/// Why a missing hook may only be broken: the first problem that loses such hooks of its file.
pub(super) fn breakage(
    expected: &Expected,
    event: Event,
    survey: &Survey,
    config: &Config,
) -> Option<String> {
    let mut sources = config.sources().iter().filter(|source| {
        survey.name(&source.origin.path) == expected.file
            || expected.plugin.is_some()
                && is_project_settings(source)
                && source.failure().is_some()
    });
    sources.find_map(|source| {
        Some(source.describe(source.problems.iter().find(|it| it.loses_hooks_of(event))?))
    })
}
