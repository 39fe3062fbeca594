//! The loader: settings, plugins, skills and agents, with their positions and problems.
//!
//! Loading never fails. What cannot be used is a [`Problem`] of its [`Source`], so tools that list
//! or check hooks see exactly what the engine sees.

mod components;
mod entries;
mod frontmatter;
mod handler;
mod jsonc;
mod layers;
mod node;
mod packages;
mod plugin;
mod policy;
mod problem;
mod servers;
mod settings;
mod source;
mod strays;
mod url_pattern;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use self::components::{component_files, plugin_component_files};
pub use self::entries::GROUP_FIELDS;
pub use self::layers::settings_files;
pub(crate) use self::layers::{global_env, is_trusted_by_claude_code};
pub use self::node::{Kind, Member, Node};
pub use self::plugin::{
    MissingPlugin, is_plugin, marketplace_plugins, read_marketplace, read_marketplace_hooks,
    read_plugin, skills_directory_plugins,
};
pub(crate) use self::policy::{Policy, Withheld};
pub use self::problem::{Fault, Part, Problem};
pub use self::servers::McpServer;
pub(crate) use self::servers::language_servers;
pub use self::source::{Format, Position, Source};
use crate::Context;
pub use crate::event::HandlerType;
pub use crate::hook::{
    Action, Command, Handler, Hook, Http, Layer, McpTool, Origin, Plugin, Prompt, Span,
};

/// The settings and plugins of one context, as they were when read.
///
/// This knows nothing of approvals: every setting of the project counts in it.
/// [`GatedConfig`](crate::trust::GatedConfig) is what an engine runs by.
#[derive(Debug)]
pub struct Config {
    sources: Vec<Arc<Source>>,
    /// Also those that Claude Code does not load.
    plugins: Vec<Arc<Plugin>>,
    missing_plugins: Vec<MissingPlugin>,
    servers: OnceLock<Vec<McpServer>>,
    pub(crate) policy: Policy,
}

impl Config {
    /// Reads every layer.
    pub fn load(context: &Context) -> Self {
        Self::resolve(context, Self::read_settings(context), &Withheld::default())
    }

    /// Reads the settings files and `--settings`, in the order that they add up.
    pub(crate) fn read_settings(context: &Context) -> Vec<Arc<Source>> {
        let read = |(layer, path)| Source::read(Origin::new(layer, path), Format::Settings);
        let files = settings_files(context).into_iter().filter_map(read);
        in_layer_order(files.chain(layers::read_flag(context)).map(Arc::new).collect(), context)
    }

    /// The settings that this configuration was made from.
    pub(crate) fn settings(&self) -> Vec<Arc<Source>> {
        self.sources.iter().filter(|source| source.format == Format::Settings).cloned().collect()
    }

    /// Those settings with one file read again. The others stay as they were, so a change that was
    /// blocked does not come in with a later one.
    ///
    /// A file that no longer parses, such as one half saved, is refused so that its guards stay.
    pub(crate) fn settings_after_change(
        &self,
        context: &Context,
        changed: &Path,
    ) -> Result<Vec<Arc<Source>>, String> {
        let file = settings_files(context).into_iter().find(|(_, path)| path == changed);
        let fresh =
            file.and_then(|(layer, path)| Source::read(Origin::new(layer, path), Format::Settings));
        if let Some(fresh) = &fresh
            && fresh.origin.layer != Layer::Managed
            && let Some(failure) = fresh.describe_failure()
        {
            return Err(failure);
        }
        let mut settings = self.settings();
        settings.retain(|kept| kept.origin.path != changed || kept.origin.layer == Layer::Flag);
        settings.extend(fresh.map(Arc::new));
        Ok(in_layer_order(settings, context))
    }

    /// Merges `settings`, less what is `withheld`, and reads the plugins that they enable.
    pub(crate) fn resolve(
        context: &Context,
        settings: Vec<Arc<Source>>,
        withheld: &Withheld,
    ) -> Self {
        let policy = Policy::merge(&settings, withheld, context);
        let plugins = plugin::load(context, &policy);
        let mut sources = settings;
        sources.extend(plugins.sources.into_iter().map(Arc::new));
        Self {
            sources,
            plugins: plugins.found,
            missing_plugins: plugins.missing,
            servers: OnceLock::new(),
            policy,
        }
    }

    /// The plugins in use.
    pub fn plugins(&self) -> impl Iterator<Item = &Arc<Plugin>> {
        self.plugins.iter().filter(|plugin| plugin.not_loaded.is_none())
    }

    /// Every plugin that was found, also one that Claude Code [does not load](Plugin::not_loaded).
    pub fn found_plugins(&self) -> &[Arc<Plugin>] {
        &self.plugins
    }

    /// The plugins that are enabled, but not installed for this project.
    pub fn missing_plugins(&self) -> &[MissingPlugin] {
        &self.missing_plugins
    }

    /// The settings and plugin files that exist, in order. See also [`Config::components`].
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// The hooks of those files, in order, active or not.
    pub fn hooks(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.sources.iter().flat_map(|source| &source.hooks)
    }

    /// Whether a `disableAllHooks` is in force.
    pub fn disables_all_hooks(&self) -> bool {
        self.policy.disabled_by.is_some()
    }

    /// The variables that the settings add to each hook's environment.
    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.policy.env
    }
}

fn in_layer_order(mut settings: Vec<Arc<Source>>, context: &Context) -> Vec<Arc<Source>> {
    let own_local = context.project.join(".claude/settings.local.json");
    settings.sort_by_cached_key(|source| {
        let Origin { layer, path, .. } = &*source.origin;
        // The project's local settings come before those of its repository's root, and
        // `managed-settings.json` before the drop-ins, which are one level deeper.
        (*layer, *path != own_local, path.components().count(), path.clone())
    });
    settings
}
