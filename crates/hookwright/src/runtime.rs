//! Engines and the async runtime, as the commands use them.

use std::io::Read;

use anyhow::{Context as _, Result, anyhow, bail};
use bstr::ByteVec;
use futures_util::FutureExt;
use hookwright_base::{files, sys};
use hookwright_engine::config::{Config, Layer};
use hookwright_engine::{Builder, Context, Engine, Outcome, Plan, Trust, limits};

use crate::builtin::in_process::InProcess;

/// The variable that tells a built-in which project is approved for this run, as by `--trust`.
pub const APPROVED_PROJECT: &str = "HOOKWRIGHT_APPROVED_PROJECT";

/// A signal ended the work, and with it the running hooks.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// An engine that keeps its sessions in memory, for a process that fires many events.
pub fn engine(mut context: Context) -> Builder {
    if context.trust == Trust::All {
        context.env.insert(APPROVED_PROJECT.into(), context.project.clone().into());
    }
    let guard = InProcess::new(&context);
    Engine::builder(context).shortcut(guard)
}

/// An engine that keeps its sessions on disk and detaches background hooks, for one event.
pub fn one_shot_engine(context: Context) -> Builder {
    let program =
        std::env::current_exe().map_or("hookwright".into(), |path| path.to_string_lossy().into());
    engine(context).one_shot(vec![program, "supervise".into()])
}

/// Leaves the configuration's memory to the system, which frees it faster than dropping it would.
pub fn keep_until_exit(engine: &Engine) {
    std::mem::forget(engine.config());
}

/// Runs a plan, building a runtime only if it has something to wait for.
pub fn run(plan: Plan<'_>) -> Result<Outcome> {
    if plan.needs_runtime() {
        return block_on(plan.run());
    }
    plan.run()
        .now_or_never()
        .ok_or_else(|| anyhow!("an event with nothing to wait for did not finish"))
}

/// Drives `work` to its end. A signal drops it, which kills its hooks, and gives [`Interrupted`].
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start the runtime")?;
    let result = runtime.block_on(async {
        let interrupt = sys::signals::next_interrupt()?;
        tokio::select! {
            done = work => Ok(done),
            () = interrupt => Err(Interrupted.into()),
        }
    });
    // A blocked read or name look-up must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// The event's JSON on stdin, which need not have been written yet.
pub fn read_stdin() -> Result<String> {
    read_input(sys::stdio::Stdin)
}

/// An event's JSON, read to the end.
pub fn read_input(reader: impl Read) -> Result<String> {
    let bytes = files::read_up_to(reader, limits::INPUT_BYTES).context("cannot read the input")?;
    Ok(bytes.into_string_lossy())
}

/// Fails if `--settings` gave nothing. Files that were only found are warnings; this was asked for.
pub fn require_flag_settings(config: &Config) -> Result<()> {
    let flag = config.sources().iter().find(|source| source.origin.layer == Layer::Flag);
    match flag.and_then(|source| source.describe_failure()) {
        Some(failure) => bail!(failure),
        None => Ok(()),
    }
}
