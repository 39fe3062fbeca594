//! Runs an event's selected hooks side by side, and reports on each.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::Shared;
use super::snapshot::Snapshot;
use crate::event::{Event, HandlerType, Input};
use crate::hook::Hook;
use crate::outcome::{Decision, HookReport, Run, Status, Vote};
use crate::reply::{self, Answer};
use crate::run::{Call, Environment, Finished};
use hookwright_base::text::abridge;

/// How many characters of each stream a report keeps.
const EXCERPT: usize = 2000;
/// The most that a handler's `timeout` can raise the budget of SessionEnd to.
const SESSION_END_BUDGET: Duration = Duration::from_secs(60);
/// The longest value from the input that becomes a variable. One past the system's limit would
/// keep every hook from starting.
const VARIABLE_BYTES: usize = 4096;
const PROMPT_TIMEOUT: Duration = Duration::from_secs(30);
const AGENT_TIMEOUT: Duration = Duration::from_secs(60);

/// A step in running an event, for a host that shows what it is waiting for.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// This hook is starting. Its handler may have a `status_message` to show.
    Started(&'a Hook),
    /// The event no longer waits for this hook.
    Ended(&'a HookReport),
}

pub(super) type Observer<'a> = Box<dyn Fn(Progress<'_>) + Send + Sync + 'a>;

/// What the selected hooks of one event share while they run.
pub(super) struct Execution<'a, 'o> {
    pub shared: &'a Shared,
    pub snapshot: &'a Snapshot,
    pub input: &'a Arc<Input>,
    pub cwd: &'a Path,
    pub env_file: Option<&'a Path>,
    pub observer: Option<&'a Observer<'o>>,
}

impl Execution<'_, '_> {
    pub async fn run(&self, reports: &mut [HookReport]) -> impl Iterator<Item = Vote> + use<> {
        let selected = reports.iter().filter(|report| report.is_selected());
        let longest = selected.filter_map(|report| report.hook.handler.timeout).max();
        let env = self.environment();
        let selected = reports.iter_mut().filter(|report| report.is_selected());
        let votes =
            join_all(selected.map(|report| self.run_hook(report, env.clone(), longest))).await;
        votes.into_iter().flatten()
    }

    fn environment(&self) -> Environment {
        let mut env = self.snapshot.env(&self.shared.context).clone();
        env.set("PWD", self.cwd);
        let effort = self.input.value()["effort"]["level"].as_str();
        let from_input =
            [("CLAUDE_CODE_SESSION_ID", Some(self.input.session_id())), ("CLAUDE_EFFORT", effort)];
        for (name, value) in from_input {
            if let Some(value) = value.filter(|value| value.len() <= VARIABLE_BYTES) {
                env.set(name, value);
            }
        }
        if let Some(file) = self.env_file {
            env.set("CLAUDE_ENV_FILE", file);
        }
        env
    }

    async fn run_hook(
        &self,
        report: &mut HookReport,
        mut env: Environment,
        longest: Option<Duration>,
    ) -> Option<Vote> {
        let hook = report.hook.clone();
        for (name, value) in self.snapshot.config.gate.draft_env(&hook).into_iter().flatten() {
            env.set(name, value);
        }
        env.add_owner(&hook.origin);
        let call = Call {
            hook: &hook,
            input: self.input,
            env,
            cwd: self.cwd,
            timeout: timeout(&hook, longest),
            context: &self.shared.context,
            config: &self.snapshot.config,
            services: &self.shared.services,
        };
        self.observe(Progress::Started(&hook));
        let started = Instant::now();
        let finished = call.run().await;
        let elapsed = started.elapsed();
        let vote = match finished {
            Some(finished) => {
                let answer = reply::interpret(&hook, &finished);
                let run = summarise(&call, &finished, &answer, elapsed);
                report.status = Status::Finished(Box::new(run));
                Some(Vote { hook: Some(hook.clone()), answer })
            }
            None => {
                report.status = Status::Background;
                None
            }
        };
        tracing::debug!(hook = hook.place(), status = report.status.name(), run = ?report.run(), "ended");
        self.observe(Progress::Ended(report));
        vote
    }

    fn observe(&self, progress: Progress<'_>) {
        if let Some(observer) = self.observer {
            observer(progress);
        }
    }
}

/// A hook's time. `longest` is the longest `timeout` among the event's selected hooks.
fn timeout(hook: &Hook, longest: Option<Duration>) -> Duration {
    let own = hook.handler.timeout;
    let usual = hook.event.spec().timeout;
    if hook.handler.action.is_background() {
        // Nobody waits for it, so the shorter defaults of some events do not apply.
        return own.unwrap_or(Event::PreToolUse.spec().timeout);
    }
    if hook.event == Event::SessionEnd {
        // These hooks share one budget, which the longest `timeout` among them raises.
        let budget = longest.unwrap_or(usual).clamp(usual, SESSION_END_BUDGET);
        return own.unwrap_or(budget).min(budget);
    }
    match hook.handler.action.kind() {
        HandlerType::Prompt => own.unwrap_or(PROMPT_TIMEOUT),
        HandlerType::Agent => own.unwrap_or(AGENT_TIMEOUT),
        _ => own.unwrap_or(usual),
    }
}

fn summarise(call: &Call<'_>, finished: &Finished, answer: &Answer, elapsed: Duration) -> Run {
    let excerpt = |text: &str| abridge(text.trim_end(), EXCERPT).into_owned();
    let (exit, stdout, stderr) = match finished {
        Finished::Exited(output) => {
            (Some(output.exit), excerpt(&output.stdout), excerpt(&output.stderr))
        }
        Finished::Responded(text) | Finished::Returned(text) => {
            (None, excerpt(text), String::new())
        }
        Finished::Judged(verdict) => {
            (None, excerpt(&serde_json::json!(verdict).to_string()), String::new())
        }
        Finished::Failed(_) => Default::default(),
    };
    let slips = reply::hints(call.hook, finished, answer);
    Run {
        elapsed,
        exit,
        stdout,
        stderr,
        decision: if call.hook.event.is_refusable() { answer.decision } else { Decision::None },
        halt: answer.halt,
        failure: answer.failure.clone(),
        hints: call.diagnose(finished).into_iter().chain(slips).collect(),
    }
}
