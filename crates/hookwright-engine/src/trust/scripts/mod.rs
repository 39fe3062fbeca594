//! The script files that a command runs, and those that they source, import or start.
//!
//! Nothing is run: the command is followed by the [evaluator](hookwright_code::eval) that the guard
//! uses too. Files that are only read or written as data are left out. Where code is started that
//! cannot be worked out, the code in the hook's own directory [stands in for it](Unfollowed).
//!
//! ```
//! use hookwright_engine::Context;
//! use hookwright_engine::trust::scripts::{Finder, Language, Usage};
//!
//! let context = Context::new("/app", [("CLAUDE_PROJECT_DIR", "/app")]);
//! let found = Finder::new(&context).command("cd tools && uv run lint.py >>lint.log", None);
//! let [script] = found.scripts.as_slice() else { panic!() };
//! assert_eq!(script.path.to_str(), Some("/app/tools/lint.py"));
//! assert_eq!(script.usage, Usage::Interpreted("uv".into()));
//! assert_eq!(script.language, Language::Python);
//! ```

mod find;
mod imports;
mod memory;
mod nearby;
mod packages;
mod programs;
mod search;
mod strangers;
mod tasks;
mod visit;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::text::fill_placeholders;
use hookwright_code::budget::Budget;
pub use hookwright_code::script::Language;
use hookwright_code::tasks::Manifest;
use hookwright_code::text::UNKNOWN;

use self::memory::Memory;
use self::search::{Search, Shell};
use self::visit::Visit;
use super::watch::Watch;
use crate::Context;
use crate::config::{Action, Format, Hook, Layer, Node, Origin, Source, settings_files};

/// How a script is used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// It is started as a program, so it must be executable.
    Executed,
    /// It is given to the interpreter or runner of this name, such as `bash`, `python3` or `uv`.
    Interpreted(String),
    /// A shell reads it with `.` or `source`.
    Sourced,
    /// Python or JavaScript imports it. Only imports that exist are found.
    Imported,
    /// A task runner takes commands from it, as `make` does from `Makefile`. Only if it exists.
    Tasks,
    /// It is not known to run, but is in a directory that is covered for something [`Unfollowed`].
    Nearby,
}

/// A file that is run as code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Script {
    /// Its absolute path, with links left as they are.
    pub path: PathBuf,
    /// How it is used.
    pub usage: Usage,
    /// Its language, by its interpreter, else its `#!` line, else its extension.
    pub language: Language,
    /// The script that names it, or `None` if the command itself does.
    pub named_in: Option<PathBuf>,
    /// Whether its path depends on the directory that the command starts in.
    pub is_relative: bool,
    /// Whether a regular file is there.
    pub exists: bool,
    /// Its contents, unless it is missing, unreadable, binary or past the limit for a file.
    pub bytes: Option<Vec<u8>>,
}

impl Script {
    /// Its contents as text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.bytes.as_deref().map(String::from_utf8_lossy)
    }

    /// The part of it that an approval covers. Of a manifest that is only the table of scripts,
    /// since a new dependency or version changes no task.
    pub(super) fn approved_part(&self) -> Option<Vec<u8>> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        match Manifest::named(&name) {
            Some(manifest) if self.usage == Usage::Tasks => {
                Some(format!("{:#}", manifest.scripts(&self.text().unwrap_or_default())).into())
            }
            _ => self.bytes.clone(),
        }
    }

    fn is_own_code(&self) -> bool {
        let is_code = match self.usage {
            Usage::Executed => true,
            // The word in `swift build` names no file.
            Usage::Interpreted(_) => self.exists || self.path.extension().is_some(),
            // Others, such as `.env` and `bin/activate`, only set variables.
            Usage::Sourced => Language::of_extension(&self.path).is_some(),
            Usage::Imported | Usage::Tasks | Usage::Nearby => false,
        };
        is_code && self.named_in.is_none()
    }
}

/// What a command runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// Each script once, before those that it loads.
    pub scripts: Vec<Script>,
    /// Whether the search stopped at one of its limits, so that there may be more.
    pub is_cut_short: bool,
    /// The code that could not be followed, once for each directory that is covered in its place.
    pub unfollowed: Vec<Unfollowed>,
    pub(super) watch: Watch,
}

/// A statement that starts code which cannot be worked out, such as `bash "$1"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unfollowed {
    /// The start of the statement. It is empty if the search stopped at a limit.
    pub what: String,
    /// The script that it is in, or `None` if it is in the command itself.
    pub named_in: Option<PathBuf>,
    /// The directory whose code is among the scripts for that reason. Logs and data are not.
    pub directory: PathBuf,
}

/// How far a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Reach {
    /// It reads no script and lists no directory.
    Command,
    /// It follows shell scripts and imports.
    Loaded,
    /// It also follows recipes and the processes that other languages start, and it fails safe.
    Everything,
}

impl Found {
    /// The scripts that the command itself names.
    pub fn named(&self) -> impl Iterator<Item = &Script> {
        self.scripts.iter().filter(|script| script.named_in.is_none())
    }
}

