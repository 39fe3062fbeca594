//! A running command hook.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hookwright_base::sys::child::{Child, Termination};
use hookwright_base::sys::pipe::{Handle, handle};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::pipes::{Capture, Feed, Stream};
use super::{Environment, Exit, Failure, Finished, Output, find_program};
use crate::reply::announces_background;

/// The longest first line that can be `{"async": true}`.
const ANNOUNCEMENT_BYTES: usize = 4096;

/// What to execute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ProcessLaunch {
    pub argv: Vec<String>,
    /// The command line that `argv` is a shortcut for. If that cannot start, the shell gets the
    /// line, so that a script without `#!` and every error come out exactly as the shell's.
    pub shell_line: Option<String>,
}

impl ProcessLaunch {
    pub fn shell(line: &str) -> Self {
        Self { argv: vec!["/bin/sh".into(), "-c".into(), line.into()], shell_line: None }
    }
}

/// Starts the program that `argv` names, with `files` as its descriptors from 0 on.
pub(super) fn start_child(
    argv: &[String],
    env: &Environment,
    cwd: &Path,
    files: &[Handle<'_>],
) -> io::Result<Child> {
    let Some(program) = argv.first().and_then(|name| find_program(name, env.get_os("PATH"), cwd))
    else {
        return Err(io::Error::new(io::ErrorKind::NotFound, "not found on PATH"));
    };
    Child::spawn(&program, argv, env.entries(), cwd, files)
}

pub(super) struct Process {
    pub child: Child,
    pub stdin: Feed,
    pub stdout: Capture,
    pub stderr: Capture,
}

impl Process {
    pub fn start(
        launch: &ProcessLaunch,
        env: &Environment,
        cwd: &Path,
        input: Arc<[u8]>,
    ) -> Result<Self, Failure> {
        let program = launch.argv.first().map_or("", String::as_str);
        let process = Self::spawn(launch, env, cwd, input)
            .map_err(|error| Failure::Start(format!("{program}: {error}")))?;
        tracing::debug!(pid = process.child.id(), program, ?cwd, "started");
        Ok(process)
    }

    fn spawn(
        launch: &ProcessLaunch,
        env: &Environment,
        cwd: &Path,
        input: Arc<[u8]>,
    ) -> io::Result<Self> {
        let (stdin, its_stdin) = Feed::new(input)?;
        let (stdout, its_stdout) = Capture::new(Stream::Stdout)?;
        let (stderr, its_stderr) = Capture::new(Stream::Stderr)?;
        let files = [handle(&its_stdin), handle(&its_stdout), handle(&its_stderr)];
        let spawn = |launch: &ProcessLaunch| start_child(&launch.argv, env, cwd, &files);
        let child = match (spawn(launch), &launch.shell_line) {
            (Err(_), Some(line)) => spawn(&ProcessLaunch::shell(line))?,
            (spawned, _) => spawned?,
        };
        Ok(Self { child, stdin, stdout, stderr })
    }

    /// Runs until the process exits or times out, or gives `None` if it announces that it is async.
    pub async fn answer(&mut self, started: Instant, timeout: Duration) -> Option<Finished> {
        let pumped = timeout_at(started + timeout, self.pump(Self::has_announced)).await;
        let finished = match pumped {
            Ok(exit) => self.collect(exit?),
            Err(_) => return Some(self.give_up(timeout).await),
        };
        let Finished::Exited(output) = &finished else { return Some(finished) };
        let is_async = self.has_announced() || announces_background(&output.stdout);
        (!is_async).then_some(finished)
    }

    /// Runs until the process exits or times out, and gives its output less any announcement.
    pub async fn finish(&mut self, started: Instant, timeout: Duration) -> Finished {
        let Ok(Some(exit)) = timeout_at(started + timeout, self.pump(|_| false)).await else {
            return self.give_up(timeout).await;
        };
        let mut finished = self.collect(exit);
        if self.has_announced()
            && let Finished::Exited(Output { stdout, .. }) = &mut finished
        {
            stdout.drain(..stdout.find('\n').unwrap_or(stdout.len()));
        }
        finished
    }

    async fn give_up(&mut self, timeout: Duration) -> Finished {
        self.child.terminate().await;
        Finished::Failed(Failure::TimedOut(timeout))
    }

    fn collect(&mut self, exit: io::Result<Termination>) -> Finished {
        self.stdout.drain();
        self.stderr.drain();
        match exit {
            Ok(exit) => Finished::Exited(Output {
                exit: match exit {
                    Termination::Code(code) => Exit::Code(code),
                    Termination::Signal(signal) => Exit::Signal(signal),
                },
                stdout: self.stdout.text(),
                stderr: self.stderr.text(),
                stdout_cut: self.stdout.cut,
            }),
            Err(error) => {
                Finished::Failed(Failure::Start(format!("its exit status was lost: {error}")))
            }
        }
    }

    /// Moves input and output until the process exits, or gives `None` once the start of its
    /// stdout `ends_waiting`.
    async fn pump(&mut self, ends_waiting: fn(&Self) -> bool) -> Option<io::Result<Termination>> {
        loop {
            if !self.child.is_watchable() && !self.stdout.is_open() && !self.stderr.is_open() {
                self.child.release();
                return Some(Ok(Termination::Code(0)));
            }
            let first_line_was_open = self.stdout.bytes.len() < ANNOUNCEMENT_BYTES;
            tokio::select! {
                exit = self.child.wait() => return Some(exit),
                () = self.stdout.read_some(), if self.stdout.is_open() => {
                    if first_line_was_open && ends_waiting(self) {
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
