//! Copilot runs the hooks in a project's `.claude` settings by itself, after the bridge.
//!
//! The bridge leaves a hook to Copilot only if it is sure that Copilot runs it, and with the right
//! fields. In doubt it runs the hook: a right refusal matters more than a second run.

use std::path::Path;

use hookwright_engine::config::{Action, Config, Format, Hook, Layer, Node, Origin, Source};
use hookwright_engine::select::MatcherKind;
use hookwright_engine::{Context, Engine, Event, Input, files};

use super::handover::Record;

pub fn runs_itself(hook: &Hook, input: &Input, engine: &Engine) -> bool {
    // Copilot ignores `if`, so where the rule matches, the bridge gives the model the reason.
    is_read(hook)
        && hook.handler.rule.is_none()
        && gets_right_fields(input)
        && is_matched(hook, input)
        && loads_project(engine)
        && !Record::read(engine.context()).covers(hook)
}

pub fn notice(engine: &Engine) -> Option<String> {
    let config = engine.config();
    let is_at_risk = |hook: &Hook| {
        is_read(hook)
            && hook.event.spec().block.takes_effect()
            && config.why_inactive(hook).is_none()
    };
    let mut at_risk = config.hooks().filter(|hook| is_at_risk(hook)).peekable();
    at_risk.peek().filter(|_| loads_project(engine))?;
    let record = Record::read(engine.context());
    let place = at_risk.find(|hook| !record.covers(hook))?.place();
    Some(format!(
        "hookwright: Copilot runs the hook at {place} itself, where it ignores `if` and some refusals; run `hookwright install copilot` in this project to have the bridge take over"
    ))
}

/// Whether the hook is in a file that Copilot reads, under an event that it has.
pub fn is_read(hook: &Hook) -> bool {
    matches!(hook.origin.layer, Layer::Project | Layer::Local)
        && super::HOST.routes_to(hook.event).next().is_some()
}

/// Of the tools, only the shell has Claude Code's arguments.
fn gets_right_fields(input: &Input) -> bool {
    match input.event() {
        Event::PermissionRequest | Event::PostToolUseFailure => false,
        _ => input.tool_name().is_none_or(|tool| tool == "Bash"),
    }
}

/// Copilot anchors regular expressions and splits lists only at `|`.
fn is_matched(hook: &Hook, input: &Input) -> bool {
    hook.matcher.kind() == MatcherKind::All
        || hook.matcher.as_str().split('|').any(|name| Some(name) == input.subject())
}

fn loads_project(engine: &Engine) -> bool {
    let context = engine.context();
    let is_same_project =
        context.var("COPILOT_PROJECT_DIR").is_none_or(|it| Path::new(it) == context.project);
    is_same_project && is_understood(&engine.config()) && is_trusted(context)
}

/// One handler of a type that Copilot lacks makes it drop them all. It also ignores `args` and `env`.
fn is_understood(config: &Config) -> bool {
    let is_plain = |action: &Action| matches!(action, Action::Command(it) if it.args.is_none() && !it.powershell);
    let sources = config.sources().iter();
    let mut own =
        sources.filter(|source| matches!(source.origin.layer, Layer::Project | Layer::Local));
    config.env().is_empty()
        && own.all(|it| {
            it.problems.is_empty() && it.hooks.iter().all(|hook| is_plain(&hook.handler.action))
        })
}

/// Whether the folder is known to be trusted. Trust for one session leaves no sign.
fn is_trusted(context: &Context) -> bool {
    let loaded_from = context.var("COPILOT_HOOK_DIR").map(Path::new);
    loaded_from == Some(&context.project.join(".github/hooks"))
        || context.var("COPILOT_ALLOW_ALL") == Some("true")
        || is_listed(context)
        || is_flagged(context)
}

fn is_listed(context: &Context) -> bool {
    let origin = Origin::new(Layer::Host, super::home(context).join("config.json"));
    let Some(config) = Source::read(origin, Format::Data) else { return false };
    let mut folders = config.get("trustedFolders").into_iter().flat_map(Node::texts);
    folders.any(|folder| Path::new(folder).is_absolute() && context.project.starts_with(folder))
}

/// Whether Copilot was started in the project's root with `--trust-folder`. Only Linux says.
fn is_flagged(context: &Context) -> bool {
    let copilot = Path::new("/proc").join(std::os::unix::process::parent_id().to_string());
    let line = std::fs::read(copilot.join("cmdline")).unwrap_or_default();
    line.split(|byte| *byte == 0).any(|word| word == b"--trust-folder")
        && files::real_path(&copilot.join("cwd")) == context.project
}
