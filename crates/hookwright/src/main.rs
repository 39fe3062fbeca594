//! The `hookwright` command.

mod builtin;
mod claude;
mod cli;
mod command;
mod delivery;
mod event_flags;
mod explain;
mod host;
mod json_edit;
mod last_event;
mod log;
mod masking;
mod paths;
mod program;
mod replay;
mod review;
mod rpc;
mod runtime;
mod saves;
mod service;
mod state;
mod status;
mod terminal;
mod testing;
mod transcript;

use std::process::ExitCode;

use clap::Parser;
use hookwright_base::sys::signals;

use crate::cli::Cli;
use crate::command::hook;

fn main() -> ExitCode {
    signals::keep_exit_statuses();
    signals::survive_file_size_limit();

    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // The guard runs before every tool call, so its plain form does not wait for the parser.
    if arguments.len() == 2 && hook::is_guard(&arguments) {
        return hook::run_guard(None);
    }
    match run() {
        Ok(code) => code,
        Err(error) if hook::is_guard(&arguments) => hook::run_guard(Some(error)),
        // Not clap's 2, which a host would take for a block.
        Err(_) => ExitCode::FAILURE,
    }
}

/// Runs the command. An error has been reported by the time that it is returned.
fn run() -> anyhow::Result<ExitCode> {
    match Cli::try_parse() {
        Ok(cli) => cli.run().inspect_err(terminal::report),
        Err(usage) => {
            let _ = usage.print();
            anyhow::ensure!(!usage.use_stderr(), "its command line is wrong: {}", usage.kind());
            Ok(ExitCode::SUCCESS)
        }
    }
}
