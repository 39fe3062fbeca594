//! The settings that govern hooks, merged over the layers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use super::plugin::MarketplaceRestrictions;
use super::servers::ServerRestrictions;
use super::url_pattern::url_matches;
use super::{Action, HandlerType, Hook, Layer, Member, Node, Origin, Source};
use crate::Context;
use crate::hook::Skip;

/// The variables with which Claude Code starts with none but the managed hooks.
const MANAGED_ONLY_MODES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];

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

    /// A setting of a file, unless it awaits approval.
    pub fn admitted<'a>(&self, source: &'a Source, name: &str) -> Option<&'a Node> {
        let value = source.get(name)?;
        self.admits(source, name).then_some(value)
    }
}

/// The entry of `enabledPlugins` that counts for one plugin.
#[derive(Clone, Debug)]
pub(crate) struct PluginChoice {
    pub id: String,
    pub is_enabled: bool,
    pub by: Arc<Origin>,
}

/// An entry of `extraKnownMarketplaces`.
#[derive(Clone, Debug)]
pub(super) struct DeclaredMarketplace {
    pub source: Node,
    pub in_project: bool,
}

/// What `strictPluginOnlyCustomization` leaves to plugins and the administrator.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PluginsOnly {
    pub hooks: bool,
    pub skills: bool,
    pub servers: bool,
}

/// What the settings files say about all hooks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Variables added to each hook's environment.
    pub env: BTreeMap<String, String>,
    /// The variables that headers may use, if that is restricted.
    pub header_variables: Option<Vec<String>>,
    pub(super) plugin_options: BTreeMap<String, Vec<(String, String)>>,
    pub(super) marketplaces: BTreeMap<String, DeclaredMarketplace>,
    pub(super) marketplace_restrictions: MarketplaceRestrictions,
    pub(super) server_restrictions: ServerRestrictions,
    pub(super) plugins_only: PluginsOnly,
    /// `env` without the project's part.
    users_env: BTreeMap<String, String>,
    /// In the order that the plugins were first named.
    plugin_choices: Vec<PluginChoice>,
    urls: Option<Vec<String>>,
    pub disabled_by: Option<Arc<Origin>>,
    managed_only: bool,
    /// The one of [`MANAGED_ONLY_MODES`] that is on.
    mode: Option<&'static str>,
}

impl Policy {
    /// Merges settings files that are in the order of their layers.
    pub fn merge(settings: &[Arc<Source>], withheld: &Withheld, context: &Context) -> Self {
        let mut policy = Self::default();
        for source in settings {
            policy.add(source, withheld);
        }
        policy.mode = MANAGED_ONLY_MODES.into_iter().find(|name| policy.is_on(name, context));
        policy
    }

    /// Adds the next layer. A file that Claude Code drops may restrict, but switches nothing off.
    fn add(&mut self, source: &Source, withheld: &Withheld) {
        let origin = &source.origin;
        if let Some(env) = withheld.admitted(source, "env") {
            self.add_env(env, origin);
        }
        extend_allowed(&mut self.urls, withheld.admitted(source, "allowedHttpHookUrls"));
        let header_variables = withheld.admitted(source, "httpHookAllowedEnvVars");
        extend_allowed(&mut self.header_variables, header_variables);
        match withheld.admitted(source, "disableAllHooks").and_then(Node::as_bool) {
            _ if origin.dropped => {}
            Some(true) if self.disabled_by.is_none() || origin.layer == Layer::Managed => {
                self.disabled_by = Some(origin.clone());
            }
            // The shared file of a project cannot undo the user's `true`.
            Some(false) if origin.layer != Layer::Project => self.disabled_by = None,
            _ => {}
        }
        self.add_plugin_choices(source, withheld);
        self.add_plugin_settings(source);
        self.server_restrictions.add(source, withheld);
        if origin.layer == Layer::Managed {
            self.add_restrictions(source);
        }
    }

    fn add_env(&mut self, env: &Node, origin: &Origin) {
        for Member { key, value, .. } in env.members() {
            let is_users_alone =
                matches!(key.as_str(), "CLAUDE_CONFIG_DIR" | "HOME" | "TMPDIR" | "XDG_CONFIG_HOME");
            if !origin.in_project {
                self.users_env.insert(key.clone(), value.to_variable());
            } else if is_users_alone {
                continue;
            }
            self.env.insert(key.clone(), value.to_variable());
        }
    }

    fn add_plugin_choices(&mut self, source: &Source, withheld: &Withheld) {
        for Member { key: id, value, .. } in source.members_of("enabledPlugins") {
            if !withheld.admits(source, &format!("enabledPlugins.{id}")) {
                continue;
            }
            let is_enabled = value.as_bool() != Some(false);
            let choice = PluginChoice { id: id.clone(), is_enabled, by: source.origin.clone() };
            let earlier = self.plugin_choices.iter_mut().find(|earlier| earlier.id == *id);
            let is_enabled_already = earlier.as_ref().is_some_and(|earlier| earlier.is_enabled);
            if source.origin.dropped && (!is_enabled || is_enabled_already) {
                continue;
            }
            match earlier {
                Some(earlier) => *earlier = choice,
                None => self.plugin_choices.push(choice),
            }
        }
    }

