//! Asking git a question, and what can be told about a repository without starting git.

mod index;
mod repository;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use self::index::Indexes;
pub use self::repository::{Repository, other_worktree};
use crate::process::{self, Job};
use crate::sys::file;

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Room for a listing of a million files.
const ANSWER_BYTES: usize = 256 << 20;

/// The system's git, set up to work in one directory.
#[derive(Clone, Debug)]
pub struct Git {
    program: PathBuf,
    directory: PathBuf,
    environment: Vec<(OsString, OsString)>,
    time_limit: Duration,
}

impl Git {
    /// The git on the `PATH` of `environment`, if there is one. It gets no other variables.
    pub fn new(
        directory: impl Into<PathBuf>,
        environment: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Option<Self> {
        let environment: Vec<(OsString, OsString)> =
            environment.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let path = environment.iter().find(|(name, _)| name == "PATH").map(|(_, path)| &**path);
        // From the root, so that a relative directory on the `PATH` cannot lead to a project's git.
        let program = process::find_program("git", path, Path::new("/"))?;
        Some(Self { program, directory: directory.into(), environment, time_limit: TIME_LIMIT })
    }

    /// Sets one more variable, such as `GIT_DIR`.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Gives each run this long instead of ten seconds.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// A run of git with these arguments, for a caller that gives it input or needs its exit code.
    pub fn job(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Job {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(self.environment.iter().cloned()).current_dir(&self.directory);
        // Taking the index's lock could make the user's own git command fail.
        command.arg("--no-optional-locks");
        // The monitor is a program that the repository's configuration names.
        command.args(["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]);
        command.args(arguments);
        Job::new(command, self.time_limit).without_group()
    }

    /// What git prints. If it fails, the error has what it said.
    pub fn ask(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> io::Result<Vec<u8>> {
        let ran = self.job(arguments).capture(ANSWER_BYTES)?;
        if !ran.succeeded() {
            let message = format!("git {}\n{}", ran.ending, ran.messages);
            return Err(io::Error::other(message.trim_end()));
        }
        Ok(ran.stdout)
    }

    /// The paths that git lists. The arguments must include `-z`.
    pub fn paths(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> io::Result<Vec<PathBuf>> {
        let listing = self.ask(arguments)?;
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| file::name_from_bytes(name).into()).collect())
    }
}
