//! The settings that govern hooks, merged over the layers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use hookwright_code::shell::lists;
use url::Url;

use super::url_pattern::url_matches;
use super::{Action, HandlerType, Hook, Layer, Member, Node, Origin, Source};
use crate::hook::Skip;

/// The variables that a project's settings cannot set.
const USERS_OWN: &str = "CLAUDE_CONFIG_DIR HOME TMPDIR XDG_CONFIG_HOME";

/// The project's settings that must not count, because they await approval.
#[derive(Clone, Debug, Default)]
pub(crate) struct Withheld {
    /// Whether its `env` is one. That is approved as a whole, over the project and local layers.
    pub env: bool,
    /// The others, by file and name. An entry of `enabledPlugins` is `enabledPlugins.ID`.
    pub settings: BTreeSet<(PathBuf, String)>,
}

impl Withheld {
    /// Whether the setting `name` of a file counts.
    fn admits(&self, source: &Source, name: &str) -> bool {
        if !source.origin.in_project {
            return true;
        }
        match name {
            "env" => !self.env,
            _ => !self.settings.contains(&(source.origin.path.clone(), name.into())),
        }
    }
}

/// What the settings files say about all hooks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Variables added to each hook's environment.
    pub env: BTreeMap<String, String>,
    /// The variables that headers may use, if that is restricted.
    pub header_variables: Option<Vec<String>>,
    /// The enabled plugins, each with the file that enables it.
    pub plugins: Vec<(String, Arc<Origin>)>,
    pub plugin_options: BTreeMap<String, Vec<(String, String)>>,
    /// The servers in `.mcp.json` that the user has turned down.
    pub disabled_servers: Vec<String>,
    urls: Option<Vec<String>>,
    disabled_by: Option<Arc<Origin>>,
    managed_only: bool,
    plugins_only: bool,
}

impl Policy {
    /// Adds the next layer. A file that Claude Code drops may restrict, but switches nothing off.
    pub fn add(&mut self, source: &Source, withheld: &Withheld) {
        let origin = &source.origin;
        let admitted = |key| source.get(key).filter(|_| withheld.admits(source, key));
        let is_projects = matches!(origin.layer, Layer::Project | Layer::Local);
        for variable in admitted("env").into_iter().flat_map(Node::members) {
            if !(is_projects && lists(USERS_OWN, &variable.key)) {
                self.env.insert(variable.key.clone(), variable.value.to_variable());
            }
        }
        extend_allowed(&mut self.urls, admitted("allowedHttpHookUrls"));
        extend_allowed(&mut self.header_variables, admitted("httpHookAllowedEnvVars"));
        let turned_down = source.get("disabledMcpjsonServers").into_iter().flat_map(Node::texts);
        self.disabled_servers.extend(turned_down.map(str::to_owned));
        match admitted("disableAllHooks").and_then(Node::as_bool).filter(|_| !origin.dropped) {
            Some(true) if self.disabled_by.is_none() || origin.layer == Layer::Managed => {
                self.disabled_by = Some(origin.clone());
            }
            Some(false) if origin.layer != Layer::Project => self.disabled_by = None,
            _ => {}
        }
        self.add_plugins(source, withheld);
        if origin.layer == Layer::Managed {
            self.add_restrictions(source);
        }
    }

    fn add_plugins(&mut self, source: &Source, withheld: &Withheld) {
        let origin = &source.origin;
        let members = |key| source.get(key).into_iter().flat_map(Node::members);
        for Member { key: id, value, .. } in members("enabledPlugins") {
            if !withheld.admits(source, &format!("enabledPlugins.{id}")) {
                continue;
            }
            let enabled = value.as_bool() != Some(false);
            match self.plugins.iter().position(|(known, _)| known == id) {
                None if enabled => self.plugins.push((id.clone(), origin.clone())),
                Some(index) if !origin.dropped && enabled => self.plugins[index].1 = origin.clone(),
                Some(index) if !origin.dropped => drop(self.plugins.remove(index)),
                _ => {}
            }
        }
        for plugin in members("pluginConfigs").filter(|_| !origin.in_project) {
            let options = plugin.value.get("options").into_iter().flat_map(Node::members);
            let options = options.map(|option| (option.key.clone(), option.value.to_variable()));
            self.plugin_options.entry(plugin.key.clone()).or_default().extend(options);
        }
    }

    /// The settings that count only in a managed file.
    fn add_restrictions(&mut self, source: &Source) {
        if let Some(only) = source.get("allowManagedHooksOnly") {
            // A mistyped value restricts.
            self.managed_only = !matches!(only.to_variable().as_str(), "false" | "null");
        }
        if let Some(locked) = source.get("strictPluginOnlyCustomization") {
            self.plugins_only =
                locked.as_bool() == Some(true) || locked.texts().any(|it| it == "hooks");
        }
    }

    /// Why no input at all would run `hook`, if that is so.
    pub fn forbids(&self, hook: &Hook) -> Option<Skip> {
        let Hook { origin, handler, event, .. } = hook;
        let kind = handler.action.kind();
        if kind == HandlerType::Function {
            return None;
        }
        let is_managed = origin.layer == Layer::Managed;
        let is_vouched = is_managed || origin.plugin.as_ref().is_some_and(|plugin| plugin.managed);
        let disabled_by = self.disabled_by.as_ref();
        if let Some(by) = disabled_by.filter(|by| !is_vouched || by.layer == Layer::Managed) {
            Some(Skip::Disabled(by.clone()))
        } else if self.managed_only && !is_vouched {
            Some(Skip::ManagedOnly)
        } else if self.plugins_only && !is_managed && origin.plugin.is_none() {
            Some(Skip::PluginsOnly)
        } else if !event.spec().types.contains(&kind) {
            Some(Skip::TypeNotOnEvent)
        } else if handler.rule.is_some() && !event.spec().is_tool_event() {
            Some(Skip::RuleNotOnEvent)
        } else if matches!(&handler.action, Action::Http(http) if Url::parse(&http.url).is_err()) {
            Some(Skip::BadUrl)
        } else if matches!(&handler.action, Action::Http(http) if !self.allows_url(&http.url))
            && !handler.blocks_on_failure
        {
            Some(Skip::UrlNotAllowed)
        } else {
            None
        }
    }

    /// Whether an http handler may post there. One that blocks on failure is selected even if not, and fails.
    pub fn allows_url(&self, url: &str) -> bool {
        self.urls.as_ref().is_none_or(|allowed| allowed.iter().any(|it| url_matches(it, url)))
    }
}

/// A list restricts as soon as one layer has it, even empty, and the layers' entries add up.
fn extend_allowed(allowed: &mut Option<Vec<String>>, more: Option<&Node>) {
    if let Some(more) = more.filter(|more| more.is_list()) {
        allowed.get_or_insert_default().extend(more.texts().map(str::to_owned));
    }
}
