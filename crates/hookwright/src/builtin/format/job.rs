//! One formatter or linter, run on its files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::{files, text};
use hookwright_engine::{Context, limits};

use super::formatters::directories;
use super::project_code;
use crate::builtin::support::child::{self, Keep, Ran};
use crate::builtin::support::words::command_line;
use crate::program;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How many characters of a complaint the model gets.
const EXCERPT: usize = 4000;
/// Few enough for any system's limit on a command's arguments.
const FILES_PER_RUN: usize = 500;
/// Where package managers put a project's own programs.
const PROGRAM_DIRECTORIES: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    /// The program and its options.
    pub command: Vec<String>,
    /// Where it runs.
    pub directory: PathBuf,
    /// Where the search for the project's own copy of the program starts.
    pub installed_from: PathBuf,
    /// Whether it gets each file on stdin. Given a name, rustfmt also rewrites the file's modules.
    pub is_filter: bool,
}

/// The copy of a program that the project has installed.
pub fn supplied(name: &str, start: &Path, root: &Path) -> Option<PathBuf> {
    let places =
        directories(start, root).flat_map(|it| PROGRAM_DIRECTORIES.map(|bin| it.join(bin)));
    places.map(|place| place.join(name)).find(|path| !name.contains('/') && path.is_file())
}

impl Job {
    pub fn new(command: Vec<String>, directory: &Path) -> Self {
        let directory = directory.to_owned();
        Self { command, installed_from: directory.clone(), directory, is_filter: false }
    }

    /// Runs it and gives its complaints. An error is for the user, since the agent cannot mend it.
    pub fn run(&self, files: &[PathBuf], root: &Path, context: &Context) -> Result<Vec<String>> {
        let (name, options) = self.command.split_first().context("no command is given")?;
        let program = supplied(name, &self.installed_from, root)
            .or_else(|| program::find(name, &self.directory, context))
            .with_context(|| format!("`{name}` is not installed, so it was not run"))?;
        if let Some(code) = project_code::run_by(&program, files, root, context) {
            ensure!(
                project_code::is_approved(context),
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
    child::run(command, TIME_LIMIT, Keep::Start)
}

fn filter(mut command: Command, path: &Path) -> io::Result<Ran> {
    let before = files::read(path, limits::FILE_BYTES)?;
    // Its configuration is looked for from where it runs.
    command.current_dir(path.parent().unwrap_or(path));
    let (ran, after) = child::filter(command, File::open(path)?, TIME_LIMIT, limits::FILE_BYTES)?;
    let is_new = ran.succeeded() && !after.is_empty() && after != before;
    // The agent may have edited the file again meanwhile.
    if is_new && files::read(path, limits::FILE_BYTES)? == before {
        files::replace(path, &after)?;
    }
    Ok(ran)
}

fn complaint(line: &str, files: &[PathBuf], root: &Path, ran: &Ran) -> String {
    let subject = match files {
        [file] => file.strip_prefix(root).unwrap_or(file).display().to_string(),
        _ => format!("the {} edited files", files.len()),
    };
    format!("On {subject}, `{line}` {}:\n{}", ran.ending, text::abridge(&ran.output, EXCERPT))
}
