//! What several built-ins need.

pub mod approval;
pub mod memo;
pub mod patterns;
pub mod words;

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use hookwright_base::sys::file::{self, FileId};
use hookwright_base::{files, git};
use hookwright_engine::{Context, Reply};

/// The variable that our engine sets for each hook.
pub const DEPTH: &str = "HOOKWRIGHT_DEPTH";
/// No formatter's configuration is larger.
const SMALL_FILE_BYTES: usize = 1 << 20;

/// The project's root or, while the agent works in a linked git worktree, that worktree's.
pub fn work_root(context: &Context) -> PathBuf {
    git::other_worktree(&context.project, &context.cwd)
        .unwrap_or_else(|| files::real_path(&context.project))
}

/// Whether hookwright's own engine started this hook, and not an agent directly.
pub fn is_under_our_engine(context: &Context) -> bool {
    context.var(DEPTH).is_some()
}

/// The text of a small file, if there is one.
pub fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files::read(path, SMALL_FILE_BYTES).ok()?).into_owned())
}

/// Feeds `hasher` with what changes whenever the file is written, replaced or removed.
pub fn hash_file(path: &Path, hasher: &mut impl Hasher) {
    path.hash(hasher);
    // A link may lead to a directory, whose time also changes with the ignored files in it.
    if let Ok(metadata) = path.metadata()
        && !metadata.is_dir()
    {
        (metadata.len(), FileId::new(&metadata), file::change_time(&metadata)).hash(hasher);
    }
}

/// A reply with paragraphs for the model and lines for the user from the built-in `name`.
pub fn tell(name: &str, to_model: &[String], to_user: &[String]) -> Reply {
    let mut reply = Reply::default();
    if !to_model.is_empty() {
        reply = Reply::context(to_model.join("\n\n"));
    }
    if !to_user.is_empty() {
        let lines = Vec::from_iter(to_user.iter().map(|line| format!("hookwright {name}: {line}")));
        reply.system_message = Some(lines.join("\n"));
    }
    reply
}
