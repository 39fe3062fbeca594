//! `hookwright replay`: what today's hooks would have made of past sessions.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{Context, Trust};

use crate::cli::Common;
use crate::explain::title;
use crate::replay::{Printer, Remote, Replay, Roster};
use crate::transcript;
use crate::{masking, runtime, terminal};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "No command in a transcript is ever run. Hooks are, once for each call that they select."
)]
pub struct Args {
    /// Claude Code transcripts, or directories of them. By default, this project's recent ones
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,

    /// How many of this project's sessions to replay
    #[arg(long, value_name = "N", default_value = "10", conflicts_with = "transcripts")]
    last: NonZeroUsize,

    /// Run scripts without asking
    #[arg(short, long)]
    yes: bool,

    /// Leave out scripts without asking
    #[arg(long, conflicts_with = "yes")]
    no_scripts: bool,

    /// Also run these hooks, which reach beyond this machine
    #[arg(long, value_name = "KIND", value_enum, value_delimiter = ',')]
    include: Vec<Remote>,

    /// Approve the project's hooks for this run
    #[arg(long)]
    trust: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What the user says about running scripts.
#[derive(Clone, Copy, PartialEq)]
enum Consent {
    Given,
    Refused,
    /// There is no terminal to ask on.
    Unasked,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let mut context = common.context()?;
    let transcripts = args.find_transcripts(&context)?;
    if args.trust {
        context.trust = Trust::All;
    }
    context.env.insert("HOOKWRIGHT_REPLAY".into(), "1".into());
    context.env.insert(crate::builtin::guard::REHEARSAL.into(), "replay".into());
    let engine = runtime::engine(context).build();
    runtime::require_flag_settings(&engine.config())?;
    masking::learn_settings(&engine.config());

    let mut roster = Roster::new(&engine, &args.include);
    let consent = args.consent(&mut roster)?;
    if consent != Consent::Given {
        let why = "it is a script, and may have effects; `--yes` runs it";
        for script in roster.scripts() {
            script.left_out = Some(why.into());
        }
    }

    let printer = Printer::new(engine.context(), args.json);
    let mut replay = Replay::new(&engine, roster, printer, &transcripts);
    let mut has_read_all = true;
    runtime::block_on(async {
        for transcript in &transcripts {
            if let Err(error) = replay.read(transcript).await {
                terminal::report(&error);
                has_read_all = false;
            }
        }
    })?;
    let has_run_hooks = replay.finish()?;
    ensure!(
        has_run_hooks || consent != Consent::Unasked,
        "there is no terminal to ask on; `--yes` runs the scripts"
    );
    Ok(if has_read_all { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    fn consent(&self, roster: &mut Roster) -> Result<Consent> {
        let scripts = Vec::from_iter(roster.scripts().map(|script| title(&script.hook)));
        if self.no_scripts {
            Ok(Consent::Refused)
        } else if self.yes || scripts.is_empty() {
            Ok(Consent::Given)
        } else {
            ask_about(&scripts)
        }
    }

    fn find_transcripts(&self, context: &Context) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in &self.transcripts {
            let metadata =
                path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
            let within =
                if metadata.is_dir() { transcript::under(path) } else { vec![path.clone()] };
            ensure!(!within.is_empty(), "there are no *.jsonl transcripts in {}", path.display());
            found.extend(within);
        }
        if self.transcripts.is_empty() {
            let directory = context.transcript_dir();
            found = recent(&directory, self.last.get());
            ensure!(
                !found.is_empty(),
                "this project has no transcripts in {}; name a transcript or a directory",
                directory.display()
            );
        }
        Ok(found)
    }
}

/// The latest sessions, oldest first, each with its subagents' transcripts.
fn recent(directory: &Path, count: usize) -> Vec<PathBuf> {
    let latest = transcript::sessions_in(&[directory.to_owned()]).into_iter().take(count);
    latest.rev().flat_map(|session| session.files).collect()
}

fn ask_about(scripts: &[String]) -> Result<Consent> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(Consent::Unasked);
    }
    let list: String = scripts.iter().map(|script| format!("  {script}\n")).collect();
    write!(
        io::stderr(),
        "These scripts would run for each past call that they select, with whatever effects \
         they have:\n{list}Run them? [y/N] "
    )?;
    Ok(if terminal::read_yes()? { Consent::Given } else { Consent::Refused })
}
