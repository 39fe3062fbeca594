//! Finds the plugins that Claude Code would load, and reads their hook files.
//!
//! A plugin comes from a directory that the user names, from a marketplace, or from a folder under
//! `skills/`. Where two have one name, that is also the order in which they win.

mod folder;
pub(super) mod manifest;
mod marketplace;
mod registry;
mod restrictions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::files;

use self::folder::{Folder, Provenance};
use self::marketplace::Catalogue;
pub use self::marketplace::{marketplace_plugins, read_marketplace};
use self::registry::Registry;
pub(super) use self::restrictions::MarketplaceRestrictions;
use super::{Layer, Origin, Plugin, Policy, Source};
use crate::{Context, Trust};

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const HOOKS: &str = "hooks/hooks.json";

/// The id of hookwright's own mod where an administrator has installed it.
const OWN_MANAGED_MOD: &str = "hookwright@hookwright-managed";

/// A plugin that the settings enable, and whose files are nowhere to be found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MissingPlugin {
    /// Its id, `name@marketplace`.
    pub id: String,
    /// The settings file that enables it.
    pub enabled_by: Arc<Origin>,
}

/// The plugins that were found, also those that Claude Code does not load, and their files.
#[derive(Debug, Default)]
pub(super) struct Plugins {
    pub found: Vec<Arc<Plugin>>,
    pub sources: Vec<Source>,
    pub missing: Vec<MissingPlugin>,
}

/// Whether a directory is the root of a plugin.
pub fn is_plugin(directory: &Path) -> bool {
    let has = |name| directory.join(name).exists();
    if has(MANIFEST) {
        return true;
    }
    // A manifest is optional, but Gemini's extensions keep their hooks under the same name.
    has(HOOKS) && !has("gemini-extension.json") && !directory.ends_with(".claude")
}

/// The folders under `skills/` in a `.claude` directory that Claude Code loads as plugins.
pub fn skills_directory_plugins(claude_dir: &Path) -> Vec<PathBuf> {
    let mut folders = files::sorted_entries(&claude_dir.join("skills"));
    folders.retain(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        // `synced` is reserved for the skills that are downloaded from claude.ai.
        let is_passed_over = name.starts_with('.') || name.eq_ignore_ascii_case("synced");
        !is_passed_over && folder.join(MANIFEST).symlink_metadata().is_ok()
    });
    folders
}

/// Reads the plugin in a directory as `--plugin-dir` would, apart from any settings.
///
/// The manifest, if there is one, comes first.
pub fn read_plugin(root: &Path, context: &Context) -> Vec<Source> {
    let folder = Folder::open(files::absolute(&context.cwd, root), Provenance::Inline, context);
    let mut plugins = Plugins::default();
    folder.read(context, &Policy::default(), &mut plugins);
    plugins.sources
}

/// Reads the hooks that the marketplace at `root` has in its entries, apart from any settings.
pub fn read_marketplace_hooks(root: &Path, context: &Context) -> Vec<Source> {
    let file = root.join(MARKETPLACE);
    let Some(catalogue) = Catalogue::read(file.clone(), root.to_owned(), |_| true) else {
        return Vec::new();
    };
    let mut plugins = Plugins::default();
    for listing in catalogue.listings_with_hooks() {
        // The scripts of a plugin that is kept elsewhere cannot be looked at.
        let Some(directory) = listing.directory.clone() else { continue };
        let mut folder = Folder::open(directory, Provenance::Inline, context);
        folder.listing = Some(listing);
        folder.read(context, &Policy::default(), &mut plugins);
    }
    plugins.sources.retain(|source| source.origin.path == file);
    plugins.sources
}

/// Finds and reads every plugin.
pub(super) fn load(context: &Context, policy: &Policy) -> Plugins {
    let mut plugins = Plugins::default();
    let mut folders = named_by_directory(context, policy);
    folders.extend(from_marketplaces(context, policy, &mut plugins));
    folders.extend(from_skills_directories(context, policy));
    for folder in &mut folders {
        folder.apply_choice(policy);
    }
    settle_name_conflicts(&mut folders, context);
    require_dependencies(&mut folders);
    for folder in folders {
        folder.read(context, policy, &mut plugins);
    }
    plugins
}

/// The plugins of `--plugin-dir` and `CLAUDE_CODE_PLUGIN_DIRS`.
fn named_by_directory(context: &Context, policy: &Policy) -> Vec<Folder> {
    let listed = policy.users_variable("CLAUDE_CODE_PLUGIN_DIRS", context).unwrap_or_default();
    let listed = listed.split(':').filter(|path| !path.is_empty()).map(Path::new);
    let mut roots = Vec::new();
    for directory in context.plugin_dirs.iter().map(PathBuf::as_path).chain(listed) {
        let directory = files::absolute(&context.cwd, directory);
        // A directory that is no plugin may be a collection of them.
        let mut members = Vec::new();
        if !is_plugin(&directory) {
            members = files::sorted_entries(&directory);
            members.retain(|member| member.join(MANIFEST).exists());
        }
        if members.is_empty() {
            members.push(directory);
        }
        members.retain(|member| !roots.contains(member));
        roots.extend(members);
    }
    roots.into_iter().map(|root| Folder::open(root, Provenance::Inline, context)).collect()
}

