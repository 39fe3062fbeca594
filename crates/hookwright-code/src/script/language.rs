//! Telling a script's language.

use std::path::Path;

use hookwright_base::text::BOM;

use crate::launcher::Launcher;

/// The language of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// `sh`, Bash and their like, which are for [`crate::shell::parse`] to read.
    Shell,
    /// Python.
    Python,
    /// JavaScript or TypeScript.
    JavaScript,
    /// Perl.
    Perl,
    /// Ruby.
    Ruby,
    /// PHP.
    Php,
    /// awk.
    Awk,
    /// PowerShell, which is for [`crate::powershell`] to read.
    PowerShell,
    /// Another language, or a compiled program.
    Other,
}

impl Language {
    /// The language of a file whose extension is that of a script.
    pub fn of_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "sh" | "bash" | "zsh" => Self::Shell,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Self::JavaScript,
            "pl" => Self::Perl,
            "rb" => Self::Ruby,
            "php" => Self::Php,
            "ps1" => Self::PowerShell,
            "lua" => Self::Other,
            _ => return None,
        })
    }

    /// The language of a text that starts with `#!`.
    pub fn of_first_line(text: &str) -> Option<Self> {
        let line = text.trim_start_matches(BOM).strip_prefix("#!")?.lines().next()?;
        let language = |program: &str| match Launcher::named(program)? {
            // As in `#!/usr/bin/env -S uv run --script`.
            Launcher { names: ["uv"], .. } => Some(Self::Python),
            launcher => launcher.language(),
        };
        Some(line.split_whitespace().find_map(language).unwrap_or(Self::Other))
    }
}
