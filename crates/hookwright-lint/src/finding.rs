//! What a rule reports.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;

use crate::Rule;
use crate::fix::Fix;
use crate::rules::LATENT;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing, and perhaps intended.
    Note,
    /// It fails in some circumstances, or does something other than it says.
    Warning,
    /// It cannot work as written, or is dangerous.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One fault, at one place. Its texts quote the checked files, so escape them for a terminal.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule that found it.
    pub rule: &'static Rule,
    /// How much it matters.
    pub severity: Severity,
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What is wrong, and what Claude Code will do.
    pub message: String,
    /// How to mend it.
    pub help: String,
    /// Whether it makes Claude Code reject the whole file, valid hooks included.
    pub drops_file: bool,
    /// The text around it, unless that would show a secret.
    pub snippet: Option<Snippet>,
    pub(crate) fix: Option<Fix>,
}

impl Finding {
    /// Whether [`apply_fixes`](crate::apply_fixes) mends it.
    pub fn is_fixable(&self) -> bool {
        self.fix.is_some()
    }

    /// Whether the hook works for now, and fails only in circumstances that may not have come yet.
    pub fn is_latent(&self) -> bool {
        self.severity == Severity::Warning && LATENT.contains(&self.rule)
    }
}

/// The part of a line that a finding is about, and a little to either side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// What comes before it, without the indentation.
    pub before: String,
    /// The part at fault, which may be empty.
    pub marked: String,
    /// What comes after it.
    pub after: String,
}

impl Snippet {
    /// About how many bytes each part has at most.
    const WIDTH: usize = 60;

    /// The part of a line that holds the snippet, and the whole of any word that it cuts.
    pub(crate) fn surroundings<'t>(text: &'t str, span: &Range<usize>) -> &'t str {
        let reach = 4 * Self::WIDTH;
        let start = text.floor_char_boundary(span.start);
        let from = text.floor_char_boundary(start.saturating_sub(reach));
        let before = text[from..start].rsplit('\n').next().unwrap_or_default();
        let after = text[start..text.floor_char_boundary(start + reach)].lines().next();
        &text[start - before.len()..start + after.map_or(0, str::len)]
    }

    pub(crate) fn of(text: &str, span: &Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let from = text.floor_char_boundary(start.saturating_sub(Self::WIDTH));
        let before = match text[from..start].rsplit_once('\n') {
            Some((_, line)) => line.trim_start().to_owned(),
            None if from > 0 => format!("…{}", &text[from..start]),
            None => text[..start].trim_start_matches(['\u{feff}', ' ', '\t']).to_owned(),
        };
        let length = span.len().min(Self::WIDTH);
        let window = &text[start..text.floor_char_boundary(start + length + Self::WIDTH / 2)];
        let line = window.lines().next().unwrap_or_default();
        let (marked, after) = line.split_at(line.floor_char_boundary(length));
        let is_cut = text[start + line.len()..].starts_with(|next| !matches!(next, '\r' | '\n'));
        let after = if is_cut { format!("{after}…") } else { after.to_owned() };
        Self { before, marked: marked.to_owned(), after }
    }
}