/// The scripts that the hooks in the settings files name as their own code, approved or not.
///
/// This is cheap, since no script is read. So what a script runs or imports in turn is not among
/// them, and nor are the files of tasks, such as a `Makefile`.
pub fn named_in_settings(context: &Context) -> Vec<PathBuf> {
    let read = |(layer, path)| Source::read(Origin::new(layer, path), Format::Settings);
    let sources = Vec::from_iter(settings_files(context).into_iter().filter_map(read));
    let env = sources.iter().filter_map(|source| source.get("env")).flat_map(Node::members);
    let finder = Finder { reach: Reach::Command, ..Finder::new(context) }
        .env(env.map(|variable| (variable.key.clone(), variable.value.to_variable())));
    let hooks = sources.iter().flat_map(|source| &source.hooks);
    let scripts = hooks.flat_map(|hook| finder.hook(hook).scripts);
    scripts.filter(Script::is_own_code).map(|script| script.path).collect()
}

/// Finds scripts. It knows the variables that it is given, and none that a hook only inherits.
///
/// A finder and its clones read a script once, however many commands run it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Finder {
    project: PathBuf,
    cwd: PathBuf,
    variables: BTreeMap<String, String>,
    /// What `${…}` stands for in the exec form.
    placeholders: BTreeMap<String, String>,
    /// Whether the commands are the project's, and not the user's.
    is_for_project: bool,
    reach: Reach,
    /// It is shared by all copies of a finder.
    memory: Arc<Memory>,
}

impl Finder {
    /// A finder for commands that start in the context's project.
    pub fn new(context: &Context) -> Self {
        let mut finder = Self {
            project: context.project.clone(),
            cwd: context.project.clone(),
            variables: [("HOME".into(), context.home.to_string_lossy().into())].into(),
            placeholders: BTreeMap::new(),
            is_for_project: true,
            reach: Reach::Everything,
            memory: Arc::default(),
        };
        finder.place("CLAUDE_PROJECT_DIR", &context.project);
        finder
    }

    /// Adds variables, such as those of the settings' `env`.
    pub fn env(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.variables.extend(variables);
        self
    }

    /// Finds only what is plainly part of a hook: shell scripts, and what is sourced or imported.
    pub fn only_loaded(self) -> Self {
        Self { reach: Reach::Loaded, ..self }
    }

    /// Has commands start in another directory.
    pub fn starting_in(self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self }
    }

    /// Adds the variables of the plugin or skill that a file belongs to.
    pub fn owner(mut self, origin: &Origin) -> Self {
        self.is_for_project = origin.in_project;
        if let Some(plugin) = &origin.plugin {
            self.place("CLAUDE_PLUGIN_ROOT", &plugin.root);
            self.place("CLAUDE_PLUGIN_DATA", &plugin.data_dir);
            for (key, value) in &plugin.options {
                self.placeholders.insert(format!("user_config.{key}"), value.clone());
            }
        } else if let (Layer::Skill, Some(directory)) = (origin.layer, origin.path.parent()) {
            self.place("CLAUDE_PLUGIN_ROOT", directory);
        }
        self
    }

    fn place(&mut self, name: &str, path: &Path) {
        self.placeholders.insert(name.into(), path.to_string_lossy().into());
    }

    fn plugin_root(&self) -> Option<&Path> {
        self.placeholders.get("CLAUDE_PLUGIN_ROOT").map(Path::new)
    }

    /// Where the scripts of a hook usually are.
    fn hooks_directory(&self) -> PathBuf {
        match self.plugin_root() {
            Some(root) => root.join("hooks"),
            None => self.project.join(".claude/hooks"),
        }
    }

    /// The variables that a command starts with. Of two with one name, the later counts.
    fn environment(&self) -> impl Iterator<Item = (String, String)> {
        // `PATH` is always exported, so a script's children see what it assigns.
        let path = ("PATH".to_owned(), UNKNOWN.to_string());
        [path].into_iter().chain(self.variables.clone()).chain(self.placeholders.clone())
    }

    /// The scripts of a hook. Only a `command` handler has any.
    pub fn hook(&self, hook: &Hook) -> Found {
        let Action::Command(command) = &hook.handler.action else { return Found::default() };
        let finder = self.clone().owner(&hook.origin);
        match command.args.as_deref() {
            None if command.powershell => {
                finder.search(|visit| visit.powershell(&finder.filled(&command.command)))
            }
            args => finder.command(&command.command, args),
        }
    }

    /// The scripts of a shell command line or, with `args`, of a program and its arguments.
    pub fn command(&self, command: &str, args: Option<&[String]>) -> Found {
        self.search(|visit| match args {
            None => visit.shell.whole_script(command),
            Some(args) => {
                let args: Vec<_> = args.iter().map(|word| self.filled(word)).collect();
                visit.program(&self.filled(command), &args);
            }
        })
    }

    fn filled(&self, text: &str) -> String {
        fill_placeholders(text, |name| self.placeholders.get(name).cloned())
    }

    fn search(&self, start: impl FnOnce(&mut Visit<'_, '_>)) -> Found {
        let environment: HashMap<_, _> = self.environment().collect();
        let budget = Budget::default();
        let cwd = self.cwd.to_string_lossy();
        let mut shell = Shell::new(Search::new(self, &environment, &budget), &cwd);
        start(&mut Visit::new(&mut shell, &cwd));
        imports::read_all(&mut shell);
        if budget.is_exhausted() {
            // The rest of the hook went unread, so it is treated as code that cannot be followed.
            let search = &mut shell.observer;
            search.programs.extend(search.findings.found.named().map(|script| script.path.clone()));
            Visit::new(&mut shell, &cwd).cannot_follow();
        }
        nearby::add_covered(&mut shell);
        let mut found = shell.observer.findings.found;
        found.is_cut_short |= budget.is_exhausted();
        found
    }
}
