//! One formatter or linter, run on its files.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::process::{self, Ran};
use hookwright_base::{files, text};
use hookwright_engine::{Context, limits};

use super::{directories_above, project_code};
use crate::builtin::support::approval;
use crate::builtin::support::words::command_line;
use crate::program;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How many characters of a complaint the model gets.
const EXCERPT: usize = 4000;
/// Few enough for any system's limit on a command's arguments.
const FILES_PER_RUN: usize = 500;
/// Where package managers put a package's own programs.
const PROGRAM_DIRECTORIES: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];

/// A way to run a program. Files that get the same one are handled in one run.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FormatJob {
    /// The program and its options.
    pub command: Vec<String>,
    /// Where it runs.
    pub directory: PathBuf,
    /// The nearest package's own copy of the program, which comes before the `PATH`.
    installed: Option<PathBuf>,
    /// Whether it gets each file on stdin. Given a name, rustfmt also rewrites the file's modules.
    pub is_filter: bool,
}

/// The copy of a program that the package in `directory` has installed.
pub fn installed_in(directory: &Path, name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        return None;
    }
    let mut places = PROGRAM_DIRECTORIES.iter().map(|bin| directory.join(bin).join(name));
    places.find(|path| path.is_file())
}

/// The nearest package above `file` that has installed the command's program, and that copy.
fn nearest_copy<'a>(
    command: &[String],
    file: &'a Path,
    root: &'a Path,
) -> Option<(&'a Path, PathBuf)> {
    let name = command.first()?;
    directories_above(file, root).find_map(|package| Some((package, installed_in(package, name)?)))
}

impl FormatJob {
    /// The job that runs `command` on `file`, in `directory`.
    pub fn new(command: Vec<String>, directory: &Path, file: &Path, root: &Path) -> Self {
        let installed = nearest_copy(&command, file, root).map(|(_, copy)| copy);
        Self { command, directory: directory.to_owned(), installed, is_filter: false }
    }

    /// The job for a command that the user gave.
    ///
    /// A package's own linter runs in that package, where it looks for its configuration. An
    /// argument that names a file from the project's root keeps it there.
    pub fn given(command: &[String], file: &Path, root: &Path) -> Self {
        let package = nearest_copy(command, file, root).map_or(root, |(package, _)| package);
        let needs_root = command.iter().skip(1).any(|word| {
            let path = word.rsplit('=').next().unwrap_or(word);
            root.join(path).is_file() && !package.join(path).is_file()
        });
        Self::new(command.to_vec(), if needs_root { root } else { package }, file, root)
    }

    /// Runs it and gives its complaints. An error is for the user, since the agent cannot mend it.
    pub fn run(&self, files: &[PathBuf], root: &Path, context: &Context) -> Result<Vec<String>> {
        let (name, options) = self.command.split_first().context("no command is given")?;
        let program = (self.installed.clone())
            .or_else(|| program::find(name, &self.directory, context))
            .with_context(|| format!("`{name}` is not installed, so it was not run"))?;
        if let Some(code) = project_code::run_by(&program, files, root, context) {
            ensure!(
                approval::is_approved(context),
                "`{name}` was not run, because {} comes with the project; \
                 `hookwright trust` approves it",
                code.strip_prefix(root).unwrap_or(&code).display()
            );
        }
        let line = command_line(&self.command);
        let mut complaints = Vec::new();
        for files in files.chunks(if self.is_filter { 1 } else { FILES_PER_RUN }) {
            let mut command = Command::new(&program);
            command.args(options).current_dir(&self.directory);
            let ran =
                if self.is_filter { filter(command, &files[0]) } else { in_place(command, files) };
            let ran = ran.with_context(|| format!("cannot run `{line}`"))?;
            if !ran.succeeded() {
                complaints.push(complaint(&line, files, root, &ran));
            }
        }
        Ok(complaints)
    }
}

fn in_place(mut command: Command, files: &[PathBuf]) -> io::Result<Ran> {
    // The paths are absolute, so none can pass for an option.
    command.args(files);
    process::Job::new(command, TIME_LIMIT).run()
}

fn filter(mut command: Command, path: &Path) -> io::Result<Ran> {
    let before = files::read(path, limits::FILE_BYTES)?;
    // It looks for its configuration from where it runs.
    command.current_dir(path.parent().unwrap_or(path));
    let ran = process::Job::new(command, TIME_LIMIT).input(&*before).capture(limits::FILE_BYTES)?;
    let is_new = ran.succeeded() && !ran.stdout.is_empty() && ran.stdout != before;
    // The agent may have edited the file again meanwhile.
    if is_new && files::read(path, limits::FILE_BYTES)? == before {
        files::replace(path, &ran.stdout)?;
    }
    Ok(ran)
}

fn complaint(line: &str, files: &[PathBuf], root: &Path, ran: &Ran) -> String {
    let subject = match files {
        [file] => file.strip_prefix(root).unwrap_or(file).display().to_string(),
        _ => format!("the {} edited files", files.len()),
    };
    format!("On {subject}, `{line}` {}:\n{}", ran.ending, text::abridge(&ran.messages, EXCERPT))
}
