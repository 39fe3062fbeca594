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
    /// The file is not valid TOML, but all that it protects could be read.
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
    /// An exception or `locked` names a rule that does not exist.
    #[error("there is no rule named {0:?}")]
    UnknownRule(String),
    /// An exception names a rule that has none.
    #[error("the rule {0} has no exceptions")]
    FixedRule(Rule),
    /// An exception names a rule that the managed policy does not let it lift.
    #[error("this exception is ignored, because the managed policy locks the rule {0}")]
    Locked(String),
    /// A file other than the managed one has `locked`.
    #[error("`locked` counts only in the managed policy")]
    NotManaged,
    /// A path pattern that is not valid.
    #[error("{0:?} is not a valid path pattern")]
    Pattern(String),
    /// A regular expression that cannot be used.
    #[error("the regular expression `{expression}` cannot be used: {why}")]
    Expression {
        /// The expression as written.
        expression: String,
        /// What is wrong with it.
        why: String,
    },
    /// An entry that is written so that nothing could match it.
    #[error("{entry:?} can never match: {why}")]
    NeverMatches {
        /// The entry as written.
        entry: String,
        /// What is wrong with it.
        why: &'static str,
    },
    /// A house rule whose keys do not go together.
    #[error("the rule {name:?} {why}")]
    HouseRule {
        /// The rule's name.
        name: String,
        /// What is wrong with it.
        why: &'static str,
    },
    /// An example in `matches` that its rule does not match.
    #[error("the rule {name:?} does not match its example {example:?}")]
    ExampleMissed {
        /// The rule's name.
        name: String,
        /// The example.
        example: String,
    },
    /// An example in `misses` that its rule matches.
    #[error("the rule {name:?} matches {example:?}, which it should miss")]
    ExampleMatched {
        /// The rule's name.
        name: String,
        /// The example.
        example: String,
    },
    /// A project's file has exceptions, or `allow` or `rewrite` rules, that are not approved.
    #[error(
        "exceptions, `allow` rules and `rewrite` rules are ignored until they are approved; run \
         `hookwright trust` in the directory that holds this `.claude`"
    )]
    Unapproved,
}

impl MistakeKind {
    /// Whether there is no telling what the file was meant to stop. Every call is then asked about.
    pub fn loses_rules(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::BrokenTable(_) | Self::Garbled(_))
    }
}
