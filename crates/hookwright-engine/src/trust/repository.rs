//! Which repository a project is in, told from its files without starting git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Context;
use hookwright_base::files;

/// A project's place in its repository. Outside git, it is taken as one of its own.
#[derive(Clone, Debug)]
pub(super) struct Repository {
    /// The project's real path.
    pub project: PathBuf,
    /// The real path of the worktree that holds it.
    pub checkout: PathBuf,
    /// The git directory that all worktrees share.
    pub common: PathBuf,
    /// This worktree's own git directory.
    own: PathBuf,
}

impl Repository {
    pub fn of(context: &Context) -> Self {
        Self::at(&context.project)
    }

    pub fn at(directory: &Path) -> Self {
        let project = files::real_path(directory);
        let find = |directory: &Path| {
            Some((directory.to_owned(), directory.join(".git").symlink_metadata().ok()?.is_file()))
        };
        let (checkout, is_pointer) =
            project.ancestors().find_map(find).unwrap_or_else(|| (project.clone(), false));
        let linked = is_pointer.then(|| linked_worktree(&checkout)).flatten();
        let (common, own) =
            linked.unwrap_or_else(|| (checkout.join(".git"), checkout.join(".git")));
        Self { project, checkout, common, own }
    }

    /// The project's directory within the worktree.
    pub fn subdirectory(&self) -> &Path {
        self.project.strip_prefix(&self.checkout).unwrap_or(&self.project)
    }

    /// The branch that is checked out, empty if there is none.
    pub fn branch(&self) -> String {
        read_line(&self.own.join("HEAD"), "ref: ").unwrap_or_default()
    }

    /// When the repository was made, which tells it from an earlier one at the same path.
    pub fn created(&self) -> Option<std::time::SystemTime> {
        self.common.metadata().or_else(|_| self.project.metadata()).ok()?.created().ok()
    }
}

/// The real path of the worktree that holds `directory` but not `project`, if both are of one
/// repository, and so share its approvals.
pub fn other_worktree(project: &Path, directory: &Path) -> Option<PathBuf> {
    let [own, other] = [project, directory].map(Repository::at);
    let is_other = own.common == other.common && !own.project.starts_with(&other.checkout);
    is_other.then_some(other.checkout)
}

/// The common and the own git directory of a linked worktree.
///
/// Anyone can write a `.git` file, so it is believed only if the repository that it names points
/// back. For the same reason the common directory is told by position, not by `commondir`.
fn linked_worktree(checkout: &Path) -> Option<(PathBuf, PathBuf)> {
    let own = checkout.join(read_line(&checkout.join(".git"), "gitdir: ")?).canonicalize().ok()?;
    let list = own.parent().filter(|list| list.file_name() == Some(OsStr::new("worktrees")))?;
    let registered = own.join(read_line(&own.join("gitdir"), "")?);
    let points_back = registered.parent()?.canonicalize().ok()? == checkout;
    points_back.then_some((list.parent()?.to_owned(), own.clone()))
}

fn read_line(path: &Path, prefix: &str) -> Option<String> {
    let text = String::from_utf8(files::read(path, 8192).ok()?).ok()?;
    Some(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']).to_owned())
}
