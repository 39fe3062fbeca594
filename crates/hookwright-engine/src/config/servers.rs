//! Finds the definitions of MCP servers, and applies the settings that forbid some.

use std::sync::Arc;

use hookwright_base::files;
use hookwright_base::text::wildcard_matches;
use serde_json::Value;

use super::layers::global_file;
use super::plugin::MANIFEST;
use super::url_pattern::url_matches;
use super::{Config, Format, Layer, Member, Node, Origin, Plugin, Source, Withheld};
use crate::Context;

/// An MCP server that `mcp_tool` handlers can name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpServer {
    /// Its name. A plugin's server is `plugin:PLUGIN:NAME`.
    pub name: String,
    /// Its entry under `mcpServers`, with variables not yet filled in.
    pub definition: Value,
    /// The file that defines it.
    pub origin: Arc<Origin>,
    /// The line of its entry.
    pub line: usize,
    /// Why Claude Code would not start it, if that is so.
    pub forbidden: Option<&'static str>,
}

/// The settings that say which servers may start, merged over the layers.
#[derive(Clone, Debug, Default)]
pub(super) struct ServerRestrictions {
    /// The servers in `.mcp.json` that the user has turned down.
    turned_down: Vec<String>,
    denied: Vec<Node>,
    /// `None` allows every server, and an empty list none.
    allowed: Option<Vec<Node>>,
    allowed_by_managed: Option<Vec<Node>>,
    only_managed_list_counts: bool,
}

impl ServerRestrictions {
    pub fn add(&mut self, source: &Source, withheld: &Withheld) {
        let is_managed = source.origin.layer == Layer::Managed;
        if let Some(names) = source.get("disabledMcpjsonServers") {
            self.turned_down.extend(names.texts().map(str::to_owned));
        }
        if source.origin.dropped && !is_managed {
            return;
        }
        if let Some(denied) = withheld.admitted(source, "deniedMcpServers") {
            self.denied.extend_from_slice(denied.items());
        }
        if let Some(allowed) = withheld.admitted(source, "allowedMcpServers")
            && allowed.is_list()
        {
            self.allowed.get_or_insert_default().extend_from_slice(allowed.items());
            if is_managed {
                self.allowed_by_managed.get_or_insert_default().extend_from_slice(allowed.items());
            }
        }
        if is_managed && let Some(only) = source.get("allowManagedMcpServersOnly") {
            self.only_managed_list_counts = only.as_bool() != Some(false);
        }
    }

    fn forbid(&self, server: &McpServer) -> Option<&'static str> {
        let keys = ["serverName", "serverCommand", "serverUrl"];
        if self.denied.iter().any(|entry| keys.iter().any(|key| names_server(entry, key, server))) {
            return Some("it is in deniedMcpServers");
        }
        let allowed =
            if self.only_managed_list_counts { &self.allowed_by_managed } else { &self.allowed };
        let allowed = allowed.as_ref()?;
        // Anyone can give a server an allowed name. So once the list has a command or a URL, a name
        // no longer admits a server of that kind.
        let exact =
            if server.definition["url"].is_string() { "serverUrl" } else { "serverCommand" };
        let has_exact = allowed.iter().any(|entry| entry.get(exact).is_some());
        let key = if has_exact { exact } else { "serverName" };
        let is_allowed = allowed.iter().any(|entry| names_server(entry, key, server));
        (!is_allowed).then_some("it is not in allowedMcpServers")
    }
}

/// Whether the field `key` of an entry in a list of servers stands for this one.
fn names_server(entry: &Node, key: &str, server: &McpServer) -> bool {
    let Some(value) = entry.get(key) else { return false };
    let definition = &server.definition;
    match key {
        "serverName" => value.as_str() == Some(&server.name),
        "serverUrl" => match (value.as_str(), definition["url"].as_str()) {
            (Some(pattern), Some(url)) if pattern.contains("://") => url_matches(pattern, url),
            (Some(pattern), Some(url)) => wildcard_matches(pattern, url),
            _ => false,
        },
        _ => {
            let args = definition["args"].as_array().into_iter().flatten();
            let words = [&definition["command"]].into_iter().chain(args);
            words.map(Value::as_str).eq(value.texts().map(Some))
        }
    }
}

