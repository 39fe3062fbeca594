//! Whether a branch exists, as the repository's files tell.

use super::Call;
use crate::files::Entry;
use crate::text::{has_marks, join, parent};

/// None if that cannot be told.
pub fn exists(call: &mut Call, name: &str) -> Option<bool> {
    if has_marks(name) {
        return None;
    }
    let git = git_directory(call)?;
    let reference = format!("refs/heads/{name}");
    if call.look(&join(&git, &reference)) == Entry::File {
        return Some(true);
    }
    // A repository in the newer format keeps its references in tables, which are not read.
    if call.look(&join(&git, "reftable")) != Entry::Missing {
        return None;
    }
    let packed = join(&git, "packed-refs");
    if call.look(&packed) == Entry::Missing {
        return Some(false);
    }
    let packed = call.shell.observer.disk.read(&packed)?;
    Some(packed.lines().any(|line| line.split(' ').nth(1) == Some(&reference)))
}

/// The nearest `.git`, unless it is a file, as in a linked worktree or a submodule.
fn git_directory(call: &mut Call) -> Option<String> {
    let cwd = call.cwd.clone();
    let mut directory = cwd.as_str();
    loop {
        let git = join(directory, ".git");
        match call.look(&git) {
            Entry::Directory => return Some(git),
            Entry::Missing if directory != parent(directory) => directory = parent(directory),
            _ => return None,
        }
    }
}
