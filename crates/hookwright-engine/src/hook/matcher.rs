//! A group's `matcher`.

use std::sync::OnceLock;

use super::pattern::{Pattern, PatternError, surely_misses};
use crate::event::Event;
use crate::limits;

/// Tools that also answer to an earlier name.
const ALIASES: [(&str, &str); 2] = [("Agent", "Task"), ("ListAgents", "ListPeers")];

/// The earlier name of a tool.
pub(super) fn alias_of(tool: &str) -> Option<&'static str> {
    ALIASES.iter().find(|(name, _)| *name == tool).map(|(_, alias)| *alias)
}

/// How a matcher is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatcherKind {
    /// It selects everything: it is absent, empty or `*`, or its event ignores matchers.
    All,
    /// A list of exact names.
    Names,
    /// An unanchored JavaScript regular expression.
    Regex,
}

/// What a group's `matcher` selects. A regular expression is compiled only when needed.
#[derive(Debug)]
pub struct Matcher {
    text: String,
    kind: MatcherKind,
    names_tools: bool,
    pattern: OnceLock<Result<Box<Pattern>, PatternError>>,
}

impl Matcher {
    /// Reads `text` as a matcher of `event`.
    pub fn new(text: &str, event: Event) -> Self {
        let spec = event.spec();
        let kind = match spec.subject {
            Some(subject) if !matches!(text, "" | "*") => {
                let punctuation: &[u8] = if subject.narrow_lists { b"_|" } else { b"_|-, " };
                let plain = |byte: u8| byte.is_ascii_alphanumeric() || punctuation.contains(&byte);
                if text.bytes().all(plain) { MatcherKind::Names } else { MatcherKind::Regex }
            }
            _ => MatcherKind::All,
        };
        Self {
            text: text.into(),
            kind,
            names_tools: spec.is_tool_event(),
            pattern: OnceLock::new(),
        }
    }

    /// The matcher as written, empty if absent.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// How it is read.
    pub fn kind(&self) -> MatcherKind {
        self.kind
    }

    /// The names in a list.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty())
    }

    /// Why it can match nothing, if it is invalid or too long.
    pub fn fault(&self) -> Option<PatternError> {
        match self.kind {
            MatcherKind::All => None,
            _ if self.text.len() > limits::MATCHER_BYTES => Some(PatternError::TooLong),
            MatcherKind::Names => None,
            MatcherKind::Regex => self.pattern().err(),
        }
    }

    /// Whether it selects `subject`, or why that cannot be said.
    pub fn test(&self, subject: &str) -> Result<bool, PatternError> {
        if self.test_name(subject)? {
            return Ok(true);
        }
        match alias_of(subject) {
            Some(alias) if self.names_tools => self.test_name(alias),
            _ => Ok(false),
        }
    }

    fn test_name(&self, name: &str) -> Result<bool, PatternError> {
        match self.kind {
            MatcherKind::All => Ok(true),
            _ if self.text.len() > limits::MATCHER_BYTES => Err(PatternError::TooLong),
            MatcherKind::Names => Ok(self.names().any(|listed| listed == name)),
            MatcherKind::Regex if surely_misses(&self.text, name) => Ok(false),
            MatcherKind::Regex => self.pattern()?.test(name),
        }
    }

    fn pattern(&self) -> Result<&Pattern, PatternError> {
        let compiled = self.pattern.get_or_init(|| Pattern::new(&self.text).map(Box::new));
        compiled.as_deref().map_err(Clone::clone)
    }
}
