//! Hooks that go on after their event: as tasks of this process, or under a supervisor.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;

use super::process::{Process, ProcessLaunch};
use super::{Call, Failure, supervisor};
use crate::hook::Action;
use crate::session::{BackgroundResult, Sessions, Ticket};
use hookwright_base::sync::lock;

pub(crate) type Listener = Arc<dyn Fn(&BackgroundResult) + Send + Sync>;

pub(super) enum Work {
    Start(ProcessLaunch),
    /// A hook that started at this time and then announced that it is async.
    Resume(Box<Process>, Instant),
}

pub(crate) struct Background {
    sessions: Arc<Sessions>,
    /// The command that calls [`supervise`](super::supervise), if hooks must outlive this process.
    supervisor: Option<Vec<String>>,
    listener: Option<Listener>,
    tasks: Mutex<JoinSet<()>>,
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
        let Call { hook, input, timeout, .. } = *call;
        let rewake = matches!(&hook.handler.action, Action::Command(command) if command.rewake);
        let ticket = self.sessions.reserve(input.session_id(), hook, rewake, timeout)?;
        let started = self.start_with(ticket.clone(), call, work).await;
        started.inspect_err(|_| self.sessions.settle(&ticket, None))
    }

    async fn start_with(&self, ticket: Ticket, call: &Call<'_>, work: Work) -> Result<(), Failure> {
        match (work, &self.supervisor) {
            (Work::Resume(process, started), _) if process.child.has_exited() => {
                self.see_through(*process, ticket, started, call.timeout).await;
            }
            (work, Some(command)) => {
                let failed =
                    |error| Failure::Start(format!("no supervisor for a background hook: {error}"));
                supervisor::hand_over(command, call, ticket, work).await.map_err(failed)?;
            }
            (Work::Resume(process, started), None) => {
                self.keep(self.see_through(*process, ticket, started, call.timeout));
            }
            (Work::Start(launch), None) => {
                let process =
                    Process::start(&launch, &call.env, call.cwd, call.input.line().clone())?;
                self.keep(self.see_through(process, ticket, Instant::now(), call.timeout));
            }
        }
        Ok(())
    }

    /// Waits for a process, and gives its result to its session and to the listener.
    fn see_through(
        &self,
        mut process: Process,
        ticket: Ticket,
        started: Instant,
        timeout: Duration,
    ) -> impl Future<Output = ()> + use<> {
        let sessions = self.sessions.clone();
        let listener = self.listener.clone();
        async move {
            let result = BackgroundResult::new(&ticket, &process.finish(started, timeout).await);
            sessions.settle(&ticket, Some(&result));
            if let Some(listener) = listener {
                listener(&result);
            }
        }
    }

    fn keep(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = lock(&self.tasks);
        // Tasks that have ended stay in the set until they are collected.
        while tasks.try_join_next().is_some() {}
        tasks.spawn(task);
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
}
