//! Telling whether anything in a project has changed.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use hookwright_engine::Context;

use super::child;

/// A project with more files than this has no fingerprint.
const MOST_FILES: usize = 200_000;
/// Room for that many entries of git's index.
const MOST_BYTES: usize = 256 * MOST_FILES;
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A number that changes with the commit, the index, and any file that git tracks or would not
/// ignore, if that can be known.
pub fn fingerprint(root: &Path, context: &Context) -> Option<u64> {
    let own_state = context.state_dir.clone();
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| entry.file_name() != ".git" && entry.path() != own_state);
    let mut hasher = DefaultHasher::new();
    let mut count = 0;
    for entry in walk.build().skip(1) {
        count += 1;
        if count > MOST_FILES {
            return None;
        }
        hash_file(entry.ok()?.path(), &mut hasher);
    }
    if root.ancestors().any(|directory| directory.join(".git").exists()) {
        hash_repository(root, context, &mut hasher)?;
    }
    // Where everything is ignored, nothing would ever seem to change.
    (count > 0).then(|| hasher.finish())
}

fn hash_file(path: &Path, hasher: &mut DefaultHasher) {
    path.hash(hasher);
    // A directory's own time also changes with the ignored files in it.
    let file = path.metadata().ok().filter(|it| !it.is_dir());
    file.map(|it| (it.len(), it.ino(), it.ctime(), it.ctime_nsec())).hash(hasher);
}

fn hash_repository(root: &Path, context: &Context, hasher: &mut DefaultHasher) -> Option<()> {
    let ask = |question| {
        let git = super::git(question, root, context)?;
        let (ran, answer) = child::filter(git, Stdio::null(), TIME_LIMIT, MOST_BYTES).ok()?;
        ran.succeeded().then_some(answer)
    };
    // Before the first commit there is no answer.
    ask("rev-parse HEAD --symbolic-full-name HEAD").hash(hasher);
    // The entries and not the index file, which even `git status` rewrites.
    ask("ls-files -z --stage")?.hash(hasher);
    let ignored = ask("ls-files -z --cached --ignored --exclude-standard")?;
    for name in ignored.split(|byte| *byte == 0) {
        hash_file(&root.join(OsStr::from_bytes(name)), hasher);
    }
    Some(())
}
