//! What Claude Code demands of a plugin's manifest and hook files.
//!
//! Each demand was tried in Claude Code 2.1.358. It forgives a wrong value in the fields that only
//! describe the plugin, such as `author` and `keywords`.

use crate::config::entries::Entries;
use crate::config::{Fault, Node, Problem};
use crate::shape::{self, Field, Shape};

const PATHS: Shape = Shape::Either(&[Shape::Text, Shape::TEXTS]);
const PATHS_OR_INLINE: Shape =
    Shape::Either(&[Shape::Text, Shape::List(&Shape::Any), Shape::OBJECT]);

const OPTION_FIELDS: &[Field] = &[
    Field::required("type", Shape::Word(&["string", "number", "boolean", "directory", "file"])),
    Field::required("title", Shape::Text),
    Field::required("description", Shape::Text),
    Field::optional("required", Shape::Bool),
    Field::optional("sensitive", Shape::Bool),
    Field::optional("multiple", Shape::Bool),
    Field::optional("min", Shape::Number),
    Field::optional("max", Shape::Number),
    Field::optional("default", Shape::Any),
    Field::optional("options", Shape::Any),
];

const FIELDS: &[Field] = &[
    Field::optional("version", Shape::Text),
    Field::optional("defaultEnabled", Shape::Bool),
    Field::optional("dependencies", Shape::List(&Shape::Any)),
    Field::optional("channels", Shape::List(&Shape::Any)),
    Field::optional("settings", Shape::OBJECT),
    Field::optional("userConfig", Shape::Map(&Shape::Object(OPTION_FIELDS))),
    Field::optional("skills", PATHS),
    Field::optional("agents", PATHS),
    Field::optional("outputStyles", PATHS),
    Field::optional("workflows", PATHS),
    Field::optional("commands", PATHS_OR_INLINE),
    Field::optional("mcpServers", PATHS_OR_INLINE),
    Field::optional("lspServers", PATHS_OR_INLINE),
];

/// The fields whose strings are paths in the plugin.
const PATH_FIELDS: [&str; 8] = [
    "hooks",
    "skills",
    "agents",
    "outputStyles",
    "workflows",
    "commands",
    "mcpServers",
    "lspServers",
];

/// Reads the hooks that are written into a manifest, and its problems.
pub(in crate::config) fn read<'a>(root: &'a Node, entries: &mut Entries<'a>) {
    check_field(root, Field::required("name", Shape::Text), &mut entries.problems);
    entries.problems.extend(rejections(root));
    for node in root.get("hooks").map_or(&[][..], Node::one_or_many) {
        match node.as_str() {
            None => entries.read(node),
            Some(path) if path.starts_with("./") => {}
            Some(path) => {
                let fault = Fault::PluginPath(path.into());
                entries.problems.push(Problem::fatal(node.span.clone(), fault));
            }
        }
    }
}

/// Checks what a plugin's hook file has beside its `hooks`.
pub(in crate::config) fn check_hooks_file(root: &Node, problems: &mut Vec<Problem>) {
    check_field(root, Field::optional("description", Shape::Text), problems);
    check_field(root, Field::optional("modules", Shape::TEXTS), problems);
}

fn check_field(root: &Node, field: Field, problems: &mut Vec<Problem>) {
    if let Err((at, mismatch)) = shape::check_fields(&[field], root) {
        problems.push(Problem::fatal(at.span.clone(), Fault::Setting(mismatch)));
    }
}

/// The faults for which Claude Code loads nothing of the plugin.
pub(super) fn rejections(root: &Node) -> Vec<Problem> {
    let mut found = Vec::new();
    let mut reject = |at: &Node, why: String| {
        found.push(Problem::fatal(at.span.clone(), Fault::RejectedPlugin(why)));
    };
    if let Some(node) = root.get("name")
        && let Some(name) = node.as_str()
        && (name.is_empty() || name.contains(|c: char| c.is_whitespace() || "/@:".contains(c)))
    {
        reject(node, format!("`name` must be one word such as \"my-plugin\", not {name:?}"));
    }
    for field in FIELDS {
        if let Err((at, mismatch)) = shape::check_fields(&[*field], root) {
            reject(at, mismatch.to_string());
        }
    }
    for key in PATH_FIELDS {
        for node in root.get(key).map_or(&[][..], Node::one_or_many) {
            if let Some(demand) = node.as_str().and_then(|path| unmet_demand(key, path)) {
                reject(node, format!("each path in `{key}` must {demand}"));
            }
        }
    }
    for option in root.get("userConfig").into_iter().flat_map(Node::members) {
        let key = &option.key;
        if !is_identifier(key) {
            reject(&option.value, format!("the option `{key}` must be named like a variable"));
        }
        for member in option.value.members() {
            if !OPTION_FIELDS.iter().any(|field| field.name == member.key) {
                reject(&member.value, format!("an option has no field `{}`", member.key));
            }
        }
    }
    let inline_servers = root.get("mcpServers").map_or(&[][..], Node::one_or_many);
    for server in inline_servers.iter().flat_map(Node::members) {
        if ["command", "url", "type"].iter().all(|key| server.value.get(key).is_none()) {
            let why = format!("the MCP server `{}` needs a `command` or a `url`", server.key);
            reject(&server.value, why);
        }
    }
    found
}

/// What a path under `key` must do, if this one does not.
fn unmet_demand(key: &str, path: &str) -> Option<&'static str> {
    match key {
        "skills" if path == "." => None,
        // A server may also be a bundle on the web.
        "mcpServers" if path.contains("://") => None,
        // A hook file with no `./` is a fault of its own kind: its hooks still run here.
        "hooks" if path.ends_with(".json") => None,
        "hooks" => Some("name a file that ends in .json"),
        _ if !path.starts_with("./") => Some("start with ./"),
        "agents" if !path.ends_with(".md") => Some("name a file that ends in .md"),
        _ => None,
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
