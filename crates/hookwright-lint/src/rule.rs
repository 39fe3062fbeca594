//! What a rule is. Each has a file under `rules/`.

use std::fmt;
use std::str::FromStr;

use crate::code::Code;
use crate::report::Report;
use crate::rules::RULES;
use crate::scope::{File, Scope};
use crate::site::{Invocation, Site};
use crate::{Severity, spelling};

/// One kind of fault.
#[derive(Debug)]
pub struct Rule {
    /// Its name, as in `--allow` and `--explain`.
    pub name: &'static str,
    /// What it is about.
    pub category: Category,
    /// The usual severity of its findings.
    pub severity: Severity,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// What goes wrong and how to mend it, in Markdown.
    pub explanation: &'static str,
    /// What `--fix` does about it, if anything.
    pub fix: Option<&'static str>,
    pub(crate) checks: &'static [Check],
}

/// What a rule looks at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Check {
    /// A project or plugin as a whole.
    Scope(fn(&Scope, &mut Report<'_>)),
    /// Each file of configuration.
    File(fn(&File, &mut Report<'_>)),
    /// Each group that has a valid handler, through the first of them.
    Group(fn(&Site<'_>, &mut Report<'_>)),
    /// Each valid handler.
    Hook(fn(&Site<'_>, &mut Report<'_>)),
    /// All valid handlers together.
    Hooks(fn(&[Site<'_>], &mut Report<'_>)),
    /// Each command line, of a hook or of another setting.
    Command(fn(&Invocation<'_>, &mut Report<'_>)),
    /// Each command line and script, once however many hooks run it.
    Code(fn(&Code, &mut Report<'_>)),
}

/// The stage at which a hook goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Claude Code drops a file or part of it, or never reads it.
    Loading,
    /// A hook never fires, or not as written.
    Firing,
    /// A command cannot start, or cannot finish.
    Starting,
    /// A hook does not get the input that it expects.
    Reading,
    /// A hook's answer does not have the effect that it was meant to have.
    Answering,
    /// Code or credentials go where they should not.
    Security,
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Loading => "Loading",
            Self::Firing => "Firing",
            Self::Starting => "Starting",
            Self::Reading => "Reading",
            Self::Answering => "Answering",
            Self::Security => "Security",
        })
    }
}

impl Rule {
    /// Every rule, by category.
    pub fn all() -> &'static [&'static Rule] {
        RULES
    }

    /// Whether a project cannot silence it: only the person who runs the check can.
    pub fn is_security(&self) -> bool {
        self.category == Category::Security
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A name that is no rule's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("there is no rule named {name:?}{}", closest.map(|rule| format!("; did you mean {rule}?")).unwrap_or_default())]
pub struct UnknownRule {
    name: String,
    closest: Option<&'static str>,
}

impl FromStr for &'static Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| UnknownRule {
            name: name.to_owned(),
            closest: spelling::closest(name, RULES.iter().map(|rule| rule.name)),
        })
    }
}
