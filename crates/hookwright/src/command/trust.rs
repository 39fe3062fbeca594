//! `hookwright trust`: shows what a project would run, or what has changed, and asks.

use std::process::ExitCode;

use anyhow::{Result, bail};
use hookwright_engine::Context;
use hookwright_engine::trust::Review;

use crate::cli::Common;
use crate::review::{self, Detail};
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright trust
  hookwright trust --check --full | less
  hookwright trust --check && claude")]
pub struct Args {
    /// Approve without asking
    #[arg(long, short)]
    yes: bool,

    /// Only report, and exit 1 if anything awaits approval
    #[arg(long, conflicts_with = "yes")]
    check: bool,

    /// Show every line of each script, however long
    #[arg(long)]
    full: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let review = Review::new(&context);
    for error in &review.errors {
        terminal::warn(&error.to_string());
    }
    let can_approve = !args.check && (args.yes || terminal::can_ask());
    if review.is_settled() && (args.check || review.was_approved) {
        // The hooks as they are now become those whose removal is noticed.
        if can_approve {
            review::approve(&review, &context)?;
        }
        terminal::print("Nothing awaits approval.\n")?;
        return Ok(ExitCode::SUCCESS);
    }

    let shown =
        review::render(&review, &context, if args.full { Detail::Full } else { Detail::Fitting });
    terminal::print(&shown.text)?;
    if shown.is_summary && (args.yes || !can_approve) {
        terminal::print("This is a summary; `hookwright trust --full` shows every line.\n")?;
    }
    if args.check {
        terminal::print("Run `hookwright trust` to approve.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    if !can_approve {
        bail!("nothing was approved: there is no terminal to ask in, and no --yes");
    }
    if !args.yes && !ask(&review, &context, shown.is_summary)? {
        terminal::print("Nothing was approved.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    review::approve(&review, &context)?;
    terminal::print("Approved.\n")?;
    Ok(ExitCode::SUCCESS)
}

/// Asks whether to approve what was shown.
pub fn ask(review: &Review, context: &Context, was_summary: bool) -> Result<bool> {
    if was_summary {
        match terminal::ask("Approve? [y/N, or f to see every line first]")?.as_str() {
            "f" | "full" => terminal::print(&review::render(review, context, Detail::Full).text)?,
            answer => return Ok(terminal::is_yes(answer)),
        }
    }
    Ok(terminal::confirm("Approve?")?)
}
