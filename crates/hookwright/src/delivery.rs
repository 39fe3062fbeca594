//! Handing a reply to the agent that started this process, so that no objection is lost.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::Value;

use crate::terminal;

/// Prints each line of a reply. If that fails and the reply has an `objection`, it goes to stderr
/// with exit 2, which blocks too.
pub fn deliver(lines: &[Value], objection: Option<&str>) -> ExitCode {
    let (printed, failure) = match objection {
        Some(reason) => (print_surely(lines).map_err(|_| anyhow!("{reason}")), 2),
        None => (lines.iter().try_for_each(terminal::print_json).map_err(Into::into), 1),
    };
    printed.inspect_err(terminal::report).map_or(failure.into(), |()| ExitCode::SUCCESS)
}

/// Unlike the usual ways to print, this fails if the reader is gone.
fn print_surely(lines: &[Value]) -> io::Result<()> {
    let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    lines
        .iter()
        .try_for_each(|it| stdout.write_all(terminal::json_line(&it.to_string()).as_bytes()))
}
