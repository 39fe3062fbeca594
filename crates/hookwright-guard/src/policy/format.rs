//! What a `hookwright.toml` holds. The comments here are the descriptions in its JSON Schema.

use crate::Rule;

/// The contents of a `hookwright.toml`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct PolicyFile {
    /// What to refuse, besides what the built-in rules do.
    pub deny: Protections,
    /// What to ask about, besides what the built-in rules do.
    pub ask: Protections,
    /// Where a rule does not apply. A project's exceptions count once the file is approved.
    pub except: Vec<Exception>,
}

/// Paths and commands to protect.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Protections {
    /// Paths that may be neither read nor changed.
    pub read: Vec<String>,
    /// Paths that may be read but not changed.
    pub write: Vec<String>,
    /// Commands, in which `*` is any text.
    pub commands: Vec<String>,
}

/// Lifts one rule: for some paths, for some commands, for both together, or with neither for all.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[non_exhaustive]
pub struct Exception {
    /// The rule's name.
    pub rule: Rule,
    /// The paths for which it is lifted.
    pub paths: Option<Vec<String>>,
    /// The commands for which it is lifted.
    pub commands: Option<Vec<String>>,
}

impl PolicyFile {
    /// How many paths and commands it lists.
    pub(super) fn size(&self) -> usize {
        let listed = [&self.deny, &self.ask].map(|it| [&it.read, &it.write, &it.commands]);
        let excepted = self.except.iter().flat_map(|it| it.paths.iter().chain(&it.commands));
        listed.into_iter().flatten().chain(excepted).map(Vec::len).sum()
    }
}
