//! The types that every later step shares: a hook, where it comes from, what selects it, and why
//! it may not run.
//!
//! They are public through the module of the step that makes them, such as [`crate::config`].

mod handler;
mod identity;
mod matcher;
mod off_list;
mod origin;
mod path_rule;
mod pattern;
mod powershell_rule;
mod rule;
mod skip;
mod warning;

use std::ops::Range;
use std::sync::Arc;

pub use self::handler::{Action, Command, Function, Handler, Http, McpTool, Prompt};
pub use self::matcher::{Matcher, MatcherKind};
pub(crate) use self::off_list::LiveOffList;
pub use self::off_list::{OffList, OffListError};
pub(crate) use self::origin::EntryHooks;
pub use self::origin::{Layer, Origin, Plugin};
pub use self::pattern::PatternError;
pub(crate) use self::pattern::regex_matches;
pub(crate) use self::rule::ToolCall;
pub use self::rule::{FILE_TOOLS, Rule};
pub use self::skip::Skip;
pub use self::warning::Warning;
use crate::event::Event;

/// A range of bytes in a file's text.
pub type Span = Range<usize>;

/// One handler of one event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hook {
    /// The event that it runs on. An agent's `Stop` is `SubagentStop` here.
    pub event: Event,
    /// Its group's matcher.
    pub matcher: Arc<Matcher>,
    /// What it does.
    pub handler: Handler,
    /// Its file.
    pub origin: Arc<Origin>,
    /// The line where the handler starts, from 1.
    pub line: usize,
    /// Where the handler is in the file's text.
    pub span: Span,
}

impl Hook {
    /// The hook's file and line, as `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.origin.path.display(), self.line)
    }
}
