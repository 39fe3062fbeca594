//! Telling a script's language.

use std::path::Path;

use hookwright_shell::{is_shell, lists};

use crate::text::BOM;

/// The language of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `sh`, Bash and their like.
    Shell,
    /// Python.
    Python,
    /// JavaScript or TypeScript.
    JavaScript,
    /// Another language, or a compiled program.
    Other,
}

impl Language {
    /// The language that a program of this name reads, if it is one of those that are followed.
    pub fn of_interpreter(name: &str) -> Option<Self> {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if is_shell(name) {
            Some(Self::Shell)
        } else if lists("python pypy py uv", name) {
            Some(Self::Python)
        } else {
            lists("node nodejs tsx ts-node esno jiti zx bun deno", name).then_some(Self::JavaScript)
        }
    }

    pub(super) fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "sh" | "bash" | "zsh" => Some(Self::Shell),
            "py" => Some(Self::Python),
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Some(Self::JavaScript),
            "rb" | "pl" | "php" | "lua" | "ps1" => Some(Self::Other),
            _ => None,
        }
    }

    pub(super) fn of_first_line(text: &str) -> Option<Self> {
        let line = text.trim_start_matches(BOM).strip_prefix("#!")?.lines().next()?;
        let mut names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
        Some(names.find_map(Self::of_interpreter).unwrap_or(Self::Other))
    }
}
