//! All that a project would run, for a person to see and approve.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::git::Repository;

use super::baseline::Baseline;
use super::expected::Expected;
use super::store::{Approvals, Store, StoreError};
use super::survey::{Survey, is_project_settings};
use super::watch::Watch;
use super::{Kind, Trust, Unit, settings};
use crate::Context;
use crate::config::{Config, Format, Source, language_servers};
use crate::hook::{Layer, Origin, Plugin};

/// A unit, and whether it awaits approval.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The unit.
    pub unit: Unit,
    /// Whether this version of it is yet to be approved.
    pub is_pending: bool,
}

/// What a project would run, as it was when read. Approving it approves no later change.
///
/// It also has the user's own hooks. The engine never skips those, but one that has appeared since
/// the last approval, or that runs a file of this project, awaits approval here.
#[derive(Debug)]
pub struct Review {
    /// Every unit.
    pub items: Vec<Item>,
    /// The hooks that the last approval saw, and that are now gone or defined otherwise.
    pub missing: Vec<Expected>,
    /// Whether the project was ever approved, and not just an earlier one at its path.
    pub was_approved: bool,
    /// Why earlier approvals could not be read.
    pub errors: Vec<StoreError>,
    repository: Repository,
    baseline: Baseline,
    project: Store,
    user: Store,
}

impl Review {
    /// Reads the configuration, the files that it runs and the approvals. It runs nothing.
    pub fn new(context: &Context) -> Self {
        let mut context = context.clone();
        // Read all that approval would let in.
        context.trust = Trust::All;
        let config = Config::load(&context);
        let survey = Survey::new(&context, config.sources());
        let project = Store::of_project(&survey.repository, &context);
        let user = Store::of_user(&context);
        let mut errors = Vec::new();
        let mut read = |store: &Store| {
            store.read().unwrap_or_else(|error| {
                errors.push(error);
                Some(Approvals::default())
            })
        };
        let of_project = read(&project);
        let of_user = read(&user);
        let judge = |unit: Unit| {
            let lacks = |approvals: &Approvals| !approvals.has(&unit);
            let is_pending = if is_users_alone(&unit) {
                // The first approval takes the user's hooks that are there as theirs.
                of_user.as_ref().is_some_and(lacks)
            } else {
                of_project.as_ref().is_none_or(lacks)
            };
            Item { unit, is_pending }
        };
        let components = config.components(&context);
        let items = units(&survey, &config, &components).into_iter().map(judge).collect();
        let baseline = Baseline::of(&survey, &config, &components);
        let missing = of_project.as_ref().and_then(|approvals| {
            let last = Baseline::nearest(approvals, &survey)?;
            Some(last.lost_in(&baseline, approvals, &survey, &config))
        });
        let missing = missing.unwrap_or_default();
        let was_approved = of_project.is_some_and(|approvals| approvals.are_of(&survey.repository));
        let repository = survey.repository;
        Self { items, missing, was_approved, errors, repository, baseline, project, user }
    }

    /// The units that await approval.
    pub fn pending(&self) -> impl Iterator<Item = &Unit> {
        self.items.iter().filter(|item| item.is_pending).map(|item| &item.unit)
    }

    /// The project's plugins that have a hook, a mod or a server that awaits approval.
    pub fn unapproved_plugins(&self) -> Vec<Arc<Plugin>> {
        let own = self.pending().filter(|unit| unit.origin.in_project);
        let mut plugins: Vec<_> = own.filter_map(|unit| unit.origin.plugin.clone()).collect();
        plugins.sort_by(|one, other| one.root.cmp(&other.root));
        plugins.dedup_by(|one, other| one.root == other.root);
        plugins
    }

    /// The missing hooks that no pending hook of their event may have replaced.
    pub fn removed(&self) -> impl Iterator<Item = &Expected> {
        let own = self.pending().filter(|unit| unit.kind == Kind::Hook && unit.origin.in_project);
        let events = BTreeSet::from_iter(own.map(|unit| &unit.name));
        self.missing.iter().filter(move |hook| !events.contains(&hook.event))
    }

    /// How many units and removals await approval.
    pub fn awaiting(&self) -> usize {
        self.pending().count() + self.removed().count()
    }

    /// Whether nothing awaits approval.
    pub fn is_settled(&self) -> bool {
        self.awaiting() == 0 && self.errors.is_empty()
    }

    /// A private directory for what a host keeps about this project's approvals. It is there once
    /// the project is approved, and goes when approval is withdrawn.
    pub fn directory(&self) -> &Path {
        &self.project.directory
    }

