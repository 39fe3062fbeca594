//! Putting the bridge into a host's own configuration, and taking it out.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_engine::Context;
use hookwright_engine::config::{self, Layer, Node, Origin, Source};
use serde_json::Value;

use super::{Host, Launch, Route};
use crate::json_edit::{self, Document, file, handlers_in, unchanged};
use crate::program::PROGRAM;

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

/// One of a host's JSON files, if it is there.
pub fn read_json(path: impl Into<PathBuf>) -> Option<Source> {
    Source::read(Origin::new(Layer::Host, path), config::Format::Data)
}

impl Host {
    /// The host's file of this scope.
    pub fn file(&self, scope: Scope, context: &Context) -> PathBuf {
        (self.setup.file)(scope, context)
    }

    /// Whether the host's file of this scope calls the bridge.
    pub fn is_installed(&self, scope: Scope, context: &Context) -> bool {
        let path = self.file(scope, context);
        match self.setup.format {
            Format::Json { .. } => read_json(path).is_some_and(|file| {
                let events = file.get("hooks").map(Node::written_members).unwrap_or_default();
                events.iter().any(|event| self.bridge_in(&event.value).is_some())
            }),
            Format::Plugin(_) => {
                file::read(&path).ok().flatten().is_some_and(|text| text.starts_with(PLUGIN_MARK))
            }
        }
    }

    /// Has the host call the bridge on every event, so that hooks added later run too. Says
    /// whether that changed anything.
    pub fn install(&self, launch: &Launch, context: &Context) -> Result<bool> {
        let path = self.file(launch.scope, context);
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
                write_plugin(&path, &text).with_context(|| unchanged(&path, context))
            }
        }
    }

    /// Adds an entry, or brings ours up to date where it is: Codex ties trust to positions.
    fn put(&self, document: &mut Document, route: &Route, entry: &Value) -> Result<()> {
        let keys = ["hooks", route.name];
        let wanted = entry.pointer("/hooks/0").unwrap_or(entry);
        match document.get(&keys).and_then(|entries| self.bridge_in(entries)).cloned() {
            Some(handler) => document.replace(&handler, wanted),
            None => document.push(&keys, entry),
        }
    }

    /// Takes the bridge out of the host's file, and says whether it was there.
    pub fn uninstall(&self, scope: Scope, context: &Context) -> Result<bool> {
        let path = self.file(scope, context);
        match self.setup.format {
            Format::Json { version, .. } => edit(&path, context, |document| {
                let removed = document.remove_handlers(|handler| self.is_bridge(handler))?;
                let is_all_ours = document.get(&[]).is_some_and(|root| root.members().len() == 1);
                if removed && version.is_some() && is_all_ours {
                    document.remove(&["version"])?;
                }
                Ok(())
            }),
            Format::Plugin(_) if self.is_installed(scope, context) => {
                file::write(&path, None).with_context(|| unchanged(&path, context))?;
                Ok(true)
            }
            Format::Plugin(_) => Ok(false),
        }
    }

    /// Our handler among the entries of one event.
    fn bridge_in<'a>(&self, entries: &'a Node) -> Option<&'a Node> {
        entries.items().iter().flat_map(handlers_in).find(|handler| self.is_bridge(handler))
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

fn write_plugin(path: &Path, text: &str) -> Result<bool> {
    let _lock = file::lock_directory_of(path)?;
    let before = file::read(path)?;
    ensure!(
        before.as_ref().is_none_or(|it| it.starts_with(PLUGIN_MARK)),
        "another plugin has that name"
    );
    if before.as_deref() == Some(text) {
        return Ok(false);
    }
    file::write(path, Some(text))?;
    Ok(true)
}
