//! Putting the bridge into a host's own configuration, and taking it out.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_code::shell;
use hookwright_engine::Context;
use hookwright_engine::config::{self, Layer, Node, Origin, Source};
use serde_json::Value;

use super::launch::HOW_TO_GET;
use super::{BridgeLaunch, Host, Route};
use crate::json_edit::{self, JsonDocument, file, handlers_in, unchanged};
use crate::program::{self, PROGRAM};
use crate::terminal::short_path;

/// How a plugin of ours begins.
const PLUGIN_MARK: &str = "// Written by `hookwright install";
/// How the line of a plugin that names the program begins.
const PLUGIN_CONSTANT: &str = "const PROGRAM = ";
/// The keys under which hosts keep a handler's command line.
const COMMAND_KEYS: [&str; 2] = ["command", "bash"];

/// Whose configuration of a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Scope {
    /// Yours, for every project
    User,
    /// This project's, to commit
    Project,
}

impl Scope {
    pub fn other(self) -> Self {
        if self == Self::User { Self::Project } else { Self::User }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::User { "user" } else { "project" })
    }
}

/// Where and how a host is told of the bridge.
#[derive(Debug)]
pub struct Setup {
    /// The names of its programs.
    pub programs: &'static [&'static str],
    /// The user's directory for it.
    pub directory: fn(&Context) -> PathBuf,
    /// The file in that directory.
    pub user_file: &'static str,
    /// The file in a project.
    pub project_file: &'static str,
    pub format: HostFormat,
    /// What the user must still do, in one scope or in both.
    pub steps: &'static [(Option<Scope>, &'static str)],
}

#[derive(Debug)]
pub enum HostFormat {
    /// An object whose `hooks` has an array for each event, in which ours is one `entry`.
    Json { version: Option<u32>, entry: fn(&Route, &BridgeLaunch) -> Value },
    /// A file of our own with this text, in which a constant names the program.
    Plugin(&'static str),
}

/// What `install` or `uninstall` did to a host's file.
#[derive(Debug, Default)]
pub struct SetupChanges {
    pub any: bool,
    /// What became of the user's own edits to our entries, a sentence each.
    pub edits: Vec<String>,
}

/// The directory that a variable names, else `default` under the user's home.
pub fn home_of(context: &Context, variable: &str, default: &str) -> PathBuf {
    match context.var(variable).filter(|value| !value.is_empty()) {
        Some(directory) => files::absolute(&context.cwd, directory),
        None => context.home.join(default),
    }
}

/// One of a host's JSON files, if it is there.
pub fn read_json(path: impl Into<PathBuf>) -> Option<Source> {
    Source::read(Origin::new(Layer::Host, path), config::Format::Data)
}

impl Host {
    /// The host's file of this scope.
    pub fn file(&self, scope: Scope, context: &Context) -> PathBuf {
        match scope {
            Scope::User => (self.setup.directory)(context).join(self.setup.user_file),
            Scope::Project => context.project.join(self.setup.project_file),
        }
    }

    /// Whether the user has this agent. An editor's extension is not on the `PATH`, but leaves a
    /// directory.
    pub fn is_present(&self, context: &Context) -> bool {
        (self.setup.directory)(context).is_dir()
            || self.setup.programs.iter().any(|name| program::of_system(name, context).is_some())
    }

    /// What is wrong with the installation of this scope, if there is one: an event that does not
    /// reach the bridge, or a program that has gone.
    pub fn fault(&self, scope: Scope, context: &Context) -> Option<String> {
        if !self.is_installed(scope, context) {
            return None;
        }
        let path = self.file(scope, context);
        let is_found = |name: &str| program::of_system(name, context).is_some();
        let missing = |name: &str| Some(format!("it starts {name}, which is not there"));
        if let HostFormat::Plugin(_) = self.setup.format {
            let text = file::read(&path).ok()??;
            let constant = text.lines().find_map(|line| line.strip_prefix(PLUGIN_CONSTANT))?;
            let name: String = serde_json::from_str(constant.strip_suffix(';')?).ok()?;
            return if is_found(&name) || is_found(PROGRAM) { None } else { missing(&name) };
        }
        let file = read_json(path)?;
        for route in self.routes {
            let entries = file.get("hooks").and_then(|events| events.get(route.name));
            let Some(handler) = entries.and_then(|entries| self.bridge_in(entries)) else {
                return Some(format!("it does not call hookwright on {}", route.name));
            };
            // With a fallback, the line names two programs, and either will do.
            let programs = bridge_programs(command_of(handler)?);
            if let Some(name) = programs.last()
                && !programs.iter().any(|name| is_found(name))
            {
                return missing(name);
            }
        }
        None
    }

