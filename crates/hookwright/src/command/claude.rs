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
    let mut pending = Review::new(&context);
    let mut is_declined = false;
    if !pending.is_settled() && terminal::can_ask() {
        if is_accepted(&pending, &context)? {
            review::approve(&pending, &context)?;
            pending = Review::new(&context);
        } else {
            is_declined = true;
        }
    }
    let mut launch = Launch::new(args.arguments.clone(), &pending, &context)?;
    if is_declined {
        launch.note_declined_review();
    }
    if launch.leaves_project_out {
        terminal::warn(
            "this project awaits approval, so Claude Code starts without its settings, skills and \
             servers; `hookwright trust` approves it",
        );
    }
    Err(sys::exec(&mut launch.command)).context("cannot start claude")
}

/// Shows what awaits approval, and asks about it.
fn is_accepted(pending: &Review, context: &Context) -> Result<bool> {
    let shown = review::render(pending, context, Detail::Fitting);
    terminal::print(&shown.text)?;
    trust::ask(pending, context, shown.is_summary)
}
