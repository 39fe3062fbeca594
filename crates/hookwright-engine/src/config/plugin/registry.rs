//! Where an enabled plugin of a marketplace is on this machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_base::git::Repository;

use super::folder::Folder;
use super::marketplace::{Catalogue, Listing};
use super::{MARKETPLACE, plugins_dir, read_record};
use crate::Context;
use crate::config::policy::PluginChoice;
use crate::config::{Node, Policy, Source};

/// Claude Code's records of the plugins that it has installed and the marketplaces that it knows.
pub(super) struct Registry<'a> {
    context: &'a Context,
    policy: &'a Policy,
    installed: Option<Source>,
    known: Option<Source>,
    /// The catalogues read so far, by their file.
    catalogues: HashMap<PathBuf, Option<Catalogue>>,
}

/// Where a marketplace comes from, and where its files are.
struct Marketplace {
    source: Node,
    /// Its directory, or its catalogue's file.
    location: Option<PathBuf>,
    /// Whether only the project's settings vouch for it.
    is_projects: bool,
}

impl Marketplace {
    /// Whether its plugins run from its own directory, with no copy installed.
    fn is_local(&self) -> bool {
        matches!(self.source.get("source").and_then(Node::as_str), Some("directory" | "file"))
    }
}

impl<'a> Registry<'a> {
    pub fn read(context: &'a Context, policy: &'a Policy) -> Self {
        let directory = plugins_dir(context);
        Self {
            context,
            policy,
            installed: read_record(directory.join("installed_plugins.json")),
            known: read_record(directory.join("known_marketplaces.json")),
            catalogues: HashMap::new(),
        }
    }

    /// The records that have problems, which may cost every installed plugin.
    pub fn into_broken_files(self) -> impl Iterator<Item = Source> {
        self.installed.into_iter().chain(self.known).filter(|file| !file.problems.is_empty())
    }

    /// The plugin that `choice` enables, unless it is not installed for this project.
    pub fn locate(&mut self, choice: &PluginChoice) -> Option<Folder> {
        let (name, marketplace_name) = choice.id.rsplit_once('@').unwrap_or((&choice.id, ""));
        let installed = self.install_path(&choice.id);
        let marketplace = match self.marketplace(marketplace_name) {
            // A project cannot put its own plugin in the place of one that the user has installed.
            Some(marketplace) if marketplace.is_projects && installed.is_some() => None,
            marketplace => marketplace,
        };
        let Some(marketplace) = marketplace else {
            return Some(self.without_marketplace(installed?, choice, marketplace_name));
        };
        let listing = self.listing(&marketplace, name);
        let in_place = match &listing {
            Some(listing) if marketplace.is_local() => listing.directory.clone(),
            _ => None,
        };
        let mut folder = Folder::of_marketplace(in_place.or(installed)?, choice, self.context);
        folder.in_project |= marketplace.is_projects;

        if !self.policy.marketplace_restrictions.allow(&marketplace.source) {
            folder.switch_off(format!(
                "managed settings do not allow the marketplace `{marketplace_name}`"
            ));
        }
        let path = marketplace.source.get("path").and_then(Node::as_str);
        if marketplace.is_projects && path.is_some_and(|path| Path::new(path).is_relative()) {
            folder.switch_off(format!(
                "Claude Code has yet to register the marketplace `{marketplace_name}`"
            ));
        }
        match listing.as_ref().map(|listing| listing.rejection(folder.has_manifest())) {
            None => {
                folder.switch_off(format!("the marketplace `{marketplace_name}` does not list it"))
            }
            Some(Some(why)) => folder.switch_off(why),
            Some(None) => {}
        }
        folder.listing = listing;
        Some(folder)
    }

    /// An installed plugin whose marketplace is not known.
    fn without_marketplace(&self, root: PathBuf, choice: &PluginChoice, name: &str) -> Folder {
        let mut folder = Folder::of_marketplace(root, choice, self.context);
        let why = format!("the marketplace `{name}` is not in known_marketplaces.json");
        let has_record = self.known.as_ref().is_some_and(|known| known.root.is_some());
        if has_record || !self.policy.marketplace_restrictions.is_empty() {
            folder.switch_off(why);
        } else {
            // Nobody removed the marketplace: the whole record is lost, and must not cost a guard.
            folder.unknown_to_claude_code = Some(why);
        }
        folder
    }

    /// The marketplace that Claude Code has registered or, failing that, that settings declare.
    fn marketplace(&self, name: &str) -> Option<Marketplace> {
        if let Some(known) = self.known.as_ref().and_then(|known| known.get(name)) {
            let location = known.get("installLocation").and_then(Node::as_str);
            return Some(Marketplace {
                source: known.get("source")?.clone(),
                location: location.map(|path| files::absolute(&plugins_dir(self.context), path)),
                is_projects: false,
            });
        }
        let declared = self.policy.marketplaces.get(name)?;
        let path = declared.source.get("path").and_then(Node::as_str);
        let marketplace = Marketplace {
            source: declared.source.clone(),
            location: path.map(|path| files::absolute(&self.context.project, path)),
            is_projects: declared.in_project,
        };
        // Any other kind has to be fetched, and is then among the known ones.
        marketplace.is_local().then_some(marketplace)
    }

    fn listing(&mut self, marketplace: &Marketplace, name: &str) -> Option<Listing> {
        let location = marketplace.location.as_ref()?;
        let (file, root) = if location.is_dir() {
            (location.join(MARKETPLACE), location.as_path())
        } else if location.ends_with(MARKETPLACE) {
            (location.clone(), location.parent()?.parent()?)
        } else {
            (location.clone(), location.parent()?)
        };
        let is_enabled = |name: &str| {
            let mut ids = self.policy.enabled_plugins().map(|choice| choice.id.as_str());
            ids.any(|id| id.strip_prefix(name).is_some_and(|rest| rest.starts_with('@')))
        };
        let read = |file: &PathBuf| Catalogue::read(file.clone(), root.to_owned(), is_enabled);
        self.catalogues.entry(file).or_insert_with_key(read).as_ref()?.listing(name)
    }

    /// Where a plugin is installed: for this project if it is, else for the user.
    fn install_path(&self, id: &str) -> Option<PathBuf> {
        let installs = self.installed.as_ref()?.get("plugins")?.get(id)?.one_or_many();
        let is_for_this_project = |install: &&Node| {
            let project = install.get("projectPath").and_then(Node::as_str);
            project.is_some_and(|project| self.is_same_repository(Path::new(project)))
        };
        let for_user = || installs.iter().find(|install| install.get("projectPath").is_none());
        let install = installs.iter().find(is_for_this_project).or_else(for_user)?;
        Some(files::absolute(&plugins_dir(self.context), install.get("installPath")?.as_str()?))
    }

    /// What is installed for a project also serves its worktrees.
    fn is_same_repository(&self, project: &Path) -> bool {
        project == self.context.project
            || Repository::at(project).common == Repository::at(&self.context.project).common
    }
}
