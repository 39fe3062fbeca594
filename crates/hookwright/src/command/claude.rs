//! `hookwright claude`: reviews what awaits approval, then starts Claude Code.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use hookwright_base::sys;
use hookwright_engine::Context;
use hookwright_engine::trust::Review;

use super::trust;
use crate::claude::launch::Launch;
use crate::cli::Common;
use crate::review::{self, Detail};
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright claude
  hookwright claude --resume
  alias claude='hookwright claude --'")]
pub struct Args {
    /// What to pass on to Claude Code
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let mut context = common.context()?;
    // The client takes the directory that it starts in for the project.
    context.project.clone_from(&context.cwd);
    let pending = offer_review(&context)?;
    let Launch { mut command, leaves_project_out } =
        Launch::new(args.arguments.clone(), &pending, &context)?;
    if leaves_project_out {
        terminal::warn(
            "this project awaits approval, so Claude Code starts without its settings, skills and \
             servers; `hookwright trust` approves it",
        );
    }
    Err(sys::exec(&mut command)).context("cannot start claude")
}

/// Asks about what awaits approval if there is a terminal, and gives what still does.
fn offer_review(context: &Context) -> Result<Review> {
    let pending = Review::new(context);
    if pending.is_settled() || !terminal::can_ask() {
        return Ok(pending);
    }
    let shown = review::render(&pending, context, Detail::Fitting);
    terminal::print(&shown.text)?;
    if !trust::ask(&pending, context, shown.is_summary)? {
        return Ok(pending);
    }
    review::approve(&pending, context)?;
    Ok(Review::new(context))
}
