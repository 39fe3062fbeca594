//! The `--files` option: patterns as in `.gitignore`, in any letter case.

use std::path::Path;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The files under a root that some patterns choose.
pub struct Patterns(Gitignore);

impl Patterns {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(root);
        builder.allow_unclosed_class(false).case_insensitive(true)?;
        for pattern in patterns {
            // People write `./src`, which to git would match nothing.
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder.add_line(None, anchored.as_ref().unwrap_or(pattern))?;
        }
        builder.build().map(Self)
    }

    /// Checks one pattern on the command line.
    pub fn parse(text: &str) -> Result<String, ignore::Error> {
        Self::new(Path::new(""), &[text.to_owned()])?;
        Ok(text.to_owned())
    }

    /// Whether they choose a file, which must be under the root.
    pub fn choose(&self, file: &Path) -> bool {
        match self.0.matched_path_or_any_parents(file, false) {
            // With only exclusions, or no pattern at all, every other file is chosen.
            Match::None => self.0.num_ignores() == 0,
            matched => matched.is_ignore(),
        }
    }
}
