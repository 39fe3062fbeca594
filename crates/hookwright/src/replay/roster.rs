//! The PreToolUse hooks: which of them a replay runs, and what each has done.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hookwright_engine::config::{Action, Hook};
use hookwright_engine::outcome::Run;
use hookwright_engine::run::Shortcut;
use hookwright_engine::{Decision, Engine, Event, Outcome};

use crate::builtin::in_process::InProcess;
use crate::builtin::invocation::Invocation;
use crate::explain::cause_of_failure;

/// The built-ins that only leave a mark, which a past call must not leave again.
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
pub struct Member {
    pub hook: Arc<Hook>,
    /// Why it does not run.
    pub left_out: Option<String>,
    /// Whether it starts a process of the user's.
    is_script: bool,
    pub tally: Tally,
}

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
    pub members: Vec<Member>,
    /// From a hook's address to its member.
    index: HashMap<*const Hook, usize>,
}

impl Roster {
    pub fn new(engine: &Engine, included: &[Remote]) -> Self {
        let (config, guard) = (engine.config(), InProcess::new(engine.context()));
        let enrol = |hook: &Arc<Hook>| {
            let inactive = config.why_inactive(hook).map(|why| {
                let remedy = if why.awaits_approval() { ", or add `--trust`" } else { "" };
                format!("{}{remedy}", why.explain(hook))
            });
            Member {
                left_out: inactive.or_else(|| why_left_out(hook, included, engine)),
                is_script: matches!(hook.handler.action, Action::Command(_)) && !guard.claims(hook),
                hook: hook.clone(),
                tally: Tally::default(),
            }
        };
        let members: Vec<_> =
            config.hooks().filter(|it| it.event == Event::PreToolUse).map(enrol).collect();
        let index = members.iter().zip(0..).map(|(it, at)| (Arc::as_ptr(&it.hook), at)).collect();
        Self { members, index }
    }

    /// The scripts that are to run.
    pub fn scripts(&mut self) -> impl Iterator<Item = &mut Member> {
        self.members.iter_mut().filter(|member| member.is_script && member.left_out.is_none())
    }

    /// Why a selected hook is not to run. One that the user was not shown never does.
    pub fn leave_out(&self, hook: &Hook) -> Option<String> {
        match self.index.get(&std::ptr::from_ref(hook)) {
            Some(&at) => self.members[at].left_out.clone(),
            None => Some("it came after the replay began".into()),
        }
    }

    pub fn record(&mut self, outcome: &Outcome) {
        for report in outcome.hooks.iter() {
            if let Some(run) = report.run()
                && let Some(&at) = self.index.get(&Arc::as_ptr(&report.hook))
            {
                self.members[at].tally.record(run);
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
            let is_mute =
                command.background || builtin.is_some_and(|it| ONLY_EFFECTS.contains(&&*it.name));
            return is_mute.then(|| "it decides nothing".into());
        }
        Action::Http(_) => (Remote::Http, "http"),
        Action::McpTool(_) => (Remote::Mcp, "mcp"),
        Action::Prompt(_) | Action::Agent(_) => (Remote::Model, "model"),
        Action::Function(_) => return None,
    };
    (!included.contains(&remote)).then(|| format!("it runs only with `--include {name}`"))
}

impl Tally {
    fn record(&mut self, run: &Run) {
        self.runs += 1;
        self.refused += u64::from(run.halt || run.decision == Decision::Block);
        self.asked += u64::from(!run.halt && run.decision == Decision::Ask);
        self.total += run.elapsed;
        self.worst = self.worst.max(run.elapsed);
        self.failed += u64::from(run.failure.is_some());
        self.first_failure = self.first_failure.take().or_else(|| cause_of_failure(run));
    }

    pub fn mean(&self) -> Duration {
        self.total.div_f64(self.runs.max(1) as f64)
    }
}
