//! `gate`: keeps the agent going until a command passes.

mod fingerprint;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use hookwright_base::process::{Job, Ran};
use hookwright_engine::{Context, Event, Input, Reply};

use super::support::memo::Memo;
use super::support::patterns::Patterns;
use super::support::words::{self, command_line, flags, trailing};
use super::support::{self, approval};
use super::{Entry, Recipe};

/// Below the 8 blocks in a row after which Claude Code ends the turn without a word.
const ATTEMPTS: u64 = 5;
/// What the hook's own timeout leaves beyond the command's, in seconds.
const MARGIN: u64 = 30;
/// With the margin, the time that a hook has by default.
const TIMEOUT: u64 = 570;
/// How many bytes of the output's end the model gets.
const EXCERPT: usize = 6000;
/// What follows the command in the reason for a block.
const DEMAND: &str = "must pass before you finish";

#[derive(Debug, clap::Args)]
pub struct Gate {
    /// Run only if a file that matches this pattern changed, as in .gitignore; may be repeated
    #[arg(long = "files", value_name = "PATTERN", value_parser = Patterns::parse)]
    patterns: Vec<String>,

    /// Let the agent stop after sending it back this many times
    #[arg(long, value_name = "N", default_value_t = ATTEMPTS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1000))]
    attempts: u64,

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
        // At a prompt it notes how the files stand, to tell later whether the agent changed any.
        vec![Entry { timeout, ..Entry::on(Event::Stop) }, Entry::on(Event::UserPromptSubmit)]
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = flags("--files", &self.patterns);
        if self.attempts != ATTEMPTS {
            words.extend(flags("--attempts", [self.attempts]));
        }
        if self.timeout != TIMEOUT {
            words.extend(flags("--timeout", [self.timeout]));
        }
        words.extend(trailing(&self.command));
        words
    }

    fn blocks(&self) -> bool {
        true
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        words::review_command(&self.command, context)
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let turn = GateTurn { gate: self, input, context, root: support::work_root(context) };
        match input.event() {
            Event::Stop | Event::SubagentStop => turn.end(),
            Event::UserPromptSubmit => {
                turn.begin();
                Ok(Reply::default())
            }
            other => bail!("gate works on Stop, SubagentStop and UserPromptSubmit, not on {other}"),
        }
    }
}

/// What is remembered of a gate. It is kept for one session only, because files that git ignores
/// are not watched, and may have changed by the next.
#[derive(Hash)]
enum Fact<'a> {
    /// The fingerprint when the user last wrote a prompt.
    AtPrompt,
    /// The fingerprint with which the command last passed.
    Passed,
    /// The fingerprint with which the gate last let a failure go.
    GaveUp,
    /// How often in a row the main agent, or this subagent, was sent back.
    Failures(Option<&'a str>),
}

/// One gate, at one event of a session.
struct GateTurn<'a> {
    gate: &'a Gate,
    input: &'a Input,
    context: &'a Context,
    root: PathBuf,
}

impl GateTurn<'_> {
    fn begin(&self) {
        // Some agents submit the reason for a block as if the user had written it.
        if self.input.text("prompt").is_some_and(|prompt| prompt.contains(DEMAND)) {
            return;
        }
        self.remember(Fact::AtPrompt, self.fingerprint());
        self.remember(Fact::Failures(None), None);
    }

    fn end(&self) -> Result<Reply> {
        // An agent that is planning cannot mend anything.
        if self.input.text("permission_mode") == Some("plan") {
            return Ok(Reply::default());
        }
        let before = self.fingerprint();
        let is_as = |fact| before.is_some() && self.memo(fact).get() == before;
        if is_as(Fact::AtPrompt) || is_as(Fact::Passed) {
            return Ok(Reply::default());
        }
        if is_as(Fact::GaveUp) {
            return Ok(self.notice("failed before, and no file has changed since"));
        }
        if approval::is_awaited("gate", self.gate, self.context) {
            return Ok(self.notice(
                "was not run, because this project is not approved; `hookwright trust` approves it",
            ));
        }

        let ran = self.run()?;
        if !ran.succeeded() && self.spend_attempt() {
            return Ok(Reply::block(self.reason(&ran)));
        }
        self.remember(self.failures(), None);
        if ran.succeeded() {
            // The files as they were before the run: an edit made during it has not been checked.
            self.remember(Fact::Passed, before);
            return Ok(Reply::default());
        }
        self.remember(Fact::GaveUp, self.fingerprint());
        Ok(self.notice(&format!("still fails, but the agent may stop: it {}", ran.ending)))
    }

    fn run(&self) -> Result<Ran> {
        let (program, arguments) =
            self.gate.command.split_first().context("no command is given")?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root);
        let job = Job::new(command, Duration::from_secs(self.gate.timeout)).keep_end();
        job.run().with_context(|| format!("gate cannot start `{program}`"))
    }

    /// Counts a failure, and tells whether the agent may be sent back for it.
    fn spend_attempt(&self) -> bool {
        let memo = self.memo(self.failures());
        let failures = memo.get().unwrap_or(0).saturating_add(1);
        if failures > self.gate.attempts {
            return false;
        }
        // Without a count, only the first block of a turn is sure not to be part of a loop.
        memo.set(Some(failures)).is_ok() || self.input.value()["stop_hook_active"] == false
    }

    fn reason(&self, ran: &Ran) -> String {
        let line = command_line(&self.gate.command);
        let verdict = format!("`{line}` {DEMAND}, and it {}.", ran.ending);
        let output = &ran.messages;
        if output.is_empty() {
            return format!("{verdict} It printed nothing.");
        }
        match output.ceil_char_boundary(output.len().saturating_sub(EXCERPT)) {
            0 => format!("{verdict} Its output:\n\n{output}"),
            start => format!("{verdict} The end of its output:\n\n…{}", &output[start..]),
        }
    }

    fn notice(&self, what: &str) -> Reply {
        support::tell("gate", &[], &[format!("`{}` {what}.", command_line(&self.gate.command))])
    }

    fn fingerprint(&self) -> Option<u64> {
        fingerprint::fingerprint(&self.root, &self.gate.patterns, self.context)
    }

    fn failures(&self) -> Fact<'_> {
        Fact::Failures(self.input.text("agent_id"))
    }

    fn memo(&self, fact: Fact<'_>) -> Memo<'_> {
        let gate = (&self.gate.command, &self.gate.patterns);
        Memo::new(self.context, (&self.root, gate, self.input.session_id(), fact))
    }

    /// What cannot be remembered costs only another run of the command.
    fn remember(&self, fact: Fact<'_>, number: Option<u64>) {
        let _ = self.memo(fact).set(number);
    }
}
