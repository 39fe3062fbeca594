//! The configuration as far as it is approved.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Gate, Standing};
use crate::Context;
use crate::config::{Config, McpServer, Node, Source};
use crate::hook::{Hook, Layer, LiveOffList, OffList, Skip};

/// A [`Config`] without the project's settings that await approval, and the approvals that decide
/// which of its hooks may run. It is what an engine runs by.
#[derive(Debug)]
pub struct GatedConfig {
    config: Config,
    pub(crate) gate: Gate,
    off_list: LiveOffList,
}

/// The only definitions of an MCP server are in a project that is not approved.
#[derive(Debug, thiserror::Error)]
#[error("the MCP server `{0}` is not approved; review it with `hookwright trust`")]
pub(crate) struct UnapprovedServer(String);

impl GatedConfig {
    /// Reads every layer, and the project's approvals.
    pub fn load(context: &Context) -> Self {
        Self::resolve(context, Config::read_settings(context))
    }

    /// This configuration with one settings file read again, or why that file cannot be used.
    pub(crate) fn reload(&self, context: &Context, changed: &Path) -> Result<Self, String> {
        Ok(Self::resolve(context, self.config.settings_after_change(context, changed)?))
    }

    /// The same settings under the approvals as they are now.
    pub(crate) fn reconsider(&self, context: &Context) -> Self {
        Self::resolve(context, self.config.settings())
    }

    fn resolve(context: &Context, settings: Vec<Arc<Source>>) -> Self {
        let gate = Gate::open(context, &settings);
        let config = Config::resolve(context, settings, &gate.withheld());
        Self { config, gate, off_list: LiveOffList::new(context) }
    }

    /// What the user has switched off, as it is now and not as it was when this was read.
    pub fn off_list(&self) -> Arc<OffList> {
        self.off_list.get()
    }

    /// Why `hook` would not run whatever the input, or `None` if it is active.
    pub fn why_inactive(&self, hook: &Hook) -> Option<Skip> {
        if let Some(forbidden) = self.policy.forbids(hook) {
            return Some(forbidden);
        }
        if let Some(off) = self.off_list().why_off(hook) {
            return Some(off);
        }
        if let Some(fault) = hook.matcher.fault() {
            return Some(Skip::BadMatcher(fault));
        }
        match self.gate.standing(hook, self) {
            Standing::Unapproved => Some(Skip::Unapproved),
            Standing::Changed => Some(Skip::Changed),
            Standing::Approved | Standing::Edited => {
                matches!(hook.origin.layer, Layer::Skill | Layer::Agent).then_some(Skip::Dormant)
            }
        }
    }

    /// The definition that counts for `name`. An unapproved one neither runs nor hides the user's.
    pub(crate) fn mcp_server(
        &self,
        name: &str,
        context: &Context,
    ) -> Result<Option<&McpServer>, UnapprovedServer> {
        let named = || self.mcp_servers(context).iter().filter(|server| server.name == name);
        let first = |standing| named().find(|server| self.gate.server_standing(server) == standing);
        let admitted = first(Standing::Approved).or_else(|| first(Standing::Edited));
        if admitted.is_none() && named().next().is_some() {
            return Err(UnapprovedServer(name.into()));
        }
        Ok(admitted)
    }

    /// The file of the agent with this `name`, if it has hooks. The project's outranks the user's
    /// only once approved.
    pub(crate) fn find_agent(&self, name: &str, context: &Context) -> Option<PathBuf> {
        // A file that is broken or has lost its hooks shows no `name`. It goes by its file name, so
        // that its trouble is reported.
        let named = self.agents(context).filter(|agent| match &agent.root {
            Some(root) => root.get("name").and_then(Node::as_str) == Some(name),
            None => {
                agent.origin.path.file_stem() == Some(name.as_ref())
                    && (agent.failure().is_some() || self.gate.expects_hooks_in(agent))
            }
        });
        let is_approved = |agent: &Source| {
            agent.hooks.iter().any(|hook| self.gate.standing(hook, self) == Standing::Approved)
        };
        named.min_by_key(|agent| !is_approved(agent)).map(|agent| agent.origin.path.clone())
    }
}

impl Deref for GatedConfig {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.config
    }
}
