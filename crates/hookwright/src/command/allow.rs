//! `hookwright allow`: lets the call through that the guard last stopped.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_base::files;
use hookwright_engine::{Context, limits};
use hookwright_guard::PolicyFile;
use jiff::tz::TimeZone;

use crate::builtin::guard::{self, stops, stops::Stop};
use crate::cli::Common;
use crate::terminal::{self, BOLD, paint, safe, safe_lines, short_path};

/// The width of the labels in front of a stopped call.
const LABELS: usize = 9;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write the narrowest exception that lets it through from now on
    #[arg(long)]
    always: bool,

    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let stop = stops::last(&context).context("the guard has stopped no call in this project")?;
    terminal::print(&describe(&stop, &context))?;
    ensure!(
        stop.can_be_lifted,
        "`allow` cannot lift this: the rule is in the managed policy, is locked by it, or takes no \
         exceptions"
    );
    if !args.always {
        if !confirm("Let it through once?", args)? {
            return Ok(ExitCode::FAILURE);
        }
        stop.give_pass(&context).context("cannot save the allowance")?;
        terminal::print("It will pass once, within the hour. Tell the agent to try again.\n")?;
        return Ok(ExitCode::SUCCESS);
    }

    let Some(exceptions) = &stop.exceptions else {
        bail!(
            "no exception can describe just this call, or one would hold a secret; without \
             `--always` it passes once"
        );
    };
    let file = guard::surroundings(&context).user_policy();
    let name = short_path(&file, &context);
    terminal::print(&format!("\nTo add to {name}:\n\n  {}\n", safe_lines(exceptions, 2)))?;
    if !confirm("Add it?", args)? {
        return Ok(ExitCode::FAILURE);
    }
    add_tables(&file, exceptions).with_context(|| format!("cannot add to {name}"))?;
    terminal::print("It will pass from now on, in this project. Tell the agent to try again.\n")?;
    Ok(ExitCode::SUCCESS)
}

fn describe(stop: &Stop, context: &Context) -> String {
    let time = stop.time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S");
    let directory = short_path(&stop.directory, context);
    let directory = if directory.is_empty() { "this directory" } else { &directory };
    let reason = stop.reason.strip_prefix("hookwright guard ").unwrap_or(&stop.reason);
    let label = |text: &str| format!("{:width$} ", paint(BOLD, text), width = LABELS - 1);
    let mut text = terminal::labelled(label("Stopped"), &format!("{time}, in {directory}"));
    // The call keeps its own lines, since a break would change what a command means.
    text += &format!("{}{}\n", label(&safe(&stop.tool)), safe_lines(&stop.shown, LABELS));
    text + &terminal::labelled(label("Because"), &safe(reason))
}

fn confirm(question: &str, args: &Args) -> Result<bool> {
    if args.yes {
        terminal::print("\n")?;
        return Ok(true);
    }
    ensure!(io::stdin().is_terminal(), "there is no terminal to ask in; `--yes` does not ask");
    terminal::print("\n")?;
    let is_confirmed = terminal::confirm(question)?;
    if !is_confirmed {
        terminal::print("Nothing has changed.\n")?;
    }
    Ok(is_confirmed)
}

/// Appends tables to a policy file, and keeps every byte that it has.
fn add_tables(file: &Path, tables: &str) -> Result<()> {
    let mut bytes = match files::read(file, limits::FILE_BYTES) {
        Err(error) if files::is_absent(&error) => Vec::new(),
        read => read?,
    };
    let old = String::from_utf8_lossy(&bytes);
    if old.replace("\r\n", "\n").contains(tables) {
        return Ok(());
    }
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = match old.chars().last() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    let (before, _) = PolicyFile::parse(file, &bytes);
    bytes.extend(format!("{gap}{tables}").replace('\n', newline).bytes());
    let (after, _) = PolicyFile::parse(file, &bytes);
    ensure!(
        after.except.len() > before.except.len(),
        "the exception would not count there, because the file has a mistake or lists its \
         exceptions in another form; see `hookwright check`"
    );
    if let Some(directory) = file.parent() {
        std::fs::create_dir_all(directory)?;
    }
    Ok(files::replace(file, &bytes)?)
}
