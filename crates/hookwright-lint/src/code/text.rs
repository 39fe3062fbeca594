//! Text of which some parts are known only when the code runs.

use hookwright_engine::config::Span;

use super::value::Taint;

/// Longer texts are not followed, so that doubling one again and again costs nothing.
const LONGEST: usize = 16 * 1024;

/// What stands in a part of a text that is not written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    /// Anything, and where it may have come from.
    Unknown(Taint),
    Project,
    PluginRoot,
    PluginData,
    Home,
    /// The directory that the hook starts in.
    WorkingDirectory,
    /// The path of the script that is being read.
    Script,
    ScriptDirectory,
    /// One of the script's arguments, counted from 1.
    Argument(usize),
}

impl Hole {
    /// The hole for a variable that holds one of the well-known directories.
    pub fn of_variable(name: &str) -> Option<Self> {
        match name {
            "CLAUDE_PROJECT_DIR" => Some(Self::Project),
            "CLAUDE_PLUGIN_ROOT" => Some(Self::PluginRoot),
            "CLAUDE_PLUGIN_DATA" => Some(Self::PluginData),
            "HOME" => Some(Self::Home),
            "PWD" => Some(Self::WorkingDirectory),
            _ => None,
        }
    }

    /// How it is shown. A directory is shown as the shell names it, so that it is still that
    /// directory when the text is read as a command line.
    fn shown(self) -> &'static str {
        match self {
            Self::Project => "${CLAUDE_PROJECT_DIR}",
            Self::PluginRoot => "${CLAUDE_PLUGIN_ROOT}",
            Self::PluginData => "${CLAUDE_PLUGIN_DATA}",
            Self::Home => "${HOME}",
            Self::WorkingDirectory => "${PWD}",
            Self::Unknown(_) | Self::Script | Self::ScriptDirectory | Self::Argument(_) => "…",
        }
    }
}

/// A run of a [`Text`].
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Known(&'a str),
    Hole(Hole),
}

/// A string with holes in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    shown: String,
    /// Where each hole is in `shown`, in order.
    holes: Vec<(Span, Hole)>,
}

impl Text {
    pub fn literal(text: &str) -> Self {
        if text.len() > LONGEST {
            return Self::hole(Hole::Unknown(Taint::NONE));
        }
        Self { shown: text.to_owned(), holes: Vec::new() }
    }

    pub fn hole(hole: Hole) -> Self {
        let shown = hole.shown();
        Self { shown: shown.to_owned(), holes: vec![(0..shown.len(), hole)] }
    }

    /// The text as a message shows it, with a stand-in for each hole.
    pub fn as_str(&self) -> &str {
        &self.shown
    }

    /// The whole text, if it has no holes.
    pub fn known(&self) -> Option<&str> {
        self.holes.is_empty().then_some(self.shown.as_str())
    }

    /// The hole that the text starts with.
    pub fn leading_hole(&self) -> Option<Hole> {
        let (span, hole) = self.holes.first()?;
        (span.start == 0).then_some(*hole)
    }

    /// The hole that is all of the text.
    pub fn only_hole(&self) -> Option<Hole> {
        let (span, hole) = self.holes.first()?;
        (span.len() == self.shown.len()).then_some(*hole)
    }

    /// Whether a hole may hold text from this source.
    pub fn has_hole_with(&self, taint: Taint) -> bool {
        self.holes.iter().any(|(_, hole)| matches!(hole, Hole::Unknown(own) if own.has(taint)))
    }

    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        for (span, hole) in &self.holes {
            pieces.push(Piece::Known(&self.shown[start..span.start]));
            pieces.push(Piece::Hole(*hole));
            start = span.end;
        }
        pieces.push(Piece::Known(&self.shown[start..]));
        pieces
    }

    /// The text with every hole filled, if `filling` knows them all.
    pub fn fill(&self, filling: impl Fn(Hole) -> Option<String>) -> Option<String> {
        let mut filled = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Known(text) => filled.push_str(text),
                Piece::Hole(hole) => filled.push_str(&filling(hole)?),
            }
        }
        Some(filled)
    }

    /// The parts that are written out, run together.
    pub fn without_holes(&self) -> String {
        self.fill(|_| Some(String::new())).unwrap_or_default()
    }

    pub fn push(&mut self, other: &Self) {
        let offset = self.shown.len();
        if offset + other.shown.len() > LONGEST {
            *self = Self::hole(Hole::Unknown(Taint::NONE));
            return;
        }
        self.shown.push_str(&other.shown);
        for (span, hole) in &other.holes {
            self.holes.push((offset + span.start..offset + span.end, *hole));
        }
    }

    /// A part of the text, by its place in [`as_str`](Self::as_str).
    pub fn slice(&self, part: Span) -> Self {
        let shown = self.shown.get(part.clone()).unwrap_or_default().to_owned();
        let mut holes = Vec::new();
        for (span, hole) in &self.holes {
            let start = span.start.max(part.start);
            let end = span.end.min(part.start + shown.len());
            if start < end {
                holes.push((start - part.start..end - part.start, *hole));
            }
        }
        Self { shown, holes }
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.shown
    }
}
