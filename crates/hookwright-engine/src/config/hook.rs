//! A handler in its place: under an event and a matcher, in a file of some layer.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{Handler, Plugin, Span};
use crate::event::Event;
use crate::select::Matcher;

/// Where hooks come from, in the order that they add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// The user's `settings.json`.
    User,
    /// The project's `.claude/settings.json`.
    Project,
    /// The project's `.claude/settings.local.json`.
    Local,
    /// `--settings`.
    Flag,
    /// An administrator's settings.
    Managed,
    /// A plugin.
    Plugin,
    /// A skill's frontmatter.
    Skill,
    /// An agent's frontmatter.
    Agent,
    /// The program that embeds the engine.
    Host,
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Flag => "flag",
            Self::Managed => "managed",
            Self::Plugin => "plugin",
            Self::Skill => "skill",
            Self::Agent => "agent",
            Self::Host => "host",
        })
    }
}

/// The file that a hook is in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Origin {
    /// The file's layer.
    pub layer: Layer,
    /// The file's path, or a name such as `--settings` where there is no file.
    pub path: PathBuf,
    /// The plugin that it belongs to.
    pub plugin: Option<Arc<Plugin>>,
    /// Whether it came with the project, and so counts only once approved.
    pub in_project: bool,
    /// Whether Claude Code rejects it, valid hooks included.
    pub dropped: bool,
}

impl Origin {
    /// A file that belongs to no plugin. The project and local layers are in the project.
    pub fn new(layer: Layer, path: impl Into<PathBuf>) -> Self {
        let in_project = matches!(layer, Layer::Project | Layer::Local);
        Self { layer, path: path.into(), plugin: None, in_project, dropped: false }
    }
}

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
