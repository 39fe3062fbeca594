//! What one check covers: a project or a plugin, and its files of configuration.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hookwright_engine::config::{Format, Layer, Node, Source, Span};
use hookwright_engine::{Context, files};

use crate::excerpt::{Excerpt, Place};

/// Files that are checked together.
#[derive(Debug)]
pub struct Scope {
    /// Its `project` is the directory that was asked about.
    pub context: Context,
    pub files: Vec<File>,
    /// The roots of the plugins that are part of the project.
    pub plugins: Vec<PathBuf>,
    /// Whether the project's files were all read, and not just one that was asked about.
    pub is_whole: bool,
    /// The one file to report on, where that is not a file of configuration.
    pub only: Option<PathBuf>,
    /// Files outside the project that are the user's to change.
    pub also_owns: Vec<PathBuf>,
}

impl Scope {
    /// Whether the settings give hooks this variable.
    pub fn sets_variable(&self, name: &str) -> bool {
        let settings = self.files.iter().filter(|file| file.source.format == Format::Settings);
        settings.filter_map(|file| file.source.get("env")).any(|env| env.get(name).is_some())
    }

    /// Whether a repair may change this file. A link that leads out of the project does not count.
    pub fn owns(&self, path: &Path) -> bool {
        let real = files::real_path(path);
        let mut roots = std::iter::once(&self.context.project).chain(&self.also_owns);
        roots.any(|root| real.starts_with(files::real_path(root)))
    }
}

/// A settings file, a plugin's file, a skill or an agent.
#[derive(Debug)]
pub struct File {
    pub source: Arc<Source>,
    pub excerpt: Rc<Excerpt>,
    /// What `CLAUDE_PROJECT_DIR` is, if the file's hooks always run in the same project.
    pub project: Option<PathBuf>,
    /// What `CLAUDE_PLUGIN_ROOT` is, if it is set and known.
    pub plugin_root: Option<PathBuf>,
}

impl File {
    /// A file of `project`, or one that is used with any project.
    pub fn new(source: impl Into<Arc<Source>>, project: Option<&Path>) -> Self {
        let source = source.into();
        let origin = &source.origin;
        let skill = origin.path.parent().filter(|_| origin.layer == Layer::Skill);
        let plugin = origin.plugin.as_ref().map(|plugin| plugin.root.as_path());
        Self {
            excerpt: Excerpt::whole(origin.path.clone(), source.text.clone()),
            project: project.map(Path::to_owned),
            plugin_root: plugin.or(skill.filter(|_| project.is_some())).map(Path::to_owned),
            source,
        }
    }

    pub fn path(&self) -> &Path {
        &self.source.origin.path
    }

    pub fn at(&self, span: &Span) -> Place {
        self.excerpt.place(span)
    }

    pub fn is_json(&self) -> bool {
        self.source.format != Format::Frontmatter
    }

    pub fn is_in_plugin(&self) -> bool {
        self.source.origin.layer == Layer::Plugin || self.source.origin.plugin.is_some()
    }

    /// Whether it comes with a repository, and so reaches people who did not write it.
    pub fn is_shared(&self) -> bool {
        let origin = &self.source.origin;
        self.is_in_plugin() || origin.in_project && origin.layer != Layer::Local
    }

    /// The objects that map events to groups.
    pub fn event_maps(&self) -> impl Iterator<Item = &Node> {
        let hooks = self.source.get("hooks");
        let listed = hooks.filter(|_| self.source.format == Format::Manifest).map(Node::items);
        hooks.into_iter().chain(listed.unwrap_or_default()).filter(|node| node.is_object())
    }

    /// Every group as written, valid or not.
    pub fn groups(&self) -> impl Iterator<Item = &Node> {
        let events = self.event_maps().flat_map(Node::written_members);
        events.flat_map(|event| event.value.items())
    }
}
