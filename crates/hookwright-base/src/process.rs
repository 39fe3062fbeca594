//! Finding a program, and running it for a limited time while this thread waits.
//!
//! This is the one way to run a child process without a runtime. The engine runs hooks on one.

use std::ffi::OsStr;
use std::fmt;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::sys::group::Group;
use crate::sys::poll::{self, Poll};
use crate::sys::{file, signals};

/// Where `execvp` looks when there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// How many bytes of a program's messages are kept.
const MESSAGE_BYTES: usize = 32 * 1024;
/// How long output is awaited after the exit. A daemon that was left behind may never close it.
const LINGER: Duration = Duration::from_millis(200);
/// How soon a signal is noticed if another thread took it.
const SIGNAL_TICK: Duration = Duration::from_millis(50);
/// How soon an exit is noticed where the system has no descriptor for it.
const EXIT_TICK: Duration = Duration::from_millis(1);

/// The file that a program's name stands for, as a shell with this `PATH` would find it.
pub fn find_program(name: &str, path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(cwd.join(name));
    }
    std::env::split_paths(path.unwrap_or(DEFAULT_PATH.as_ref()))
        .map(|directory| cwd.join(directory).join(name))
        .find(|candidate| file::is_executable(candidate))
}

/// A program to run, with its time limit.
///
/// It runs in a process group of its own. The whole group is killed at the time limit, at a
/// [caught signal](signals::catch_interrupts), and when this process dies. What the program leaves
/// running after a normal exit is spared.
pub struct Job {
    command: Command,
    time_limit: Duration,
    input: Vec<u8>,
    keeps_end: bool,
    has_own_group: bool,
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, or by someone else's signal.
    Exited(ExitStatus),
    /// It was killed at this time limit.
    TimedOut(Duration),
    /// It was killed because this process caught a signal.
    Interrupted,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "ended with exit {code}"),
                None => write!(f, "was ended by {status}"),
            },
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Self::Interrupted => f.write_str("was interrupted"),
        }
    }
}

/// What a program left behind.
#[derive(Debug)]
pub struct Ran {
    /// How it ended.
    pub ending: Ending,
    /// All of its stdout after [`Job::capture`], and nothing after [`Job::run`].
    pub stdout: Vec<u8>,
    /// Up to 32 KiB of the rest of what it printed, without escape sequences.
    pub messages: String,
}

impl Ran {
    /// Its exit code, if it got as far as giving one.
    pub fn code(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(status) => status.code(),
            Ending::TimedOut(_) | Ending::Interrupted => None,
        }
    }

    /// Whether it ended with exit 0.
    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }
}

impl Job {
    /// A job with no input. The streams that `command` was given are replaced.
    pub fn new(mut command: Command, time_limit: Duration) -> Self {
        command.stdin(Stdio::null());
        Self { command, time_limit, input: Vec::new(), keeps_end: false, has_own_group: true }
    }

    /// Gives the program a file as its input.
    #[must_use]
    pub fn stdin(mut self, file: impl Into<Stdio>) -> Self {
        self.command.stdin(file);
        self
    }

