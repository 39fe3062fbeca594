//! A hook reads a field that its input does not have.

use std::collections::HashSet;
use std::sync::Arc;

use hookwright_engine::config::Hook;
use hookwright_engine::event::COMMON_FIELDS;
use hookwright_shell::lists;

use crate::code::{Code, FieldRead};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{closest, fold, quoted};
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "missing-field",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A hook reads a field that its input does not have.",
    explanation: "\
        The value is always null, so a guard that tests it never refuses. A tool's arguments are \
        under `tool_input`, and each event has its own fields. A field is not reported if the \
        code falls back on one that exists.",
    fix: None,
    check: Check::Code(check),
};

/// Fields that real inputs have beyond the event table's.
const ALSO_SENT: &str = "hook_event_name seconds_since_last_response context_tokens prompt_cache_likely_expired estimated_cache_write_usd";
/// Names that people guess at, without case or punctuation, and the real ones.
const GUESSES: [(&str, &str); 10] = [
    ("tool name", "tool_name"),
    ("input args arguments params parameters toolargs", "tool_input"),
    ("output result response tooloutput toolresult", "tool_response"),
    ("toolresults tools", "tool_calls"),
    ("userprompt message usermessage text content", "prompt"),
    ("event eventname hookevent hooktype", "hook_event_name"),
    ("path file filename", "file_path"),
    ("cmd", "command"),
    ("content", "new_string"),
    ("newstring", "content"),
];

fn check(code: &Code, report: &mut Report<'_>) {
    let (events, hooks) =
        (code.events(|wiring| wiring.gets_input), code.hooks(|wiring| wiring.gets_input));
    let Some(event) = events.first().filter(|_| !code.facts.fields.is_empty()) else { return };
    let own = events.iter().flat_map(|event| event.spec().fields).map(|it| it.field.name);
    let top = Vec::from_iter(
        own.chain(COMMON_FIELDS.iter().map(|it| it.name)).chain(ALSO_SENT.split(' ')),
    );
    let arguments = arguments(&hooks);
    let absent = |read: &FieldRead| match read.path.as_slice() {
        [key, ..] if !top.contains(&key.as_str()) => Some(0),
        [first, key, ..]
            if first == "tool_input"
                && arguments.as_ref().is_some_and(|known| !known.contains(&key.as_str())) =>
        {
            Some(1)
        }
        _ => None,
    };
    let present = Vec::from_iter(code.facts.fields.iter().filter(|read| absent(read).is_none()));
    let used: HashSet<_> = present.iter().flat_map(|read| &read.path).map(String::as_str).collect();
    let mut seen = HashSet::new();
    for (read, depth) in code.facts.fields.iter().filter_map(|read| Some((read, absent(read)?))) {
        let key = read.path[depth].as_str();
        let known = if depth == 0 { &top } else { arguments.as_ref().unwrap_or(&top) };
        let meant = meant(key, known);
        // A script that serves several tools or events reads what each of them has.
        let is_general =
            depth == 1 && (used.contains("tool_name") || known.iter().any(|it| used.contains(it)));
        if !seen.insert(key)
            || is_general
            || used.contains(key)
            || meant.is_some_and(|it| used.contains(it))
            || has_fallback(code, read, &present)
        {
            continue;
        }
        let help = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if depth == 0
                && top.contains(&"tool_input")
                && lists("command file_path content", key) =>
            {
                format!("read `tool_input.{key}`")
            }
            None => format!(
                "it has: {}",
                known[..known.len() - if depth == 0 { ALSO_SENT.split(' ').count() } else { 0 }]
                    .join(", ")
            ),
        };
        let owner = if depth == 0 {
            format!("the input of {event}")
        } else {
            "this tool's `tool_input`".into()
        };
        report.add(
            code.at(&read.span),
            format!("{owner} has no {}, so this is always null", quoted(key)),
            help,
        );
    }
}

/// The keys that `tool_input` can have, if all the hooks' tools are known.
fn arguments(hooks: &[Arc<Hook>]) -> Option<Vec<&'static str>> {
    let mut keys = Vec::new();
    for hook in hooks {
        for tool in tools::listed(hook).filter(|_| hook.event.spec().is_tool_event())? {
            keys.extend(tools::arguments(tool)?.split(' '));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    Some(keys)
}

fn meant<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let mut guesses = GUESSES.iter().filter(|(names, _)| lists(names, &fold(key)));
    closest(key, known.iter().copied())
        .or_else(|| guesses.find_map(|(_, real)| known.iter().copied().find(|it| it == real)))
}

/// Whether a field that exists is read as an alternative to this one.
fn has_fallback(code: &Code, read: &FieldRead, present: &[&FieldRead]) -> bool {
    const NEAR: usize = 80;
    let is_alternative = |other: &&FieldRead| {
        let between = other.span.end.min(read.span.end)..other.span.start.max(read.span.start);
        let text = code.excerpt.slice(&between);
        let is_joined = other.span == read.span
            || ["//", " or ", "||", "??"].iter().any(|it| text.contains(it))
                && !text.contains('\n');
        between.len() < NEAR && is_joined && !read.path.starts_with(&other.path)
    };
    present.iter().any(is_alternative)
}
