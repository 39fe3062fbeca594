//! What several built-ins need.

pub mod child;
pub mod fingerprint;
pub mod tally;

use std::path::{Path, PathBuf};

use hookwright_engine::{Context, Reply, files, run};

/// The project's root or, while the agent works in a linked git worktree, that worktree's.
pub fn work_root(context: &Context) -> PathBuf {
    let (cwd, project) = (files::real_path(&context.cwd), files::real_path(&context.project));
    let checkout = cwd.ancestors().find(|directory| directory.join(".git").exists());
    let worktree = checkout.filter(|it| {
        !project.starts_with(it) && hookwright_engine::trust::share_repository(it, &project)
    });
    worktree.map_or_else(|| project.clone(), Path::to_owned)
}

/// The text of a small file, if there is one.
pub fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files::read(path, 1 << 20).ok()?).into_owned())
}

/// The program that `name` stands for in `directory`.
pub fn find_program(name: &str, directory: &Path, context: &Context) -> Option<PathBuf> {
    let path = context.env.get(std::ffi::OsStr::new("PATH"));
    run::find_program(name, path.map(AsRef::as_ref), directory).filter(|it| it.exists())
}

/// One of the system's programs. A relative directory on the `PATH` must not lead to a project's.
pub fn system_program(name: &str, context: &Context) -> Option<PathBuf> {
    find_program(name, Path::new("/"), context)
}

/// The system's git, ready to answer a question in `root`. Spaces part the question's words.
pub fn git(question: &str, root: &Path, context: &Context) -> Option<std::process::Command> {
    let mut command = std::process::Command::new(system_program("git", context)?);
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

/// The words that give `flag` each of these values.
pub fn flags(flag: &str, values: impl IntoIterator<Item = impl std::fmt::Display>) -> Vec<String> {
    let words = |value: String| match value.starts_with('-') {
        true => vec![format!("{flag}={value}")],
        false => vec![flag.to_owned(), value],
    };
    values.into_iter().flat_map(|value| words(value.to_string())).collect()
}

/// `--` and a command, if there is one.
pub fn trailing(command: &[String]) -> Vec<String> {
    command.first().map(|_| "--".to_owned()).into_iter().chain(command.iter().cloned()).collect()
}

/// Words as a shell would need them written.
pub fn command_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| hookwright_shell::quote(word))).join(" ")
}

/// Checks a given command before it is put in the settings, and gives what the user should know.
pub fn review_command(command: &[String], context: &Context) -> anyhow::Result<Option<String>> {
    let is_missing = |name: &&String| find_program(name, &context.project, context).is_none();
    let Some(name) = command.first().filter(is_missing) else { return Ok(None) };
    anyhow::ensure!(
        !name.is_empty() && !name.contains([' ', '=']),
        "`{name}` is not a program; give its words apart, or write `-- sh -c {}`",
        hookwright_shell::quote(&command.join(" "))
    );
    Ok(Some(format!("there is no program `{name}` here, so the hook will report an error")))
}
