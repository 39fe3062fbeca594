//! The record of what a call does. House rules, saves and the masking of secrets all read it.

use std::cell::OnceCell;
use std::path::Path;

use crate::Discard;
use crate::files::{Access, Zone};
use crate::judge::Quoted;
use crate::policy::house::TextChange;
use crate::text::{DEEP, SOME, file_name, has_marks, is_mark, is_unknown, plain};

/// What a call would do, as far as can be told without running it.
///
/// Every branch of a command line counts, so not all of this need happen. The record goes on past
/// an objection, and is cut short only where a call meets [`Rule::Limit`](crate::Rule::Limit).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Effects {
    /// Each command that it runs, in order. `sudo make` is two commands.
    pub commands: Vec<CommandRun>,
    /// Each access to a file of this machine, in order.
    pub files: Vec<FileAccess>,
    /// Each known text that it puts into a file of this machine, in order.
    pub additions: Vec<Addition>,
    /// The work that its git commands throw away on this machine.
    pub discards: Vec<Discard>,
}

/// One run of a program or a builtin.
#[derive(Debug, Clone)]
pub struct CommandRun {
    /// The program as it is written, and then its arguments. Unknown text is `…`.
    pub words: Vec<String>,
    /// The words joined by spaces, with only the program's name. Patterns are tried on this.
    pub(crate) line: String,
    pub(crate) cwd: String,
    /// The command that runs it, by its place among the call's commands.
    pub(crate) launcher: Option<usize>,
    pub(crate) site: Site,
}

/// One thing that is done to one path.
#[derive(Debug, Clone)]
pub struct FileAccess {
    /// What is done.
    pub access: Access,
    /// Where the path is, if the access changes it.
    pub zone: Zone,
    /// The path without links. It may have the marks of [`crate::text`].
    pub(crate) real: String,
    /// The other paths by which the file is known: as it was written, and through links to it.
    pub(crate) other_names: Vec<String>,
    pub(crate) site: Site,
}

/// Which files a [`FileAccess`] is to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location<'a> {
    /// The one at this real path, which need not exist.
    Exact(&'a Path),
    /// Those that a shell's glob matches. Each one that it matches now has a record of its own,
    /// unless all of a directory is only searched.
    Glob,
    /// Some of those below a directory, as with `find`.
    Below {
        /// The real path of the directory.
        directory: &'a Path,
        /// A glob for the paths from there. An unknown part of a name is `*`.
        glob: String,
    },
    /// They cannot be worked out.
    Unknown,
}

/// Text that is put into a file.
#[derive(Debug, Clone)]
pub struct Addition {
    /// The text. Unknown parts of it are `…`.
    pub text: String,
    /// What it takes the place of.
    pub replaces: Replaces,
    /// The file that gets it.
    pub file: FileAccess,
    /// The file before and after, which is worked out when a rule first asks.
    pub(crate) change: OnceCell<TextChange>,
}

/// What an [`Addition`] takes the place of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Replaces {
    /// Nothing: the file grows by it.
    Nothing,
    /// This text in the file.
    Text(String),
    /// All that the file holds.
    Everything,
}

/// Where in a call something happens.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    /// The statement that a reason quotes.
    pub part: Quoted,
    /// The commands that an exception may name, by their places among the call's commands: those
    /// that run the package scripts around it, and then its own.
    pub commands: Vec<usize>,
    /// How many commands have begun before it.
    pub commands_begun: usize,
    /// The name of the package script that it is in.
    pub script: Option<String>,
    /// Whether the project had that script before the call.
    pub is_in_own_script: bool,
}

impl Effects {
    /// A command, then the one that runs it, and so on outwards.
    pub(crate) fn with_launchers<'a>(
        &'a self,
        command: &'a CommandRun,
    ) -> impl Iterator<Item = &'a CommandRun> {
        std::iter::successors(Some(command), |inner| self.commands.get(inner.launcher?))
    }
}

impl CommandRun {
    /// The program's name, without its directory.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |written| file_name(written))
    }

    /// The directory that it starts in, if that is known.
    pub fn directory(&self) -> Option<&Path> {
        known_path(&self.cwd)
    }
}

impl FileAccess {
    /// The real path and then the others.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.real).chain(&self.other_names).map(String::as_str)
    }

    /// Which files it is to.
    pub fn location(&self) -> Location<'_> {
        let real = self.real.as_str();
        if !real.starts_with('/') {
            return Location::Unknown;
        }
        let Some(first_mark) = real.find(is_mark) else {
            return Location::Exact(Path::new(real));
        };
        if !real.contains(|c| c == DEEP || c == SOME || is_unknown(c)) {
            return Location::Glob;
        }
        let slash = real[..first_mark].rfind('/').unwrap_or_default();
        Location::Below {
            directory: Path::new(&real[..slash.max(1)]),
            glob: plain(&real[slash + 1..]).replace('…', "*"),
        }
    }
}

fn known_path(path: &str) -> Option<&Path> {
    (path.starts_with('/') && !has_marks(path)).then(|| Path::new(path))
}
