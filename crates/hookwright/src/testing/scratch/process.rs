//! Running a test's own scripts, and git, in the copy.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use hookwright_engine::Context;

/// How many bytes of what a failed program printed are shown.
const SHOWN: u64 = 2000;

/// Runs a test's own shell script.
pub fn run_script(script: &str, context: &Context) -> Result<()> {
    let mut shell = program("/bin/sh", context);
    run(shell.env("CLAUDE_PROJECT_DIR", &context.project).args(["-ec", script]))
}

/// A program that starts in the copy, with the environment of the tests.
pub fn program(name: &str, context: &Context) -> Command {
    let mut command = Command::new(name);
    command.env_clear().envs(&context.env).current_dir(&context.project);
    command
}

/// Runs a program to its end. If it fails, the error has what it printed.
pub fn run(command: &mut Command) -> Result<()> {
    // Not a pipe, which a server that it leaves running would hold open.
    let mut output = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    let status = command.status()?;
    let mut said = Vec::new();
    output.rewind()?;
    output.take(SHOWN).read_to_end(&mut said)?;
    ensure!(status.success(), "{status}\n{}", String::from_utf8_lossy(&said).trim_end());
    Ok(())
}
