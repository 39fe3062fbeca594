//! The requests about what the client loads: its plugins and its settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_engine::Context;
use hookwright_engine::config::{Layer, Plugin};
use hookwright_engine::trust::Review;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::claude::arrangement::ClientLayer;
use crate::claude::division;

#[derive(Deserialize)]
pub struct PluginParams {
    id: String,
    root: PathBuf,
    hooks: Vec<Value>,
    /// Absent where the client keeps its settings from the mod, and so will not take the relay.
    layers: Option<Vec<ClientLayer>>,
}

#[derive(Deserialize)]
pub struct SettingsParams {
    layers: Vec<ClientLayer>,
    #[serde(default)]
    hooks: Value,
    /// Whether the mod has asked for this reading, which the client is then sure to take up.
    #[serde(default)]
    is_reread: bool,
}

impl Server {
    pub(super) fn judge_plugin(&self, plugin: &PluginParams) -> Value {
        self.learn_plugin(plugin);
        let engine = self.engine();
        let config = engine.config();
        let survey = self.survey();
        let mut arrangement = self.arrangement.borrow_mut();
        arrangement.refused_plugins.retain(|root| *root != plugin.root);
        let known = config.plugins().find(|known| known.root == plugin.root);
        if awaits_approval(plugin, known.is_some(), &survey) {
            arrangement.refused_plugins.push(plugin.root.clone());
            let reason = "it awaits approval; review it with `hookwright trust`";
            return json!({"refuse": reason, "arrangement": *arrangement});
        }
        let can_relay = plugin.layers.is_some() && arrangement.relay.is_some();
        let keep = division::divide_plugin(
            &plugin.root,
            &plugin.hooks,
            can_relay,
            &config,
            &mut arrangement,
        );
        let is_off =
            known.is_some_and(|known| config.off_list().has_plugin(known, known.in_project));
        json!({"keep": keep, "keep_modules": !is_off, "arrangement": *arrangement})
    }

    /// Has the engine read the settings and plugins that only the client's flags name.
    fn learn_plugin(&self, plugin: &PluginParams) {
        let mut arrangement = self.arrangement.borrow_mut();
        let before = (arrangement.flag_settings.clone(), arrangement.plugin_dirs.len());
        if let Some(layers) = &plugin.layers {
            arrangement.learn_layers(layers);
        }
        if plugin.id.ends_with("@inline") && !arrangement.plugin_dirs.contains(&plugin.root) {
            arrangement.plugin_dirs.push(plugin.root.clone());
        }
        if before != (arrangement.flag_settings.clone(), arrangement.plugin_dirs.len()) {
            self.engine.take();
        }
    }

    pub(super) fn divide_settings(&self, params: &SettingsParams) -> Value {
        self.arrangement.borrow_mut().learn_layers(&params.layers);
        self.engine.take();
        let engine = self.engine();
        let config = engine.config();
        let mut arrangement = self.arrangement.borrow_mut();
        arrangement.is_taken_up |= params.is_reread;
        let lists = division::divide_settings(
            &params.hooks,
            &params.layers,
            &config,
            engine.context(),
            &mut arrangement,
        );
        // Every session that reads a file notices a touch, so the one with the fewest is chosen.
        let file: Option<&Path> = [Layer::Local, Layer::Project, Layer::User]
            .into_iter()
            .filter(|layer| arrangement.has_layer(*layer))
            .find_map(|layer| config.sources().iter().find(|source| source.origin.layer == layer))
            .map(|source| source.origin.path.as_path());
        // A project can set this while the session runs, to be rid of the user's own guards.
        // The engine ignores it until it is approved.
        let disabling: Vec<_> = params
            .layers
            .iter()
            .filter(|layer| layer.settings["disableAllHooks"] == true)
            .collect();
        let keep_hooks_on = !disabling.is_empty()
            && disabling.iter().all(|layer| layer.is_projects())
            && !config.disables_all_hooks();
        let mut result = json!(lists);
        result["keep_hooks_on"] = keep_hooks_on.into();
        result["file"] = json!(file.map(Path::to_string_lossy));
        result["url"] = json!(arrangement.relay.as_ref().map(|address| address.url()));
        result["arrangement"] = json!(*arrangement);
        result
    }
}

/// Whether a plugin came with the project, or only the project enables it, and that is not approved.
fn awaits_approval(plugin: &PluginParams, is_known: bool, context: &Context) -> bool {
    let in_project = context.is_in_project(&plugin.root);
    if is_known {
        let is_this = |other: &Arc<Plugin>| other.root == plugin.root;
        return in_project && Review::new(context).unapproved_plugins().iter().any(is_this);
    }
    // The engine leaves out a plugin that only an unapproved setting enables.
    let enables = |layer: &ClientLayer| {
        layer.is_projects() && layer.settings["enabledPlugins"].get(&plugin.id).is_some()
    };
    (in_project || plugin.layers.iter().flatten().any(enables))
        && !division::is_all_approved(context)
}
