//! Which hooks can fire under a host, and which will not.

use hookwright_engine::Event;
use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::select::MatcherKind;
use hookwright_engine::trust::GatedConfig;

use super::tools::{UNKNOWN_SERVER, mcp_name};
use super::{Host, Occurrence};

/// The hooks that will not run until the user approves them.
pub fn awaiting_approval(config: &GatedConfig) -> impl Iterator<Item = &Hook> {
    let hooks = config.hooks().map(AsRef::as_ref);
    hooks.filter(|hook| config.why_inactive(hook).is_some_and(|why| why.awaits_approval()))
}

/// Why `host` can never fire `hook`, or `None` if it may.
pub fn why_never(host: &Host, hook: &Hook) -> Option<String> {
    let title = host.title;
    let event = hook.event;
    let has_event = |event| host.routes_to(event).next().is_some();
    if !has_event(event) {
        return Some(format!("{title} has no event like {event}"));
    }
    match hook.origin.layer {
        Layer::Skill if !tools(host).any(|tool| tool == "Skill") => {
            Some(format!("{title} does not say when a skill is used"))
        }
        Layer::Agent if !has_event(Event::SubagentStart) => {
            Some(format!("{title} does not say when a subagent starts"))
        }
        _ if event.spec().is_tool_event() => missing_tool(host, hook),
        _ => missing_subject(host, hook),
    }
}

/// The tools of Claude Code that hooks can see under this host.
pub fn tools(host: &Host) -> impl Iterator<Item = &'static str> {
    host.tools.iter().flat_map(|tool| tool.becomes()).copied()
}

fn selects(hook: &Hook, subject: &str) -> bool {
    hook.matcher.test(subject).unwrap_or(true)
}

fn missing_tool(host: &Host, hook: &Hook) -> Option<String> {
    // Claude Code's tools are capitalised. Any other name may be an MCP server's or the host's own.
    let is_claudes = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase());
    let is_missing = |name: &str| {
        is_claudes(name)
            && !tools(host).any(|tool| tool == name || (name, tool) == ("Task", "Agent"))
    };
    let ruled = hook.handler.rule.as_ref().and_then(|rule| rule.parts()).map(|(tool, _)| tool);
    let matcher = hook.matcher.as_str();
    let mut words =
        matcher.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let misses_all = hook.matcher.kind() != MatcherKind::All
        && words.all(is_claudes)
        && !tools(host).any(|tool| selects(hook, tool));
    let missing = ruled.filter(|tool| is_missing(tool)).or(misses_all.then_some(matcher))?;
    Some(format!("{} has no tool like `{missing}`", host.title))
}

fn missing_subject(host: &Host, hook: &Hook) -> Option<String> {
    let field = hook.event.spec().subject?.field;
    let subjects = host.routes_to(hook.event).flat_map(|route| route.subjects);
    let mut values: Vec<_> = subjects.map(|(_, ours)| *ours).collect();
    values.dedup();
    let is_missed = !values.is_empty() && !values.iter().any(|value| selects(hook, value));
    is_missed
        .then(|| format!("under {} its `{field}` can only be {}", host.title, values.join(" or ")))
}

/// Where a host leaves out an MCP tool's server, takes it from a matcher that names
/// that very tool. Otherwise a hook for `mcp__db__drop_table` would miss the call.
pub fn name_mcp_server(occurrence: &mut Occurrence, config: &GatedConfig) {
    let Some([part]) = occurrence.call.as_mut().map(|call| &mut *call.parts) else { return };
    let unnamed = mcp_name(UNKNOWN_SERVER, "");
    let Some(tool) = part.tool.strip_prefix(&unnamed) else { return };
    for hook in config.hooks().filter(|hook| hook.event == occurrence.event) {
        for after_prefix in hook.matcher.as_str().split("mcp__").skip(1) {
            let Some((server, _)) = after_prefix.split_once("__") else { continue };
            let named = mcp_name(server, tool);
            // A matcher for all of a server's tools says nothing of whose this one is.
            if selects(hook, &named) && !selects(hook, &mcp_name(server, "-")) {
                part.tool = named;
                return;
            }
        }
    }
}
