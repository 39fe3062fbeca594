//! Effects on files. Every tool and program reports them here, so one policy holds for all.

mod controls;
mod disk;
mod hooks;
mod links;
mod places;
mod repository;
mod rules;
mod secret_rules;
mod secrets;
mod walks;

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hookwright_base::git::Repository;

pub use disk::{Disk, Entry, LastLink, read_text};
pub use places::{Places, Root, Zone, is_built};
pub use secret_rules::EnvUse;
pub use secrets::is_secret;

pub use crate::text::normalize;

use crate::Rule;
use crate::budget::{COPIED_BYTES, MAX_PATH, STEP};
use crate::effects::{Addition, FileAccess, Replaces};
use crate::judge::Judge;
use crate::programs::GitHistory;
use crate::text::{DEEP, below, file_name, has_wildcards, is_everything, join, plain};

/// What is done to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Its contents are shown or used.
    Read,
    /// Its variables are put into the environment.
    Load,
    /// It is searched. Unlike reading, searching all of a directory aims at no file in it.
    Search,
    /// It is searched for names, so that nothing is shown of the values that it gives them.
    Peek,
    /// It is copied, packed or sent, with all that is below it.
    Copy,
    /// It is made if missing, or removed if empty; no contents change.
    Touch,
    /// It is appended to, or changed in place.
    Edit,
    /// Its contents are replaced.
    Overwrite,
    /// Its owner or permissions change.
    Chmod,
    /// The same, with all that is below it.
    ChmodAll,
    /// It is moved away. A link itself is moved, not its target.
    Move,
    /// It is deleted, with all that is below it. A link itself is deleted, not its target.
    Delete,
    /// Its contents are destroyed, through any link.
    Wipe,
}

impl Access {
    /// Whether it does more than look at the file.
    pub fn changes(self) -> bool {
        !matches!(self, Access::Read | Access::Load | Access::Search | Access::Peek | Access::Copy)
    }

    /// Whether the file, or its contents, are no longer at the path afterwards.
    pub fn removes(self) -> bool {
        self.destroys() || self == Access::Move
    }

    fn destroys(self) -> bool {
        matches!(self, Access::Delete | Access::Wipe)
    }

    pub(crate) fn verb(self) -> &'static str {
        match self {
            Access::Read | Access::Load | Access::Search | Access::Peek => "read",
            Access::Copy => "copy",
            Access::Touch | Access::Edit => "change",
            Access::Overwrite => "overwrite",
            Access::Chmod | Access::ChmodAll => "change who may use",
            Access::Move => "move",
            Access::Delete => "delete",
            Access::Wipe => "wipe",
        }
    }
}

/// Whose files a command sees.
#[derive(Clone)]
pub enum Machine {
    Local,
    /// Another host, or a container that lives on.
    Remote,
    /// A new container, in which only mounts matter.
    Container(Rc<[Mount]>),
}

/// A path of this machine that a container sees.
pub struct Mount {
    pub inside: String,
    pub outside: String,
}

/// What a call has done with files so far.
#[derive(Default)]
pub struct FileHistory {
    /// Whether it may have made directories that the guard does not know of.
    pub has_acted: bool,
    /// The paths that it has tested, and acts on only if they are missing.
    pub assumed_missing: HashSet<String>,
    /// The paths of which it has had git print a committed version.
    pub shown_by_git: HashSet<String>,
    /// Where it has put files that it moved from outside the project.
    pub moved_in: Vec<String>,
    /// The `.env` whose variables are in the environment.
    pub loaded: Option<secret_rules::Loaded>,
    /// What the current command does with a `.env` that it is given.
    pub env_use: EnvUse,
    /// The `.env` files that it has read into a pipe, and whose values no filter has hidden yet.
    pub piped_env_files: Vec<secret_rules::Piped>,
    pub git: GitHistory,
    /// The real paths of the worktrees that it has added.
    pub new_worktrees: Vec<String>,
    /// The files in which it has saved a plan to destroy infrastructure.
    pub destroy_plans: HashSet<String>,
    /// Whether it has listed the crontab.
    pub has_listed_jobs: bool,
    /// For each path that a walk selects, the directories that the walk stays out of.
    unwalked: HashMap<String, Vec<&'static str>>,
    /// Whether it has read a file such as `.env.example`.
    has_read_example: bool,
    /// The linked worktree of the project that it starts in, if it does.
    worktree: OnceCell<Option<String>>,
    repository: OnceCell<Repository>,
    /// How often git has been asked something.
    git_runs: Cell<usize>,
}

