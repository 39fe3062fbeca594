//! `hookwright bridge`: answers one event of another agent with Claude Code's hooks.

use std::io::{self, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use hookwright_base::json;
use hookwright_base::text;
use hookwright_engine::event::Block;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{Context, Decision, Engine, Event, Input, Outcome, trust};

use crate::builtin::notify::AGENT;
use crate::cli::Common;
use crate::explain;
use crate::host::{Can, HookAnswer, Host, HostReply, Note, Occurrence, Route, Scope, reach};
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

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let route = args.host.route(&args.event)?;
    ensure!(!io::stdin().is_terminal(), "this reads an event on stdin; see `hookwright install`");
    let verdict = catch_unwind(AssertUnwindSafe(|| judge(args, route, common)))
        .unwrap_or_else(|_| Err(anyhow!("it crashed")))
        .unwrap_or_else(|error| HostReply::failure(route, &error));
    // A refusal is in the reply. With exit 2, some hosts would drop its reason.
    Ok(delivery::deliver(&(args.host.write)(&verdict), verdict.objection()))
}

fn judge(args: &Args, route: &'static Route, common: &Common) -> Result<HostReply> {
    let host = args.host;
    let written = runtime::read_stdin()?;
    let engine = runtime::one_shot_engine(context(host, common)?)
        .can_ask(route.can_ask())
        .shows_warnings(false)
        .build();
    runtime::keep_until_exit(&engine);
    let context = engine.context();
    runtime::require_flag_settings(&engine.config())?;
    let Some(scope) = shared_scope(args, route, &engine) else {
        return answer(host, route, &written, &engine);
    };
    // The host runs the bridges of both scopes, and the hooks should run once.
    let ours = Note::Handled { scope, route: route.name, input: &written };
    let theirs = Note::Handled { scope: scope.other(), route: route.name, input: &written };
    if !route.needs_decision {
        if theirs.take_or_leave(&ours, context) {
            return Ok(HostReply::silent(route));
        }
        return answer(host, route, &written, &engine);
    }
    // Here silence is a yes, so a bridge keeps out only once the other has found no objection.
    if theirs.take(context) {
        return Ok(HostReply::silent(route));
    }
    let verdict = answer(host, route, &written, &engine)?;
    if verdict.objection().is_none() {
        ours.leave(context);
    }
    Ok(verdict)
}

fn answer(host: &Host, route: &'static Route, written: &str, engine: &Engine) -> Result<HostReply> {
    let context = engine.context();
    let fields = json::parse(text::trim(written)).context("the input is not JSON")?;
    ensure!(fields.is_object(), "the input is not a JSON object");
    let Some(mut occurrence) = (host.read)(Occurrence::new(route, fields), context)? else {
        return Ok(HostReply::silent(route));
    };
    if is_echo(&occurrence, context) {
        return Ok(HostReply::silent(route));
    }
    reach::name_mcp_server(&mut occurrence, &engine.config());
    let answers = fire(host, route, &occurrence, engine)?;
    let mut verdict = HostReply::new(host, route, &occurrence, &answers);
    if route.event() == Event::SessionStart
        && trust::project_is_approved(context)
        && let Some(note) = explain::enclosing_project_note(context)
    {
        verdict.to_user.push(format!("hookwright: {note}"));
    }
    carry_allow(host, &occurrence, &mut verdict, context);
    follow_up(host, &occurrence, &mut verdict, engine);
    Ok(verdict)
}

/// A host's `CLAUDE_PROJECT_DIR` is where it was started, which may be below the project's root.
fn context(host: &Host, common: &Common) -> Result<Context> {
    let mut context = common.context()?;
    context.env.insert(AGENT.into(), host.title.into());
    if context.var("CLAUDE_PROJECT_DIR").is_some() {
        context.project = Context::new(&context.project, [("HOME", &context.home)]).project;
    }
    // Going into a submodule, or a package with a `.claude` of its own, must not shed the approved
    // hooks around it. Only approving the inner project puts its hooks in their place.
    if let Some(outer) = trust::enclosing_project(&context)
        && !trust::project_is_approved(&context)
    {
        context.project = outer;
    }
    Ok(context)
}

/// This bridge's scope, if the other scope's is installed too and would repeat some hook.
fn shared_scope(args: &Args, route: &Route, engine: &Engine) -> Option<Scope> {
    let scope = args.scope?;
    // With no hook to repeat, a tool call is spared the lock and the write of a note.
    let is_idle = route.event().spec().is_tool_event()
        && !engine.config().hooks().any(|hook| route.fires(hook.event));
    if is_idle || !args.host.is_installed(scope.other(), engine.context()) {
        return None;
    }
    Some(scope)
}

