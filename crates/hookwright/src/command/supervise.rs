//! `hookwright supervise`, hidden: looks after a background hook once the command that started it has gone.

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::run::{Environment, supervise};

use crate::runtime;

pub fn run() -> Result<ExitCode> {
    let env: Environment = std::env::vars_os().collect();
    runtime::block_on(supervise(std::io::stdin().lock(), &env))??;
    Ok(ExitCode::SUCCESS)
}
