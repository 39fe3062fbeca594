//! `gate`: keeps the agent going until a command passes.

use std::hash::Hash;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{Context, Event, Input, Reply};

use super::support::child::{self, Keep, Ran};
use super::support::fingerprint::fingerprint;
use super::support::tally::Tally;
use super::support::words::{self, command_line, flags, trailing};
use super::{Entry, Recipe, support};

/// Below the 8 blocks in a row after which Claude Code ends the turn without a word.
const ATTEMPTS: u32 = 5;
/// What the hook's own timeout leaves beyond the command's, in seconds.
const MARGIN: u64 = 30;
/// With the margin, the time that a hook has by default.
const TIMEOUT: u64 = 570;
/// How many bytes of the output's end the model gets.
const EXCERPT: usize = 6000;

#[derive(Debug, clap::Args)]
pub struct Gate {
    /// Let the agent stop after sending it back this many times
    #[arg(long, value_name = "N", default_value_t = ATTEMPTS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    attempts: u32,

    /// Count the command as failed after this long
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,

    /// The program and its arguments, run at the project's root
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Recipe for Gate {
    fn entries(&self) -> Vec<Entry> {
        let timeout = (self.timeout > TIMEOUT).then_some(self.timeout + MARGIN);
        vec![Entry { timeout, ..Entry::on(Event::Stop) }]
    }

    fn arguments(&self) -> Vec<String> {
        let attempts = flags("--attempts", Some(self.attempts).filter(|it| *it != ATTEMPTS));
        let timeout = flags("--timeout", Some(self.timeout).filter(|it| *it != TIMEOUT));
        [attempts, timeout, trailing(&self.command)].concat()
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        words::review_command(&self.command, context)
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let event = input.event();
        ensure!(
            matches!(event, Event::Stop | Event::SubagentStop),
            "gate works on Stop and SubagentStop, not on {event}"
        );
        // An agent that is planning cannot mend anything.
        if input.text("permission_mode") == Some("plan") {
            return Ok(Reply::default());
        }
        let root = support::work_root(context);
        let memory = Memory { gate: self, input, context, root: &root };
        match fingerprint(&root, context) {
            Some(files) if memory.passed(files).get() > 0 => return Ok(Reply::default()),
            Some(files) if memory.gave_up(files).get() > 0 => {
                return Ok(self.notice("failed before, and no file has changed since"));
            }
            _ => {}
        }
        let ran = self.run(&root)?;
        if ran.succeeded() {
            memory.settle(Memory::passed);
            return Ok(Reply::default());
        }
        if memory.spend_attempt() {
            return Ok(Reply::block(self.reason(&ran)));
        }
        memory.settle(Memory::gave_up);
        Ok(self.notice(&format!("still fails, but the agent may stop: it {}", ran.ending)))
    }
}

impl Gate {
    fn run(&self, root: &Path) -> Result<Ran> {
        let (program, arguments) = self.command.split_first().context("no command is given")?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(root);
        child::run(command, Duration::from_secs(self.timeout), Keep::End)
            .with_context(|| format!("gate cannot start `{program}`"))
    }

    fn reason(&self, ran: &Ran) -> String {
        let line = command_line(&self.command);
        let verdict = format!("`{line}` must pass before you finish, and it {}.", ran.ending);
        let start = ran.output.ceil_char_boundary(ran.output.len().saturating_sub(EXCERPT));
        match start {
            _ if ran.output.is_empty() => format!("{verdict} It printed nothing."),
            0 => format!("{verdict} Its output:\n\n{}", ran.output),
            _ => format!("{verdict} The end of its output:\n\n…{}", &ran.output[start..]),
        }
    }

    fn notice(&self, what: &str) -> Reply {
        support::tell("gate", &[], &[format!("`{}` {what}.", command_line(&self.command))])
    }
}

/// What is remembered of one gate in one project.
struct Memory<'a> {
    gate: &'a Gate,
    input: &'a Input,
    context: &'a Context,
    root: &'a Path,
}

impl<'a> Memory<'a> {
    fn tally(&self, key: impl Hash) -> Tally<'a> {
        Tally::new(self.context, (self.root, &self.gate.command, key))
    }

    fn passed(&self, files: u64) -> Tally<'a> {
        self.tally(("passed", files))
    }

    fn gave_up(&self, files: u64) -> Tally<'a> {
        self.tally(("gave up", files, self.input.session_id()))
    }

    /// How often in a row this agent was sent back.
    fn failures(&self) -> Tally<'a> {
        self.tally(("failures", self.input.session_id(), self.input.text("agent_id")))
    }

    /// Counts a failure, and tells whether the agent may be sent back for it.
    fn spend_attempt(&self) -> bool {
        let failures = self.failures().get().saturating_add(1);
        if failures > self.gate.attempts {
            return false;
        }
        // Without a count, only the first block of a turn is sure not to be part of a loop.
        self.failures().set(failures).is_ok() || self.input.value()["stop_hook_active"] == false
    }

    /// Notes the `result` for the files as the command left them: what it writes is no change.
    fn settle(&self, result: fn(&Self, u64) -> Tally<'a>) {
        // What is not remembered costs only another run.
        let _ = self.failures().set(0);
        if let Some(files) = fingerprint(self.root, self.context) {
            let _ = result(self, files).set(1);
        }
    }
}
