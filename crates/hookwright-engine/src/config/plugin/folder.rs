//! One plugin's directory: what the plugin is called, whether it loads, and its hook files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::files;

use super::marketplace::Listing;
use super::{HOOKS, MANIFEST, Plugins, manifest, plugins_dir};
use crate::Context;
use crate::config::policy::PluginChoice;
use crate::config::{Fault, Format, Layer, Node, Origin, Plugin, Policy, Problem, Source};

/// Where a plugin was found. Of two plugins with one name, the earlier variant loads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provenance {
    Inline,
    Marketplace,
    UserSkills,
    ProjectSkills,
}

/// A plugin whose manifest has been read, and whose hooks have not.
pub(super) struct Folder {
    pub root: PathBuf,
    pub provenance: Provenance,
    pub in_project: bool,
    /// What its marketplace says of it.
    pub listing: Option<Listing>,
    /// Why Claude Code would not load it, although hookwright does.
    pub unknown_to_claude_code: Option<String>,
    id: String,
    manifest: Option<Source>,
    /// The settings file that enables it by name.
    enabled_by: Option<Arc<Origin>>,
    not_loaded: Option<String>,
}

impl Folder {
    /// A plugin that goes by the name in its manifest, or else by that of its directory.
    pub fn open(root: PathBuf, provenance: Provenance, context: &Context) -> Self {
        let manifest = super::read_record(root.join(MANIFEST));
        let declared = manifest.as_ref().and_then(|manifest| manifest.get("name")?.as_str());
        let directory = root.file_name().unwrap_or_default().to_string_lossy();
        let marketplace = if provenance == Provenance::Inline { "inline" } else { "skills-dir" };
        let id = format!("{}@{marketplace}", declared.unwrap_or(&directory));
        let root_node = manifest.as_ref().and_then(|manifest| manifest.root.as_ref());
        let rejection = root_node.and_then(|root| manifest::rejections(root).into_iter().next());
        // A link in the user's `skills/` may lead into the project, but it was the user who made it.
        let in_project = provenance != Provenance::UserSkills && context.is_in_project(&root);
        Self {
            not_loaded: rejection.map(|problem| problem.fault.to_string()),
            listing: None,
            unknown_to_claude_code: None,
            enabled_by: None,
            root,
            provenance,
            in_project,
            id,
            manifest,
        }
    }

    /// A plugin of a marketplace, which goes by the id that enables it.
    pub fn of_marketplace(root: PathBuf, choice: &PluginChoice, context: &Context) -> Self {
        Self { id: choice.id.clone(), ..Self::open(root, Provenance::Marketplace, context) }
    }

    pub fn name(&self) -> &str {
        self.field("name").and_then(Node::as_str).unwrap_or(self.id_without_marketplace())
    }

    pub fn id_without_marketplace(&self) -> &str {
        self.id.rsplit_once('@').map_or(&self.id, |(name, _)| name)
    }

    pub fn has_manifest(&self) -> bool {
        self.manifest.is_some()
    }

    pub fn is_loaded(&self) -> bool {
        self.not_loaded.is_none()
    }

    /// Whether an administrator enables it. A project's plugin cannot gain that by its name.
    pub fn is_managed(&self) -> bool {
        self.provenance == Provenance::Marketplace
            && self.enabled_by.as_ref().is_some_and(|by| by.layer == Layer::Managed)
    }

    /// Keeps the plugin from loading. The first reason stays.
    pub fn switch_off(&mut self, why: impl Into<String>) {
        self.not_loaded.get_or_insert(why.into());
    }

    /// Applies `enabledPlugins` or, where that is silent, the manifest's `defaultEnabled`.
    pub fn apply_choice(&mut self, policy: &Policy) {
        match policy.plugin_choice(&self.id) {
            Some(choice) if choice.is_enabled => self.enabled_by = Some(choice.by.clone()),
            Some(choice) => {
                self.switch_off(format!("{} switches it off", choice.by.path.display()));
            }
            None if self.field("defaultEnabled").and_then(Node::as_bool) == Some(false) => {
                self.switch_off(format!("it is off until `enabledPlugins` names `{}`", self.id));
            }
            None => {}
        }
    }

