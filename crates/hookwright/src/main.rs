//! The `hookwright` command.

mod cli;
mod command;
mod event_flags;
mod explain;
mod runtime;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = match cli::Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            // Not clap's 2, which a host would take for a block.
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    cli.run().unwrap_or_else(|error| {
        terminal::report(&error);
        ExitCode::FAILURE
    })
}
