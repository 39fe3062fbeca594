//! Where a hook comes from: its layer, its file and its plugin.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::event::Event;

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

/// A plugin that was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plugin {
    /// Its name.
    pub name: String,
    /// `name@marketplace`, where the marketplace of a plugin given by directory is `inline`, and
    /// that of a folder under `skills/` is `skills-dir`.
    pub id: String,
    /// Its directory: `CLAUDE_PLUGIN_ROOT`.
    pub root: PathBuf,
    /// The directory for what it stores: `CLAUDE_PLUGIN_DATA`.
    pub data_dir: PathBuf,
    /// The values that the user has set for its `userConfig`, by key.
    pub options: Vec<(String, String)>,
    /// Whether managed settings enable it.
    pub managed: bool,
    /// Whether it came with the project, and so counts only once approved.
    pub in_project: bool,
    /// Why Claude Code does not load it, if that is so. Its hooks then do not run here either.
    pub not_loaded: Option<String>,
    /// Why Claude Code does not load it, although its hooks run here.
    pub(crate) unknown_to_claude_code: Option<String>,
    /// The defaults of its `userConfig`. Its servers get them, and its hooks do not.
    pub(crate) defaults: Vec<(String, String)>,
    /// The directories that hold its skills, beside `skills/`.
    pub(crate) skill_dirs: Vec<PathBuf>,
    pub(crate) entry_hooks: Option<EntryHooks>,
}

/// The hooks in a plugin's marketplace entry. On their events they take the place of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EntryHooks {
    pub file: PathBuf,
    pub events: Vec<Event>,
}

impl Plugin {
    /// The value of `${user_config.KEY}`.
    pub fn option(&self, key: &str) -> Option<&str> {
        let mut values = self.options.iter().chain(&self.defaults);
        values.find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    /// Whether it is a folder under `skills/`, which needs no install.
    pub fn is_in_skills_directory(&self) -> bool {
        self.id.ends_with("@skills-dir")
    }
}
