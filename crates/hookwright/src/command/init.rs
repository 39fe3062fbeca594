//! `hookwright init`: the first run.

use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::config::Layer;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{Context, Event};

use super::{add, install, install_claude, status};
use crate::builtin::Builtin;
use crate::builtin::invocation::Invocation;
use crate::claude::install::Route;
use crate::cli::Common;
use crate::host::{Host, Scope};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Install into every other agent that is found, without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?.searching_packages_once();
    // One agent's broken file must not leave the others unprotected.
    let mut has_failed = false;
    let mut go_on = |step: Result<()>| {
        if let Err(error) = step {
            terminal::report(&error);
            has_failed = true;
        }
    };
    go_on(add_guard(&context));
    go_on(take_charge(args.yes, &context));
    for host in Host::all().filter(|host| host.is_present(&context)) {
        go_on(offer(host, args.yes, &context));
    }
    // What is left to mend, such as a project that awaits approval, is no failure of this command.
    terminal::print("\n")?;
    status::run(&status::Args::default(), common)?;
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn add_guard(context: &Context) -> Result<()> {
    let config = GatedConfig::load(context);
    let is_managed = config.hooks().any(|hook| {
        hook.origin.layer == Layer::Managed
            && hook.event == Event::PreToolUse
            && Invocation::of_hook(hook, &context.home).is_some_and(|found| found.name == "guard")
    });
    if is_managed {
        // A second guard would only say everything twice.
        return Ok(terminal::print("Your administrator has already turned the guard on.\n")?);
    }
    add::add(&Builtin::Guard, add::Scope::User, context)?;
    Ok(())
}

/// Installs into Claude Code, unless an administrator has done so for everyone.
fn take_charge(yes: bool, context: &Context) -> Result<()> {
    if Route::Managed.is_installed(context) {
        return Ok(());
    }
    terminal::print(&format!("\n{}", install_claude::install(Route::User, context)?))?;
    // Nobody expects `--yes` to change their shell.
    install_claude::offer_alias(!yes, context)
}

/// Installs into a host if the user agrees, or has agreed before.
fn offer(host: &Host, yes: bool, context: &Context) -> Result<()> {
    terminal::print("\n")?;
    if !yes && !host.is_installed(Scope::User, context) && !agrees(host)? {
        let command = format!("hookwright install {}", host.name);
        terminal::print(&format!("{} was left as it is; `{command}` protects it.\n", host.title))?;
        return Ok(());
    }
    Ok(terminal::print(&install::install_host(host, Scope::User, context)?)?)
}

fn agrees(host: &Host) -> Result<bool> {
    let question = format!("Run the guard and your other hooks in {} too?", host.title);
    Ok(terminal::can_ask() && terminal::confirm(&question)?)
}