    /// Gives the program these bytes as its input.
    #[must_use]
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = bytes.into();
        self
    }

    /// Keeps the end of long messages instead of their start.
    #[must_use]
    pub fn keep_end(mut self) -> Self {
        self.keeps_end = true;
        self
    }

    /// Leaves the program in this process's group, which saves starting a leader for a new one.
    /// This suits a quick program that starts no others, since only the program itself is killed.
    #[must_use]
    pub fn without_group(mut self) -> Self {
        self.has_own_group = false;
        self
    }

    /// Runs the program, and takes its stdout and stderr together as [`Ran::messages`].
    pub fn run(mut self) -> io::Result<Ran> {
        let (messages, writer) = CollectedOutput::new()?;
        self.command.stdout(writer.try_clone()?).stderr(writer);
        self.see_through(CollectedOutput::default(), 0, messages)
    }

    /// Runs the program, and keeps its stdout whole. More than `most_bytes` of it is an error.
    pub fn capture(mut self, most_bytes: usize) -> io::Result<Ran> {
        let (stdout, stdout_writer) = CollectedOutput::new()?;
        let (messages, stderr_writer) = CollectedOutput::new()?;
        self.command.stdout(stdout_writer).stderr(stderr_writer);
        self.see_through(stdout, most_bytes, messages)
    }

    /// Starts a server, lets `talk` use its stdin and stdout, and then ends it. The answer is
    /// `None` if `talk` did not finish in time.
    pub fn converse<T: Send + 'static>(
        mut self,
        talk: impl FnOnce(ChildStdin, ChildStdout) -> T + Send + 'static,
    ) -> io::Result<Option<T>> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut running = Running::start(self.command, self.has_own_group)?;
        let pipes = running.child.stdin.take().zip(running.child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        let (sender, answer) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(talk(stdin, stdout)))?;
        let started = Instant::now();
        while started.elapsed() < self.time_limit && !signals::is_interrupted() {
            match answer.recv_timeout(SIGNAL_TICK) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                answer => return Ok(answer.ok()),
            }
        }
        Ok(None)
    }

    fn see_through(
        mut self,
        mut stdout: CollectedOutput,
        most_bytes: usize,
        mut messages: CollectedOutput,
    ) -> io::Result<Ran> {
        let mut input = PendingInput::new(&self.input, &mut self.command)?;
        let mut running = Running::start(self.command, self.has_own_group)?;
        let exit_descriptor = poll::exit_descriptor(running.child.id());
        let tick = if exit_descriptor.is_some() { SIGNAL_TICK } else { EXIT_TICK };
        let started = Instant::now();
        let mut time_limit = self.time_limit;
        let ending = loop {
            if running.status.is_none() {
                running.status = running.child.try_wait()?;
                if running.status.is_some() {
                    time_limit = started.elapsed() + LINGER;
                }
            }
            input.write_some();
            stdout.read_some();
            if stdout.bytes.len() > most_bytes {
                let message = format!("it printed more than {most_bytes} bytes");
                return Err(io::Error::new(ErrorKind::FileTooLarge, message));
            }
            messages.read_some();
            if self.keeps_end {
                messages.bytes.drain(..messages.bytes.len().saturating_sub(MESSAGE_BYTES));
            } else {
                messages.bytes.truncate(MESSAGE_BYTES);
            }

            let left = time_limit.saturating_sub(started.elapsed());
            let is_drained = stdout.pipe.is_none() && messages.pipe.is_none();
            match running.status {
                Some(status) if is_drained || left.is_zero() => break Ending::Exited(status),
                None if left.is_zero() => break Ending::TimedOut(self.time_limit),
                None if signals::is_interrupted() => break Ending::Interrupted,
                _ => {}
            }

            let mut poll = Poll::default();
            for pipe in stdout.pipe.iter().chain(&messages.pipe) {
                poll.readable(pipe);
            }
            if let Some(pipe) = &input.pipe {
                poll.writable(pipe);
            }
            if let (Some(descriptor), None) = (&exit_descriptor, running.status) {
                poll.readable(descriptor);
            }
            poll.wait(Some(left.min(tick)))?;
        };
        Ok(Ran { ending, stdout: stdout.bytes, messages: plain_text(&messages.bytes) })
    }
}

/// A started program. Dropping it before it has exited kills it.
struct Running {
    child: Child,
    group: Option<Group>,
    status: Option<ExitStatus>,
}

