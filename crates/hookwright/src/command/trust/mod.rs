//! `hookwright trust`: shows what a project would run, or what has changed, and asks.

mod history;
mod lines;
mod report;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, bail};
use hookwright_engine::Context;
use hookwright_engine::trust::Review;

use self::history::History;
use crate::cli::Common;
use crate::terminal::{self, BOLD, paint};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright trust
  hookwright trust --check && claude")]
pub struct Args {
    /// Approve without asking
    #[arg(long, short)]
    yes: bool,

    /// Only report, and exit 1 if anything awaits approval
    #[arg(long, conflicts_with = "yes")]
    check: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let review = Review::new(&context);
    review.errors.iter().for_each(|error| terminal::warn(&error.to_string()));
    let can_ask = io::stdin().is_terminal() && io::stdout().is_terminal();
    if review.is_settled() && (args.check || review.was_approved) {
        // The hooks as they are now become those whose removal is noticed.
        if !args.check && (args.yes || can_ask) {
            approve(&review, &context)?;
        }
        terminal::print("Nothing awaits approval.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    terminal::print(&report::render(&review, &History::read(&review), &context)?)?;
    if args.check {
        terminal::print("Run `hookwright trust` to approve.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    if !args.yes && !can_ask {
        bail!("nothing was approved: there is no terminal to ask in, and no --yes");
    }
    if !args.yes && !ask()? {
        terminal::print("Nothing was approved.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    approve(&review, &context)?;
    terminal::print("Approved.\n")?;
    Ok(ExitCode::SUCCESS)
}

fn ask() -> Result<bool> {
    terminal::print(&format!("{} [y/N] ", paint(BOLD, "Approve?")))?;
    io::Write::flush(&mut io::stdout())?;
    Ok(terminal::read_yes()?)
}

fn approve(review: &Review, context: &Context) -> Result<()> {
    review.approve()?;
    if let Err(error) = History::save(review, context) {
        terminal::warn(&format!("the next change cannot be shown as a diff: {error}"));
    }
    Ok(())
}
