//! A running command hook.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::child::Child;
use super::pipes::{Capture, Feed};
use super::{Environment, Exit, Failure, Finished, Output};
use crate::reply::announces_background;

/// The longest first line that can be `{"async": true}`.
const ANNOUNCEMENT_BYTES: usize = 4096;

/// What to execute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Launch {
    pub argv: Vec<String>,
    /// The command line that `argv` is a shortcut for. If that cannot start, the shell gets the
    /// line, so that a script without `#!` and every error come out exactly as the shell's.
    pub shell_line: Option<String>,
}

impl Launch {
    pub fn shell(line: &str) -> Self {
        Self { argv: vec!["/bin/sh".into(), "-c".into(), line.into()], shell_line: None }
    }
}

pub(super) struct Process {
    pub child: Child,
    pub stdin: Feed,
    pub stdout: Capture,
    pub stderr: Capture,
}

impl Process {
    pub fn start(
        launch: &Launch,
        env: &Environment,
        cwd: &Path,
        input: Arc<[u8]>,
    ) -> io::Result<Self> {
        let (stdin, its_stdin) = Feed::new(input)?;
        let (stdout, its_stdout) = Capture::new()?;
        let (stderr, its_stderr) = Capture::new()?;
        let files = [its_stdin.as_fd(), its_stdout.as_fd(), its_stderr.as_fd()];
        let child = Child::spawn(&launch.argv, env, cwd, &files).or_else(|error| match &launch
            .shell_line
        {
            Some(line) => Child::spawn(&Launch::shell(line).argv, env, cwd, &files),
            None => Err(error),
        })?;
        tracing::debug!(pid = child.id(), program = ?launch.argv.first(), ?cwd, "started");
        Ok(Self { child, stdin, stdout, stderr })
    }

    /// Runs until the process exits or times out, or gives `None` if it announces that it is async.
    pub async fn answer(&mut self, started: Instant, timeout: Duration) -> Option<Finished> {
        let finished = self.run(started, timeout, true).await?;
        let announced = matches!(&finished, Finished::Exited(output) if self.has_announced() || announces_background(&output.stdout));
        (!announced).then_some(finished)
    }

    /// Runs until the process exits or times out, and gives its output less any announcement.
    pub async fn finish(&mut self, started: Instant, timeout: Duration) -> Finished {
        let mut finished = self.run(started, timeout, false).await;
        if let (Some(Finished::Exited(output)), true) = (&mut finished, self.has_announced()) {
            output.stdout.drain(..output.stdout.find('\n').unwrap_or(output.stdout.len()));
        }
        finished.unwrap_or(Finished::Failed(Failure::TimedOut(timeout)))
    }

    async fn run(
        &mut self,
        started: Instant,
        timeout: Duration,
        heed_announcement: bool,
    ) -> Option<Finished> {
        let exit =
            match tokio::time::timeout_at(started + timeout, self.pump(heed_announcement)).await {
                Ok(exit) => exit?,
                Err(_) => {
                    self.child.terminate().await;
                    return Some(Finished::Failed(Failure::TimedOut(timeout)));
                }
            };
        self.stdout.drain();
        self.stderr.drain();
        let output = |exit| Output {
            exit,
            stdout: self.stdout.text(),
            stderr: self.stderr.text(),
            stdout_cut: self.stdout.cut,
        };
        Some(match exit {
            Ok(exit) => Finished::Exited(output(exit)),
            Err(error) => {
                Finished::Failed(Failure::Start(format!("its exit status was lost: {error}")))
            }
        })
    }

    async fn pump(&mut self, heed_announcement: bool) -> Option<io::Result<Exit>> {
        loop {
            if !self.child.is_watchable() && !self.stdout.is_open() && !self.stderr.is_open() {
                self.child.release();
                return Some(Ok(Exit::Code(0)));
            }
            let first_line_was_open = self.stdout.bytes.len() < ANNOUNCEMENT_BYTES;
            tokio::select! {
                exit = self.child.wait() => return Some(exit),
                () = self.stdout.read_some(), if self.stdout.is_open() => {
                    if heed_announcement && first_line_was_open && self.has_announced() {
                        return None;
                    }
                }
                () = self.stderr.read_some(), if self.stderr.is_open() => {}
                () = self.stdin.finish(), if self.stdin.pipe().is_some() => {}
            }
        }
    }

    fn has_announced(&self) -> bool {
        let start = &self.stdout.bytes[..self.stdout.bytes.len().min(ANNOUNCEMENT_BYTES)];
        let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
        str::from_utf8(first_line).is_ok_and(announces_background)
    }
}
