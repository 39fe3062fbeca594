//! `hookwright hook NAME`: runs a built-in as a command hook.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::panic::catch_unwind;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::Subcommand;
use hookwright_engine::reply::{Behavior, Permission, Ruling};
use hookwright_engine::{Context, Decision, Event, Input, Reply};

use crate::builtin::{Builtin, guard};
use crate::cli::Common;
use crate::log::{Log, Record};
use crate::{delivery, runtime};

#[derive(Debug, clap::Args)]
#[command(subcommand_value_name = "NAME", subcommand_help_heading = "Built-in hooks")]
#[command(disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    builtin: Builtin,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    ensure!(
        !io::stdin().is_terminal(),
        "a hook reads an event's JSON on stdin; `hookwright add {}` puts it in your settings",
        args.builtin.row().0
    );
    if matches!(args.builtin, Builtin::Guard) {
        return Ok(run_guard(None));
    }
    let (event, reply) = answer(&args.builtin, common)?;
    Ok(print(&reply, event))
}

/// Whether a host, and not a person, started this process to be the guard, rightly or wrongly.
pub fn is_guard(arguments: &[OsString]) -> bool {
    let own = arguments.iter().take_while(|word| *word != "--");
    let mut names = own.skip_while(|word| *word != "hook").skip(1);
    let name = names.find_map(|word| word.to_str().filter(|it| Builtin::has_subcommand(it)));
    name == Some("guard") && !io::stdin().is_terminal()
}

/// Runs the guard so that no fault, nor a `mistake` in how it was started, lets a call pass.
pub fn run_guard(mistake: Option<anyhow::Error>) -> ExitCode {
    // It reads no settings or plugins, so those flags must not be able to fail it.
    let answered = catch_unwind(|| answer(&Builtin::Guard, &Common::default()));
    let (event, reply) = match (answered.unwrap_or_else(|_| Err(anyhow!("it failed"))), mistake) {
        (Ok((event, reply)), None) => (event, reply),
        (Ok((event, reply)), Some(_)) if decision(&reply).0 == Decision::Block => (event, reply),
        (_, Some(cause)) | (Err(cause), None) => (Event::PreToolUse, guard::unsure(&cause)),
    };
    print(&reply, event)
}

fn answer(builtin: &Builtin, common: &Common) -> Result<(Event, Reply)> {
    let input = Input::parse(runtime::read_stdin()?)?;
    let context = match input.cwd().filter(|cwd| cwd.is_absolute()) {
        Some(cwd) => common.context_in(cwd.to_owned())?,
        None => common.context()?,
    };
    let (name, recipe) = builtin.row();
    let reply = recipe.answer(&input, &context)?;
    record(name, &input, &reply, &context);
    Ok((input.event(), reply))
}

fn print(reply: &Reply, event: Event) -> ExitCode {
    let (decision, reason) = decision(reply);
    let line = (*reply != Reply::default()).then(|| reply.to_json(event));
    delivery::deliver(line.as_slice(), (decision != Decision::None).then_some(reason))
}

/// Logs an objection, which under Claude Code nothing else sees. Our own engine logs for itself.
fn record(name: &str, input: &Input, reply: &Reply, context: &Context) {
    let (decision, reason) = decision(reply);
    if decision != Decision::None && context.var("HOOKWRIGHT_DEPTH").is_none() {
        let record = Record { decision, reason: reason.into(), ..Record::of_input(input) };
        // The objection matters more than its record.
        let _ = Log::new(context, name).write(record);
    }
}

/// What a built-in's reply decides, and why.
fn decision(reply: &Reply) -> (Decision, &str) {
    let specific = reply.specific.as_ref();
    let request = specific.and_then(|it| it.decision.as_ref());
    let reason = specific.and_then(|it| it.permission_decision_reason.as_deref());
    let (decision, reason) = match (specific.and_then(|it| it.permission_decision), request) {
        _ if reply.decision == Some(Ruling::Block) => (Decision::Block, reply.reason.as_deref()),
        (Some(Permission::Deny), _) => (Decision::Block, reason),
        (Some(Permission::Ask), _) => (Decision::Ask, reason),
        (_, Some(it)) if it.behavior == Behavior::Deny => (Decision::Block, it.message.as_deref()),
        _ => (Decision::None, None),
    };
    (decision, reason.unwrap_or_default())
}