    /// The names of the plugins that it cannot load without.
    pub fn dependencies(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for dependency in self.field("dependencies").map_or(&[][..], Node::items) {
            if let Some(id) = dependency.get("name").unwrap_or(dependency).as_str() {
                names.push(id.split_once('@').map_or(id, |(name, _)| name));
            }
        }
        names
    }

    fn field(&self, key: &str) -> Option<&Node> {
        self.manifest.as_ref()?.get(key)
    }

    /// Reads the plugin's hooks, whether it loads or not, so that they can be listed and checked.
    pub fn read(self, context: &Context, policy: &Policy, plugins: &mut Plugins) {
        let is_enabled_by_dropped_file = self.provenance == Provenance::Marketplace
            && self.enabled_by.as_ref().is_some_and(|by| by.dropped);
        let mut origin = Origin {
            in_project: self.in_project,
            dropped: is_enabled_by_dropped_file,
            ..Origin::new(Layer::Plugin, self.root.join(MANIFEST))
        };
        if let Err(error) = self.root.read_dir() {
            origin.path = self.root;
            plugins.sources.push(Source::from_bytes(origin, Format::Data, Err(error)));
            return;
        }
        let plugin = Arc::new(self.describe(context, policy));
        plugins.found.push(plugin.clone());
        origin.plugin = Some(plugin);

        let mut paths = vec![self.root.join(HOOKS)];
        if let Some(first_reading) = self.manifest {
            // Each hook points to its plugin, which only the manifest could name. So the manifest
            // is read a second time, for the hooks that are written in it.
            let mut manifest = first_reading.reread(origin.clone(), Format::Manifest);
            add_named_files(&self.root, &mut manifest, &mut paths);
            origin.dropped |= manifest.origin.dropped;
            plugins.sources.push(manifest);
        }
        for path in paths {
            let origin = Origin { path, ..origin.clone() };
            plugins.sources.extend(Source::read(origin, Format::PluginHooks));
        }
        plugins.sources.extend(self.listing.and_then(|listing| listing.read_hooks(origin)));
    }

    fn describe(&self, context: &Context, policy: &Policy) -> Plugin {
        let mut options = BTreeMap::new();
        for key in [self.name(), &self.id] {
            options.extend(policy.plugin_options.get(key).into_iter().flatten().cloned());
        }
        let mut defaults = Vec::new();
        for option in self.field("userConfig").into_iter().flat_map(Node::members) {
            if let Some(default) = option.value.get("default") {
                defaults.push((option.key.clone(), default.to_variable()));
            }
        }
        let mut skill_paths = Vec::new();
        if let Some(skills) = self.field("skills") {
            skill_paths.extend(skills.one_or_many().iter().filter_map(Node::as_str));
        }
        skill_paths
            .extend(self.listing.iter().flat_map(|listing| &listing.skills).map(String::as_str));
        let slug = self.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        Plugin {
            name: self.name().to_owned(),
            id: self.id.clone(),
            root: self.root.clone(),
            data_dir: plugins_dir(context).join("data").join(slug),
            options: options.into_iter().collect(),
            managed: self.is_managed(),
            in_project: self.in_project,
            not_loaded: self.not_loaded.clone(),
            defaults,
            skill_dirs: skill_paths.iter().map(|path| files::absolute(&self.root, path)).collect(),
            entry_hooks: self.listing.as_ref().map(|listing| listing.hooks(self.has_manifest())),
            unknown_to_claude_code: self.unknown_to_claude_code.clone(),
        }
    }
}

/// Adds the hook files that a manifest names to `paths`. One that is missing is its problem.
fn add_named_files(root: &Path, manifest: &mut Source, paths: &mut Vec<PathBuf>) {
    let Some(named) = manifest.root.as_ref().and_then(|root| root.get("hooks")) else { return };
    for node in named.one_or_many() {
        let Some(written) = node.as_str() else { continue };
        let path = files::absolute(root, written);
        if path.starts_with(root) && path.is_file() {
            if !paths.contains(&path) {
                paths.push(path);
            }
        } else if written.starts_with("./") {
            let fault = Fault::PluginPath(written.into());
            manifest.problems.push(Problem::minor(node.span.clone(), fault));
        }
    }
}
