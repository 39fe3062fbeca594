//! The configuration as far as it is approved.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hookwright_base::sync::lock;

use super::{Gate, Standing};
use crate::Context;
use crate::config::{Config, McpServer, Node, Source};
use crate::event::{Event, Input};
use crate::hook::{Hook, Layer, LiveOffList, OffList, Skip};

/// How many agents of main threads are kept.
const MAIN_AGENTS: usize = 64;

/// A [`Config`] without the project's settings that await approval, and the approvals that decide
/// which of its hooks may run. It is what an engine runs by.
#[derive(Debug)]
pub struct GatedConfig {
    config: Config,
    pub(crate) gate: Gate,
    /// The agents that have run a main thread, by name.
    main_agents: Mutex<HashMap<String, Option<Arc<Source>>>>,
    off_list: LiveOffList,
}

/// Why an MCP server that is defined may not be started.
#[derive(Debug, thiserror::Error)]
pub(crate) enum UnusableServer {
    #[error("the MCP server `{0}` is not approved; review it with `hookwright trust`")]
    Unapproved(String),
    #[error("the MCP server `{0}` is not started: {1}")]
    Forbidden(String, &'static str),
}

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
        Self { config, gate, main_agents: Mutex::default(), off_list: LiveOffList::new(context) }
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

    /// Whether a setting of a file that runs a command, such as `apiKeyHelper`, may be used now.
    pub fn approved_setting(&self, source: &Source, name: &str) -> bool {
        self.gate.approves_setting(source, name)
    }

    /// The definition that counts for `name`. An unapproved one neither runs nor hides the user's.
    pub(crate) fn mcp_server(
        &self,
        name: &str,
        context: &Context,
    ) -> Result<Option<&McpServer>, UnusableServer> {
        let named = || self.mcp_servers(context).iter().filter(|server| server.name == name);
        let allowed = || named().filter(|server| server.forbidden.is_none());
        for standing in [Standing::Approved, Standing::Edited] {
            if let Some(server) =
                allowed().find(|server| self.gate.server_standing(server) == standing)
            {
                return Ok(Some(server));
            }
        }
        if allowed().next().is_some() {
            return Err(UnusableServer::Unapproved(name.into()));
        }
        match named().find_map(|server| server.forbidden) {
            Some(why) => Err(UnusableServer::Forbidden(name.into(), why)),
            None => Ok(None),
        }
    }

    /// The file of the agent with this `name`, if it has hooks.
    pub(crate) fn find_agent(&self, name: &str, context: &Context) -> Option<PathBuf> {
        self.read_agent(name, context).map(|agent| agent.origin.path.clone())
    }

    /// The agent that runs the main thread of this input's session, if there is one with hooks.
    ///
    /// No event announces it. It shows as an `agent_type` that comes with no `agent_id`.
    pub(crate) fn main_agent(&self, input: &Input, context: &Context) -> Option<Arc<Source>> {
        let name = input.text("agent_type")?;
        let is_about_subagent = matches!(input.event(), Event::SubagentStart | Event::SubagentStop);
        if is_about_subagent || input.text("agent_id").is_some() {
            return None;
        }
        let mut kept = lock(&self.main_agents);
        if kept.len() == MAIN_AGENTS {
            kept.clear();
        }
        let read = || Some(Arc::new(self.read_agent(name, context)?.on_main_thread()));
        kept.entry(name.to_owned()).or_insert_with(read).clone()
    }

    /// Of several agents with one name, the project's outranks the user's only once approved.
    fn read_agent(&self, name: &str, context: &Context) -> Option<Source> {
        // A file that is broken or has lost its hooks shows no `name`. It goes by its file name, so
        // that its trouble is reported.
        let named = self.agents(context).into_iter().filter(|agent| match &agent.root {
            Some(root) => root.get("name").and_then(Node::as_str) == Some(name),
            None => {
                agent.origin.path.file_stem() == Some(name.as_ref())
                    && (agent.failure().is_some() || self.gate.expects_hooks_in(agent))
            }
        });
        let is_approved = |agent: &Source| {
            agent.hooks.iter().any(|hook| self.gate.standing(hook, self) == Standing::Approved)
        };
        named.min_by_key(|agent| !is_approved(agent))
    }
}

impl Deref for GatedConfig {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.config
    }
}
