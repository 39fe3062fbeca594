//! Hands a background hook to a process that outlives this one, and does that process's work.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_base::sys::child::Child;
use hookwright_base::sys::pipe::{self, handle};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::background::Work;
use super::pipes::{Capture, Feed, Stream};
use super::process::{Process, ProcessLaunch, start_child};
use super::{Call, Environment, Finished};
use crate::session::{BackgroundResult, Sessions, Ticket};

/// What a supervisor reads as its first line. The rest of its stdin is for the hook's.
#[derive(Serialize, Deserialize)]
struct SupervisedJob {
    ticket: Ticket,
    state_dir: PathBuf,
    timeout: Duration,
    elapsed: Duration,
    subject: SupervisedSubject,
}

#[derive(Serialize, Deserialize)]
enum SupervisedSubject {
    Start(ProcessLaunch),
    /// A running process. Descriptors 3 and 4 are its stdout and stderr, and 5 its stdin if open.
    Adopt {
        pid: i32,
        stdout: Vec<u8>,
        stdin_open: bool,
    },
}

/// Starts `supervisor`, a command that calls [`supervise`], and leaves the work to it.
pub(super) async fn hand_over(
    supervisor: &[String],
    call: &Call<'_>,
    ticket: Ticket,
    work: Work,
) -> io::Result<()> {
    let (subject, elapsed, process) = match work {
        Work::Start(launch) => (SupervisedSubject::Start(launch), Duration::ZERO, None),
        Work::Resume(process, started) => {
            let pid = process.child.id();
            let stdout = process.stdout.bytes.clone();
            let stdin_open = process.stdin.pipe().is_some();
            (SupervisedSubject::Adopt { pid, stdout, stdin_open }, started.elapsed(), Some(process))
        }
    };
    let state_dir = call.context.state_dir.clone();
    let mut message = serde_json::to_vec(&SupervisedJob {
        ticket,
        state_dir,
        timeout: call.timeout,
        elapsed,
        subject,
    })?;
    message.push(b'\n');
    message.extend_from_slice(
        process.as_ref().map_or(call.input.line(), |process| process.stdin.unwritten()),
    );
    let (mut feed, its_stdin) = Feed::new(message.into())?;
    let null = pipe::null()?;
    let mut files = vec![handle(&its_stdin), handle(&null), handle(&null)];
    if let Some(process) = &process {
        files.extend([process.stdout.pipe(), process.stderr.pipe()]);
        files.extend(process.stdin.pipe());
    }
    let mut child = start_child(supervisor, &call.env, call.cwd, &files)?;
    drop(its_stdin);
    feed.finish().await;
    child.release();
    if let Some(mut process) = process {
        process.child.release();
    }
    Ok(())
}

/// Runs one background hook to its end or its timeout, and stores its result in its session.
///
/// This is the whole job of the program given to [`Builder::one_shot`](crate::Builder::one_shot),
/// which passes its own standard input and environment.
pub async fn supervise(mut stdin: impl BufRead, env: &Environment) -> io::Result<()> {
    let mut header = String::new();
    let mut input = Vec::new();
    stdin.read_line(&mut header)?;
    stdin.read_to_end(&mut input)?;
    let job: SupervisedJob = serde_json::from_str(&header)?;
    let process = match job.subject {
        SupervisedSubject::Start(launch) => {
            Process::start(&launch, env, Path::new("."), input.into())
        }
        SupervisedSubject::Adopt { pid, stdout, stdin_open } => Ok(Process {
            stdout: Capture::resume(Stream::Stdout, pipe::inherited_receiver(3)?, stdout),
            stderr: Capture::resume(Stream::Stderr, pipe::inherited_receiver(4)?, Vec::new()),
            stdin: if stdin_open {
                Feed::resume(pipe::inherited_writer(5)?, input.into())?
            } else {
                Feed::closed()
            },
            child: Child::adopt(pid)?,
        }),
    };
    let finished = match process {
        Ok(mut process) => process.finish(Instant::now() - job.elapsed, job.timeout).await,
        Err(failure) => Finished::Failed(failure),
    };
    let result = BackgroundResult::new(&job.ticket, &finished);
    Sessions::on_disk(&job.state_dir).settle(&job.ticket, Some(&result));
    Ok(())
}
