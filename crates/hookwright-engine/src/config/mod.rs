//! The loader: settings, plugins, skills and agents, with their positions and problems.
//!
//! Loading never fails. What cannot be used is a [`Problem`] of its [`Source`], so tools that list
//! or check hooks see exactly what the engine sees.

mod components;
mod entries;
mod frontmatter;
mod handler;
mod handler_type;
mod hook;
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
pub use self::handler::{Action, Command, Handler, Http, McpTool, Prompt};
pub use self::handler_type::HandlerType;
pub use self::hook::{Hook, Layer, Origin};
pub use self::layers::settings_files;
pub use self::marketplace::{is_plugin, marketplace_plugins, read_marketplace};
pub use self::node::{Kind, Member, Node, Span};
pub use self::plugin::{Plugin, read_plugin};
pub(crate) use self::policy::Policy;
pub use self::problem::{Fault, Part, Problem};
pub use self::servers::McpServer;
pub use self::source::{Format, Position, Source};
use crate::Context;
use crate::select::Skip;
use crate::trust::{Gate, Standing};

/// The settings and plugins of one context, as they were when read.
#[derive(Debug)]
pub struct Config {
    sources: Vec<Arc<Source>>,
    plugins: Vec<Arc<Plugin>>,
    servers: OnceLock<Vec<McpServer>>,
    pub(crate) policy: Policy,
    pub(crate) gate: Gate,
}

impl Config {
    /// Reads every layer.
    pub fn load(context: &Context) -> Self {
        let read = |(layer, path)| Source::read(Origin::new(layer, path), Format::Settings);
        let settings = settings_files(context).into_iter().filter_map(read);
        Self::resolve(context, settings.chain(layers::read_flag(context)).map(Arc::new).collect())
    }

    /// This configuration with one settings file read again. The others stay as they were, so a
    /// change that was blocked does not come in with a later one.
    ///
    /// A file that no longer parses, such as one half saved, is refused so that its guards stay.
    pub(crate) fn reload(&self, context: &Context, changed: &Path) -> Result<Self, String> {
        let file = settings_files(context).into_iter().find(|(_, path)| path == changed);
        let fresh =
            file.and_then(|(layer, path)| Source::read(Origin::new(layer, path), Format::Settings));
        let unmanaged = fresh.as_ref().filter(|source| source.origin.layer != Layer::Managed);
        if let Some(failure) = unmanaged.and_then(Source::describe_failure) {
            return Err(failure);
        }
        let is_kept = |source: &&Arc<Source>| {
            source.format == Format::Settings
                && (source.origin.path != changed || source.origin.layer == Layer::Flag)
        };
        let kept = self.sources.iter().filter(is_kept).cloned();
        Ok(Self::resolve(context, kept.chain(fresh.map(Arc::new)).collect()))
    }

    /// These settings under the approvals as they are now.
    pub(crate) fn reconsider(&self, context: &Context) -> Self {
        let settings = self.sources.iter().filter(|source| source.format == Format::Settings);
        Self::resolve(context, settings.cloned().collect())
    }

    fn resolve(context: &Context, mut sources: Vec<Arc<Source>>) -> Self {
        // `managed-settings.json` comes before the drop-ins, which are one level deeper.
        sources.sort_by_cached_key(|source| {
            let Origin { layer, path, .. } = &*source.origin;
            (*layer, path.components().count(), path.clone())
        });
        let gate = Gate::open(context, &sources);
        let mut policy = Policy::default();
        sources.iter().for_each(|source| policy.add(source, &gate));
        let loaded = plugin::load(context, &policy);
        sources.extend(loaded.sources.into_iter().map(Arc::new));
        Self { sources, plugins: loaded.plugins, servers: OnceLock::new(), policy, gate }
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

    /// Why `hook` would not run whatever the input, or `None` if it is active.
    pub fn why_inactive(&self, hook: &Hook) -> Option<Skip> {
        let unapproved = || match self.gate.standing(hook, self) {
            Standing::Approved | Standing::Edited => None,
            Standing::Unapproved => Some(Skip::Unapproved),
            Standing::Changed => Some(Skip::Changed),
        };
        let dormant = matches!(hook.origin.layer, Layer::Skill | Layer::Agent);
        (self.policy.forbids(hook))
            .or_else(|| hook.matcher.fault().map(Skip::BadMatcher))
            .or_else(unapproved)
            .or(dormant.then_some(Skip::Dormant))
    }
}
