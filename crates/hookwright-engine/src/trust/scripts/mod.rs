//! The script files that a command runs, and those that they source or plainly import.
//!
//! Nothing is run. Files that are only read or written as data are not among them.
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
mod interpreters;
mod javascript;
mod powershell;
mod programs;
mod python;
mod runners;
mod scope;
mod search;
mod shell;
mod strangers;
mod words;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use hookwright_code::script::Language;

pub(super) use self::runners::package_tasks;
use self::scope::Scope;
use self::search::{Reach, Search};
use super::watch::Watch;
use crate::Context;
use crate::config::{Action, Format, Hook, Layer, Node, Origin, Source, settings_files};
use hookwright_base::text::fill_placeholders;

/// How a script is used.
#[derive(Clone, Debug, PartialEq, Eq)]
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

    fn is_own_code(&self) -> bool {
        let is_code = match self.usage {
            Usage::Executed => true,
            // The word in `swift build` names no file.
            Usage::Interpreted(_) => self.exists || self.path.extension().is_some(),
            // Others, such as `.env` and `bin/activate`, only set variables.
            Usage::Sourced => Language::of_extension(&self.path).is_some(),
            Usage::Imported | Usage::Tasks => false,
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
    pub(super) watch: Watch,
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
#[derive(Clone, Debug)]
#[must_use]
pub struct Finder {
    project: PathBuf,
    cwd: PathBuf,
    variables: BTreeMap<String, String>,
    /// What `${…}` stands for in the exec form.
    placeholders: BTreeMap<String, String>,
    reach: Reach,
}

impl Finder {
    /// A finder for commands that start in the context's project.
    pub fn new(context: &Context) -> Self {
        let mut finder = Self {
            project: context.project.clone(),
            cwd: context.project.clone(),
            variables: [("HOME".into(), context.home.to_string_lossy().into())].into(),
            placeholders: BTreeMap::new(),
            reach: Reach::Everything,
        };
        finder.place("CLAUDE_PROJECT_DIR", &context.project);
        finder
    }

    /// Adds variables, such as those of the settings' `env`.
    pub fn env(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.variables.extend(variables);
        self
    }

    /// Has commands start in another directory.
    pub fn starting_in(self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self }
    }

    /// Adds the variables of the plugin or skill that a file belongs to.
    pub fn owner(mut self, origin: &Origin) -> Self {
        if let Some(plugin) = &origin.plugin {
            self.place("CLAUDE_PLUGIN_ROOT", &plugin.root);
            self.place("CLAUDE_PLUGIN_DATA", &plugin.data_dir);
            let options = plugin.options.iter().cloned();
            self.placeholders.extend(options.map(|(key, it)| (format!("user_config.{key}"), it)));
        } else if let (Layer::Skill, Some(directory)) = (origin.layer, origin.path.parent()) {
            self.place("CLAUDE_PLUGIN_ROOT", directory);
        }
        self
    }

    fn place(&mut self, name: &str, path: &Path) {
        self.placeholders.insert(name.into(), path.to_string_lossy().into());
    }

    /// The scripts of a hook. Only a `command` handler has any.
    pub fn hook(&self, hook: &Hook) -> Found {
        let Action::Command(command) = &hook.handler.action else { return Found::default() };
        let finder = self.clone().owner(&hook.origin);
        match command.args.as_deref() {
            None if command.powershell => {
                finder.search(|search, scope| search.powershell_text(&command.command, scope))
            }
            args => finder.command(&command.command, args),
        }
    }

    /// The scripts of a shell command line or, with `args`, of a program and its arguments.
    pub fn command(&self, command: &str, args: Option<&[String]>) -> Found {
        self.search(|search, scope| match args {
            None => search.shell_text(command, scope),
            Some(args) => {
                let words = [command].into_iter().chain(args.iter().map(String::as_str));
                let fill = |word| fill_placeholders(word, |it| self.placeholders.get(it).cloned());
                search.program(&Vec::from_iter(words.map(fill)), None, scope);
            }
        })
    }

    fn search(&self, start: impl FnOnce(&mut Search<'_>, &mut Scope)) -> Found {
        let mut search = Search::new(&self.project, self.reach);
        let variables = self.variables.clone().into_iter().chain(self.placeholders.clone());
        start(&mut search, &mut Scope::new(&self.cwd, variables));
        search.finish()
    }
}
