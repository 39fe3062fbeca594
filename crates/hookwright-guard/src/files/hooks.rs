//! Hook settings and hook scripts, of Claude Code and of the other agents that hookwright serves.

use std::path::{Path, PathBuf};

use hookwright_code::shell::lists;

use super::controls::in_claude_directory;
use super::places::is_built;
use super::{Places, Root};
use crate::Guard;
use crate::text::{SOME, below};

const CLAUDE: &str = "hooks settings.json settings.local.json";
const OPENCODE: &str = "opencode.json opencode.jsonc plugin plugins";
/// Each other agent's directory, and the names in it that hold hooks.
const OTHER_AGENTS: &[(&str, &str)] = &[
    ("/.codex/", "config.toml hooks hooks.json"),
    ("/.config/opencode/", OPENCODE),
    ("/.copilot/", "config.json hooks settings.json"),
    ("/.cursor/", "hooks hooks.json"),
    ("/.gemini/", "hooks settings.json trustedfolders.json"),
    ("/.github/copilot/", "settings.json settings.local.json"),
    ("/.opencode/", OPENCODE),
];

pub fn is_hook_file(path: &str, places: &Places) -> bool {
    // An agent's directory counts too, and so does a name in it that is not known.
    let leads_to = |names: &str, rest: &str| {
        let name = rest.split('/').next().unwrap_or(rest);
        lists(names, name) || name.trim_start_matches(SOME).is_empty()
    };
    let is_claudes = in_claude_directory(path, places).is_some_and(|rest| {
        leads_to(CLAUDE, &rest) || (rest.starts_with("plugins/") && rest.contains("/hooks"))
    });
    let moved =
        places.moved.iter().find_map(|(root, usual)| Some([usual, root.holds(path)?].concat()));
    let path = format!("{}/", moved.as_deref().unwrap_or(path)).to_ascii_lowercase();
    is_claudes
        || path.contains("/.github/hooks/")
        || OTHER_AGENTS.iter().any(|(directory, names)| {
            path.rsplit_once(directory).is_some_and(|(_, rest)| leads_to(names, rest))
        })
}

/// Whether writing some text to a skill or an agent gives it hooks. Text without frontmatter may be
/// a piece of it.
pub fn adds_frontmatter_hooks(path: &str, text: &str, places: &Places) -> bool {
    let takes_hooks = |rest: String| {
        ["agents", "commands", "skills"].iter().any(|it| below(&rest, it).is_some())
            && rest.ends_with(".md")
    };
    let frontmatter = text.trim_start_matches('\u{FEFF}').strip_prefix("---").unwrap_or(text);
    in_claude_directory(path, places).is_some_and(takes_hooks)
        && frontmatter.lines().take_while(|it| *it != "---").any(|it| it.starts_with("hooks:"))
}

/// The real paths of the settings files, and of the scripts that they run as hooks.
pub fn hook_files(guard: &Guard) -> &[String] {
    let places = &guard.places;
    places.hook_files.get_or_init(|| {
        let in_project = |name| Path::new(&places.project.written).join(name);
        let settings = [
            Path::new(&places.claude.written).join("settings.json"),
            in_project(".claude/settings.json"),
            in_project(".claude/settings.local.json"),
            in_project(".github/hooks"),
        ];
        let is_kept = |script: &PathBuf| {
            let script = script.to_string_lossy();
            !is_built(below(&script, &places.project.written).unwrap_or(&script))
        };
        let scripts = guard.context.hook_scripts.find().into_iter().filter(is_kept);
        let files = settings.into_iter().filter(|path| path.exists()).chain(scripts);
        files.map(|file| Root::new(file).real().to_owned()).collect()
    })
}