impl Running {
    /// Takes the command by value, since it holds this process's copies of the child's pipe ends.
    fn start(mut command: Command, has_own_group: bool) -> io::Result<Self> {
        let group = has_own_group.then(Group::new).transpose()?;
        if let Some(group) = &group {
            group.admit(&mut command);
        }
        Ok(Self { child: command.spawn()?, group, status: None })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.status.is_some() {
            return;
        }
        if let Some(group) = &self.group {
            group.kill();
        }
        // The program may have left the group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The bytes that a program has yet to be given. The pipe is closed after the last.
struct PendingInput<'a> {
    pipe: Option<PipeWriter>,
    unwritten: &'a [u8],
}

impl<'a> PendingInput<'a> {
    fn new(bytes: &'a [u8], command: &mut Command) -> io::Result<Self> {
        if bytes.is_empty() {
            return Ok(Self { pipe: None, unwritten: bytes });
        }
        let (reader, writer) = io::pipe()?;
        poll::set_nonblocking(&writer)?;
        command.stdin(reader);
        Ok(Self { pipe: Some(writer), unwritten: bytes })
    }

    fn write_some(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.write(self.unwritten) {
            Ok(count) if count < self.unwritten.len() => self.unwritten = &self.unwritten[count..],
            Err(error) if should_retry(&error) => {}
            // Either all is written, or the program does not want the rest.
            _ => self.pipe = None,
        }
    }
}

/// What a program has printed so far. The pipe is closed at its end.
#[derive(Default)]
struct CollectedOutput {
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl CollectedOutput {
    fn new() -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        poll::set_nonblocking(&reader)?;
        Ok((Self { pipe: Some(reader), bytes: Vec::new() }, writer))
    }

    /// Reads at most a pipe's capacity, so that a flood cannot outlast the time limit.
    fn read_some(&mut self) {
        const PIPE_BYTES: usize = 64 * 1024;
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.take(PIPE_BYTES as u64).read_to_end(&mut self.bytes) {
            Ok(PIPE_BYTES) => {}
            Err(error) if should_retry(&error) => {}
            _ => self.pipe = None,
        }
    }
}

fn should_retry(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

fn plain_text(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output).replace('\r', "");
    anstream::adapter::strip_str(&text).to_string().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Job {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        Job::new(command, Duration::from_secs(60))
    }

    #[test]
    fn both_streams_are_taken_in_order_and_without_colour() {
        let ran = shell(r"echo a; printf '\033[31mb\033[0m\n' >&2; exit 3").run().unwrap();
        assert_eq!((ran.code(), ran.messages.as_str()), (Some(3), "a\nb"));
    }

    #[test]
    fn input_larger_than_a_pipe_comes_back_whole() {
        let input = vec![b'x'; 1 << 20];
        let ran = shell("cat; echo done >&2").input(input.clone()).capture(1 << 20).unwrap();
        assert!(ran.stdout == input && ran.messages == "done");
    }

    #[test]
    fn too_much_stdout_is_an_error() {
        assert_eq!(shell("yes").capture(1000).unwrap_err().kind(), ErrorKind::FileTooLarge);
    }

    #[test]
    fn a_flood_ends_at_the_time_limit() {
        let time_limit = Duration::from_millis(100);
        let ran = Job { time_limit, ..shell("yes") }.keep_end().run().unwrap();
        assert_eq!(ran.ending, Ending::TimedOut(time_limit));
        assert!(ran.messages.len() <= MESSAGE_BYTES);
    }

    #[test]
    fn a_program_that_is_left_running_does_not_hold_up_the_answer() {
        let ran = shell("(while echo more; do sleep 0.1; done) &").run().unwrap();
        assert!(ran.succeeded());
    }

    #[test]
    fn a_server_is_ended_after_its_answer() {
        let talk = |mut stdin: ChildStdin, mut stdout: ChildStdout| {
            let mut answer = [0; 2];
            stdin.write_all(b"hi").and_then(|()| stdout.read_exact(&mut answer)).unwrap();
            answer
        };
        assert_eq!(shell("cat; sleep 600").converse(talk).unwrap(), Some(*b"hi"));
    }
}
