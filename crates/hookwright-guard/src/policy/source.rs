//! Which policy files count, and how much each may do.

use std::path::{Path, PathBuf};

use hookwright_base::files;

use super::{Mistake, PolicyFile, read};
use crate::Context;

/// The name of a policy file, in the managed directory, the user's or a `.claude`.
const FILE_NAME: &str = "hookwright.toml";

/// Whose a policy file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// An administrator's. No other file lifts what it says.
    Managed,
    /// The user's own.
    User,
    /// A project's. It can always tighten, and loosens only where the user has approved that.
    Project,
}

/// How much of a project's policy file the user has approved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Approval {
    /// All of it, as it is now.
    Whole,
    /// Only some of its tables, each given by how many of its kind come before it.
    Tables {
        /// The approved `[[except]]` tables.
        exceptions: Vec<usize>,
        /// The approved `[[rule]]` tables.
        rules: Vec<usize>,
    },
}

/// A policy file that exists.
#[derive(Debug)]
#[non_exhaustive]
pub struct PolicySource {
    /// Where it is.
    pub path: PathBuf,
    /// Whose it is.
    pub scope: Scope,
    /// What could be read of it.
    pub contents: PolicyFile,
    /// How much of it may loosen the guard.
    pub approval: Approval,
}

impl Scope {
    /// Its name, in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Scope::Managed => "managed",
            Scope::User => "user",
            Scope::Project => "project",
        }
    }
}

impl Approval {
    /// None of it.
    pub const NONE: Approval = Approval::Tables { exceptions: Vec::new(), rules: Vec::new() };

    pub(super) fn has_exception(&self, index: usize) -> bool {
        match self {
            Approval::Whole => true,
            Approval::Tables { exceptions, .. } => exceptions.contains(&index),
        }
    }

    pub(super) fn has_rule(&self, index: usize) -> bool {
        match self {
            Approval::Whole => true,
            Approval::Tables { rules, .. } => rules.contains(&index),
        }
    }
}

/// Tells how much is approved of the project's policy file with this path and these contents.
pub type Approver<'a> = &'a mut dyn FnMut(&Path, &[u8]) -> Approval;

impl PolicySource {
    /// Reads a file, if there is one. `approver` is asked only if the file would loosen the guard.
    pub(super) fn read(
        path: &Path,
        scope: Scope,
        approver: Approver,
    ) -> Option<(Self, Vec<Mistake>)> {
        let bytes = read::bytes_of(path)?;
        let (contents, mistakes) = match &bytes {
            Ok(bytes) => PolicyFile::parse(path, bytes),
            Err(error) => read::unreadable(path, error.to_string()),
        };
        let loosens =
            !contents.except.is_empty() || contents.rule.iter().any(|rule| rule.action.loosens());
        let approval = match &bytes {
            Ok(bytes) if loosens && scope == Scope::Project => approver(path, bytes),
            _ => Approval::Whole,
        };
        Some((PolicySource { path: path.to_owned(), scope, contents, approval }, mistakes))
    }

    /// For a project's file, the directory that holds its `.claude`.
    pub fn project(&self) -> Option<&Path> {
        if self.scope == Scope::Project { self.path.parent()?.parent() } else { None }
    }
}

/// Where policy files are looked for, in the order in which their rules apply: the managed
/// directory, the user's, and each `.claude` from the git root down to where the agent works.
pub(crate) fn places_to_look(context: &Context) -> Vec<(Scope, PathBuf)> {
    let project = files::real_path(&context.project);
    let mut directories = from_git_root(&project);
    if context.cwd != context.project {
        let cwd = files::real_path(&context.cwd);
        // Below the project's root, a nested repository does not end the way down.
        let to_cwd = match directories.first() {
            Some(root) if cwd.starts_with(root) => from_root(root, &cwd),
            _ => from_git_root(&cwd),
        };
        for directory in to_cwd {
            if !directories.contains(&directory) {
                directories.push(directory);
            }
        }
    }

    let mut places = vec![
        (Scope::Managed, context.directories.managed.join(FILE_NAME)),
        (Scope::User, context.user_policy()),
    ];
    for directory in directories {
        // The project keeps the name that it was given, which messages and approvals go by.
        let directory = if directory == project { &context.project } else { &directory };
        places.push((Scope::Project, directory.join(".claude").join(FILE_NAME)));
    }
    places
}

/// Outside git, that is only the directory itself.
fn from_git_root(directory: &Path) -> Vec<PathBuf> {
    let root = directory.ancestors().find(|ancestor| ancestor.join(".git").exists());
    from_root(root.unwrap_or(directory), directory)
}

fn from_root(root: &Path, directory: &Path) -> Vec<PathBuf> {
    let ancestors = directory.ancestors().take_while(|ancestor| ancestor.starts_with(root));
    let mut way: Vec<_> = ancestors.map(Path::to_owned).collect();
    way.reverse();
    way
}
