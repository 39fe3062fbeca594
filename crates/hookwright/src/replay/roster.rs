//! The PreToolUse hooks: which of them a replay runs, and what each has done.

use std::sync::Arc;
use std::time::Duration;

use hookwright_engine::config::{Action, Hook};
use hookwright_engine::outcome::Run;
use hookwright_engine::run::Shortcut;
use hookwright_engine::{Decision, Engine, Event, Outcome};

use crate::builtin::in_process::InProcess;
use crate::builtin::invocation::Invocation;
use crate::explain::cause_of_failure;

/// The built-ins that only log or notify. They must not do so again for a past call.
const ONLY_EFFECTS: [&str; 2] = ["audit", "notify"];

/// Hooks that reach beyond this machine.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Remote {
    /// http hooks
    Http,
    /// mcp_tool hooks
    #[value(alias = "mcp_tool")]
    Mcp,
    /// prompt and agent hooks, which cost a model call each
    #[value(aliases = ["prompt", "agent"])]
    Model,
}

/// One hook's part in a replay.
pub struct RosterMember {
    pub hook: Arc<Hook>,
    /// Why it does not run.
    pub left_out: Option<String>,
    /// Whether it starts a process of the user's.
    is_script: bool,
    pub tally: Tally,
}

impl RosterMember {
    /// Whether `hook` is this one: the same handler, at the same place in the same file.
    fn is(&self, hook: &Hook) -> bool {
        self.hook.span.start == hook.span.start
            && self.hook.origin.path == hook.origin.path
            && self.hook.handler.action.to_string() == hook.handler.action.to_string()
    }
}

/// What one hook has done so far.
#[derive(Default)]
pub struct Tally {
    pub runs: u64,
    pub refused: u64,
    pub asked: u64,
    pub failed: u64,
    pub first_failure: Option<String>,
    pub total: Duration,
    pub worst: Duration,
}

pub struct Roster {
    pub members: Vec<RosterMember>,
}

impl Roster {
    pub fn new(engine: &Engine, included: &[Remote]) -> Self {
        let config = engine.config();
        let guard = InProcess::new(engine.context());
        let mut members = Vec::new();
        for hook in config.hooks().filter(|hook| hook.event == Event::PreToolUse) {
            let left_out = match config.why_inactive(hook) {
                Some(why) if why.awaits_approval() => {
                    Some(format!("{}, or add `--trust`", why.explain(hook)))
                }
                Some(why) => Some(why.explain(hook).to_string()),
                None => why_left_out(hook, included, engine),
            };
            members.push(RosterMember {
                left_out,
                is_script: matches!(hook.handler.action, Action::Command(_)) && !guard.claims(hook),
                hook: hook.clone(),
                tally: Tally::default(),
            });
        }
        Self { members }
    }

    /// The scripts that are to run.
    pub fn scripts(&mut self) -> impl Iterator<Item = &mut RosterMember> {
        self.members.iter_mut().filter(|member| member.is_script && member.left_out.is_none())
    }

    /// Why a selected hook is not to run. One that the user was not shown never does.
    pub fn leave_out(&self, hook: &Hook) -> Option<String> {
        match self.members.iter().find(|member| member.is(hook)) {
            Some(member) => member.left_out.clone(),
            None => Some("it came after the replay began".into()),
        }
    }

    pub fn record(&mut self, outcome: &Outcome) {
        for report in outcome.hooks.iter() {
            if let Some(run) = report.run()
                && let Some(member) = self.members.iter_mut().find(|member| member.is(&report.hook))
            {
                member.tally.record(run);
            }
        }
    }

    pub fn has_run_any(&self) -> bool {
        self.members.iter().any(|member| member.tally.runs > 0)
    }
}

fn why_left_out(hook: &Hook, included: &[Remote], engine: &Engine) -> Option<String> {
    let (remote, name) = match &hook.handler.action {
        Action::Command(command) => {
            let builtin =
                Invocation::read(&command.command, command.args.as_deref(), &engine.context().home);
            let only_has_effects =
                builtin.is_some_and(|builtin| ONLY_EFFECTS.contains(&&*builtin.name));
            if command.background || only_has_effects {
                return Some("it decides nothing".into());
            }
            return None;
        }
        Action::Http(_) => (Remote::Http, "http"),
        Action::McpTool(_) => (Remote::Mcp, "mcp"),
        Action::Prompt(_) | Action::Agent(_) => (Remote::Model, "model"),
        Action::Function(_) => return None,
    };
    if included.contains(&remote) {
        return None;
    }
    Some(format!("it runs only with `--include {name}`"))
}

impl Tally {
    fn record(&mut self, run: &Run) {
        self.runs += 1;
        self.refused += u64::from(run.halt || run.decision == Decision::Block);
        self.asked += u64::from(!run.halt && run.decision == Decision::Ask);
        self.total += run.elapsed;
        self.worst = self.worst.max(run.elapsed);
        self.failed += u64::from(run.failure.is_some());
        if self.first_failure.is_none() {
            self.first_failure = cause_of_failure(run);
        }
    }

    pub fn mean(&self) -> Duration {
        self.total.div_f64(self.runs.max(1) as f64)
    }
}
