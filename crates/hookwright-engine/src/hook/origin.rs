//! Where a hook comes from: its layer, its file and its plugin.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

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

/// A plugin that is in use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plugin {
    /// Its name.
    pub name: String,
    /// `name@marketplace`, where the marketplace of a plugin given by directory is `inline`.
    pub id: String,
    /// Its directory: `CLAUDE_PLUGIN_ROOT`.
    pub root: PathBuf,
    /// The directory for what it stores: `CLAUDE_PLUGIN_DATA`.
    pub data_dir: PathBuf,
    /// Its `userConfig` values, by key.
    pub options: Vec<(String, String)>,
    /// Whether managed settings enable it.
    pub managed: bool,
}

impl Plugin {
    /// The value of `${user_config.KEY}`.
    pub fn option(&self, key: &str) -> Option<&str> {
        self.options.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }
}
