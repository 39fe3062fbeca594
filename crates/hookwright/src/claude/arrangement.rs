//! What the client has told the server, and who has been given each hook.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hookwright_engine::Context;
use hookwright_engine::config::{Action, Hook, Layer};
use hookwright_engine::select::{Rule, Skip};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::relay::Address;

/// Set by `hookwright claude` when it has told the client not to load the project's settings, so
/// that the hooks in them which are approved still run.
pub const PROJECT_LEFT_OUT: &str = "HOOKWRIGHT_PROJECT_LEFT_OUT";

/// All that a server needs to carry on where another stopped. The mod keeps a copy.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arrangement {
    /// Where the client reaches the server, unless it cannot.
    pub relay: Option<Address>,
    /// The client's `--settings`, as JSON.
    pub flag_settings: Option<String>,
    /// The client's `--plugin-dir` directories.
    pub plugin_dirs: Vec<PathBuf>,
    /// The layers that the client has loaded, by its names for them, once it has said.
    pub layers: Option<Vec<String>>,
    /// Who runs the hooks of the settings files.
    pub settings: BTreeMap<Identity, Runner>,
    /// Whether the client is known to have taken up a list of ours. It starts with that of the
    /// files, and does not wait for a mod to change it.
    pub is_taken_up: bool,
    /// Who ran those hooks before the latest change, and when that was.
    #[serde(skip)]
    pub replaced: Option<(Instant, BTreeMap<Identity, Runner>)>,
    /// Who runs the plugins' hooks. This is decided once, when a plugin loads.
    pub plugins: BTreeMap<Identity, Runner>,
    /// The plugins that were kept from loading because they await approval.
    pub refused_plugins: Vec<PathBuf>,
}

/// Who has been given a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runner {
    /// The server, which decides at each event whether it may run.
    Server,
    /// The client, which runs it without asking.
    Client,
    /// It is off the client's list, since it may not run for now.
    Nobody,
}

/// What one settings file of the client holds.
#[derive(Debug, Deserialize)]
pub struct ClientLayer {
    pub source: String,
    pub settings: Value,
}

impl ClientLayer {
    pub fn is_projects(&self) -> bool {
        matches!(self.source.as_str(), "project" | "local")
    }
}

/// What hooks have in common if only one of them runs. They must all have the same [`Runner`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity(String);

impl Identity {
    pub fn of(hook: &Hook) -> Self {
        let action = &hook.handler.action;
        let target = match action {
            Action::Command(command) => json!([command.command, command.args]),
            _ => json!(action.to_string()),
        };
        let event = hook.event.name();
        let kind = action.kind().to_string();
        match &hook.origin.plugin {
            // The client does not show the `if` of a plugin's hook.
            Some(plugin) => Self::in_plugin(&plugin.root, event, &kind, &target),
            None => {
                let rule = hook.handler.rule.as_ref().map(Rule::as_str);
                Self(json!([event, kind, target, rule]).to_string())
            }
        }
    }

    /// The identity of an entry in the client's list of what a plugin provides.
    pub fn of_entry(root: &Path, entry: &Value) -> Self {
        let text = |key: &str| entry[key].as_str().unwrap_or_default();
        let target = match text("type") {
            "command" => json!([entry["command"], entry["args"]]),
            "http" => json!(text("url")),
            "mcp_tool" => json!(format!("{}: {}", text("server"), text("tool"))),
            _ => json!(text("prompt")),
        };
        Self::in_plugin(root, text("event"), text("type"), &target)
    }

    fn in_plugin(root: &Path, event: &str, kind: &str, target: &Value) -> Self {
        Self(json!([root.to_string_lossy(), event, kind, target]).to_string())
    }
}

impl Arrangement {
    /// Takes note of the settings that the client has loaded.
    pub fn learn_layers(&mut self, layers: &[ClientLayer]) {
        self.layers = Some(layers.iter().map(|layer| layer.source.clone()).collect());
        let flag = layers.iter().find(|layer| layer.source == "flag");
        // With its sandbox on, the client sends `http` hooks through a proxy that refuses this one.
        let sandboxing =
            layers.iter().rev().find_map(|layer| layer.settings["sandbox"]["enabled"].as_bool());
        if sandboxing == Some(true) {
            self.relay = None;
        }
        self.flag_settings = flag.map(|layer| layer.settings.to_string());
    }

    /// Who has been given `hook`, or `None` if the client does not load it at all.
    pub fn runner(&self, hook: &Hook) -> Option<Runner> {
        let origin = &hook.origin;
        match origin.layer {
            // A mod has no say in the managed hooks.
            Layer::Managed | Layer::Host => None,
            // The client takes these up by itself when their skill or agent starts.
            Layer::Skill | Layer::Agent => Some(Runner::Client),
            Layer::Plugin => {
                let root = &origin.plugin.as_ref()?.root;
                if self.refused_plugins.contains(root) {
                    return None;
                }
                // The mod is not asked about a plugin that loads before it.
                Some(self.plugins.get(&Identity::of(hook)).copied().unwrap_or(Runner::Client))
            }
            Layer::User | Layer::Project | Layer::Local | Layer::Flag => {
                self.settings.get(&Identity::of(hook)).copied()
            }
        }
    }

    /// Whether the client has loaded the settings of this layer. In doubt it has.
    pub fn has_layer(&self, layer: Layer) -> bool {
        self.layers.as_ref().is_none_or(|layers| layers.contains(&layer.to_string()))
    }
}

/// Whether a hook should run although the client does not know of it: its file has a typo that
/// makes the client drop it, or `hookwright claude` has kept the project's settings out.
pub fn is_rescued(hook: &Hook, context: &Context) -> bool {
    let is_projects = matches!(hook.origin.layer, Layer::Project | Layer::Local);
    hook.origin.dropped || is_projects && context.var(PROJECT_LEFT_OUT).is_some()
}

/// Whether this is a reason not to run a hook that only hookwright knows of.
pub fn is_our_objection(skip: &Skip) -> bool {
    skip.awaits_approval() || matches!(skip, Skip::SwitchedOff { .. })
}
