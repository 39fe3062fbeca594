//! The path patterns of `hookwright.toml`.

use std::borrow::Cow;

use glob::{MatchOptions, Pattern};
use unicode_normalization::UnicodeNormalization;

use crate::files::{Places, Root};
use crate::text::{below, join};

/// Case is ignored, as macOS ignores it. Beyond ASCII, [`fold`] sees to that.
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// Matches a path and everything below it.
#[derive(Debug)]
pub struct PathPattern {
    /// The directories before the first wildcard.
    base: Root,
    rest: Vec<Pattern>,
}

impl PathPattern {
    /// `/` starts at the root, `~/` at home and anything else at the project. A bare name is
    /// looked for at any depth.
    pub fn new(written: &str, places: &Places) -> PathPattern {
        let written = places.expand_tilde(written);
        let name = written.trim_end_matches('/');
        let is_bare = !name.contains('/') && !matches!(name, "" | "." | "..");
        let written = if is_bare { format!("**/{name}") } else { written };
        let wildcard = written.find(['*', '?', '[']);
        let split = wildcard.map(|at| written[..at].rfind('/').map_or(0, |slash| slash + 1));
        let (base, rest) = written.split_at(split.unwrap_or(written.len()));
        let rest = match rest.trim_end_matches('/').trim_end_matches("/**") {
            "" | "**" => Vec::new(),
            rest => [rest, &format!("{rest}/**")]
                .into_iter()
                .flat_map(|it| Pattern::new(&fold(it)))
                .collect(),
        };
        PathPattern { base: Root::new(join(&places.project.written, base)), rest }
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = &*fold(path);
        self.base.spellings().map(fold).any(|base| {
            let start = path.get(..base.len()).filter(|start| start.eq_ignore_ascii_case(&base));
            start.and_then(|start| below(path, start)).is_some_and(|rest| {
                self.rest.is_empty() || self.rest.iter().any(|it| it.matches_with(rest, OPTIONS))
            })
        })
    }

    /// Whether all that it matches is inside `directory`.
    pub fn is_inside(&self, directory: &str) -> bool {
        self.base.is_inside(directory)
    }
}

/// One spelling for all those that macOS takes for the same name.
fn fold(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { path.nfc().flat_map(char::to_lowercase).collect() }
}
