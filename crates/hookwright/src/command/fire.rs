//! `hookwright fire`: runs one event and explains it.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{ComponentError, Context, Event, Input, Trust};

use crate::builtin::guard;
use crate::cli::Common;
use crate::event_flags::EventFlags;
use crate::explain::Explanation;
use crate::testing::{self, Fired};
use crate::{last_event, masking, runtime, terminal};

#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  hookwright fire PreToolUse --bash 'git push --force'
  hookwright fire SessionStart --set source=resume
  hookwright fire --last
  hookwright fire --json < input.json")]
pub struct Args {
    /// The event to build an input for. Without it, and without input flags, the input is JSON on stdin
    event: Option<String>,

    /// Fire this project's most recent real event again: a tool call, unless EVENT names another
    #[arg(long)]
    last: bool,

    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,

    /// Select the hooks, but run none
    #[arg(long)]
    dry_run: bool,

    /// Approve the project's hooks for this run
    #[arg(long)]
    trust: bool,

    /// Append what happened to FILE as a test, such as .claude/hooks.test.toml
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    save: Option<PathBuf>,

    /// Make a skill's hooks active in the session; may be repeated
    #[arg(long, value_name = "FILE")]
    skill: Vec<PathBuf>,

    /// Make an agent's hooks active in the session; may be repeated
    #[arg(long, value_name = "FILE")]
    agent: Vec<PathBuf>,

    #[command(flatten)]
    flags: EventFlags,
}

impl Args {
    /// Only `--json`.
    pub fn json() -> Self {
        Self { json: true, ..Self::default() }
    }

    /// The event that the command line asks for, or `None` if the input is on stdin.
    fn event(&self) -> Result<Option<Event>> {
        match &self.event {
            Some(name) => Ok(Some(name.parse()?)),
            None if self.last => Ok(Some(Event::PreToolUse)),
            None => Ok(self.flags.implied_event()),
        }
    }
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let mut context = common.context()?;
    let event = args.event()?;
    let input = Arc::new(match event {
        Some(event) if args.last => find_last(event, args, &context)?,
        Some(event) => args.flags.build(event, &context)?,
        None => read_stdin()?,
    });
    context.trust = match event {
        _ if args.trust => Trust::All,
        Some(_) => Trust::Author,
        None => Trust::Approved,
    };
    if event.is_some() {
        // No agent is about to make this call, so the guard must save nothing for it.
        context.env.insert(guard::REHEARSAL.into(), "fire".into());
    }
    let engine = runtime::one_shot_engine(context).build();
    runtime::require_flag_settings(&engine.config())?;
    masking::learn_settings(&engine.config());
    runtime::keep_until_exit(&engine);
    let session = engine.session(input.session_id());
    for file in &args.skill {
        active_for_now(session.activate_skill(file))?;
    }
    for file in &args.agent {
        active_for_now(session.activate_agent(file, input.text("agent_id")))?;
    }

    let plan = engine.plan(input.clone());
    let outcome = if args.dry_run { plan.preview() } else { runtime::run(plan)? };
    let printed = if args.json && event.is_none() {
        // An event on stdin comes from a host, which will act on the outcome.
        terminal::print_outcome(&outcome)
    } else if args.json {
        terminal::print_json(&outcome)
    } else {
        let context = engine.context();
        terminal::print(&Explanation { input: &input, outcome: &outcome, context }.to_string())
    };
    let saved = args.save.as_ref().map_or(Ok(()), |file| {
        let (skills, agents, context) = (&args.skill, &args.agent, engine.context());
        let (input, outcome, config) = (&input, &outcome, &engine.config());
        testing::save(file, &Fired { input, outcome, skills, agents, context, config })
            .with_context(|| format!("cannot save a test to {}", file.display()))
    });
    // A refusal stands even if it could not be printed or saved.
    if outcome.is_refusal() {
        if let Err(error) = &saved {
            terminal::report(error);
        }
        return Ok(ExitCode::from(2));
    }
    printed?;
    saved?;
    Ok(ExitCode::SUCCESS)
}

/// The input of the last real `event`. Where it was found is said first.
fn find_last(event: Event, args: &Args, context: &Context) -> Result<Input> {
    ensure!(
        args.flags == EventFlags::default(),
        "--last fires an event as it was, and takes no input flags"
    );
    let last = last_event::find(event, context)?;
    if args.json {
        // Stdout is for the outcome alone.
        terminal::Stderr.write_all(format!("{}\n", last.account).as_bytes())?;
    } else {
        terminal::print(&format!("{}\n\n", last.account))?;
    }
    Ok(last.input)
}

/// Hooks that could not be saved with the session still see this event, so it goes on.
fn active_for_now(activated: Result<(), ComponentError>) -> Result<()> {
    if let Err(unsaved @ ComponentError::Unsaved { .. }) = activated {
        terminal::warn(&unsaved.to_string());
        return Ok(());
    }
    Ok(activated?)
}

fn read_stdin() -> Result<Input> {
    ensure!(
        !io::stdin().is_terminal(),
        "name an event, as in `hookwright fire PreToolUse --bash ls`, or pipe its JSON in"
    );
    Ok(Input::parse(runtime::read_stdin()?)?)
}