    /// Whether the host's file of this scope calls the bridge.
    pub fn is_installed(&self, scope: Scope, context: &Context) -> bool {
        let path = self.file(scope, context);
        match self.setup.format {
            HostFormat::Json { .. } => read_json(path).is_some_and(|file| {
                let events = file.get("hooks").map(Node::written_members).unwrap_or_default();
                events.iter().any(|event| self.bridge_in(&event.value).is_some())
            }),
            HostFormat::Plugin(_) => {
                file::read(&path).ok().flatten().is_some_and(|text| text.starts_with(PLUGIN_MARK))
            }
        }
    }

    /// Has the host call the bridge on every event, so that hooks added later run too.
    pub fn install(&self, launch: &BridgeLaunch, context: &Context) -> Result<SetupChanges> {
        let path = self.file(launch.scope, context);
        let (version, entry) = match self.setup.format {
            HostFormat::Json { version, entry } => (version, entry),
            HostFormat::Plugin(source) => {
                return install_plugin(&path, source, launch, context)
                    .with_context(|| unchanged(&path, context));
            }
        };
        let mut edits = Vec::new();
        let change = json_edit::edit(&path, context, |document| {
            edits = self.edited_commands(document, "Kept");
            if let (Some(version), None) = (version, document.get(&["version"])) {
                document.set(&["version"], &version.into())?;
            }
            // An entry is updated where it is, because Codex ties its trust to the position.
            document.edit_handlers(
                |handler| self.is_bridge(handler),
                |event, handler| match self.route_named(event) {
                    Some(route) => self.update(route, handler, &entry(route, launch)),
                    None => Ok(()),
                },
            )?;
            for route in self.routes {
                let keys = ["hooks", route.name];
                if document.get(&keys).and_then(|entries| self.bridge_in(entries)).is_none() {
                    document.push(&keys, &entry(route, launch))?;
                }
            }
            Ok(())
        })?;
        Ok(SetupChanges { any: !change.is_empty(), edits })
    }

    /// Brings one of our handlers up to date. What the user has added or changed stays.
    fn update(&self, route: &Route, handler: &mut JsonDocument, entry: &Value) -> Result<()> {
        let line = handler.get(&[]).and_then(command_of);
        let is_unedited = line.is_some_and(|line| self.is_as_written(route, line));
        for (key, value) in handler_of(entry).as_object().into_iter().flatten() {
            let is_command = COMMAND_KEYS.contains(&key.as_str());
            let is_ours = if is_command { is_unedited } else { handler.get(&[key]).is_none() };
            if is_ours {
                handler.set(&[key], value)?;
            }
        }
        Ok(())
    }

    /// Takes the bridge out of the host's file.
    pub fn uninstall(&self, scope: Scope, context: &Context) -> Result<SetupChanges> {
        let path = self.file(scope, context);
        let HostFormat::Json { version, .. } = self.setup.format else {
            let any = self.is_installed(scope, context);
            if any {
                file::write(&path, None).with_context(|| unchanged(&path, context))?;
            }
            return Ok(SetupChanges { any, edits: Vec::new() });
        };
        let mut edits = Vec::new();
        let change = json_edit::edit(&path, context, |document| {
            edits = self.edited_commands(document, "Removed");
            let removed = document.remove_handlers(|_, handler| self.is_bridge(handler))?;
            let is_all_ours = document.get(&[]).is_some_and(|root| root.members().len() == 1);
            if removed && version.is_some() && is_all_ours {
                document.remove(&["version"])?;
            }
            Ok(())
        })?;
        Ok(SetupChanges { any: !change.is_empty(), edits })
    }

    fn route_named(&self, name: &str) -> Option<&'static Route> {
        self.routes.iter().find(|route| route.name == name)
    }

