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
mod marketplace;
mod node;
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

pub use self::components::component_files;
pub use self::entries::GROUP_FIELDS;
pub use self::layers::settings_files;
pub use self::marketplace::{is_plugin, marketplace_plugins, read_marketplace};
pub use self::node::{Kind, Member, Node};
pub use self::plugin::read_plugin;
pub(crate) use self::policy::{Policy, Withheld};
pub use self::problem::{Fault, Part, Problem};
pub use self::servers::McpServer;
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
    plugins: Vec<Arc<Plugin>>,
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
        in_layer_order(files.chain(layers::read_flag(context)).map(Arc::new).collect())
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
        Ok(in_layer_order(settings))
    }

    /// Merges `settings`, less what is `withheld`, and reads the plugins that they enable.
    pub(crate) fn resolve(
        context: &Context,
        settings: Vec<Arc<Source>>,
        withheld: &Withheld,
    ) -> Self {
        let mut policy = Policy::default();
        for source in &settings {
            policy.add(source, withheld);
        }
        let loaded = plugin::load(context, &policy);
        let mut sources = settings;
        sources.extend(loaded.sources.into_iter().map(Arc::new));
        Self { sources, plugins: loaded.plugins, servers: OnceLock::new(), policy }
    }

    /// The settings and plugin files that exist, in order. See also [`Config::components`].
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// The hooks of those files, in order, active or not.
    pub fn hooks(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.sources.iter().flat_map(|source| &source.hooks)
    }

    /// The variables that the settings add to each hook's environment.
    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.policy.env
    }
}

fn in_layer_order(mut settings: Vec<Arc<Source>>) -> Vec<Arc<Source>> {
    // `managed-settings.json` comes before the drop-ins, which are one level deeper.
    settings.sort_by_cached_key(|source| {
        let Origin { layer, path, .. } = &*source.origin;
        (*layer, path.components().count(), path.clone())
    });
    settings
}
