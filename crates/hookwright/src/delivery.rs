//! Handing a reply to the agent that started this process, so that no objection is lost.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use hookwright_base::sys::stdio::{self, Stdout};
use serde_json::Value;

use crate::terminal;

/// Prints each line of a reply, exactly and with nothing masked, since the agent acts on it.
///
/// If that fails and the reply has an `objection`, it goes to stderr with exit 2, which blocks too.
pub fn deliver(lines: &[Value], objection: Option<&str>) -> ExitCode {
    let Err(error) = print(lines) else { return ExitCode::SUCCESS };
    if let Some(reason) = objection {
        terminal::report(&anyhow!("{reason}"));
        return ExitCode::from(2);
    }
    // An agent that is not listening has missed nothing that matters.
    if stdio::is_unheard(&error) {
        return ExitCode::SUCCESS;
    }
    terminal::report(&error.into());
    ExitCode::FAILURE
}

fn print(lines: &[Value]) -> io::Result<()> {
    for line in lines {
        Stdout.write_all(terminal::exact_json_line(&serde_json::to_string(line)?).as_bytes())?;
    }
    Ok(())
}
