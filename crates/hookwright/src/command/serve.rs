//! `hookwright serve`: the engine over JSON-RPC, for hosts in any language.

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::Trust;

use crate::cli::Common;
use crate::rpc::{self, Outbox};
use crate::runtime;
use crate::service::{self, EngineService};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Approve the project's hooks while this runs
    #[arg(long)]
    trust: bool,

    /// The host cannot pause a run, so ignore `defer` and let an `ask` through
    #[arg(long)]
    no_defer: bool,

    /// Answer the mod that `install claude` writes
    #[arg(long, hide = true, conflicts_with_all = ["trust", "no_defer"])]
    claude: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let mut context = common.context()?;
    if args.claude {
        return crate::claude::server::run(context);
    }
    if args.trust {
        context.trust = Trust::All;
    }
    let outbox = Outbox::default();
    let builder = runtime::engine(context).can_defer(!args.no_defer);
    let engine = service::announce_background(builder, &outbox).build();
    runtime::require_flag_settings(&engine.config())?;
    rpc::serve(&EngineService::new(&engine, "serve", &outbox), &outbox)
}
