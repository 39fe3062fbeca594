//! Files that decide what runs later: the guard's policy, git's directory and start-up files.

use std::path::Path;

use super::Places;
use super::secrets::in_any_home;
use crate::text::below;

/// Start-up files and directories of them, from a home directory and in lower case.
const STARTUP_PATHS: &[&str] = &[
    ".bash_aliases",
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".bashrc.d",
    ".config/autostart",
    ".config/environment.d",
    ".config/fish/conf.d",
    ".config/fish/config.fish",
    ".config/nushell/config.nu",
    ".config/powershell",
    ".config/systemd/user",
    ".config/zsh",
    ".cshrc",
    ".kshrc",
    ".login",
    ".oh-my-zsh/custom",
    ".pam_environment",
    ".profile",
    ".ssh/rc",
    ".tcshrc",
    ".xinitrc",
    ".xprofile",
    ".zlogin",
    ".zlogout",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "library/launchagents",
    "library/preferences/com.apple.loginwindow.plist",
];

pub fn is_in_git_directory(path: &str) -> bool {
    path.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
}

pub fn is_startup_file(path: &str, places: &Places) -> bool {
    in_any_home(path, places).is_some_and(|rest| is_startup_path(&rest.to_ascii_lowercase()))
}

/// Whether a path from a home directory, in lower case, is a start-up file.
pub fn is_startup_path(from_home: &str) -> bool {
    from_home.starts_with(".ssh/authorized_keys")
        || STARTUP_PATHS.iter().any(|startup| below(from_home, startup).is_some())
}

/// Whether a directory, given in the same way, has a start-up file somewhere below it.
pub fn holds_startup_files(from_home: &str) -> bool {
    STARTUP_PATHS.iter().any(|startup| below(startup, from_home).is_some())
}

/// The rest of a path in a project's, the user's or the managed Claude directory, in lower case.
pub fn in_claude_directory(path: &str, places: &Places) -> Option<String> {
    let lower = format!("{path}/").to_ascii_lowercase();
    if let Some((_, rest)) = lower.rsplit_once("/.claude/") {
        return Some(rest.trim_end_matches('/').to_owned());
    }
    let rest = places.claude.holds(path).or_else(|| places.managed.holds(path))?;
    Some(rest.to_ascii_lowercase())
}

pub fn is_guard_file(path: &str, places: &Places) -> bool {
    in_claude_directory(path, places).is_some_and(|rest| rest == "hookwright.toml")
        || places.own.iter().any(|root| root.holds(path).is_some())
}

/// Whether removing a directory would take a policy file or the approvals along.
pub fn holds_guard_file(directory: &str, places: &Places) -> bool {
    let is_claude = in_claude_directory(directory, places).is_some_and(|rest| rest.is_empty());
    if is_claude && Path::new(directory).join("hookwright.toml").exists() {
        return true;
    }
    places.own.iter().any(|root| root.is_inside(directory) && Path::new(root.real()).exists())
}
