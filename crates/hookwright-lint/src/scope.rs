//! What one check covers: a project or a plugin, and its files of configuration.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use hookwright_base::files;
use hookwright_base::process::find_program;
use hookwright_engine::config::{Format, Layer, Member, Node, Source, Span};
use hookwright_engine::{Context, limits};

use crate::excerpt::{Excerpt, TextPlace};

/// Files that are checked together.
#[derive(Debug)]
pub struct Scope {
    /// Its `project` is the directory that was asked about.
    pub context: Context,
    pub files: Vec<File>,
    /// The roots of the plugins that are part of the project.
    pub plugins: Vec<PathBuf>,
    /// The roots of the other plugins in use, which are not the user's to change.
    pub installed_plugins: Vec<PathBuf>,
    /// The ids of the plugins that are enabled and not installed, each with the file that enables it.
    pub missing_plugins: Vec<(String, PathBuf)>,
    /// Where the guard's policy would be.
    pub policies: Vec<PathBuf>,
    /// Whether the project's files were all read, and not just one that was asked about.
    pub is_whole: bool,
    /// The one file to report on, where that is not a file of configuration.
    pub only: Option<PathBuf>,
    /// Files outside the project that are the user's to change.
    pub also_owns: Vec<PathBuf>,
    /// Whether each program that has been looked for is on `PATH`.
    pub programs: RefCell<HashMap<String, bool>>,
}

impl Scope {
    /// The variables that the settings give hooks.
    pub fn variables(&self) -> impl Iterator<Item = &Member> {
        self.files.iter().flat_map(File::variables)
    }

    pub fn sets_variable(&self, name: &str) -> bool {
        self.variables().any(|variable| variable.key == name)
    }

    /// Whether a hook finds this program on this machine.
    pub fn has_program(&self, name: &str) -> bool {
        *self.programs.borrow_mut().entry(name.to_owned()).or_insert_with(|| {
            let path = self.context.env.get(OsStr::new("PATH")).map(AsRef::as_ref);
            find_program(name, path, &self.context.project).is_some_and(|found| found.exists())
        })
    }

    /// Whether a repair may change this file. A link that leads out of the project does not count.
    pub fn owns(&self, path: &Path) -> bool {
        let real = files::real_path(path);
        let mut roots = std::iter::once(&self.context.project).chain(&self.also_owns);
        roots.any(|root| real.starts_with(files::real_path(root)))
    }
}

/// A settings file, a plugin's file, a skill, an agent or a list of MCP servers.
#[derive(Debug)]
pub struct File {
    pub source: Arc<Source>,
    pub excerpt: Rc<Excerpt>,
    /// What `CLAUDE_PROJECT_DIR` is, if the file's hooks always run in the same project.
    pub project: Option<PathBuf>,
    /// What `CLAUDE_PLUGIN_ROOT` is, if it is set and known.
    pub plugin_root: Option<PathBuf>,
    is_committed: OnceCell<bool>,
}

impl File {
    /// A file of `project`, or one that is used with any project.
    pub fn new(source: impl Into<Arc<Source>>, project: Option<&Path>) -> Self {
        let source = source.into();
        let origin = &source.origin;
        let plugin_root = match &origin.plugin {
            Some(plugin) => Some(plugin.root.as_path()),
            // A skill's hooks get its own directory.
            None if origin.layer == Layer::Skill && project.is_some() => origin.path.parent(),
            None => None,
        };
        Self {
            excerpt: Excerpt::whole(origin.path.clone(), source.text.clone()),
            project: project.map(Path::to_owned),
            plugin_root: plugin_root.map(Path::to_owned),
            is_committed: OnceCell::new(),
            source,
        }
    }

    pub fn path(&self) -> &Path {
        &self.source.origin.path
    }

    pub fn at(&self, span: &Span) -> TextPlace {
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
        match origin.layer {
            Layer::Local => *self.is_committed.get_or_init(|| is_in_git_index(&origin.path)),
            _ => self.is_in_plugin() || origin.in_project,
        }
    }

    /// A top-level value, if this is a settings file.
    pub fn setting(&self, key: &str) -> Option<&Node> {
        if self.source.format == Format::Settings { self.source.get(key) } else { None }
    }

    /// The variables of its `env`, as written.
    pub fn variables(&self) -> &[Member] {
        self.setting("env").map_or(&[], Node::written_members)
    }

    /// The objects that map events to groups.
    pub fn event_maps(&self) -> impl Iterator<Item = &Node> {
        let hooks = self.source.get("hooks");
        // A manifest may give a list of them.
        let listed = match hooks {
            Some(hooks) if self.source.format == Format::Manifest => hooks.items(),
            _ => &[],
        };
        hooks.into_iter().chain(listed).filter(|node| node.is_object())
    }

    /// Every group as written, valid or not.
    pub fn groups(&self) -> impl Iterator<Item = &Node> {
        let events = self.event_maps().flat_map(Node::written_members);
        events.flat_map(|event| event.value.items())
    }

    /// Every handler as written, valid or not.
    pub fn handlers(&self) -> impl Iterator<Item = &Node> {
        self.groups().filter_map(|group| group.get("hooks")).flat_map(Node::items)
    }

    /// The definition of every MCP server.
    pub fn servers(&self) -> impl Iterator<Item = &Node> {
        self.named_servers().map(|server| &server.value)
    }

    /// The same, each with its name.
    pub fn named_servers(&self) -> impl Iterator<Item = &Member> {
        let named = self.source.get("mcpServers");
        let maps = match self.source.format {
            // A plugin's file may leave out the wrapper.
            Format::Data => named.or(self.source.root.as_ref()),
            Format::Manifest => named,
            _ => None,
        };
        let maps = maps.into_iter().flat_map(|maps| maps.items().iter().chain([maps]));
        maps.flat_map(Node::written_members)
    }
}

/// Whether git tracks a file. Asking git would run what a stranger's repository configures.
fn is_in_git_index(path: &Path) -> bool {
    let listed = |root: &Path| {
        let index = files::read(&root.join(".git/index"), limits::INPUT_BYTES).ok()?;
        // An entry's name comes after its length, and ends with a zero byte.
        let name = path.strip_prefix(root).ok()?.to_str()?;
        let entry =
            [&u16::try_from(name.len()).ok()?.to_be_bytes(), name.as_bytes(), b"\0"].concat();
        Some(index.contains_str(entry))
    };
    path.ancestors().find_map(listed).unwrap_or(false)
}
