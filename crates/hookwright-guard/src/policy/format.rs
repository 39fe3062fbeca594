//! What a `hookwright.toml` holds. The comments here are the descriptions in its JSON Schema.

use std::fmt;

use crate::Rule;

/// The contents of a `hookwright.toml`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct PolicyFile {
    /// In the managed file: the built-in rules that take no exception but its own, or `*` for all.
    pub locked: Vec<String>,
    /// What to refuse, besides what the built-in rules do.
    pub deny: Protections,
    /// What to ask about, besides what the built-in rules do.
    pub ask: Protections,
    /// House rules. A project's `allow` and `rewrite` rules count once they are approved.
    pub rule: Vec<HouseRule>,
    /// Where a rule does not apply. A project's exceptions count once they are approved.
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

/// A rule of your own. All of its conditions must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[non_exhaustive]
pub struct HouseRule {
    /// Its name, for messages and exceptions.
    pub name: String,
    /// A command that the call runs. `*` is any text, and a leading `!` leaves commands out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub command: Vec<String>,
    /// A path that the call reads. A leading `!` leaves paths out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub read: Vec<String>,
    /// A path that the call changes. A leading `!` leaves paths out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub write: Vec<String>,
    /// A regular expression for the text that the call adds to that file.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub content: Vec<String>,
    /// The tool's name. `*` is any text, and a leading `!` leaves tools out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub tool: Vec<String>,
    /// A regular expression for any text in the tool's input, such as a URL.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub input: Vec<String>,
    /// A regular expression for the user's prompt.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub prompt: Vec<String>,
    /// The git branch where the call runs. `*` is any text, and a leading `!` leaves branches out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub branch: Vec<String>,
    /// What happens when the conditions hold. The default is `deny`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Action>"))]
    pub action: Action,
    /// What to say.
    pub message: Option<String>,
    /// For `rewrite`: the command to run instead. Each `*` is what the pattern's `*` took.
    pub to: Option<String>,
    /// Commands, paths or prompts that the rule must match. `hookwright check` tries them.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub matches: Vec<String>,
    /// Commands, paths or prompts that the rule must not match.
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub misses: Vec<String>,
    /// Where it is in its file.
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub position: Position,
    /// Whether a mistake has cost it a condition or its action.
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub is_incomplete: bool,
}

/// One value, or a list of which any will do.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[allow(dead_code, reason = "it only describes the schema")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

/// What a house rule does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename_all = "lowercase"))]
pub enum Action {
    /// Refuses the call or prompt.
    #[default]
    Deny,
    /// Asks the user about the call, or refuses the prompt.
    Ask,
    /// Gives `message` to the model, once a session.
    Remind,
    /// Puts `to` in the place of the matched command.
    Rewrite,
    /// Skips the agent's own permission prompt.
    Allow,
}

/// Lifts one rule: for some paths, for some commands, for both together, or with neither for all.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[non_exhaustive]
pub struct Exception {
    /// The rule's name.
    pub rule: RuleName,
    /// The paths for which it is lifted.
    pub paths: Option<Vec<String>>,
    /// The commands for which it is lifted.
    pub commands: Option<Vec<String>>,
    /// The directory of the only project in which it is lifted.
    pub project: Option<String>,
    /// Where it is in its file.
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub position: Position,
}

/// The name of a built-in rule or of a house rule.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum RuleName {
    /// A built-in rule.
    BuiltIn(Rule),
    /// A house rule.
    House(String),
}

/// Where a `[[rule]]` or an `[[except]]` is in its file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    /// Its first line, counting from 1.
    pub line: usize,
    /// How many tables of its kind come before it.
    pub index: usize,
}

impl Action {
    pub(super) const ALL: [Action; 5] =
        [Action::Deny, Action::Ask, Action::Remind, Action::Rewrite, Action::Allow];

    /// The value of `action` that names it.
    pub fn as_str(self) -> &'static str {
        match self {
            Action::Deny => "deny",
            Action::Ask => "ask",
            Action::Remind => "remind",
            Action::Rewrite => "rewrite",
            Action::Allow => "allow",
        }
    }

    /// Whether it lets something run that the user has not seen, and so needs approval.
    pub fn loosens(self) -> bool {
        matches!(self, Action::Rewrite | Action::Allow)
    }
}

impl RuleName {
    /// The name as it is written.
    pub fn as_str(&self) -> &str {
        match self {
            RuleName::BuiltIn(rule) => rule.name(),
            RuleName::House(name) => name,
        }
    }
}

impl Protections {
    /// How many paths and commands it lists.
    pub fn count(&self) -> usize {
        self.read.len() + self.write.len() + self.commands.len()
    }
}

/// Writes it as a table of `hookwright.toml`.
impl fmt::Display for Exception {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "[[except]]\nrule = {}", toml::Value::from(self.rule.as_str()))?;
        for (key, list) in [("paths", &self.paths), ("commands", &self.commands)] {
            if let Some(list) = list {
                writeln!(formatter, "{key} = {}", toml::Value::from(list.clone()))?;
            }
        }
        if let Some(project) = &self.project {
            writeln!(formatter, "project = {}", toml::Value::from(project.as_str()))?;
        }
        Ok(())
    }
}
