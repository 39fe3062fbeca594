//! What can be wrong in a `hookwright.toml`.

use std::path::PathBuf;

use crate::Rule;

/// Something wrong in a policy file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {kind}", file.display())]
#[non_exhaustive]
pub struct Mistake {
    /// The file.
    pub file: PathBuf,
    /// The line, counting from 1.
    pub line: usize,
    /// What is wrong.
    pub kind: MistakeKind,
}

/// The kinds of mistake in a policy file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MistakeKind {
    /// The file exists but cannot be read.
    #[error("cannot be read, so its rules are lost: {0}")]
    Unreadable(String),
    /// The file is not valid TOML.
    #[error("{0}; the file's exceptions are ignored")]
    Syntax(String),
    /// One table is not valid TOML, so only part of it may have been read.
    #[error("{0}; rules in this table may be lost, and the file's exceptions are ignored")]
    BrokenTable(String),
    /// A path or command with bytes that are not UTF-8.
    #[error("{0:?} is not UTF-8, so this rule is lost")]
    Garbled(String),
    /// A key that means nothing here.
    #[error("unknown key {key:?}; expected {expected}")]
    UnknownKey {
        /// The key as written.
        key: String,
        /// The keys that are possible.
        expected: &'static str,
    },
    /// A value that is missing or of the wrong type.
    #[error("expected {0}")]
    Expected(&'static str),
    /// An exception names a rule that does not exist.
    #[error("there is no rule named {0:?}")]
    UnknownRule(String),
    /// An exception names a rule that has none.
    #[error("the rule {0} has no exceptions")]
    FixedRule(Rule),
    /// A path pattern that is not valid.
    #[error("{0:?} is not a valid path pattern")]
    Pattern(String),
    /// A path or command that is written so that nothing could match it.
    #[error("{entry:?} can never match: {why}")]
    NeverMatches {
        /// The entry as written.
        entry: String,
        /// What is wrong with it.
        why: &'static str,
    },
    /// The project's file has exceptions and is not approved.
    #[error("the exceptions are ignored until the file is approved with `hookwright trust`")]
    Unapproved,
}
