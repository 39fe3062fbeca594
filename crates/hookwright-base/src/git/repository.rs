//! Which repository a directory is in, told from its files without starting git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::files;

/// A directory's place in its repository. Outside git, it is taken as a repository of its own.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The directory's real path.
    pub project: PathBuf,
    /// The real path of the worktree that holds it.
    pub checkout: PathBuf,
    /// The git directory that all worktrees share.
    pub common: PathBuf,
    /// This worktree's own git directory.
    own: PathBuf,
}

impl Repository {
    /// The repository that holds an absolute directory.
    pub fn at(directory: &Path) -> Self {
        let project = files::real_path(directory);
        for checkout in project.ancestors() {
            let Ok(entry) = checkout.join(".git").symlink_metadata() else { continue };
            let mut repository = Self::plain(&project, checkout);
            if entry.is_file()
                && let Some((common, own)) = linked_worktree(checkout)
            {
                repository.common = common;
                repository.own = own;
            }
            return repository;
        }
        Self::plain(&project, &project)
    }

    fn plain(project: &Path, checkout: &Path) -> Self {
        let own = checkout.join(".git");
        Self { project: project.into(), checkout: checkout.into(), common: own.clone(), own }
    }

    /// Whether the directory is in a repository at all.
    pub fn exists(&self) -> bool {
        self.own.exists()
    }

    /// The directory's path within the worktree.
    pub fn subdirectory(&self) -> &Path {
        self.project.strip_prefix(&self.checkout).unwrap_or(&self.project)
    }

    /// The worktree's root, if the directory is only a part of it, such as a monorepo's package.
    ///
    /// A repository that holds all of `home` is one of dotfiles, and no project is a part of that.
    pub fn enclosing_root(&self, home: &Path) -> Option<&Path> {
        let encloses =
            self.project != self.checkout && !files::real_path(home).starts_with(&self.checkout);
        encloses.then_some(&self.checkout)
    }

    /// The reference that is checked out, such as `refs/heads/main`. It is empty if there is none.
    pub fn branch(&self) -> String {
        read_line(&self.own.join("HEAD"), "ref: ").unwrap_or_default()
    }

    /// When the repository was made, which tells it from an earlier one at the same path.
    pub fn created(&self) -> Option<SystemTime> {
        self.common.metadata().or_else(|_| self.project.metadata()).ok()?.created().ok()
    }
}

/// The real path of the worktree that holds `directory`, if it is another worktree of the
/// repository that holds `project`.
pub fn other_worktree(project: &Path, directory: &Path) -> Option<PathBuf> {
    let own = Repository::at(project);
    let other = Repository::at(directory);
    let is_other = own.common == other.common && !own.project.starts_with(&other.checkout);
    is_other.then_some(other.checkout)
}

/// The common and the own git directory of a linked worktree.
///
/// Anyone can write a `.git` file, so it is believed only if the repository that it names points
/// back. For the same reason the common directory is told by position, not by `commondir`.
fn linked_worktree(checkout: &Path) -> Option<(PathBuf, PathBuf)> {
    let own = checkout.join(read_line(&checkout.join(".git"), "gitdir: ")?).canonicalize().ok()?;
    let worktrees = own.parent()?;
    if worktrees.file_name() != Some(OsStr::new("worktrees")) {
        return None;
    }
    let registered = own.join(read_line(&own.join("gitdir"), "")?);
    if registered.parent()?.canonicalize().ok()? != checkout {
        return None;
    }
    Some((worktrees.parent()?.to_owned(), own))
}

pub(super) fn read_line(path: &Path, prefix: &str) -> Option<String> {
    let text = String::from_utf8(files::read(path, 8192).ok()?).ok()?;
    Some(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']).to_owned())
}
