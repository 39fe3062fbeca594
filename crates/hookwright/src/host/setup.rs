//! Putting the bridge into a host's own configuration, and taking it out.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_engine::config::Node;

use hookwright_engine::{Context, files, limits};
use hookwright_shell::quote;
use serde_json::Value;

use super::{Host, Route};
use crate::builtin::invocation::{PROGRAM, lasting_path};
use crate::builtin::support::system_program;
use crate::json_edit::{self, Document};
use crate::terminal::short_path;

/// How long a host waits for the bridge. Hosts run the tool when their own time is up, so it is
/// each hook's `timeout` that must end a wait, even that of a hook that is added later.
pub const TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

/// The refusal when the bridge gives no answer. It must need no quotes in a shell.
pub const UNAVAILABLE: &str =
    "hookwright is missing or has crashed, so no hook could check this call and it is refused.";

/// How a plugin of ours begins.
const PLUGIN_MARK: &str = "// Written by `hookwright install";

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
    pub file: fn(Scope, &Context) -> PathBuf,
    pub format: Format,
    /// What the user must still do, in one scope or in both.
    pub steps: &'static [(Option<Scope>, &'static str)],
}

#[derive(Debug)]
pub enum Format {
    /// An object whose `hooks` has an array for each event, in which ours is one `entry`.
    Json { version: Option<u32>, entry: fn(&Route, &Launch) -> Value },
    /// A file of our own with this text, in which a constant names the program.
    Plugin(&'static str),
}

/// The directory that a variable names, else `default` under the user's home.
pub fn home_of(context: &Context, variable: &str, default: &str) -> PathBuf {
    match context.var(variable).filter(|value| !value.is_empty()) {
        Some(directory) => files::absolute(&context.cwd, directory),
        None => context.home.join(default),
    }
}

/// How a host is to start the bridge.
#[derive(Debug)]
pub struct Launch {
    host: &'static str,
    pub scope: Scope,
    program: String,
}

impl Launch {
    /// A project's file is shared, so it has the bare name. The user's has a path, because an
    /// editor may have another `PATH`.
    pub fn new(host: &Host, scope: Scope, context: &Context) -> Result<Self> {
        let program = match scope {
            Scope::Project => PROGRAM.into(),
            Scope::User => lasting_path(context)?,
        };
        let program = program.to_str().context("the path of hookwright is not UTF-8")?.into();
        Ok(Self { host: host.name, scope, program })
    }

    /// The program, as a word for the shell.
    pub fn program(&self) -> impl fmt::Display {
        quote(&self.program)
    }

    /// The command line for one event.
    pub fn command(&self, route: &Route) -> String {
        format!("{} bridge {} {} --scope {}", self.program(), self.host, route.name, self.scope)
    }

    /// The same, for a host that takes exit 2 for a refusal: with no answer, a tool must not run.
    pub fn command_or_refusal(&self, route: &Route) -> String {
        let otherwise = match route.guards_tool() {
            true => format!("sh -c 'echo {UNAVAILABLE} >&2; exit 2'"),
            // Gemini takes most other failures for a block, which after a turn starts the next.
            false => "exit 1".into(),
        };
        format!("{} || {otherwise}", self.command(route))
    }

    pub fn is_found(&self, context: &Context) -> bool {
        system_program(&self.program, context).is_some()
    }
}

impl Host {
    /// Whether the host's file of this scope calls the bridge.
    pub fn is_installed(&self, scope: Scope, context: &Context) -> bool {
        let text = read(&(self.setup.file)(scope, context)).ok().flatten().unwrap_or_default();
        match self.setup.format {
            Format::Json { .. } => text.contains(&format!(" bridge {} ", self.name)),
            Format::Plugin(_) => text.starts_with(PLUGIN_MARK),
        }
    }

    /// Has the host call the bridge on every event, so that hooks added later run too. Says
    /// whether that changed anything.
    pub fn install(&self, launch: &Launch, context: &Context) -> Result<bool> {
        let path = (self.setup.file)(launch.scope, context);
        match self.setup.format {
            Format::Json { version, entry } => edit(&path, context, |document| {
                if let (Some(version), None) = (version, document.get(&["version"])) {
                    document.set(&["version"], &version.into())?;
                }
                self.routes
                    .iter()
                    .try_for_each(|route| self.put(document, route, &entry(route, launch)))
            }),
            Format::Plugin(source) => {
                let constant = |program: &str| format!("const PROGRAM = {};", Value::from(program));
                let text = source.replacen(&constant(PROGRAM), &constant(&launch.program), 1);
                write_plugin(&path, &text)
                    .with_context(|| format!("cannot write {}", short_path(&path, context)))
            }
        }
    }

    /// Adds an entry, or brings ours up to date where it is: Codex ties trust to positions.
    fn put(&self, document: &mut Document, route: &Route, entry: &Value) -> Result<()> {
        let keys = ["hooks", route.name];
        let entries = document.get(&keys).map_or(&[][..], Node::items).iter();
        let mut handlers =
            entries.flat_map(|it| it.get("hooks").map_or(std::slice::from_ref(it), Node::items));
        let wanted = entry.pointer("/hooks/0").unwrap_or(entry);
        match handlers.find(|handler| self.is_bridge(handler)).cloned() {
            Some(handler) if handler.to_value() == *wanted => Ok(()),
            Some(handler) => document.replace(&handler, wanted),
            None => document.push(&keys, entry),
        }
    }

    /// Takes the bridge out of the host's file, and says whether it was there.
    pub fn uninstall(&self, scope: Scope, context: &Context) -> Result<bool> {
        let path = (self.setup.file)(scope, context);
        match self.setup.format {
            Format::Json { version, .. } => edit(&path, context, |document| {
                let removed = document.remove_handlers(|_, handler| self.is_bridge(handler))?;
                let is_all_ours = document.get(&[]).is_some_and(|root| root.members().len() == 1);
                if removed > 0 && version.is_some() && is_all_ours {
                    document.remove(&["version"])?;
                }
                Ok(())
            }),
            Format::Plugin(_) if self.is_installed(scope, context) => {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", short_path(&path, context)))?;
                Ok(true)
            }
            Format::Plugin(_) => Ok(false),
        }
    }

    /// Whether a handler is one that `install` writes, wherever the program was at the time.
    fn is_bridge(&self, handler: &Node) -> bool {
        let line = handler.get("command").or(handler.get("bash")).and_then(Node::as_str);
        let parts = line.and_then(|line| line.split_once(&format!(" bridge {} ", self.name)));
        parts.is_some_and(|(program, rest)| program.contains(PROGRAM) || rest.contains(" --scope "))
    }
}

fn edit(
    path: &Path,
    context: &Context,
    change: impl FnMut(&mut Document) -> Result<()>,
) -> Result<bool> {
    Ok(!json_edit::edit(path, context, change)?.is_empty())
}

/// A file's text, if there is a file.
fn read(path: &Path) -> Result<Option<String>> {
    match files::read(path, limits::FILE_BYTES) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if files::is_absent(&error) => Ok(None),
        Err(error) => bail!(error),
    }
}

fn write_plugin(path: &Path, text: &str) -> Result<bool> {
    let before = read(path)?;
    ensure!(
        before.as_ref().is_none_or(|it| it.starts_with(PLUGIN_MARK)),
        "another plugin has that name"
    );
    if before.as_deref() == Some(text) {
        return Ok(false);
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    files::replace(path, text.as_bytes())?;
    Ok(true)
}
