//! The settings that govern hooks, merged over the layers.

use std::collections::BTreeMap;
use std::sync::Arc;

use hookwright_shell::lists;
use url::{Position, Url};

use super::{Action, HandlerType, Hook, Layer, Node, Origin, Source};
use crate::select::Skip;
use crate::text::wildcard_matches;
use crate::trust::Gate;

/// The variables that a project's settings cannot set.
const USERS_OWN: &str = "CLAUDE_CONFIG_DIR HOME TMPDIR XDG_CONFIG_HOME";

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
    pub fn add(&mut self, source: &Source, gate: &Gate) {
        let origin = &source.origin;
        let members = |key| source.get(key).into_iter().flat_map(Node::members);
        let admitted = |key| source.get(key).filter(|_| gate.admits(source, key));
        let switch = |key| admitted(key).and_then(Node::as_bool);
        let extend = |list: &mut Option<Vec<String>>, key| {
            if let Some(more) = admitted(key).filter(|more| more.is_list()) {
                list.get_or_insert_default().extend(more.texts().map(str::to_owned));
            }
        };
        let env = admitted("env").into_iter().flat_map(Node::members);
        let is_projects = matches!(origin.layer, Layer::Project | Layer::Local);
        let env = env.filter(|it| !(is_projects && lists(USERS_OWN, &it.key)));
        self.env.extend(env.map(|it| (it.key.clone(), it.value.to_variable())));
        extend(&mut self.urls, "allowedHttpHookUrls");
        extend(&mut self.header_variables, "httpHookAllowedEnvVars");
        let turned_down = source.get("disabledMcpjsonServers").into_iter().flat_map(Node::texts);
        self.disabled_servers.extend(turned_down.map(str::to_owned));
        match switch("disableAllHooks").filter(|_| !origin.dropped) {
            Some(true) if self.disabled_by.is_none() || origin.layer == Layer::Managed => {
                self.disabled_by = Some(origin.clone());
            }
            Some(false) if origin.layer != Layer::Project => self.disabled_by = None,
            _ => {}
        }
        for plugin in members("enabledPlugins") {
            if gate.admits(source, &format!("enabledPlugins.{}", plugin.key)) {
                self.enable(&plugin.key, plugin.value.as_bool() != Some(false), origin);
            }
        }
        if !origin.in_project {
            for plugin in members("pluginConfigs") {
                let options = plugin.value.get("options").into_iter().flat_map(Node::members);
                let known = self.plugin_options.entry(plugin.key.clone()).or_default();
                known
                    .extend(options.map(|option| (option.key.clone(), option.value.to_variable())));
            }
        }
        if origin.layer == Layer::Managed {
            if let Some(only) = source.get("allowManagedHooksOnly") {
                // A mistyped value restricts.
                self.managed_only = !matches!(only.to_variable().as_str(), "false" | "null");
            }
            if let Some(locked) = source.get("strictPluginOnlyCustomization") {
                self.plugins_only =
                    locked.as_bool() == Some(true) || locked.texts().any(|it| it == "hooks");
            }
        }
    }

    fn enable(&mut self, id: &str, enabled: bool, origin: &Arc<Origin>) {
        match self.plugins.iter().position(|(known, _)| known == id) {
            None if enabled => self.plugins.push((id.into(), origin.clone())),
            Some(index) if !origin.dropped && enabled => self.plugins[index].1 = origin.clone(),
            Some(index) if !origin.dropped => drop(self.plugins.remove(index)),
            _ => {}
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

/// A wildcard in the host stays in the host: `https://*.a.test/*` is not `https://b.test/.a.test/`.
///
/// The URL is taken as it will be requested, without `..` or a fragment. A pattern with no path allows any.
fn url_matches(pattern: &str, url: &str) -> bool {
    let (Some((scheme, rest)), Ok(url)) = (pattern.split_once("://"), Url::parse(url)) else {
        return pattern == "*";
    };
    let (site_pattern, path_pattern) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let site = &url[Position::BeforeUsername..Position::BeforePath];
    let host = &url[Position::BeforeUsername..Position::AfterHost];
    let with_port = url.port_or_known_default().map(|port| format!("{host}:{port}"));
    let fits =
        |pattern: &str, text: &str| wildcard_matches(&pattern.to_lowercase(), &text.to_lowercase());
    let hides_host = site.contains('@') && !site_pattern.contains('@');
    !hides_host
        && fits(scheme, url.scheme())
        && (fits(site_pattern, site) || with_port.is_some_and(|site| fits(site_pattern, &site)))
        && (path_pattern.is_empty()
            || wildcard_matches(path_pattern, &url[Position::BeforePath..Position::AfterQuery]))
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn a_wildcard_cannot_move_the_host() {
        assert!(url_matches("https://*.a.test/*", "https://hooks.A.test/x"));
        assert!(url_matches("http://localhost:*", "http://localhost:8080/x"));
        assert!(url_matches("*", "http://b.test/"));
        assert!(url_matches("https://a.test:443", "https://a.test/x#y"));
        assert!(!url_matches("https://a.test/x/*", "https://a.test/x/%2e%2e/y"));
        assert!(!url_matches("https://*.a.test/*", "https://b.test/.a.test/"));
        assert!(!url_matches("http://localhost:*", "http://localhost:1@b.test/"));
    }
}
