//! Hook settings and hook scripts, of Claude Code and of the other agents that hookwright serves.

use std::path::Path;

use hookwright_shell::{PartKind, Word, lists};
use serde_json::Value;

use super::controls::in_claude_directory;
use super::places::is_built;
use super::{Places, Root, read_text};
use crate::text::{SOME, below, file_name, join};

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

const SCRIPT_EXTENSIONS: &str = "bash cjs js mjs pl py rb sh ts zsh";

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
pub fn hook_files(places: &Places) -> &[String] {
    places.hook_files.get_or_init(|| {
        let in_project = |name| format!("{}/.claude/{name}", places.project.written);
        let user = format!("{}/settings.json", places.claude.written);
        let mut files = Vec::new();
        for file in [user, in_project("settings.json"), in_project("settings.local.json")] {
            let Ok(text) = read_text(Path::new(&file)) else { continue };
            let settings: Value =
                serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or_default();
            let groups =
                settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
            let handlers = groups.flat_map(items).flat_map(|group| items(&group["hooks"]));
            files.extend(handlers.flat_map(|handler| scripts_of(handler, places)));
            files.push(file);
        }
        files.extend(
            Some(join(&places.project.written, ".github/hooks"))
                .filter(|it| Path::new(it).exists()),
        );
        files.iter().map(|file| Root::new(file).real().to_owned()).collect()
    })
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Programs given by path, and the first script among a program's arguments.
fn scripts_of(handler: &Value, places: &Places) -> Vec<String> {
    let command = handler["command"].as_str().unwrap_or_default();
    let commands: Vec<Vec<String>> = if handler["args"].is_array() {
        let words = items(&handler["args"]).iter().filter_map(Value::as_str);
        let fill = |word: &str| word.replace("${CLAUDE_PROJECT_DIR}", &places.project.written);
        vec![std::iter::once(command).chain(words).map(fill).collect()]
    } else {
        let script = hookwright_shell::parse(command);
        let known =
            |words: &[Word]| words.iter().map_while(|word| known_text(word, places)).collect();
        script.commands().iter().map(|command| known(&command.words)).collect()
    };
    let is_script = |word: &&String| {
        file_name(word).rsplit_once('.').is_some_and(|(_, end)| lists(SCRIPT_EXTENSIONS, end))
    };

    let scripts = commands.iter().flat_map(|words| {
        let program = words.first().filter(|word| word.contains('/'));
        program.into_iter().chain(words.iter().find(is_script))
    });
    scripts.filter(|it| !is_built(it)).map(|it| join(&places.project.written, it)).collect()
}

fn known_text(word: &Word, places: &Places) -> Option<String> {
    let texts = word.parts.iter().map(|part| match &part.kind {
        PartKind::Tilde(_) => Some(&*places.home.written),
        PartKind::Parameter(it) if it.name == "HOME" => Some(&*places.home.written),
        PartKind::Parameter(it) if it.name == "CLAUDE_PROJECT_DIR" => {
            Some(&*places.project.written)
        }
        _ => part.text(),
    });
    texts.collect()
}
