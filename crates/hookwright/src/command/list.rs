//! `hookwright list`: every hook, where it comes from and whether it is active.

use std::borrow::Cow;
use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::config::{HandlerType, Hook, Layer, Node, Source};
use hookwright_engine::select::{Rule, Skip};
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::trust::{Expected, Kind, Review};
use hookwright_engine::{Context, Event, Trust};
use serde::Serialize;
use serde_json::Value;

use crate::cli::Common;
use crate::explain::{title, whereabouts};
use crate::runtime::require_flag_settings;
use crate::terminal::{self, BOLD, DIM, GREEN, RED, YELLOW, paint, safe};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show only this event's hooks
    event: Option<String>,

    /// Print an array with one object for each handler
    #[arg(long)]
    json: bool,

    /// Print one line for a status bar
    #[arg(long, conflicts_with = "json")]
    summary: bool,

    /// Show the project's hooks as if they were approved
    #[arg(long)]
    trust: bool,
}

struct Entry<'a> {
    hook: &'a Hook,
    node: &'a Node,
    inactive: Option<Skip>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: String,
    event: Event,
    matcher: Option<&'a str>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(rename = "type")]
    kind: HandlerType,
    runs: String,
    layer: Layer,
    file: Cow<'a, str>,
    line: usize,
    active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    claude_code_differs: bool,
    handler: Value,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let event: Option<Event> = args.event.as_deref().map(str::parse).transpose()?;
    let mut context = common.context()?;
    if args.trust {
        context.trust = Trust::All;
    }
    let config = GatedConfig::load(&context);
    require_flag_settings(&config)?;
    let components = config.components(&context);
    let sources: Vec<&Source> =
        config.sources().iter().map(AsRef::as_ref).chain(&components).collect();
    let hooks = sources.iter().flat_map(|source| source.hook_nodes());
    let hooks = hooks.filter(|(hook, ..)| event.is_none_or(|event| event == hook.event));
    let mut entries: Vec<_> = hooks
        .map(|(hook, _, node)| Entry { hook, node, inactive: config.why_inactive(hook) })
        .collect();
    entries.sort_by_key(|entry| entry.hook.event);

    let review = (!args.trust).then(|| Review::new(&context));
    let waiting = match (&review, event) {
        (Some(review), None) => review.awaiting(),
        _ => entries.iter().flat_map(|it| &it.inactive).filter(|it| it.awaits_approval()).count(),
    };
    if args.summary {
        terminal::print(&summary(&entries, waiting))?;
        return Ok(ExitCode::SUCCESS);
    }
    match args.json {
        true => terminal::print_json(&Vec::from_iter(entries.iter().map(row)))?,
        false => terminal::print(&(listing(&entries, &context)? + &summary(&entries, waiting)))?,
    }
    review.iter().for_each(|review| warn_of_approvals(review, &context));
    for source in sources {
        for problem in &source.problems {
            let effect = if problem.drops_file { "; Claude Code drops the whole file" } else { "" };
            terminal::warn(&format!("{}{effect}", source.describe(problem)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn row<'a>(Entry { hook, node, inactive }: &Entry<'a>) -> Row<'a> {
    Row {
        id: hook.id(),
        event: hook.event,
        matcher: Some(hook.matcher.as_str()).filter(|matcher| !matcher.is_empty()),
        rule: hook.handler.rule.as_ref().map(Rule::as_str),
        kind: hook.handler.action.kind(),
        runs: hook.handler.action.to_string(),
        layer: hook.origin.layer,
        file: hook.origin.path.to_string_lossy(),
        line: hook.line,
        active: inactive.is_none(),
        why: inactive.as_ref().map(|why| why.explain(hook).to_string()),
        claude_code_differs: hook.origin.dropped,
        handler: node.to_value(),
    }
}

/// Names what awaits approval and is not in the listing as a skipped hook.
fn warn_of_approvals(review: &Review, context: &Context) {
    const ADVICE: &str = "review the project with `hookwright trust`";
    review.errors.iter().for_each(|error| terminal::warn(&format!("{error}; {ADVICE}")));
    for unit in review.pending().filter(|unit| unit.kind != Kind::Hook || !unit.origin.in_project) {
        let place = terminal::short_path(&unit.origin.path, context);
        let fate = if unit.origin.in_project { "is skipped until approved" } else { "is new" };
        terminal::warn(&format!("{place}:{}: {} {fate}; {ADVICE}", unit.line, unit.describe()));
    }
    for Expected { event, file, .. } in review.removed() {
        terminal::warn(&format!("{file}: an approved {event} hook was removed; {ADVICE}"));
    }
}

fn summary(entries: &[Entry<'_>], waiting: usize) -> String {
    let active = entries.iter().filter(|entry| entry.inactive.is_none()).count();
    let dropped = entries.iter().filter(|entry| entry.hook.origin.dropped).count();
    let mut line = format!("{active} {} active", if active == 1 { "hook" } else { "hooks" });
    let is_off = |entry: &&Entry<'_>| matches!(entry.inactive, Some(Skip::SwitchedOff { .. }));
    let counts = [
        (entries.iter().filter(is_off).count(), "disabled"),
        (waiting, "awaiting approval"),
        (dropped, "dropped by Claude Code"),
    ];
    for (count, state) in counts {
        if count > 0 {
            line += &format!(", {count} {state}");
        }
    }
    line + "\n"
}

fn listing(entries: &[Entry<'_>], context: &Context) -> Result<String> {
    let mut text = String::new();
    for of_event in entries.chunk_by(|one, next| one.hook.event == next.hook.event) {
        writeln!(text, "{}", paint(BOLD, of_event[0].hook.event))?;
        for Entry { hook, inactive, .. } in of_event {
            let state = match inactive {
                None => paint(GREEN, "active"),
                Some(Skip::SwitchedOff { .. }) => paint(YELLOW, "disabled"),
                Some(_) => paint(YELLOW, "inactive"),
            };
            writeln!(text, "  {state:9} {}", title(hook))?;
            writeln!(text, "  {:9} {}", hook.id(), paint(DIM, whereabouts(hook, context)))?;
            if let Some(why) = inactive {
                writeln!(text, "{:12}why: {}", "", safe(&why.explain(hook).to_string()))?;
            }
            if hook.origin.dropped {
                let dropped = "Claude Code drops this file, so there it never runs";
                writeln!(text, "{:12}{}", "", paint(RED, dropped))?;
            }
        }
        writeln!(text)?;
    }
    Ok(text)
}
