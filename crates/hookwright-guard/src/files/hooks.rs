//! The places that hooks come from, for Claude Code and the other agents that hookwright serves.

use std::path::Path;

use super::controls::in_claude_directory;
use super::places::is_built;
use super::{Access, Places, Root};
use crate::Guard;
use crate::text::{SOME, below, file_name, has_marks, is_mark};

/// The names in a Claude directory that hold hooks or settings.
const CLAUDE: &[&str] = &[
    "hooks",
    "managed-settings.d",
    "managed-settings.json",
    "settings.json",
    "settings.local.json",
];
const OPENCODE: &[&str] = &["opencode.json", "opencode.jsonc", "plugin", "plugins"];
/// Each other agent's directory, and the names in it that hold hooks.
const OTHER_AGENTS: &[(&str, &[&str])] = &[
    ("/.codex/", &["config.toml", "hooks", "hooks.json"]),
    ("/.config/opencode/", OPENCODE),
    ("/.copilot/", &["config.json", "hooks", "settings.json"]),
    ("/.cursor/", &["hooks", "hooks.json"]),
    ("/.gemini/", &["hooks", "settings.json", "trustedfolders.json"]),
    ("/.github/copilot/", &["settings.json", "settings.local.json"]),
    ("/.opencode/", OPENCODE),
];

/// Whether this access to a path could add, change or remove a hook.
pub fn is_hook_file(access: Access, path: &str, places: &Places) -> bool {
    if let Some(rest) = in_claude_directory(path, places) {
        let (top, inside) = rest.split_once('/').unwrap_or((&rest, ""));
        let holds_hooks = match top {
            "plugins" => is_of_installed_plugin(inside),
            "skills" => is_of_skills_plugin(access, path, inside),
            _ => leads_to(CLAUDE, &rest),
        };
        if holds_hooks {
            return true;
        }
    }
    // The `env` of this file reaches every hook.
    let in_user_directory = places.home.holds(path).or_else(|| places.claude.holds(path));
    if in_user_directory == Some(".claude.json") {
        return true;
    }
    let moved =
        places.moved.iter().find_map(|(root, usual)| Some([usual, root.holds(path)?].concat()));
    is_agent_hook_file(moved.as_deref().unwrap_or(path))
}

/// Whether a path is one from which another agent loads hooks, under that agent's usual names.
pub fn is_agent_hook_file(path: &str) -> bool {
    let path = format!("{path}/").to_ascii_lowercase();
    path.contains("/.github/hooks/")
        || OTHER_AGENTS.iter().any(|(directory, names)| {
            path.rsplit_once(directory).is_some_and(|(_, rest)| leads_to(names, rest))
        })
}

/// Whether a directory, from the home directory, is another agent's or has one below it.
pub fn holds_agent_hooks(from_home: &str) -> bool {
    OTHER_AGENTS.iter().any(|(directory, _)| below(&directory[1..], from_home).is_some())
}

/// Whether the rest of a path in an agent's directory starts with one of some names. The directory
/// itself counts too, and so does a name in it that is not known.
fn leads_to(names: &[&str], rest: &str) -> bool {
    let name = rest.split('/').next().unwrap_or(rest);
    names.contains(&name) || name.trim_start_matches(SOME).is_empty()
}

/// `plugins` holds the installed plugins, their marketplaces and the lists of both. Any file of a
/// plugin but its prose may be run by its hooks. `plugins/data` is where plugins keep their state.
fn is_of_installed_plugin(in_plugins: &str) -> bool {
    below(in_plugins, "data").is_none() && !in_plugins.ends_with(".md")
}

/// Claude Code loads a folder under `skills` as a plugin, with its hooks and mods, as soon as it
/// has a manifest. `in_skills` is the end of `path`, from `skills` on.
fn is_of_skills_plugin(access: Access, path: &str, in_skills: &str) -> bool {
    if in_skills.ends_with(".md") {
        return false;
    }
    let (_, in_folder) = in_skills.split_once('/').unwrap_or((in_skills, ""));
    if below(in_folder, ".claude-plugin").is_some() || file_name(in_folder) == "hooks.json" {
        return true;
    }
    // A whole folder that is copied, linked or unpacked there may bring a manifest with it.
    let brings_files = matches!(access, Access::Edit | Access::Overwrite);
    if brings_files && in_folder.chars().all(is_mark) {
        return true;
    }
    let has_manifest = |folder: &Path| folder.join(".claude-plugin/plugin.json").exists();
    let start = |rest: &str| Path::new(path.get(..path.len() - rest.len()).unwrap_or(path));
    if in_skills.is_empty() || has_marks(&in_skills[..in_skills.len() - in_folder.len()]) {
        let folders = hookwright_base::files::sorted_entries(start(in_skills));
        return folders.iter().any(|folder| has_manifest(folder));
    }
    has_manifest(start(in_folder))
}

/// Whether writing some text to a skill or an agent gives it hooks. Text without frontmatter may be
/// a piece of it.
pub fn adds_frontmatter_hooks(path: &str, text: &str, places: &Places) -> bool {
    let Some(rest) = in_claude_directory(path, places) else { return false };
    let takes_hooks = rest.ends_with(".md")
        && matches!(rest.split('/').next(), Some("agents" | "commands" | "plugins" | "skills"));
    let text = text.trim_start_matches('\u{FEFF}');
    let frontmatter = text.strip_prefix("---").unwrap_or(text);
    takes_hooks && frontmatter.lines().take_while(|line| *line != "---").any(is_hooks_key)
}

/// YAML also lets the key be quoted, or be followed by spaces.
fn is_hooks_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == "hooks")
}

/// The real paths of the settings files, and of the scripts that they run as hooks.
pub fn hook_files(guard: &Guard) -> &[String] {
    let places = &guard.places;
    places.hook_files.get_or_init(|| {
        let in_project = |name| Path::new(&places.project.written).join(name);
        let mut files = vec![
            Path::new(&places.claude.written).join("settings.json"),
            in_project(".claude/settings.json"),
            in_project(".claude/settings.local.json"),
            in_project(".github/hooks"),
        ];
        files.retain(|file| file.exists());
        for script in guard.context.hook_scripts.find() {
            let path = script.to_string_lossy();
            if !is_built(below(&path, &places.project.written).unwrap_or(&path)) {
                files.push(script);
            }
        }
        files.iter().map(|file| Root::new(file).real().to_owned()).collect()
    })
}