    fn add_plugin_settings(&mut self, source: &Source) {
        let in_project = source.origin.in_project;
        let declared =
            source.get("extraKnownMarketplaces").or(source.get("additionalMarketplaces"));
        for Member { key: name, value, .. } in declared.into_iter().flat_map(Node::members) {
            // A project must not point a marketplace of the user's somewhere else.
            let is_users = self.marketplaces.get(name).is_some_and(|earlier| !earlier.in_project);
            if let Some(source) = value.get("source")
                && !(in_project && is_users)
            {
                let marketplace = DeclaredMarketplace { source: source.clone(), in_project };
                self.marketplaces.insert(name.clone(), marketplace);
            }
        }
        // Options end up in commands, so Claude Code takes none from a project.
        if in_project {
            return;
        }
        for plugin in source.members_of("pluginConfigs") {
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
            let locks =
                |part| locked.as_bool() == Some(true) || locked.texts().any(|name| name == part);
            self.plugins_only = PluginsOnly {
                hooks: locks("hooks"),
                skills: locks("skills"),
                servers: locks("mcp"),
            };
        }
        self.marketplace_restrictions.add(source);
    }

    pub fn plugin_choice(&self, id: &str) -> Option<&PluginChoice> {
        self.plugin_choices.iter().find(|choice| choice.id == id)
    }

    pub fn enabled_plugins(&self) -> impl Iterator<Item = &PluginChoice> {
        self.plugin_choices.iter().filter(|choice| choice.is_enabled)
    }

    /// A variable as it is without the project's `env`, which cannot set those that steer Claude Code.
    pub fn users_variable<'a>(&'a self, name: &str, context: &'a Context) -> Option<&'a str> {
        self.users_env.get(name).map(String::as_str).or_else(|| context.var(name))
    }

    /// Whether such a variable is set to something that Claude Code takes for yes.
    pub fn is_on(&self, name: &str, context: &Context) -> bool {
        self.users_variable(name, context).is_some_and(|value| {
            matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes" | "on")
        })
    }

    /// Why no input at all would run `hook`, if that is so.
    pub fn forbids(&self, hook: &Hook) -> Option<Skip> {
        if hook.handler.action.kind() == HandlerType::Function {
            return None;
        }
        self.switches_off(&hook.origin).or_else(|| defect(hook)).or_else(|| self.refuses_url(hook))
    }

    /// The setting that switches off every hook of a file, if there is one.
    pub fn switches_off(&self, origin: &Origin) -> Option<Skip> {
        let is_managed = origin.layer == Layer::Managed;
        let is_administrators =
            is_managed || origin.plugin.as_ref().is_some_and(|plugin| plugin.managed);
        if let Some(by) = &self.disabled_by
            && (by.layer == Layer::Managed || !is_administrators)
        {
            return Some(Skip::Disabled(by.clone()));
        }
        if let Some(variable) = self.mode
            && !is_managed
        {
            return Some(Skip::Mode(variable));
        }
        if self.managed_only && !is_administrators {
            return Some(Skip::ManagedOnly);
        }
        if self.plugins_only.hooks && !is_managed && origin.plugin.is_none() {
            return Some(Skip::PluginsOnly);
        }
        None
    }

    /// A handler that blocks on failure is selected even if its URL is not allowed, and then fails.
    pub fn refuses_url(&self, hook: &Hook) -> Option<Skip> {
        let Action::Http(http) = &hook.handler.action else { return None };
        (!hook.handler.blocks_on_failure && !self.allows_url(&http.url))
            .then_some(Skip::UrlNotAllowed)
    }

    /// Whether an http handler may post there.
    pub fn allows_url(&self, url: &str) -> bool {
        let Some(patterns) = &self.urls else { return true };
        patterns.iter().any(|pattern| url_matches(pattern, url))
    }
}

/// What keeps a hook from running whatever the settings say.
fn defect(hook: &Hook) -> Option<Skip> {
    let Hook { origin, handler, event, .. } = hook;
    if let Some(plugin) = &origin.plugin {
        if plugin.not_loaded.is_some() {
            return Some(Skip::PluginNotLoaded);
        }
        if origin.layer == Layer::Skill && !origin.path.ends_with("SKILL.md") {
            return Some(Skip::InPluginCommand);
        }
        if origin.layer == Layer::Plugin
            && let Some(entry) = &plugin.entry_hooks
            && entry.events.contains(event)
            && origin.path != entry.file
        {
            return Some(Skip::ReplacedByMarketplace);
        }
    }
    if !event.spec().types.contains(&handler.action.kind()) {
        return Some(Skip::TypeNotOnEvent);
    }
    if handler.rule.is_some() && !event.spec().is_tool_event() {
        return Some(Skip::RuleNotOnEvent);
    }
    match &handler.action {
        Action::Http(http) if Url::parse(&http.url).is_err() => Some(Skip::BadUrl),
        _ => None,
    }
}

/// A list restricts as soon as one layer has it, even empty, and the layers' entries add up.
fn extend_allowed(allowed: &mut Option<Vec<String>>, more: Option<&Node>) {
    if let Some(more) = more
        && more.is_list()
    {
        allowed.get_or_insert_default().extend(more.texts().map(str::to_owned));
    }
}
