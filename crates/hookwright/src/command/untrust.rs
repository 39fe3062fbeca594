//! `hookwright untrust`: withdraws a project's approvals.

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::trust;

use crate::cli::Common;
use crate::terminal::{self, safe};

pub fn run(common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let project = context.project.to_string_lossy();
    terminal::print(&match trust::withdraw(&context)? {
        true => format!("Withdrew every approval of {}, in all its worktrees.\n", safe(&project)),
        false => format!("{} has no approvals.\n", safe(&project)),
    })?;
    Ok(ExitCode::SUCCESS)
}
