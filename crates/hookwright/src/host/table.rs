//! Generates the table of events and abilities in `docs/hosts.md`.

#[path = "../../tests/cli/docs.rs"]
mod docs;

use std::collections::BTreeSet;

use hookwright_engine::Event;

use super::{Can, HOSTS, Host, Route};

const PAGE: &str = "docs/hosts.md";
const START: &str = "<!-- generated from the code: begin -->\n";
const END: &str = "<!-- generated from the code: end -->\n";

const ABILITIES: [(Can, &str); 8] = [
    (Can::Block, "block"),
    (Can::Ask, "ask"),
    (Can::Allow, "allow"),
    (Can::Rewrite, "rewrite"),
    (Can::Context, "context"),
    (Can::Replace, "replace"),
    (Can::ReplaceMcp, "replace (MCP only)"),
    (Can::Halt, "halt"),
];

/// The version of each host that the bridge has run in, and the events that did not come up there.
const SEEN: [(&str, &str, &[Event]); 4] = [
    ("codex", "0.177.4", &[Event::Interrupt]),
    ("gemini", "0.72.0", &[Event::PreCompact, Event::Notification]),
    ("copilot", "1.0.102", &[Event::PreCompact, Event::Notification]),
    ("opencode", "1.19.5", &[Event::PreCompact, Event::PostCompact]),
];

fn seen(host: &Host) -> Option<(&'static str, &'static [Event])> {
    SEEN.iter()
        .find(|(name, ..)| *name == host.name)
        .map(|(_, version, unseen)| (*version, *unseen))
}

fn row(heading: &str, cell: impl Fn(&Host) -> Vec<String>) -> String {
    let cells =
        HOSTS.map(cell).map(|lines| if lines.is_empty() { "–".into() } else { lines.join("<br>") });
    format!("| {heading} | {} |\n", cells.join(" | "))
}

fn describe(host: &Host, route: &Route, event: Event) -> String {
    let applies = |can: Can| match can {
        Can::Replace | Can::ReplaceMcp => event.spec().replies_with("updatedToolOutput"),
        Can::Halt => event.spec().halts || event == Event::PermissionRequest,
        _ => true,
    };
    let abilities = ABILITIES.iter().filter(|(can, _)| route.can(*can) && applies(*can));
    let abilities = Vec::from_iter(abilities.map(|(_, word)| *word)).join(", ");
    let mark =
        if seen(host).is_some_and(|(_, unseen)| !unseen.contains(&event)) { "" } else { "†" };
    format!("`{}`{mark} {abilities}", route.name).trim_end().into()
}

fn table() -> String {
    let mut table = row("Claude Code", |host| {
        let basis = seen(host).map_or("(docs only)", |(version, _)| version);
        vec![format!("{} {basis}", host.title)]
    });
    table += &row("---", |_| vec!["---".into()]);
    for event in Event::ALL {
        if HOSTS.iter().any(|host| host.routes_to(event).next().is_some()) {
            table += &row(event.name(), |host| {
                host.routes_to(event).map(|route| describe(host, route, event)).collect()
            });
        }
    }
    let tools: BTreeSet<_> = HOSTS.into_iter().flat_map(super::reach::tools).collect();
    for name in tools {
        table += &row(&format!("Tool `{name}`"), |host| {
            let own = host.tools.iter().filter(|tool| tool.becomes().contains(&name));
            own.map(|tool| format!("`{}`", tool.name)).collect()
        });
    }
    table
}

#[test]
fn the_table_in_the_docs_is_current() {
    let page = std::fs::read_to_string(docs::repository(PAGE)).unwrap();
    let before = page.split_once(START).unwrap().0;
    let after = page.split_once(END).unwrap().1;
    docs::assert_current(PAGE, &format!("{before}{START}\n{}\n{END}{after}", table()));
}
