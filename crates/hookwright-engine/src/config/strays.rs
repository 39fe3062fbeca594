//! Finds hooks that are written where they never run.
//!
//! Claude Code searches most of a file for what may be meant as a guard, and would rather drop the
//! file than lose one. How far it looks was tried in Claude Code 2.1.358.

use super::{Fault, Member, Node, Problem};
use crate::event::Event;

/// How many levels below a key are searched.
const DEPTH: usize = 3;

/// The keys that are not searched, since the names under them are the user's own.
const UNSEARCHED: [&str; 8] = [
    "env",
    "mcpServers",
    "managedMcpServers",
    "lspServers",
    "pluginConfigs",
    "enabledPlugins",
    "extraKnownMarketplaces",
    "additionalMarketplaces",
];

/// What counts as a stray.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    /// A guarding event.
    Guards,
    /// That, or a group that is under no event.
    GuardsAndGroups,
}

/// Whether Claude Code would rather reject a file than lose one of this event's hooks.
pub(super) fn guards(event: Event) -> bool {
    matches!(event, Event::PreToolUse | Event::PermissionRequest)
}

/// The events among the keys of an object that should have none.
pub(super) fn misplaced_events(object: &Node) -> Vec<Problem> {
    let mut problems = Vec::new();
    for member in object.written_members() {
        let Some(event) = event_named(member) else { continue };
        let is_list = member.value.is_list();
        let is_empty = member.value.is_null() || is_list && member.value.items().is_empty();
        let drops_file = guards(event) && !is_empty;
        if drops_file || is_list {
            let fault = Fault::MisplacedEvent(event);
            problems.push(Problem { span: member.key_span.clone(), fault, drops_file });
        }
    }
    problems
}

/// The guarding events among the keys of an object that should have none.
pub(super) fn misplaced_guards(object: &Node) -> impl Iterator<Item = Problem> {
    misplaced_events(object).into_iter().filter(|problem| problem.drops_file)
}

/// The object as a group that is under no event, if it looks like one.
pub(super) fn group(object: &Node) -> Option<Problem> {
    let Member { key_span, value, .. } = object.get_member("hooks")?;
    let is_handler = value.get("type").is_some_and(|kind| kind.as_str().is_some());
    let has_events = object.written_members().iter().any(|member| event_named(member).is_some());
    let is_group = object.get("matcher").is_some() || !has_events;
    (is_group && (is_handler || !value.items().is_empty()))
        .then(|| Problem::fatal(key_span.clone(), Fault::StrayGroup))
}

/// The strays in the value of a key that holds no hooks, such as a `disabledHooks`.
pub(super) fn under(member: &Member, sought: Sought) -> Vec<Problem> {
    let mut found = Vec::new();
    search_member(member, sought, DEPTH, &mut found);
    found
}

fn search_member(member: &Member, sought: Sought, depth: usize, found: &mut Vec<Problem>) {
    let is_collection = member.value.is_object() || member.value.is_list();
    if is_collection && !UNSEARCHED.contains(&member.key.as_str()) {
        let sought = if event_named(member).is_some() { Sought::Guards } else { sought };
        search(&member.value, sought, depth, found);
    }
}

fn search(value: &Node, sought: Sought, depth: usize, found: &mut Vec<Problem>) {
    found.extend(misplaced_guards(value));
    if sought == Sought::GuardsAndGroups {
        found.extend(group(value));
    }
    let Some(depth) = depth.checked_sub(1) else { return };
    for member in value.written_members() {
        search_member(member, sought, depth, found);
    }
    for item in value.items() {
        search(item, sought, depth, found);
    }
}

fn event_named(member: &Member) -> Option<Event> {
    // Most keys start in lower case, and no event does.
    if !member.key.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    Event::ALL.into_iter().find(|event| event.name() == member.key)
}
