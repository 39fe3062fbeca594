//! What is known of a line's variables.

use std::collections::HashMap;

use crate::shell::word::name_length;
use crate::shell::{Command, Statement, is_declaration, is_name};

/// A longer value counts as unknown, so that repeated doubling cannot fill the memory.
const MAX_VALUE_LENGTH: usize = 1024;

/// The variables that the shell or the system sets.
#[rustfmt::skip]
const PRESET: &[&str] = &[
    "?", "$", "!", "#", "-", "BASHPID", "BASH_VERSION", "EUID", "HOSTNAME", "IFS", "LINENO",
    "LOGNAME", "OLDPWD", "PATH", "PPID", "PWD", "RANDOM", "SECONDS", "SHELL", "TMPDIR", "UID",
    "USER",
];

/// The builtins whose arguments name variables to set.
const SETTERS: &[&str] = &["getopts", "let", "mapfile", "printf", "read", "readarray", "unset"];

/// The variables whose values Bash or zsh evaluates, or that change how words expand.
#[rustfmt::skip]
const SPECIAL: &[&str] = &[
    "BASHPID", "BASH_ENV", "CDPATH", "EGID", "ENV", "EUID", "GID", "GLOBIGNORE", "HISTCMD",
    "HISTSIZE", "HOME", "IFS", "LINENO", "MAILCHECK", "OPTIND", "PATH", "PROMPT4", "PS4", "RANDOM",
    "SHLVL", "SRANDOM", "TMOUT", "UID", "cdpath", "fpath", "path",
];

pub(super) fn is_special(variable: &str) -> bool {
    SPECIAL.contains(&variable)
}

/// Whether a builtin such as `unset` is given a special variable, or an element of an array.
pub(super) fn sets_special(builtin: &str, arguments: &[String]) -> bool {
    let has_index = |word: &str| is_name(word.split_once('[').map_or("", |(name, _)| name));
    let is_odd_name = |word: &str| builtin == "unset" && !word.starts_with('-') && !is_name(word);
    SETTERS.contains(&builtin)
        && arguments.iter().any(|word| is_special(word) || has_index(word) || is_odd_name(word))
}

/// The value of a word or a variable.
#[derive(Clone)]
pub(super) struct FilterValue {
    /// With what is not known left as written.
    pub text: String,
    pub is_known: bool,
}

impl FilterValue {
    /// Whether it stays one word, and the same, without quotes.
    pub fn is_one_word(&self) -> bool {
        self.is_known
            && !self.text.is_empty()
            && !self.text.contains([' ', '\t', '\n', '*', '?', '[', '$', '`', '~'])
    }
}

/// The variables that are surely set.
pub(super) struct SureVariables(HashMap<String, FilterValue>);

impl SureVariables {
    pub fn new(home: &str) -> Self {
        Self(HashMap::from([("HOME".into(), FilterValue { text: home.into(), is_known: true })]))
    }

    pub fn get(&self, name: &str) -> Option<FilterValue> {
        let preset = || FilterValue { text: format!("${name}"), is_known: false };
        self.0.get(name).cloned().or_else(|| PRESET.contains(&name).then(preset))
    }

    pub fn set(&mut self, name: &str, value: FilterValue) {
        if value.text.len() <= MAX_VALUE_LENGTH && name != "HOME" {
            self.0.insert(name.into(), value);
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn forget_set_in(&mut self, statement: &Statement) {
        statement.walk(&mut |inner| {
            if let Some(command) = inner.command() {
                self.forget_set_by(command);
            }
        });
    }

    pub fn forget_set_by(&mut self, command: &Command) {
        for assignment in &command.assignments {
            self.forget(&assignment.name);
        }
        let name = command.name().unwrap_or_default();
        if matches!(&*name, "eval" | "source" | ".") {
            self.0.retain(|name, _| name == "HOME");
        } else if is_declaration(&name) || SETTERS.contains(&&*name) {
            for text in command.words.iter().filter_map(|word| word.parts.first()?.text()) {
                self.forget(&text[..name_length(text)]);
            }
        }
    }
}