impl Judge<'_> {
    /// Judges an access to a path, which may be relative to `cwd`, partly unknown, or a glob.
    pub fn file(&mut self, access: Access, path: &str, cwd: &str) {
        if path.is_empty() || self.is_done() || !self.budget.spend(path.len() + cwd.len()) {
            return;
        }
        let mut path = match below(path, "/proc/self/cwd") {
            Some(rest) => join(cwd, rest),
            None => join(cwd, path.strip_prefix("/proc/self/root").unwrap_or(path)),
        };
        if path.len() > 2 * MAX_PATH {
            // Too long to open as it is, but a tool may shorten it first.
            path = normalize(&path);
            path.truncate(path.floor_char_boundary(2 * MAX_PATH));
        }
        match self.machine.clone() {
            Machine::Local => self.local(access, &path),
            Machine::Remote => self.remote(access, &normalize(&path)),
            Machine::Container(mounts) => self.mounted(access, &normalize(&path), &mounts),
        }
    }

    /// Notes what is written to a file, after the access itself has been judged.
    pub fn store(&mut self, path: &str, cwd: &str, text: &str, appends: bool) {
        let replaces = if appends { Replaces::Nothing } else { Replaces::Everything };
        self.add_text(path, cwd, text, replaces);
        self.disk.write(&join(cwd, path), text, appends);
    }

    /// Notes text that is put into a file, of which the rest may not be known.
    pub fn add_text(&mut self, path: &str, cwd: &str, text: &str, replaces: Replaces) {
        let path = join(cwd, path);
        if !self.budget.spend(STEP + path.len() + text.len() / COPIED_BYTES) {
            return;
        }
        let access =
            if replaces == Replaces::Everything { Access::Overwrite } else { Access::Edit };
        let real = self.disk.resolve(&path, LastLink::Follow);
        let other_names = self.other_names(access, &path, &real);
        let file =
            FileAccess { access, zone: self.zone(&real), real, other_names, site: self.site() };
        if file.names().any(|name| hooks::adds_frontmatter_hooks(name, text, &self.guard.places)) {
            self.object(Rule::HookSettings, "would give a skill or an agent hooks");
        }
        if matches!(self.machine, Machine::Local) && !places::is_stream(&file.real) {
            let text = plain(text).into_owned();
            self.effects.additions.push(Addition { text, replaces, file, change: OnceCell::new() });
        }
    }

    /// Judges the path as it is written, and then each file that it selects now.
    fn local(&mut self, access: Access, path: &str) {
        self.history.has_read_example |= !access.changes() && secrets::is_example(path);
        self.judge_path(access, path);
        if self.is_done() {
            return;
        }
        let takes_all = is_everything(file_name(path));
        let searches = matches!(access, Access::Search | Access::Peek);
        // What is true of all files has been judged already, from the path itself.
        if takes_all && (searches || path.contains(DEEP)) {
            return;
        }
        let found = if path.contains(DEEP) {
            self.walk(access, path)
        } else if has_wildcards(path) {
            self.disk.expand(path)
        } else {
            return;
        };
        for found in found {
            // Packing up a whole directory keeps its links as links.
            if !(takes_all && access == Access::Copy && self.disk.is_link(&found)) {
                self.judge_path(access, &found);
            }
        }
    }

    fn mounted(&mut self, access: Access, path: &str, mounts: &[Mount]) {
        self.budget.spend(mounts.len() * STEP);
        for Mount { inside, outside } in mounts {
            match below(path, inside) {
                Some("") => self.local(access, outside),
                Some(rest) => self.local(access, &format!("{outside}/{rest}")),
                None if access.removes() && below(inside, without_everything(path)).is_some() => {
                    self.local(access, outside);
                }
                None => {}
            }
        }
    }

    /// Nothing is known of another machine's files, so only what is plain from the path counts.
    fn remote(&mut self, access: Access, path: &str) {
        let verb = access.verb();
        let writes_device =
            access.changes() && path.starts_with("/dev/") && !places::is_stream(path);
        let destroys = access.destroys() && path.starts_with('/') && !places::is_temporary(path);
        if !access.changes()
            && access != Access::Load
            && secrets::is_secret(path, &self.guard.places)
        {
            self.object(Rule::Secrets, &format!("would {verb} {path}, which is secret"));
        } else if destroys || writes_device {
            self.object(Rule::Infrastructure, &format!("would {verb} {path} on another machine"));
        }
    }
}

/// The directory of a path such as `dir/*`, or else the path itself.
pub fn without_everything(mut path: &str) -> &str {
    while let Some((directory, name)) = path.rsplit_once('/')
        && is_everything(name)
    {
        path = directory;
    }
    if path.is_empty() { "/" } else { path }
}