/// Whether this is a Stop hook's reason coming back as a prompt, which would reset the Stop count.
fn is_echo(occurrence: &Occurrence, context: &Context) -> bool {
    let session = occurrence.text("session_id");
    occurrence.event == Event::UserPromptSubmit
        && Note::Echo { session, text: occurrence.text("prompt").trim() }.take(context)
}

/// Fires each of the occurrence's inputs in turn, until one refuses the call.
fn fire(
    host: &Host,
    route: &Route,
    occurrence: &Occurrence,
    engine: &Engine,
) -> Result<Vec<HookAnswer>> {
    let log = Log::of_engine(engine, host.name);
    let run = |input: Input| -> Result<Outcome> {
        let input = Arc::new(input);
        // The model chooses a call's directory, and must not choose which script a hook runs.
        let plan = engine.plan_in(&engine.context().project, input.clone()).skip(|hook| {
            let is_left = (host.overlap.as_ref()?.runs_itself)(hook, &input, engine);
            is_left.then(|| format!("{} runs it itself", host.title))
        });
        let outcome = runtime::run(plan)?;
        log.record(&input, &outcome);
        Ok(outcome)
    };
    let mut answers = Vec::new();
    for input in occurrence.inputs(route) {
        let outcome = run(input?)?;
        let is_settled = outcome.is_refusal() && outcome.event.spec().block != Block::Feedback;
        answers.push(HookAnswer::from(outcome));
        if is_settled {
            break;
        }
    }
    let batch = Event::PostToolBatch;
    if route.fires(batch) && engine.config().hooks().any(|hook| hook.event == batch) {
        answers.push(HookAnswer::of_batch(run(occurrence.batch()?)?));
    }
    Ok(answers)
}

/// Codex takes an allow only when it asks for permission, so one from PreToolUse is kept until then.
fn carry_allow(host: &Host, occurrence: &Occurrence, verdict: &mut HostReply, context: &Context) {
    let allows_on = |event| host.routes_to(event).any(|route| route.can(Can::Allow));
    let Some(call) = &occurrence.call else { return };
    if allows_on(Event::PreToolUse) || !allows_on(Event::PermissionRequest) {
        return;
    }
    let arguments = verdict.arguments.as_ref().unwrap_or(&call.arguments);
    let note = || Note::Allowed {
        session: occurrence.text("session_id"),
        turn: occurrence.text("turn_id"),
        tool: occurrence.text("tool_name"),
        // The request has the same command as the call, but adds a description.
        call: arguments.get("command").unwrap_or(arguments).to_string(),
    };
    match occurrence.event {
        Event::PreToolUse if verdict.is_allowed => note().leave(context),
        Event::PermissionRequest if note().take(context) && verdict.objection().is_none() => {
            verdict.decision = Decision::Allow;
        }
        _ => {}
    }
}

/// What a verdict means for the rest of the session.
fn follow_up(host: &Host, occurrence: &Occurrence, verdict: &mut HostReply, engine: &Engine) {
    let event = occurrence.event;
    let session = occurrence.text("session_id");
    if !verdict.postponed.is_empty() && event.spec().takes_context {
        engine.session(session).postpone(event, std::mem::take(&mut verdict.postponed));
    }
    if let (Event::Stop, Some(reason)) = (event, verdict.refusal()) {
        Note::Echo { session, text: reason.trim() }.leave(engine.context());
    }
    if event == Event::SessionStart {
        verdict.alert = awaiting_approval(&engine.config());
        if let Some(overlap) = &host.overlap {
            verdict.to_user.extend((overlap.notice)(engine));
        }
    }
}

fn awaiting_approval(config: &GatedConfig) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let waiting = Vec::from_iter(reach::awaiting_approval(config));
    if waiting.is_empty() {
        return None;
    }
    let mut names = Vec::new();
    for hook in waiting.iter().take(MOST_NAMED) {
        names.push(format!("{} at {}", hook.event, hook.place()));
    }
    if waiting.len() > MOST_NAMED {
        names.push(format!("{} more", waiting.len() - MOST_NAMED));
    }
    Some(format!(
        "hookwright: these hooks await approval: {}; review the project with `hookwright trust`",
        names.join(", ")
    ))
}
