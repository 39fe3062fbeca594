//! What saves ask of git: which work is in no commit, and which branches and stashes there are.

use std::io;
use std::path::{Path, PathBuf};

use hookwright_base::git::{Git, Repository};
use hookwright_base::secrets::Masker;
use hookwright_base::sys::file;
use hookwright_engine::Context;

use super::record::{Contents, SavedEntry};

/// The paths in a working tree that are not as they were committed.
///
/// A directory stands for all that is in it: it is ignored whole, or is a repository of its own.
#[derive(Default)]
pub struct GitWork {
    /// Those that git tracks, and that are changed or newly staged.
    pub changed: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    pub ignored: Vec<PathBuf>,
}

impl GitWork {
    /// The work below a real directory. It is `None` if git is absent or cannot tell.
    pub fn below(directory: &Path, context: &Context) -> Option<Self> {
        let repository = Repository::at(directory);
        if !repository.exists() {
            return None;
        }
        let arguments = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--",
            ".",
        ];
        let listing = git(directory, context).ok()?.ask(arguments).ok()?;
        let mut work = Self::default();
        for line in listing.split(|&byte| byte == 0) {
            let Some((status, name)) = line.split_at_checked(3) else { continue };
            let name = name.strip_suffix(b"/").unwrap_or(name);
            let path = repository.checkout.join(file::name_from_bytes(name));
            // The repository is one that ignores this whole directory, such as one of dotfiles.
            if directory.starts_with(&path) {
                return None;
            }
            match status {
                b"?? " => work.untracked.push(path),
                b"!! " => work.ignored.push(path),
                _ => work.changed.push(path),
            }
        }
        Some(work)
    }
}

/// The branches and stashes of the repository at `checkout`, with the oldest stash first.
pub fn references(checkout: &Path, context: &Context) -> io::Result<Vec<SavedEntry>> {
    let git = git(checkout, context)?;
    let branches =
        git.ask(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"])?;
    let stashes = git.ask(["stash", "list", "--format=%H %gs"])?;

    let path = checkout.to_owned();
    let masker = Masker::new(&context.env);
    let mut entries = Vec::new();
    for line in String::from_utf8_lossy(&branches).lines() {
        let Some((commit, name)) = line.split_once(' ') else { continue };
        let contents = Contents::Branch { name: name.into(), commit: commit.into() };
        entries.push(SavedEntry { path: path.clone(), contents });
    }
    for line in String::from_utf8_lossy(&stashes).lines().rev() {
        let Some((commit, message)) = line.split_once(' ') else { continue };
        let contents = Contents::Stash { message: masker.mask(message), commit: commit.into() };
        entries.push(SavedEntry { path: path.clone(), contents });
    }
    Ok(entries)
}

/// Makes a branch or a stash again.
pub fn restore_reference(entry: &SavedEntry, context: &Context) -> io::Result<()> {
    let git = git(&entry.path, context)?;
    match &entry.contents {
        Contents::Branch { name, commit } => git.ask(["branch", "--", name, commit])?,
        Contents::Stash { message, commit } => {
            git.ask(["stash", "store", "-m", message, commit])?
        }
        _ => return Ok(()),
    };
    Ok(())
}

fn git(directory: &Path, context: &Context) -> io::Result<Git> {
    // These would have git look at another repository than the directory's.
    let variables = context.env.iter().filter(|(name, _)| {
        !matches!(name.to_str(), Some("GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE"))
    });
    Git::new(directory, variables).ok_or_else(|| io::Error::other("git is not installed"))
}
