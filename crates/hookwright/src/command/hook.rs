//! `hookwright hook NAME`: runs a built-in as a command hook.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::Subcommand;
use hookwright_base::json;
use hookwright_base::text;
use hookwright_engine::{Context, Decision, Event, Input, Reply};
use serde_json::Value;

use crate::builtin::{Builtin, guard, support};
use crate::cli::Common;
use crate::host::{Host, HostReply, Route, decision_of, import};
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
    Ok(HookRequest::read()?.answer(&args.builtin, common)?.deliver())
}

/// Whether a host, and not a person, started this process to be the guard, rightly or wrongly.
pub fn is_guard(arguments: &[OsString]) -> bool {
    let own = arguments.iter().take_while(|word| *word != "--");
    let mut names = own.skip_while(|word| *word != "hook").skip(1);
    let name = names.find_map(|word| word.to_str().filter(|word| Builtin::has_subcommand(word)));
    name == Some("guard") && !io::stdin().is_terminal()
}

/// Runs the guard so that no fault, nor a `mistake` in how it was started, lets a call pass.
pub fn run_guard(mistake: Option<anyhow::Error>) -> ExitCode {
    let request = HookRequest::read();
    let sender = request.as_ref().ok().and_then(HookRequest::sender);
    let event = match &request {
        Ok(HookRequest::Claude(input)) => input.event(),
        _ => Event::PreToolUse,
    };
    // It reads no settings or plugins, so those flags must not be able to fail it.
    let judge = AssertUnwindSafe(|| request?.answer(&Builtin::Guard, &Common::default()));
    let answered = catch_unwind(judge).unwrap_or_else(|_| Err(anyhow!("it failed")));
    let cause = match (answered, mistake) {
        (Ok(response), None) => return response.deliver(),
        (Ok(response), Some(_)) if response.decision == Decision::Block => {
            return response.deliver();
        }
        (_, Some(cause)) | (Err(cause), None) => cause,
    };
    match sender {
        Some((host, route)) => HookResponse::of_verdict(host, &HostReply::failure(route, &cause)),
        // A prompt must get through, so that the agent can be asked to mend the fault.
        None if matches!(event, Event::UserPromptSubmit | Event::PostToolUse) => {
            let message = format!("it could not check this {event}: {cause:#}");
            HookResponse::of_reply(&support::tell("guard", &[], &[message]), event)
        }
        None => HookResponse::of_reply(&guard::unsure(&cause), Event::PreToolUse),
    }
    .deliver()
}

/// The event on stdin.
enum HookRequest {
    Claude(Input),
    /// Another agent has read Claude Code's settings, and started the hook with its own input.
    Import(&'static Host, &'static Route, Value),
}

impl HookRequest {
    fn read() -> Result<Self> {
        let written = runtime::read_stdin()?;
        let Ok(fields) = json::parse(text::trim(&written)) else {
            // This fails too, and says best why.
            return Ok(Self::Claude(Input::parse(written)?));
        };
        match import::sender(&fields) {
            // What our own engine sends is translated already.
            Some((host, route)) if std::env::var_os(support::DEPTH).is_none() => {
                Ok(Self::Import(host, route, fields))
            }
            _ => Ok(Self::Claude(Input::try_from(fields)?)),
        }
    }

    fn sender(&self) -> Option<(&'static Host, &'static Route)> {
        match self {
            Self::Claude(_) => None,
            Self::Import(host, route, _) => Some((host, route)),
        }
    }

    fn answer(self, builtin: &Builtin, common: &Common) -> Result<HookResponse> {
        match self {
            Self::Claude(input) => {
                Ok(HookResponse::of_reply(&reply_to(&input, builtin, common)?, input.event()))
            }
            Self::Import(host, route, fields) => {
                let reply = |input: &Input| reply_to(input, builtin, common);
                let verdict = import::answer(host, route, fields, &common.context()?, reply)?;
                Ok(HookResponse::of_verdict(host, &verdict))
            }
        }
    }
}

/// What goes to stdout.
struct HookResponse {
    lines: Vec<Value>,
    decision: Decision,
    /// Why the agent must not go on if the lines cannot be delivered.
    objection: Option<String>,
}

impl HookResponse {
    fn of_reply(reply: &Reply, event: Event) -> Self {
        let lines = Vec::from_iter((*reply != Reply::default()).then(|| reply.to_json(event)));
        Self { lines, decision: decision_of(reply).0, objection: objection(reply) }
    }

    fn of_verdict(host: &Host, verdict: &HostReply) -> Self {
        // The bridge has to answer Cursor's every call with a yes, but an imported hook need not.
        let lines = if verdict.is_silent() { Vec::new() } else { (host.write)(verdict) };
        let objection = verdict.objection().map(str::to_owned);
        Self { lines, decision: verdict.decision, objection }
    }

    fn deliver(&self) -> ExitCode {
        delivery::deliver(&self.lines, self.objection.as_deref())
    }
}

fn reply_to(input: &Input, builtin: &Builtin, common: &Common) -> Result<Reply> {
    let context = match input.cwd().filter(|cwd| cwd.is_absolute()) {
        Some(cwd) => common.context_in(cwd.to_owned())?,
        None => common.context()?,
    };
    let (name, recipe) = builtin.row();
    let reply = recipe.answer(input, &context)?;
    record(name, input, &reply, &context);
    Ok(reply)
}

/// The reason, if the reply blocks or asks.
fn objection(reply: &Reply) -> Option<String> {
    match decision_of(reply) {
        (Decision::None | Decision::Allow, _) => None,
        (_, reason) => Some(reason.unwrap_or_default().to_owned()),
    }
}

/// Logs an objection, which under Claude Code nothing else sees. Our own engine logs for itself.
fn record(name: &str, input: &Input, reply: &Reply, context: &Context) {
    if let Some(reason) = objection(reply)
        && !support::is_under_our_engine(context)
    {
        let (decision, _) = decision_of(reply);
        let record = Record { decision, reason: reason.into(), ..Record::of_input(input) };
        // The objection matters more than its record.
        let _ = Log::new(context, name).write(record);
    }
}
