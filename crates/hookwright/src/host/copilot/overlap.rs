//! Copilot runs the hooks in a project's `.claude` settings by itself, after the bridge.
//!
//! The bridge leaves a hook to Copilot only if it is sure that Copilot runs it, and with the right
//! fields. In doubt it runs the hook: a right refusal matters more than a second run.

use std::path::Path;

use hookwright_engine::config::{Action, Config, Format, Hook, Layer, Node, Origin, Source};
use hookwright_engine::select::MatcherKind;
use hookwright_engine::{Context, Engine, Event, Input, files, text};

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
    is_in_project(hook.origin.layer) && super::HOST.routes_to(hook.event).next().is_some()
}

fn is_in_project(layer: Layer) -> bool {
    matches!(layer, Layer::Project | Layer::Local)
}

/// Of the tools, only the shell has Claude Code's arguments, and Copilot never takes it to fail.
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

/// Whether Copilot is sure to load the project's settings. It also ignores `env`.
fn is_understood(config: &Config) -> bool {
    let mut own = config.sources().iter().filter(|source| is_in_project(source.origin.layer));
    config.env().is_empty() && own.all(|source| is_plain(source))
}

/// Copilot drops a whole file for a byte order mark, a type of handler that it lacks, an empty
/// matcher where it reads matchers, or a setting that it shares and types differently.
fn is_plain(source: &Source) -> bool {
    const HARMLESS: [&str; 7] =
        ["$schema", "hooks", "env", "permissions", "model", "sandbox", "statusLine"];
    let is_plain_hook = |hook: &Hook, group: &Node| {
        let ignores_matcher = matches!(
            hook.event,
            Event::SessionStart | Event::SessionEnd | Event::UserPromptSubmit | Event::Stop
        );
        matches!(&hook.handler.action, Action::Command(it) if it.args.is_none() && !it.powershell)
            && (ignores_matcher || group.get("matcher").and_then(Node::as_str) != Some(""))
    };
    let mut settings = source.root.iter().flat_map(Node::written_members);
    source.problems.is_empty()
        && !source.text.starts_with(text::BOM)
        && settings.all(|setting| HARMLESS.contains(&&*setting.key))
        && source.hook_nodes().all(|(hook, group, _)| is_plain_hook(hook, group))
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
