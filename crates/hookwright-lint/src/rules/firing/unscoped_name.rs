//! A plugin's hook names one of its agents or servers without the plugin.

use hookwright_engine::Event;
use hookwright_engine::config::{Action, Hook, Layer, component_files};
use hookwright_engine::select::MatcherKind;

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::site::Site;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unscoped-name",
    category: Category::Firing,
    severity: Severity::Error,
    summary: "A plugin's hook names one of its agents or servers without the plugin.",
    explanation: "\
        Claude Code puts the plugin's name before all that a plugin brings. In the plugin `kit`, \
        the agent `critic` is `kit:critic`. The tools of its MCP server `db` are \
        `mcp__plugin_kit_db__…`, and an `mcp_tool` handler calls that server `plugin:kit:db`. \
        The bare names match nothing.",
    fix: None,
    checks: &[Check::Group(check_agents), Check::Hook(check_servers)],
};

fn check_agents(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, matcher, origin, .. } = site.hook;
    let Some(plugin) = &origin.plugin else { return };
    if !matches!(event, Event::SubagentStart | Event::SubagentStop)
        || matcher.kind() == MatcherKind::All
    {
        return;
    }
    for (_, path) in
        component_files(&plugin.root).iter().filter(|(layer, _)| *layer == Layer::Agent)
    {
        let agent = path.file_stem().unwrap_or_default().to_string_lossy();
        let scoped = format!("{}:{agent}", plugin.name);
        if matcher.test(&agent) == Ok(true) && matcher.test(&scoped) == Ok(false) {
            let message = format!(
                "the plugin's agent is called {}, so this does not match it",
                quoted(&scoped)
            );
            report.add(site.at_matcher(), message, format!("write `^{scoped}$`"));
            return;
        }
    }
}

fn check_servers(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { matcher, origin, handler, .. } = site.hook;
    let Some(plugin) = &origin.plugin else { return };
    let called =
        if let Action::McpTool(call) = &handler.action { Some(&call.server) } else { None };
    let names_server = matcher.as_str().contains("mcp__") && !matcher.as_str().contains("plugin_");
    if called.is_none() && !names_server {
        return;
    }
    let scope = report.scope;
    let own = scope.files.iter().filter(|file| file.plugin_root.as_ref() == Some(&plugin.root));
    for server in own.flat_map(File::named_servers).map(|server| &server.key) {
        if called == Some(server) {
            let scoped = format!("plugin:{}:{server}", plugin.name);
            let message =
                format!("the plugin's server is called {}, so this call fails", quoted(&scoped));
            report.add(site.at("server"), message, format!("write `{scoped}`"));
        }
        if names_server && matcher.as_str().contains(&format!("mcp__{server}__")) {
            let scoped = format!("mcp__plugin_{}_{server}__", plugin.name);
            let message = format!(
                "the tools of the plugin's server start with {}, so this does not match them",
                quoted(&scoped)
            );
            report.add(site.at_matcher(), message, format!("write `{scoped}.*`"));
        }
    }
}
