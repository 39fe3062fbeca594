//! The files in which a project names its commands: `package.json`, `Makefile` and their like.

mod recipes;

use serde_json::Value;

pub use recipes::recipes_as_script;

use crate::shell::quote;

/// A kind of JSON file that has scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manifest {
    /// `package.json`.
    Node,
    /// `deno.json`.
    Deno,
    /// `composer.json`.
    Composer,
}

impl Manifest {
    /// The name of the file.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Deno => "deno.json",
            Self::Composer => "composer.json",
        }
    }

    /// The kind of manifest that has this name.
    pub fn named(file_name: &str) -> Option<Self> {
        [Self::Node, Self::Deno, Self::Composer]
            .into_iter()
            .find(|kind| kind.file_name() == file_name)
    }

    /// The table of scripts in the file's text, or null if it has none.
    pub fn scripts(self, text: &str) -> Value {
        let key = if self == Self::Deno { "tasks" } else { "scripts" };
        let manifest: Value =
            serde_json::from_str(hookwright_base::text::trim(text)).unwrap_or_default();
        manifest[key].clone()
    }
}

/// The shell lines that the script `name` stands for, with those of its `pre` and `post` scripts.
///
/// `scripts` is from [`Manifest::scripts`]. The `arguments` are added to the script's own lines.
pub fn script_lines(scripts: &Value, name: &str, arguments: &[&str]) -> Vec<String> {
    let arguments: String = arguments.iter().map(|word| format!(" {}", quote(word))).collect();
    let mut lines = Vec::from_iter(commands(&scripts[format!("pre{name}")]));
    lines.extend(commands(&scripts[name]).map(|line| line + &arguments));
    lines.extend(commands(&scripts[format!("post{name}")]));
    lines
}

/// A script's command lines. Composer takes a list, and writes `@php` for its own interpreter. Deno
/// takes an object with a `command`.
fn commands(script: &Value) -> impl Iterator<Item = String> {
    let script = script.get("command").unwrap_or(script);
    let items = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(|line| line.trim_start_matches('@').to_owned())
}