fn from_marketplaces(context: &Context, policy: &Policy, plugins: &mut Plugins) -> Vec<Folder> {
    let mut folders = Vec::new();
    let mut registry = None;
    for choice in policy.enabled_plugins() {
        let marketplace = choice.id.rsplit_once('@').map(|(_, marketplace)| marketplace);
        // These are not marketplaces. Their plugins are found on disk, or are not on this machine.
        if matches!(marketplace, Some("inline" | "skills-dir" | "synced" | "builtin")) {
            continue;
        }
        if choice.id == OWN_MANAGED_MOD && choice.by.layer == Layer::Managed {
            continue;
        }
        match registry.get_or_insert_with(|| Registry::read(context, policy)).locate(choice) {
            Some(folder) => folders.push(folder),
            None => plugins
                .missing
                .push(MissingPlugin { id: choice.id.clone(), enabled_by: choice.by.clone() }),
        }
    }
    plugins.sources.extend(registry.into_iter().flat_map(Registry::into_broken_files));
    folders
}

fn from_skills_directories(context: &Context, policy: &Policy) -> Vec<Folder> {
    let mut directories = vec![(context.config_dir.clone(), Provenance::UserSkills)];
    if let Some(directory) = context.project_config_dir() {
        directories.push((directory, Provenance::ProjectSkills));
    }
    let mut folders = Vec::new();
    for (directory, provenance) in directories {
        for root in skills_directory_plugins(&directory) {
            // Our own mod is what runs the user's hooks, and is not one of them.
            if root == own_mod_directory(context) {
                continue;
            }
            let mut folder = Folder::open(root, provenance, context);
            if policy.plugins_only.skills {
                folder.switch_off("managed settings set strictPluginOnlyCustomization");
            } else if !policy.marketplace_restrictions.allow_skills_directories() {
                folder.switch_off("managed settings do not allow plugins under `skills/`");
            }
            folders.push(folder);
        }
    }
    folders
}

/// Leaves, of the plugins that have one name, those from the place that outranks the others.
fn settle_name_conflicts(folders: &mut [Folder], context: &Context) {
    let rank = |folder: &Folder| (!folder.is_managed(), folder.provenance);
    // One that came with the project may never be approved, and must not switch off the user's own.
    let can_replace =
        |folder: &Folder| folder.is_loaded() && (context.trust == Trust::All || !folder.in_project);
    for index in 0..folders.len() {
        let folder = &folders[index];
        let winner = folders.iter().find(|other| {
            other.name() == folder.name() && rank(other) < rank(folder) && can_replace(other)
        });
        if let Some(winner) = winner {
            let why = format!("the plugin in {} has the same name", winner.root.display());
            folders[index].switch_off(why);
        }
    }
}

/// Switches off each plugin that needs one that is not loaded, and then those that need it in turn.
fn require_dependencies(folders: &mut [Folder]) {
    loop {
        let loaded = folders.iter().filter(|folder| folder.is_loaded());
        let names: HashSet<String> = loaded
            .flat_map(|folder| [folder.name(), folder.id_without_marketplace()])
            .map(str::to_owned)
            .collect();
        let mut has_changed = false;
        for folder in folders.iter_mut().filter(|folder| folder.is_loaded()) {
            let lacking = folder.dependencies().into_iter().find(|name| !names.contains(*name));
            if let Some(why) = lacking.map(|name| format!("it needs the plugin `{name}`")) {
                folder.switch_off(why);
                has_changed = true;
            }
        }
        if !has_changed {
            return;
        }
    }
}

/// Where a user has installed hookwright's own mod.
fn own_mod_directory(context: &Context) -> PathBuf {
    context.config_dir.join("skills/hookwright")
}

/// The directory where Claude Code keeps what it has installed.
fn plugins_dir(context: &Context) -> PathBuf {
    match context.var("CLAUDE_CODE_PLUGIN_CACHE_DIR") {
        Some(moved) if !moved.is_empty() => context.cwd.join(moved),
        _ => context.config_dir.join("plugins"),
    }
}

/// Reads one of Claude Code's own JSON files about plugins.
fn read_record(path: PathBuf) -> Option<Source> {
    Source::read(Origin::new(Layer::Plugin, path), super::Format::Data)
}
