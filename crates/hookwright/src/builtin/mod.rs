//! The built-in hooks, one module each.
//!
//! A new one is a type that implements [`Recipe`], a variant of [`Builtin`] and an arm of
//! [`Builtin::row`].

pub mod addition;
pub mod approvals;
pub mod audit;
pub mod context;
pub mod format;
pub mod gate;
pub mod guard;
pub mod in_process;
pub mod invocation;
pub mod notify;
pub mod support;

use anyhow::Result;
use hookwright_engine::{Context, Event, Input, Reply};

#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
pub enum Builtin {
    /// Stop tool calls that would destroy work or read secrets
    Guard,

    /// Format or lint each file that the agent edits
    Format(format::Format),

    /// Keep the agent going until a command passes
    Gate(gate::Gate),

    /// Tell the agent the branch, changes and commits as a session starts
    Context(context::Briefing),

    /// Tell you, on the desktop or a phone, when the agent waits
    Notify(notify::Notify),

    /// Keep a private log of events, with secrets masked
    Audit,

    /// Block hooks that appear in mid-session until you approve them
    Approvals,
}

impl Builtin {
    /// Its name, and what it does.
    pub fn row(&self) -> (&'static str, &dyn Recipe) {
        match self {
            Self::Guard => ("guard", &guard::Guard),
            Self::Format(format) => ("format", format),
            Self::Gate(gate) => ("gate", gate),
            Self::Context(briefing) => ("context", briefing),
            Self::Notify(notify) => ("notify", notify),
            Self::Audit => ("audit", &audit::Audit),
            Self::Approvals => ("approvals", &approvals::BuiltinApprovals),
        }
    }
}

/// A built-in hook with its arguments.
pub trait Recipe {
    /// Where `add` puts it, which is at least one place.
    fn entries(&self) -> Vec<Entry>;

    /// The words after its name that give these arguments.
    fn arguments(&self) -> Vec<String> {
        Vec::new()
    }

    /// The same words, fit to be written into settings, which others may read if they are `shared`.
    fn arguments_to_write(&self, _shared: bool, _context: &Context) -> Result<Vec<String>> {
        Ok(self.arguments())
    }

    /// Whether it exists to block, which it cannot do from the background.
    fn blocks(&self) -> bool {
        self.entries().iter().any(|entry| entry.fails_closed)
    }

    /// Checks the arguments before `add` writes them, and gives a warning if they may not work.
    fn review(&self, _context: &Context) -> Result<Option<String>> {
        Ok(None)
    }

    /// Answers one event. An error is exit 1, which blocks nothing.
    fn answer(&self, input: &Input, context: &Context) -> Result<Reply>;
}

/// One handler in the settings.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub event: Event,
    pub matcher: Option<&'static str>,
    /// In seconds, where the event's own is not right.
    pub timeout: Option<u64>,
    /// Whether the event is blocked if the hook cannot run.
    pub fails_closed: bool,
}

impl Entry {
    /// A handler for every occurrence of `event`.
    pub const fn on(event: Event) -> Self {
        Self { event, matcher: None, timeout: None, fails_closed: false }
    }
}
