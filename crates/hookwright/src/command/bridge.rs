//! `hookwright bridge`: answers one event of another agent with Claude Code's hooks.

use std::io::{self, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::ValueEnum;
use hookwright_base::text;
use hookwright_engine::event::Block;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{Context, Engine, Event, Outcome, json};

use crate::cli::Common;
use crate::host::{Host, Occurrence, Route, Scope, Verdict, notes, reach};
use crate::log::Log;
use crate::{delivery, runtime};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that is asking
    #[arg(value_parser = Host::parser())]
    host: &'static Host,

    /// Its name for the event
    event: String,

    /// Which installation this is, so that with both the hooks run once
    #[arg(long)]
    scope: Option<Scope>,
}

impl Args {
    /// Valid arguments, in the order that `install` writes them.
    pub fn plain(words: &[&str]) -> Option<Self> {
        let (host, event, scope) = match words {
            [host, event] => (host, event, None),
            [host, event, "--scope", scope] => {
                (host, event, Some(Scope::from_str(scope, false).ok()?))
            }
            _ => return None,
        };
        let host = Host::named(host).filter(|host| host.route(event).is_ok())?;
        Some(Self { host, event: (*event).to_owned(), scope })
    }
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let route = args.host.route(&args.event)?;
    ensure!(!io::stdin().is_terminal(), "this reads an event on stdin; see `hookwright install`");
    let verdict = catch_unwind(AssertUnwindSafe(|| judge(args, route, common)))
        .unwrap_or_else(|_| Err(anyhow!("it crashed")))
        .unwrap_or_else(|error| Verdict::failure(route, &error));
    // A refusal is in the reply. With exit 2, some hosts would drop its reason.
    Ok(delivery::deliver(&(args.host.write)(&verdict), verdict.objection()))
}

fn judge(args: &Args, route: &'static Route, common: &Common) -> Result<Verdict> {
    let host = args.host;
    let written = runtime::read_stdin()?;
    let engine = runtime::one_shot_engine(context(common)?).can_ask(route.can_ask()).build();
    runtime::keep_until_exit(&engine);
    let context = engine.context();
    runtime::require_flag_settings(&engine.config())?;
    if is_taken(args, route, &written, &engine) {
        return Ok(Verdict::silent(route));
    }
    let fields = json::parse(text::trim(&written)).context("the input is not JSON")?;
    ensure!(fields.is_object(), "the input is not a JSON object");
    let read = (host.read)(Occurrence { event: route.event(), fields, call: None }, context)?;
    let Some(occurrence) = read.filter(|it| !is_echo(it, context)) else {
        return Ok(Verdict::silent(route));
    };
    let outcomes = fire(host, route, &occurrence, &engine)?;
    let mut verdict = Verdict::new(host, route, &occurrence, &outcomes);
    follow_up(host, &occurrence, &mut verdict, &engine);
    Ok(verdict)
}

/// A host's `CLAUDE_PROJECT_DIR` is where it was started, which may be below the project's root.
fn context(common: &Common) -> Result<Context> {
    let mut context = common.context()?;
    if context.var("CLAUDE_PROJECT_DIR").is_some() {
        context.project = Context::new(&context.project, [("HOME", &context.home)]).project;
    }
    Ok(context)
}

/// Whether both scopes are installed, and the other one's bridge answers this input.
fn is_taken(args: &Args, route: &Route, written: &str, engine: &Engine) -> bool {
    let (context, config) = (engine.context(), engine.config());
    // With no hook to repeat, a tool call is spared the lock and the write of a note.
    let is_idle = || {
        route.event().spec().is_tool_event()
            && !config.hooks().any(|hook| route.events.contains(&hook.event))
    };
    args.scope.is_some_and(|scope| {
        !is_idle()
            && args.host.is_installed(scope.other(), context)
            && notes::is_taken(context, scope, (route.name, written))
    })
}

/// Whether this is a Stop hook's reason coming back as a prompt, which would reset the Stop count.
fn is_echo(occurrence: &Occurrence, context: &Context) -> bool {
    occurrence.event == Event::UserPromptSubmit
        && notes::is_echo(context, occurrence.text("session_id"), occurrence.text("prompt"))
}

/// Fires each of the occurrence's inputs in turn, until one refuses the call.
fn fire(
    host: &Host,
    route: &Route,
    occurrence: &Occurrence,
    engine: &Engine,
) -> Result<Vec<Outcome>> {
    let log = Log::of_engine(engine, host.name);
    let mut outcomes = Vec::new();
    for input in occurrence.inputs(route) {
        let input = Arc::new(input?);
        // The model chooses a call's directory, and must not choose which script a hook runs.
        let plan = engine.plan_in(&engine.context().project, input.clone()).skip(|hook| {
            let is_left = (host.overlap.as_ref()?.runs_itself)(hook, &input, engine);
            is_left.then(|| format!("{} runs it itself", host.title))
        });
        let outcome = runtime::run(plan)?;
        log.record(&input, &outcome);
        let is_settled = outcome.is_refusal() && outcome.event.spec().block != Block::Feedback;
        outcomes.push(outcome);
        if is_settled {
            break;
        }
    }
    Ok(outcomes)
}

/// What a verdict means for the rest of the session.
fn follow_up(host: &Host, occurrence: &Occurrence, verdict: &mut Verdict, engine: &Engine) {
    let (event, session) = (occurrence.event, occurrence.text("session_id"));
    if !verdict.postponed.is_empty() && event.spec().takes_context {
        engine.session(session).postpone(event, std::mem::take(&mut verdict.postponed));
    }
    if let (Event::Stop, Some(reason)) = (event, verdict.refusal()) {
        notes::expect_echo(engine.context(), session, reason);
    }
    if event == Event::SessionStart {
        verdict.alert = awaiting_approval(&engine.config());
        verdict.to_user.extend(host.overlap.as_ref().and_then(|it| (it.notice)(engine)));
    }
}

fn awaiting_approval(config: &GatedConfig) -> Option<String> {
    const NAMED: usize = 10;
    let waiting = Vec::from_iter(reach::awaiting_approval(config));
    let mut names: Vec<_> =
        waiting.iter().take(NAMED).map(|it| format!("{} at {}", it.event, it.place())).collect();
    names.extend((waiting.len() > NAMED).then(|| format!("{} more", waiting.len() - NAMED)));
    (!waiting.is_empty()).then(|| {
        let names = names.join(", ");
        format!(
            "hookwright: these hooks await approval: {names}; \
                 review the project with `hookwright trust`"
        )
    })
}