impl Config {
    /// Every server of the administrator, the user, the project and the plugins. Of several with one
    /// name, the first that is not forbidden counts.
    pub fn mcp_servers(&self, context: &Context) -> &[McpServer] {
        self.servers.get_or_init(|| self.find_servers(context))
    }

    fn find_servers(&self, context: &Context) -> Vec<McpServer> {
        let read = |layer, path| Source::read(Origin::new(layer, path), Format::Data);
        let managed = read(Layer::Managed, context.managed_dir.join("managed-mcp.json"));
        let user = read(Layer::User, global_file(context));
        let project = read(Layer::Project, context.project.join(".mcp.json"));
        let restrictions = &self.policy.server_restrictions;
        // What the user has set for this project alone.
        let local =
            user.as_ref().and_then(|user| user.get("projects")?.get(context.project.to_str()?));

        let mut servers = Vec::new();
        if let Some(managed) = &managed {
            servers.extend(defined_in(managed, managed.get("mcpServers")));
        }
        if let (Some(user), Some(local)) = (&user, local) {
            servers.extend(defined_in(user, local.get("mcpServers")));
        }
        if let Some(project) = &project {
            let offered = defined_in(project, project.get("mcpServers")).into_iter();
            servers
                .extend(offered.filter(|server| !restrictions.turned_down.contains(&server.name)));
        }
        if let Some(user) = &user {
            servers.extend(defined_in(user, user.get("mcpServers")));
        }
        for plugin in self.plugins() {
            servers.extend(plugin_servers(plugin, "mcpServers", ".mcp.json"));
        }

        let switched_off = local.and_then(|local| local.get("disabledMcpServers"));
        for server in &mut servers {
            let is_managed = server.origin.layer == Layer::Managed;
            server.forbidden = if managed.is_some() && !is_managed {
                Some("only the servers in managed-mcp.json may start")
            } else if self.policy.plugins_only.servers
                && !is_managed
                && server.origin.plugin.is_none()
            {
                Some("managed settings set strictPluginOnlyCustomization")
            } else if switched_off.is_some_and(|list| list.texts().any(|name| name == server.name))
            {
                Some("it is switched off in Claude Code's /mcp")
            } else {
                restrictions.forbid(server)
            };
        }
        servers
    }
}

/// A plugin's language servers, which only Claude Code starts.
pub(crate) fn language_servers(plugin: &Arc<Plugin>) -> Vec<McpServer> {
    plugin_servers(plugin, "lspServers", ".lsp.json")
}

/// The servers that a plugin has under `key` of its manifest, and in its `usual_file` for them.
fn plugin_servers(plugin: &Arc<Plugin>, key: &str, usual_file: &str) -> Vec<McpServer> {
    let read = |path: &str| {
        let path = files::absolute(&plugin.root, path);
        let origin = Origin {
            plugin: Some(plugin.clone()),
            in_project: plugin.in_project,
            ..Origin::new(Layer::Plugin, path)
        };
        Source::read(origin, Format::Data)
    };
    let from_file = |path: &str| match read(path) {
        // A plugin's file may leave out the wrapper.
        Some(file) => defined_in(&file, file.get(key).or(file.root.as_ref())),
        None => Vec::new(),
    };
    let mut servers = Vec::new();
    if let Some(manifest) = read(MANIFEST) {
        for node in manifest.get(key).map_or(&[][..], Node::one_or_many) {
            match node.as_str() {
                Some(path) => servers.extend(from_file(path)),
                None => servers.extend(defined_in(&manifest, Some(node))),
            }
        }
    }
    servers.extend(from_file(usual_file));
    servers
}

fn defined_in(source: &Source, servers: Option<&Node>) -> Vec<McpServer> {
    let members = servers.into_iter().flat_map(Node::members);
    let server = |member: &Member| McpServer {
        name: match &source.origin.plugin {
            Some(plugin) => format!("plugin:{}:{}", plugin.name, member.key),
            None => member.key.clone(),
        },
        definition: member.value.to_value(),
        origin: source.origin.clone(),
        line: source.line(member.key_span.start),
        forbidden: None,
    };
    members.map(server).collect()
}
