//! What can be wrong with a file.

use super::Span;
use crate::event::{Event, UnknownEvent};
use crate::shape::Mismatch;

/// Something in a file that costs hooks.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where it is.
    pub span: Span,
    /// What it is.
    pub fault: Fault,
    /// Whether it makes Claude Code reject the whole file, valid hooks included.
    pub drops_file: bool,
}

/// The kinds of [`Problem`].
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The file is there but cannot be read.
    #[error("cannot read the file: {0}")]
    Unreadable(String),
    /// The file does not parse, even with comments and trailing commas allowed.
    #[error("{0}")]
    Syntax(String),
    /// The file has a comment.
    #[error("JSON allows no comments")]
    Comment,
    /// The file has a comma before a closing bracket.
    #[error("JSON allows no trailing comma")]
    TrailingComma,
    /// A setting, or the `hooks` object itself, has the wrong type.
    #[error("{0}")]
    Setting(Mismatch),
    /// A key under `hooks` is no event.
    #[error(transparent)]
    UnknownEvent(UnknownEvent),
    /// An event is not directly under the top-level `hooks`.
    #[error("{0} is not directly under the top-level `hooks`")]
    MisplacedEvent(Event),
    /// A group of handlers is under no event.
    #[error("these handlers are not in an event's array of groups")]
    StrayGroup,
    /// An event's value, a group or a handler is not valid.
    #[error("invalid {event} {part}: {mismatch}")]
    Entry {
        /// The event that it is under.
        event: Event,
        /// Which part is invalid.
        part: Part,
        /// What is wrong with it.
        mismatch: Mismatch,
    },
    /// A plugin's manifest names a file that is missing or not inside the plugin.
    #[error("{0:?} is not a file in the plugin; such paths start with ./")]
    PluginPath(String),
    /// A plugin's manifest has a fault for which Claude Code loads nothing of the plugin.
    #[error("{0}")]
    RejectedPlugin(String),
}

/// A level under an event in the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The event's array of groups.
    Groups,
    /// One `{matcher, hooks}`.
    Group,
    /// One handler.
    Handler,
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Groups => "entry",
            Self::Group => "group",
            Self::Handler => "handler",
        })
    }
}

impl Problem {
    /// A problem for which Claude Code rejects the file.
    pub(super) fn fatal(span: Span, fault: Fault) -> Self {
        Self { span, fault, drops_file: true }
    }

    /// A problem that costs only the entry that has it.
    pub(super) fn minor(span: Span, fault: Fault) -> Self {
        Self { span, fault, drops_file: false }
    }

    /// Whether hookwright, too, may have lost hooks of `event` to this problem.
    pub fn loses_hooks_of(&self, event: Event) -> bool {
        match &self.fault {
            Fault::Unreadable(_) | Fault::Syntax(_) | Fault::PluginPath(_) => true,
            Fault::Comment | Fault::TrailingComma | Fault::StrayGroup => false,
            // The hooks are still read, and each is reported as skipped for this reason.
            Fault::RejectedPlugin(_) => false,
            Fault::Setting(mismatch) => mismatch.path == "hooks",
            Fault::UnknownEvent(unknown) => unknown.closest() == Some(event),
            Fault::MisplacedEvent(own) | Fault::Entry { event: own, .. } => *own == event,
        }
    }
}
