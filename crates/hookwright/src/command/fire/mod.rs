//! `hookwright fire`: runs one event and explains it.

mod transcript;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::outcome::Status;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{
    ComponentError, Context, Engine, Event, Input, Outcome, Session, Trust, Warning,
};

use crate::builtin::guard;
use crate::claude::standing;
use crate::cli::Common;
use crate::event_flags::EventFlags;
use crate::explain::{self, Asides, Background, Explanation};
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
    let is_made_up = event.is_some() && !args.last;
    let input = Arc::new(match event {
        Some(event) if args.last => find_last(event, args, &context)?,
        Some(event) => args.flags.build(event, &context)?,
        None => read_stdin()?,
    });
    context.trust = match event {
        _ if args.trust => Trust::All,
        // A person who names an event is trying out their own edits. One on stdin is from a host.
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

    // The transcript is deleted when this is dropped, so it is kept until the hooks are done.
    let mut transcript = None;
    let mut fired = input.clone();
    if is_made_up && !args.dry_run {
        match transcript::provide(&input, |field| args.flags.sets(field)) {
            Ok((with_transcript, directory)) => {
                fired = Arc::new(with_transcript);
                transcript = Some(directory);
            }
            Err(error) => terminal::warn(&format!("hooks will find no transcript: {error}")),
        }
    }
    let plan = engine.plan(fired);
    let outcome = if args.dry_run { plan.preview() } else { runtime::run(plan)? };
    let printed = if args.json {
        print_json(&input, &outcome, &engine, event.is_none())
    } else {
        // A session that was named goes on, and its later events must still get the results.
        let waits = is_made_up && !args.flags.sets("session_id");
        print_text(&input, &outcome, &engine, waits, &args.flags)
    };
    drop(transcript);
    let saved = match &args.save {
        Some(file) => save(file, &input, &outcome, &engine, args),
        None => Ok(()),
    };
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

fn print_json(
    input: &Input,
    outcome: &Outcome,
    engine: &Engine,
    is_for_host: bool,
) -> io::Result<()> {
    let differences = explain::differences(input, outcome, &engine.config(), engine.context());
    let mut outcome = Cow::Borrowed(outcome);
    for (index, difference) in differences.into_iter().enumerate() {
        let Some(difference) = difference else { continue };
        let message = format!("{}: {difference}", outcome.hooks[index].hook.place());
        outcome.to_mut().warnings.push(Warning { message, claude_code_differs: true });
    }
    if is_for_host {
        // The host will act on the outcome, so what it acts on stays unmasked.
        return terminal::print_outcome(&outcome);
    }
    if let Some(note) = explain::enclosing_project_note(engine.context()) {
        outcome.to_mut().warnings.push(Warning::new(note));
    }
    terminal::print_json(&outcome)
}

fn print_text(
    input: &Input,
    outcome: &Outcome,
    engine: &Engine,
    waits: bool,
    flags: &EventFlags,
) -> io::Result<()> {
    let context = engine.context();
    let config = engine.config();
    let mut notes = Vec::from_iter(flags.renaming_note());
    notes.extend(explain::enclosing_project_note(context));
    notes.extend(mods_note(&config, context));
    let session = engine.session(input.session_id());
    let asides = Asides {
        differences: explain::differences(input, outcome, &config, context),
        background: if waits { wait_for_background(outcome, session) } else { None },
        notes,
    };
    terminal::print(&Explanation { input, outcome, context }.with(asides))
}

/// Says that a mod may change the outcome in Claude Code, if one is loaded there.
fn mods_note(config: &GatedConfig, context: &Context) -> Option<String> {
    let view = standing::view(config, context);
    let mut ids = BTreeSet::new();
    for source in config.sources() {
        if !source.modules().is_empty() && view.why_mod_is_not_loaded(&source.origin).is_none() {
            ids.extend(source.origin.plugin.as_ref().map(|plugin| plugin.id.as_str()));
        }
    }
    if ids.is_empty() {
        return None;
    }
    let ids = Vec::from_iter(ids).join(", ");
    Some(format!(
        "in Claude Code a mod may answer this event otherwise ({ids}); `fire` runs no mods"
    ))
}

/// The results of the outcome's background hooks, as far as they end soon.
fn wait_for_background(outcome: &Outcome, session: Session<'_>) -> Option<Background> {
    const PATIENCE: Duration = Duration::from_secs(5);
    outcome.hooks.iter().find(|report| matches!(report.status, Status::Background))?;
    let deadline = Instant::now() + PATIENCE;
    // Each hook is left to a process of its own, which writes the result into the session's file.
    while session.has_background_running() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(20));
    }
    let have_all_ended = !session.has_background_running();
    Some(Background { results: session.take_background(), have_all_ended })
}

fn save(file: &Path, input: &Input, outcome: &Outcome, engine: &Engine, args: &Args) -> Result<()> {
    let fired = Fired {
        input,
        outcome,
        skills: &args.skill,
        agents: &args.agent,
        context: engine.context(),
        config: &engine.config(),
    };
    testing::save(file, &fired).with_context(|| format!("cannot save a test to {}", file.display()))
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
