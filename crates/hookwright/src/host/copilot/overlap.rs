//! Copilot runs the hooks in a project's `.claude` settings by itself, after the bridge.
//!
//! It drops many of their refusals: `"decision": "block"`, a defer or a halt before a tool, and
//! exit 2 at any other event. So the bridge leaves a hook to Copilot only if the hook can refuse
//! nothing and Copilot is sure to run it: a right refusal matters more than a second run.

use std::path::Path;

use hookwright_base::{files, sys, text};
use hookwright_engine::config::{Action, Config, Hook, Layer, Node, Source};
use hookwright_engine::select::MatcherKind;
use hookwright_engine::{Context, Engine, Event, Input};

use super::handover::HandoverRecord;
use crate::host::setup::read_json;

pub fn runs_itself(hook: &Hook, input: &Input, engine: &Engine) -> bool {
    is_read(hook)
        && !can_refuse(hook)
        && is_matched(hook, input)
        && loads_project(engine)
        && !HandoverRecord::read(engine.context()).covers(hook)
}

pub fn notice(engine: &Engine) -> Option<String> {
    let config = engine.config();
    let is_repeated =
        |hook: &Hook| is_read(hook) && can_refuse(hook) && config.why_inactive(hook).is_none();
    let mut repeated = config.hooks().filter(|hook| is_repeated(hook)).peekable();
    if repeated.peek().is_none() || !loads_project(engine) {
        return None;
    }
    let record = HandoverRecord::read(engine.context());
    let place = repeated.find(|hook| !record.covers(hook))?.place();
    Some(format!(
        "hookwright: Copilot runs the hook at {place} a second time, and ignores its `if`; \
         run `hookwright install copilot` in this project to stop that"
    ))
}

/// Whether the hook is in a file that Copilot reads, under an event that it has.
pub fn is_read(hook: &Hook) -> bool {
    let has_event = super::HOST.routes.iter().any(|route| route.events.contains(&hook.event));
    is_in_project(hook.origin.layer) && has_event
}

fn is_in_project(layer: Layer) -> bool {
    matches!(layer, Layer::Project | Layer::Local)
}

fn can_refuse(hook: &Hook) -> bool {
    let spec = hook.event.spec();
    spec.is_tool_event() || spec.block.takes_effect()
}

/// Copilot anchors regular expressions and splits lists only at `|`.
fn is_matched(hook: &Hook, input: &Input) -> bool {
    hook.matcher.kind() == MatcherKind::All
        || hook.matcher.as_str().split('|').any(|name| Some(name) == input.subject())
}

fn loads_project(engine: &Engine) -> bool {
    let context = engine.context();
    let is_same_project =
        context.var("COPILOT_PROJECT_DIR").is_none_or(|named| Path::new(named) == context.project);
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
        matches!(&hook.handler.action, Action::Command(line) if line.args.is_none() && !line.powershell)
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
    let Some(config) = read_json(super::home(context).join("config.json")) else { return false };
    let mut folders = config.get("trustedFolders").into_iter().flat_map(Node::texts);
    folders.any(|folder| Path::new(folder).is_absolute() && context.project.starts_with(folder))
}

/// Whether Copilot was started in the project's root with `--trust-folder`. Only Linux says.
fn is_flagged(context: &Context) -> bool {
    let copilot = Path::new("/proc").join(sys::parent_id().to_string());
    let line = std::fs::read(copilot.join("cmdline")).unwrap_or_default();
    line.split(|byte| *byte == 0).any(|word| word == b"--trust-folder")
        && files::real_path(&copilot.join("cwd")) == context.project
}
