//! `hookwright untrust`: withdraws a project's approvals.

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::trust;

use crate::cli::Common;
use crate::terminal::{self, labelled, safe};

pub fn run(common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let project = context.project.display();
    let done = if trust::withdraw(&context)? {
        format!("Withdrew every approval of {project}, in all its worktrees.")
    } else {
        format!("{project} has no approvals.")
    };
    terminal::print(&labelled("", &safe(&done)))?;
    Ok(ExitCode::SUCCESS)
}
