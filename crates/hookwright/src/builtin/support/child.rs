//! Running a program for a limited time, and keeping a limited part of what it prints.
//!
//! The engine runs hooks otherwise: on an async runtime, with the start of each stream apart, and
//! with a parent that is there to end them. A built-in is itself a hook, and may be killed.

use std::fmt;
use std::io::{self, PipeReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use hookwright_base::files;
use rustix::process::{Pid, Signal, kill_process_group};

/// How many bytes of output are kept.
const KEPT: usize = 32 * 1024;
/// How many pieces of output may wait to be looked at.
const BACKLOG: usize = 16;
/// How long output is awaited after the exit, since a daemon may hold the pipe for ever.
const DRAIN: Duration = Duration::from_millis(200);

/// Which part of long output matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Start,
    End,
}

/// How a program ended.
#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "ended with exit {code}"),
                None => write!(f, "was ended by {status}"),
            },
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs()),
        }
    }
}

/// What a program left behind.
pub struct Ran {
    pub ending: Ending,
    /// What it printed, without escape sequences.
    pub output: String,
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }
}

enum News {
    Output(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

/// Runs a program with no input, and takes its two streams as one.
pub fn run(mut command: Command, limit: Duration, keep: Keep) -> io::Result<Ran> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    watch(command, reader, limit, keep)
}

/// Runs a program as a filter, and gives up to `most` bytes of its stdout beside its stderr.
pub fn filter(
    mut command: Command,
    input: impl Into<Stdio>,
    limit: Duration,
    most: usize,
) -> io::Result<(Ran, Vec<u8>)> {
    let (reader, writer) = io::pipe()?;
    let mut result = tempfile::tempfile()?;
    command.stdin(input).stdout(result.try_clone()?).stderr(writer);
    let ran = watch(command, reader, limit, Keep::Start)?;
    result.rewind()?;
    Ok((ran, files::read_up_to(result, most)?))
}

fn watch(mut command: Command, pipe: PipeReader, limit: Duration, keep: Keep) -> io::Result<Ran> {
    let group = Group::new()?;
    let mut child = command.process_group(group.id().as_raw_nonzero().get()).spawn()?;
    // It holds our copy of the pipe's other end.
    drop(command);
    let (sender, news) = mpsc::sync_channel(BACKLOG);
    let exit_sender = sender.clone();
    thread::Builder::new().spawn(move || exit_sender.send(News::Exit(child.wait())))?;
    thread::Builder::new().spawn(move || forward(pipe, &sender))?;

    let (mut output, mut status, mut deadline) = (Vec::new(), None, Instant::now() + limit);
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        match news.recv_timeout(left) {
            Ok(News::Output(more)) => keep.add(&mut output, &more),
            Ok(News::Exit(exit)) => (status, deadline) = (Some(exit?), Instant::now() + DRAIN),
            Err(_) => break,
        }
    }
    if status.is_none() {
        let _ = kill_process_group(group.id(), Signal::KILL);
    }
    let ending = status.map_or(Ending::TimedOut(limit), Ending::Exited);
    Ok(Ran { ending, output: plain_text(&output) })
}

fn plain_text(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output).replace('\r', "");
    anstream::adapter::strip_str(&output).to_string().trim_end().to_owned()
}

fn forward(mut pipe: PipeReader, sender: &SyncSender<News>) {
    let mut buffer = vec![0; KEPT];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        if sender.send(News::Output(buffer[..length].to_vec())).is_err() {
            return;
        }
    }
}

impl Keep {
    fn add(self, kept: &mut Vec<u8>, more: &[u8]) {
        kept.extend_from_slice(more);
        match self {
            Self::Start => kept.truncate(KEPT),
            Self::End => drop(kept.drain(..kept.len().saturating_sub(KEPT))),
        }
    }
}

/// A process group that ends if this process does, even by SIGKILL.
///
/// Its leader waits on a pipe that only this process holds. Dropping it spares the others.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read line; kill -s KILL 0"]).env_clear().process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