    /// Approves every unit.
    pub fn approve(&self) -> Result<(), StoreError> {
        self.acknowledge(|_| true)?;
        let own = self.items.iter().map(|item| &item.unit).filter(|unit| !is_users_alone(unit));
        self.project.update(|approvals| {
            approvals.created = self.repository.created();
            for unit in own {
                approvals.digests.insert(unit.digest.clone());
                approvals.digests.extend(super::policy::table_digests(unit));
            }
            self.baseline.clone().record(approvals);
        })
    }

    /// Notes some of the user's own hooks as seen, with those that are not pending. This approves
    /// nothing of the project.
    pub fn acknowledge(&self, is_seen: impl Fn(&Unit) -> bool) -> Result<(), StoreError> {
        let seen = self.items.iter().filter(|item| !item.is_pending || is_seen(&item.unit));
        let own = seen.map(|item| &item.unit).filter(|unit| is_users_alone(unit));
        self.user.update(|approvals| approvals.digests.extend(own.map(|unit| unit.digest.clone())))
    }
}

/// Whether the project has no part in a unit.
fn is_users_alone(unit: &Unit) -> bool {
    !unit.origin.in_project && unit.files.is_empty()
}

/// Managed settings are an administrator's, and `--settings` is typed by the user.
fn is_reviewed(origin: &Origin, context: &Context) -> bool {
    let is_managed = origin.path.starts_with(&context.managed_dir)
        || origin.plugin.as_ref().is_some_and(|plugin| plugin.managed);
    origin.in_project || !is_managed && !matches!(origin.layer, Layer::Managed | Layer::Flag)
}

fn units(survey: &Survey, config: &Config, components: &[Source]) -> Vec<Unit> {
    let context = &survey.context;
    let servers = config.mcp_servers(context);
    let mut all = Collection::default();
    all.extend(survey.env());
    for source in config.sources().iter().map(Arc::as_ref).chain(components) {
        if !is_reviewed(&source.origin, context) {
            continue;
        }
        all.extend(beside_hooks(source, survey));
        let hooks_in = |cwd| {
            source
                .hooks
                .iter()
                .map(move |hook| survey.hook(hook, cwd, servers, &mut Watch::default()))
        };
        all.extend(hooks_in(&context.project));
        // A relative path finds other files from the directory where the review is asked for.
        if context.cwd != context.project {
            all.extend(hooks_in(&context.cwd).filter(|unit| !unit.files.is_empty()));
        }
    }
    let own_servers = servers.iter().filter(|server| server.origin.in_project);
    all.extend(own_servers.map(|server| survey.server(server, &mut Watch::default())));
    for plugin in config.plugins().filter(|plugin| plugin.in_project) {
        all.extend(language_servers(plugin).iter().map(|server| survey.language_server(server)));
    }
    let list = Origin::new(Layer::Project, context.project.join(".mcp.json"));
    all.extend(Source::read(list, Format::Data).and_then(|source| unreadable(&source, survey)));
    all.extend(survey.policy());
    all.units
}

/// The units of a file other than its valid hooks.
fn beside_hooks(source: &Source, survey: &Survey) -> Vec<Unit> {
    let mut units = Vec::from_iter(unreadable(source, survey));
    if is_project_settings(source) {
        units.extend(
            settings::governing(source).iter().map(|setting| survey.switch(source, setting)),
        );
    }
    if source.format == Format::Settings {
        units.extend(settings::running(source).map(|setting| survey.command(source, &setting)));
    }
    if source.format == Format::Settings || source.origin.in_project {
        units.extend(
            settings::unknown_events(source).map(|setting| survey.command(source, &setting)),
        );
    }
    for (path, node) in source.modules() {
        units.push(survey.module(source, &path, node));
    }
    units
}

/// Claude Code may read a file that is past hookwright's limits, so that must not pass unseen.
fn unreadable(source: &Source, survey: &Survey) -> Option<Unit> {
    let is_unseen = source.origin.in_project && source.failure().is_some();
    is_unseen.then(|| survey.whole_file(Kind::Unreadable, &source.origin))
}

/// Units, each once, with one copy of a file's text however many of them run it.
#[derive(Default)]
struct Collection {
    units: Vec<Unit>,
    places: BTreeSet<(String, PathBuf, usize)>,
    texts: HashMap<String, Option<Arc<str>>>,
}

impl Collection {
    fn extend(&mut self, units: impl IntoIterator<Item = Unit>) {
        for mut unit in units {
            for file in &mut unit.files {
                file.text =
                    self.texts.entry(file.digest.clone()).or_insert(file.text.take()).clone();
            }
            if self.places.insert((unit.digest.clone(), unit.origin.path.clone(), unit.line)) {
                self.units.push(unit);
            }
        }
    }
}
