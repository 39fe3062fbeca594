//! A host's tools, and their names in Claude Code.

use serde_json::Value;

/// Stands in a tool's name for an MCP server that the host did not name.
pub const UNKNOWN_SERVER: &str = "unknown";

/// One of a host's tools that Claude Code also has.
#[derive(Debug)]
pub struct Tool {
    /// The host's name for it.
    pub name: &'static str,
    pub form: ToolForm,
}

/// How a tool's arguments relate to Claude Code's.
#[derive(Debug)]
pub enum ToolForm {
    Renamed {
        tool: &'static str,
        /// The host's name and Claude Code's, for each argument where they differ.
        arguments: &'static [(&'static str, &'static str)],
        /// The names of the argument that says where a command runs.
        directory: &'static [&'static str],
    },
    /// It takes a patch, in this argument or as its whole input.
    Patch(&'static str),
}

impl Tool {
    pub const fn new(
        name: &'static str,
        tool: &'static str,
        arguments: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self { name, form: ToolForm::Renamed { tool, arguments, directory: &[] } }
    }

    pub const fn shell(
        name: &'static str,
        arguments: &'static [(&'static str, &'static str)],
        directory: &'static [&'static str],
    ) -> Self {
        Self { name, form: ToolForm::Renamed { tool: "Bash", arguments, directory } }
    }

    pub const fn patch(name: &'static str, argument: &'static str) -> Self {
        Self { name, form: ToolForm::Patch(argument) }
    }

    /// The tools that hooks see in its place.
    pub fn becomes(&self) -> &[&'static str] {
        match &self.form {
            ToolForm::Renamed { tool, .. } => std::slice::from_ref(tool),
            ToolForm::Patch(_) => &["Write", "Edit"],
        }
    }
}

/// Claude Code's name for a tool of an MCP server.
pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{}__{}", identifier(server), identifier(tool))
}

/// Claude Code's name for a tool that a host calls `server`, `separator`, `tool`. Both halves may
/// hold the separator, so the longest of the known servers decides.
pub fn split_mcp_name<'a>(
    name: &str,
    separator: char,
    servers: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let split =
        |server| Some((server, name.strip_prefix(&identifier(server))?.strip_prefix(separator)?));
    let (server, tool) = servers.filter_map(split).min_by_key(|(_, tool)| tool.len())?;
    Some(mcp_name(server, tool))
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The text of a tool's output, in any host's shape or in Claude Code's.
pub fn output_text(output: &Value) -> String {
    let texts: Vec<_> = match output {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(blocks) => blocks.iter().map(output_text).collect(),
        _ => {
            let names = ["stdout", "stderr", "text", "output", "file", "content"];
            let known: Vec<_> = names.iter().filter_map(|name| output.get(name)).collect();
            if known.is_empty() {
                vec![output.to_string()]
            } else {
                known.into_iter().map(output_text).collect()
            }
        }
    };
    Vec::from_iter(texts.into_iter().filter(|text| !text.is_empty())).join("\n")
}
