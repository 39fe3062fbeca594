//! Finds the definitions of MCP servers.

use std::sync::Arc;

use serde_json::Value;

use super::plugin::{MANIFEST, one_or_many};
use super::{Config, Format, Layer, Node, Origin, Plugin, Source};
use crate::Context;
use hookwright_base::files;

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
}

impl Config {
    /// Every server of the user, the project and the plugins. Of several with one name, the first counts.
    pub fn mcp_servers(&self, context: &Context) -> &[McpServer] {
        self.servers.get_or_init(|| self.find_servers(context))
    }

    fn find_servers(&self, context: &Context) -> Vec<McpServer> {
        let moved = context.var("CLAUDE_CONFIG_DIR").is_some_and(|path| !path.is_empty());
        let directory = if moved { &context.config_dir } else { &context.home };
        let user =
            Source::read(Origin::new(Layer::User, directory.join(".claude.json")), Format::Data);
        let project = Source::read(
            Origin::new(Layer::Project, context.project.join(".mcp.json")),
            Format::Data,
        );
        let mut servers = Vec::new();
        if let Some(user) = &user {
            let own =
                user.get("projects").and_then(|all| all.get(&context.project.to_string_lossy()));
            servers.extend(named(user, own.and_then(|own| own.get("mcpServers"))));
        }
        if let Some(project) = &project {
            let all = named(project, project.get("mcpServers"));
            servers
                .extend(all.filter(|server| !self.policy.disabled_servers.contains(&server.name)));
        }
        if let Some(user) = &user {
            servers.extend(named(user, user.get("mcpServers")));
        }
        servers.extend(self.plugins().flat_map(|plugin| of_plugin(plugin, context)));
        servers
    }
}

fn of_plugin(plugin: &Arc<Plugin>, context: &Context) -> Vec<McpServer> {
    let read = |path: &str| {
        let path = files::absolute(&plugin.root, path);
        let in_project = context.is_in_project(&path);
        let origin =
            Origin { plugin: Some(plugin.clone()), in_project, ..Origin::new(Layer::Plugin, path) };
        Source::read(origin, Format::Data)
    };
    // A plugin's file may leave out the `mcpServers` wrapper.
    let from_file = |path: &str| {
        let in_file =
            |file: Source| named(&file, file.get("mcpServers").or(file.root.as_ref())).collect();
        read(path).map_or_else(Vec::new, in_file)
    };
    let mut servers = Vec::new();
    if let Some(manifest) = read(MANIFEST) {
        for node in manifest.get("mcpServers").map_or(&[][..], one_or_many) {
            match node.as_str() {
                Some(path) => servers.extend(from_file(path)),
                None => servers.extend(named(&manifest, Some(node))),
            }
        }
    }
    servers.extend(from_file(".mcp.json"));
    servers
}

fn named<'a>(
    source: &'a Source,
    servers: Option<&'a Node>,
) -> impl Iterator<Item = McpServer> + 'a {
    servers.into_iter().flat_map(Node::members).map(|server| McpServer {
        name: match &source.origin.plugin {
            Some(plugin) => format!("plugin:{}:{}", plugin.name, server.key),
            None => server.key.clone(),
        },
        definition: server.value.to_value(),
        origin: source.origin.clone(),
        line: source.line(server.key_span.start),
    })
}
