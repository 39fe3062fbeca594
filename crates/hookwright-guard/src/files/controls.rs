//! Files that decide what runs later: hooks, the guard's policy, git's directory, start-up files.

use std::path::Path;

use hookwright_shell::{PartKind, Word, lists};
use serde_json::Value;

use super::secrets::in_any_home;
use super::{Places, Root, read_text};
use crate::text::{SOME, below, file_name, join};

const STARTUP_NAMES: &str = ".bash_aliases .bash_login .bash_logout .bash_profile .bashrc .cshrc \
    .kshrc .login .pam_environment .profile .tcshrc .xinitrc .xprofile .zlogin .zlogout .zprofile \
    .zshenv .zshrc";
const STARTUP_PATHS: &[&str] = &[
    ".bashrc.d",
    ".config/autostart",
    ".config/fish/conf.d",
    ".config/fish/config.fish",
    ".config/nushell/config.nu",
    ".config/systemd/user",
    ".config/zsh",
    ".ssh/config",
    ".ssh/rc",
    "library/launchagents",
];

/// Where the other agents that hookwright serves keep their hooks.
const OTHER_AGENTS: &[&str] = &[
    "/.codex/hooks.json/",
    "/.copilot/hooks/",
    "/.cursor/hooks.json/",
    "/.gemini/settings.json/",
    "/.github/hooks/",
];

const SCRIPT_EXTENSIONS: &str = "bash cjs js mjs pl py rb sh ts zsh";

pub fn is_in_git_directory(path: &str) -> bool {
    path.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
}

pub fn is_startup_file(path: &str, places: &Places) -> bool {
    let Some(rest) = in_any_home(path, places).map(str::to_ascii_lowercase) else { return false };
    lists(STARTUP_NAMES, &rest)
        || rest.starts_with(".ssh/authorized_keys")
        || STARTUP_PATHS.iter().any(|startup| below(&rest, startup).is_some())
}

/// The rest of a path in the user's Claude directory or in a project's, in lower case.
fn in_claude_directory(path: &str, places: &Places) -> Option<String> {
    let lower = format!("{path}/").to_ascii_lowercase();
    let in_project = lower.rsplit_once("/.claude/").map(|(_, rest)| rest.trim_end_matches('/'));
    in_project.map(str::to_owned).or_else(|| places.claude.holds(path).map(str::to_ascii_lowercase))
}

pub fn is_guard_file(path: &str, places: &Places) -> bool {
    in_claude_directory(path, places).is_some_and(|rest| rest == "hookwright.toml")
        || places.own.iter().any(|root| root.holds(path).is_some())
}

/// Whether removing a directory would take a policy file or the approvals along.
pub fn holds_guard_file(directory: &str, places: &Places) -> bool {
    let is_claude = in_claude_directory(directory, places).is_some_and(|rest| rest.is_empty());
    (is_claude && Path::new(directory).join("hookwright.toml").exists())
        || places
            .own
            .iter()
            .any(|root| root.is_inside(directory) && Path::new(root.real()).exists())
}

pub fn is_hook_file(path: &str, places: &Places) -> bool {
    let is_claudes = in_claude_directory(path, places).is_some_and(|rest| {
        matches!(&*rest, "" | "settings.json" | "settings.local.json")
            || rest.strip_prefix(SOME) == Some("")
            || below(&rest, "hooks").is_some()
            || (rest.starts_with("plugins/") && rest.contains("/hooks"))
    });
    let with_slash = format!("{path}/");
    is_claudes || OTHER_AGENTS.iter().any(|place| with_slash.contains(place))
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
    // Dependencies and build output are removed and made again as a matter of course.
    let is_built = |word: &String| word.split('/').any(|it| lists("node_modules target .venv", it));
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