    /// Our handler among the entries of one event.
    fn bridge_in<'a>(&self, entries: &'a Node) -> Option<&'a Node> {
        entries.items().iter().flat_map(handlers_in).find(|handler| self.is_bridge(handler))
    }

    /// Whether a handler starts this host's bridge, wherever the program is.
    fn is_bridge(&self, handler: &Node) -> bool {
        let words = format!(" bridge {} ", self.name);
        let parts = command_of(handler).and_then(|line| line.split_once(&words));
        parts.is_some_and(|(program, rest)| program.contains(PROGRAM) || rest.contains(" --scope "))
    }

    /// A sentence, starting with `verb`, for each command of the bridge that the user has changed.
    fn edited_commands(&self, document: &JsonDocument, verb: &str) -> Vec<String> {
        let mut sentences = Vec::new();
        for event in document.get(&["hooks"]).map(Node::members).unwrap_or_default() {
            let route = self.route_named(&event.key);
            let handlers = event.value.items().iter().flat_map(handlers_in);
            for line in handlers.filter(|handler| self.is_bridge(handler)).filter_map(command_of) {
                if !route.is_some_and(|route| self.is_as_written(route, line)) {
                    sentences.push(format!("{verb} your own command for {}: {line}", event.key));
                }
            }
        }
        sentences
    }

    /// Whether a command line holds nothing but what `install` writes, for some path and scope.
    fn is_as_written(&self, route: &Route, line: &str) -> bool {
        let HostFormat::Json { entry, .. } = self.setup.format else { return false };
        let Some(program) = bridge_programs(line).pop() else { return false };
        for scope in [Scope::User, Scope::Project] {
            for may_move in [false, true] {
                let launch =
                    BridgeLaunch { host: self.name, scope, program: program.clone(), may_move };
                let entry = entry(route, &launch);
                let whole = COMMAND_KEYS.iter().find_map(|key| handler_of(&entry)[key].as_str());
                let whole = whole.unwrap_or_default();
                // Release 0.1.0 wrote the same without the advice.
                let is_whole = whole == line || whole.replace(HOW_TO_GET, "") == line;
                if is_whole || launch.command(route) == line {
                    return true;
                }
            }
        }
        false
    }
}

/// The handler in one of our entries, which for some hosts is a group around it.
fn handler_of(entry: &Value) -> &Value {
    entry.pointer("/hooks/0").unwrap_or(entry)
}

fn command_of(handler: &Node) -> Option<&str> {
    COMMAND_KEYS.iter().find_map(|key| handler.get(key))?.as_str()
}

/// The word before each `bridge` in a command line, where its text is known.
fn bridge_programs(line: &str) -> Vec<String> {
    let script = shell::parse(line);
    let mut programs = Vec::new();
    for command in script.commands() {
        for pair in command.words.windows(2).filter(|pair| pair[1].bare() == Some("bridge")) {
            programs.extend(pair[0].literal().map(Into::into));
        }
    }
    programs
}

fn install_plugin(
    path: &Path,
    source: &str,
    launch: &BridgeLaunch,
    context: &Context,
) -> Result<SetupChanges> {
    let constant = |program: &str| format!("{PLUGIN_CONSTANT}{};", Value::from(program));
    let text = source.replacen(&constant(PROGRAM), &constant(&launch.program), 1);
    let _lock = file::lock_directory_of(path)?;
    let mut changes = SetupChanges { any: true, edits: Vec::new() };
    if let Some(before) = file::read(path)? {
        ensure!(before.starts_with(PLUGIN_MARK), "another plugin has that name");
        if before == text {
            return Ok(SetupChanges::default());
        }
        // An edit cannot be told from an older release's text, so either is kept.
        let is_code = |line: &&str| !line.starts_with(PLUGIN_CONSTANT);
        if before.lines().filter(is_code).ne(text.lines().filter(is_code)) {
            let copy = path.with_extension("js.old");
            file::write(&copy, Some(&before))?;
            let copy = short_path(&copy, context);
            changes.edits.push(format!("The plugin that was there differed, and is now {copy}."));
        }
    }
    file::write(path, Some(&text))?;
    Ok(changes)
}
