//! Files that decide what runs later: the guard's policy, git's directory and start-up files.

use std::path::Path;

use hookwright_code::shell::lists;

use super::Places;
use super::secrets::in_any_home;
use crate::text::below;

const STARTUP_NAMES: &str = ".bash_aliases .bash_login .bash_logout .bash_profile .bashrc .cshrc \
    .kshrc .login .pam_environment .profile .tcshrc .xinitrc .xprofile .zlogin .zlogout .zprofile \
    .zshenv .zshrc";
const STARTUP_PATHS: &[&str] = &[
    ".bashrc.d",
    ".config/fish/conf.d",
    ".config/fish/config.fish",
    ".config/nushell/config.nu",
    ".config/powershell",
    ".config/zsh",
    ".oh-my-zsh/custom",
    ".ssh/rc",
];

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
pub fn in_claude_directory(path: &str, places: &Places) -> Option<String> {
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
