//! Where the user's own files are. The engine and the guard both ask here, so that they agree.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::files;

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The directories that an environment names. None of them need exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directories {
    /// The user's home directory.
    pub home: PathBuf,
    /// The user's Claude Code directory: `$CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub claude: PathBuf,
    /// The directory of the managed settings.
    pub managed: PathBuf,
    /// For what must last: `$XDG_DATA_HOME/hookwright`, else `~/.local/share/hookwright`.
    pub data: PathBuf,
    /// For sessions and logs: `$XDG_STATE_HOME/hookwright`, else `~/.local/state/hookwright`.
    pub state: PathBuf,
}

impl Directories {
    /// The directories of a process that started in the absolute directory `cwd`. `variable` looks
    /// a name up in its environment.
    pub fn new<'a>(cwd: &Path, variable: impl Fn(&str) -> Option<&'a OsStr>) -> Self {
        let path = |name| variable(name).filter(|value| !value.is_empty()).map(Path::new);
        let from_cwd = |name| path(name).map(|path| files::absolute(cwd, path));
        // The XDG specification says to ignore a relative path.
        let if_absolute = |name| path(name).filter(|path| path.is_absolute()).map(Path::to_owned);

        // Never fall back to the current directory, where a repository could pose as the user.
        let home = if_absolute("HOME").unwrap_or_else(|| "/nonexistent".into());
        let claude = from_cwd("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"));
        let data = if_absolute("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
        let state = if_absolute("XDG_STATE_HOME").unwrap_or_else(|| home.join(".local/state"));
        // The variable is for trying a policy out. It cannot replace an administrator's.
        let managed = match from_cwd("HOOKWRIGHT_MANAGED_DIR") {
            Some(trial) if !Path::new(MANAGED).exists() => trial,
            _ => MANAGED.into(),
        };
        Self {
            home,
            claude,
            managed,
            data: data.join("hookwright"),
            state: state.join("hookwright"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn directories(variables: &[(&str, &'static str)]) -> Directories {
        Directories::new(Path::new("/work"), |name| {
            variables.iter().find(|row| row.0 == name).map(|row| OsStr::new(row.1))
        })
    }

    #[test]
    fn a_relative_claude_directory_is_under_the_current_one() {
        let found = directories(&[("HOME", "/home/ada"), ("CLAUDE_CONFIG_DIR", "./cfg")]);
        assert_eq!(found.claude, Path::new("/work/cfg"));
    }

    #[test]
    fn other_relative_or_empty_directories_are_ignored() {
        let found =
            directories(&[("HOME", "/h"), ("XDG_DATA_HOME", "data"), ("CLAUDE_CONFIG_DIR", "")]);
        assert_eq!(found.data, Path::new("/h/.local/share/hookwright"));
        assert_eq!(found.claude, Path::new("/h/.claude"));
        assert_eq!(directories(&[("HOME", ".")]).home, Path::new("/nonexistent"));
    }
}
