//! Hooks that go on after their event: as tasks of this process, or under a supervisor that outlives it.

use std::fs::File;
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::child::Child;
use super::pipes::{Capture, Feed};
use super::process::{Launch, Process};
use super::{Call, Environment, Failure, Finished, command, sys};
use crate::config::Action;
use crate::session::{BackgroundResult, Sessions, Ticket};
use crate::sync::lock;

pub(crate) type Listener = Arc<dyn Fn(&BackgroundResult) + Send + Sync>;

pub(super) enum Work {
    Start(Launch),
    /// A hook that started at this time and then announced that it is async.
    Resume(Process, Instant),
}

pub(crate) struct Background {
    sessions: Arc<Sessions>,
    /// The command that calls [`supervise`], if hooks must outlive this process.
    supervisor: Option<Vec<String>>,
    listener: Option<Listener>,
    tasks: Mutex<JoinSet<()>>,
}

/// What a supervisor reads as its first line. The rest of its stdin is for the hook's.
#[derive(Serialize, Deserialize)]
struct Job {
    ticket: Ticket,
    state_dir: PathBuf,
    timeout: Duration,
    elapsed: Duration,
    subject: Subject,
}

#[derive(Serialize, Deserialize)]
enum Subject {
    Start(Launch),
    /// A running process. Descriptors 3 and 4 are its stdout and stderr, and 5 its stdin if open.
    Adopt {
        pid: i32,
        stdout: Vec<u8>,
        stdin_open: bool,
    },
}

impl Background {
    pub fn new(
        sessions: Arc<Sessions>,
        supervisor: Option<Vec<String>>,
        listener: Option<Listener>,
    ) -> Self {
        Self { sessions, supervisor, listener, tasks: Mutex::default() }
    }

    pub(super) async fn start(&self, call: &Call<'_>, work: Work) -> Result<(), Failure> {
        let rewake =
            matches!(&call.hook.handler.action, Action::Command(command) if command.rewake);
        let ticket =
            self.sessions.reserve(call.input.session_id(), call.hook, rewake, call.timeout)?;
        let started = match (&self.supervisor, work) {
            (_, Work::Resume(mut process, started)) if process.child.has_exited() => {
                let finished = process.finish(started, call.timeout).await;
                complete(&self.sessions, &ticket, &finished, self.listener.as_ref());
                Ok(())
            }
            (Some(supervisor), work) => {
                let handed = self.hand_over(supervisor, call, ticket.clone(), work).await;
                handed.map_err(|error| {
                    Failure::Start(format!("no supervisor for a background hook: {error}"))
                })
            }
            (None, Work::Resume(process, started)) => {
                self.keep(process, ticket.clone(), started, call.timeout);
                Ok(())
            }
            (None, Work::Start(launch)) => {
                Process::start(&launch, &call.env, call.cwd, call.input.line().clone())
                    .map(|process| self.keep(process, ticket.clone(), Instant::now(), call.timeout))
                    .map_err(|error| command::not_started(&launch, &error))
            }
        };
        started.inspect_err(|_| self.sessions.settle(&ticket, None))
    }

    fn keep(&self, mut process: Process, ticket: Ticket, started: Instant, timeout: Duration) {
        let (sessions, listener) = (self.sessions.clone(), self.listener.clone());
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn(async move {
            let finished = process.finish(started, timeout).await;
            complete(&sessions, &ticket, &finished, listener.as_ref());
        });
    }

    /// Waits until no background hook of this process is running.
    pub async fn idle(&self) {
        std::future::poll_fn(|context| {
            let mut tasks = lock(&self.tasks);
            while std::task::ready!(tasks.poll_join_next(context)).is_some() {}
            std::task::Poll::Ready(())
        })
        .await;
    }

    async fn hand_over(
        &self,
        supervisor: &[String],
        call: &Call<'_>,
        ticket: Ticket,
        work: Work,
    ) -> io::Result<()> {
        let (subject, elapsed, mut process) = match work {
            Work::Start(launch) => (Subject::Start(launch), Duration::ZERO, None),
            Work::Resume(process, started) => {
                let (pid, stdout) = (process.child.id(), process.stdout.bytes.clone());
                let stdin_open = process.stdin.pipe().is_some();
                (Subject::Adopt { pid, stdout, stdin_open }, started.elapsed(), Some(process))
            }
        };
        let job = Job {
            ticket,
            state_dir: self.sessions.state_dir().into(),
            timeout: call.timeout,
            elapsed,
            subject,
        };
        let input =
            process.as_ref().map_or(&**call.input.line(), |process| process.stdin.unwritten());
        let (mut feed, its_stdin) =
            Feed::new([&serde_json::to_vec(&job)?, &b"\n"[..], input].concat().into())?;
        let null = File::options().write(true).open("/dev/null")?;
        let mut files = vec![its_stdin.as_fd(), null.as_fd(), null.as_fd()];
        if let Some(process) = &process {
            files.extend(
                [process.stdout.pipe(), process.stderr.pipe()]
                    .into_iter()
                    .chain(process.stdin.pipe()),
            );
        }
        let mut child = Child::spawn(supervisor, &call.env, call.cwd, &files)?;
        drop(its_stdin);
        feed.finish().await;
        child.release();
        process.iter_mut().for_each(|process| process.child.release());
        Ok(())
    }
}

fn complete(
    sessions: &Sessions,
    ticket: &Ticket,
    finished: &Finished,
    listener: Option<&Listener>,
) {
    let result = BackgroundResult::new(ticket, finished);
    sessions.settle(ticket, Some(&result));
    if let Some(listener) = listener {
        listener(&result);
    }
}

/// Runs one background hook to its end or its timeout, and stores its result in its session.
///
/// This is the whole job of the program given to [`Builder::one_shot`](crate::Builder::one_shot),
/// which passes its own standard input and environment.
pub async fn supervise(mut stdin: impl BufRead, env: &Environment) -> io::Result<()> {
    let (mut header, mut input) = (String::new(), Vec::new());
    stdin.read_line(&mut header)?;
    stdin.read_to_end(&mut input)?;
    let job: Job = serde_json::from_str(&header)?;
    let process = match job.subject {
        Subject::Start(launch) => Process::start(&launch, env, Path::new("."), input.into())
            .map_err(|error| command::not_started(&launch, &error)),
        Subject::Adopt { pid, stdout, stdin_open } => Ok(Process {
            stdout: Capture::resume(sys::inherited(3)?, stdout)?,
            stderr: Capture::resume(sys::inherited(4)?, Vec::new())?,
            stdin: if stdin_open {
                Feed::resume(sys::inherited(5)?.into(), input.into())?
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
    complete(&Sessions::on_disk(&job.state_dir), &job.ticket, &finished, None);
    Ok(())
}
