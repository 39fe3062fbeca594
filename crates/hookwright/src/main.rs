//! The `hookwright` command.

mod builtin;
mod cli;
mod command;
mod event_flags;
mod explain;
mod host;
mod json_edit;
mod log;
mod paths;
mod replay;
mod rpc;
mod runtime;
mod state;
mod terminal;
mod testing;

use std::process::ExitCode;

use clap::Parser;

use crate::command::hook;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    // This runs before every tool call, so it does not wait for the parser to be built.
    if arguments == ["hook", "guard"] && hook::is_guard(&arguments) {
        return hook::run_guard(None);
    }
    let error = match cli::Cli::try_parse().map(cli::Cli::run) {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => {
            terminal::report(&error);
            error
        }
        Err(error) => {
            let _ = error.print();
            if !error.use_stderr() {
                return ExitCode::SUCCESS;
            }
            anyhow::anyhow!("its command line is wrong: {}", error.kind())
        }
    };
    if hook::is_guard(&arguments) {
        return hook::run_guard(Some(error));
    }
    // Not clap's 2, which a host would take for a block.
    ExitCode::FAILURE
}
