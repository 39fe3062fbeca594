//! What several built-ins need.

pub mod child;
pub mod fingerprint;
pub mod tally;
pub mod words;

use std::path::{Path, PathBuf};
use std::process::Command;

use hookwright_base::files;
use hookwright_engine::{Context, Reply, trust};

use crate::program;

/// No formatter's configuration is larger.
const SMALL_FILE_BYTES: usize = 1 << 20;

/// The project's root or, while the agent works in a linked git worktree, that worktree's.
pub fn work_root(context: &Context) -> PathBuf {
    trust::other_worktree(&context.project, &context.cwd)
        .unwrap_or_else(|| files::real_path(&context.project))
}

/// The text of a small file, if there is one.
pub fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files::read(path, SMALL_FILE_BYTES).ok()?).into_owned())
}

/// The system's git, ready to answer a question in `root`. Spaces part the question's words.
pub fn git(question: &str, root: &Path, context: &Context) -> Option<Command> {
    let mut command = Command::new(program::of_system("git", context)?);
    // A repository's own configuration could name programs for git to run.
    let options = "--no-optional-locks -c core.fsmonitor=false -c core.quotePath=false";
    command.args(options.split(' ')).args(question.split(' ')).current_dir(root);
    Some(command)
}

/// A reply with paragraphs for the model and lines for the user from the built-in `name`.
pub fn tell(name: &str, to_model: &[String], to_user: &[String]) -> Reply {
    let reply = (!to_model.is_empty()).then(|| Reply::context(to_model.join("\n\n")));
    let lines = Vec::from_iter(to_user.iter().map(|line| format!("hookwright {name}: {line}")));
    let system_message = (!lines.is_empty()).then(|| lines.join("\n"));
    Reply { system_message, ..reply.unwrap_or_default() }
}
