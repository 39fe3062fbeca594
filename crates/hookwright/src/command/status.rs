//! `hookwright status`: am I protected here, and is anything broken or slow?

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::trust::GatedConfig;

use crate::cli::Common;
use crate::status::{self, Status};
use crate::{masking, runtime, terminal};

#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Exit status: 0 if nothing needs mending, else 1.")]
pub struct Args {
    /// Print one object, with every problem and note
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?.searching_packages_once();
    let config = GatedConfig::load(&context);
    runtime::require_flag_settings(&config)?;
    masking::learn_settings(&config);
    let status = Status::gather(&context, &config);
    if args.json {
        terminal::print_json(&status)?;
    } else {
        terminal::print(&status::render(&status, &context))?;
    }
    Ok(if status.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
