//! A hook reads a field that its input does not have.

use std::collections::HashSet;
use std::sync::Arc;

use hookwright_code::shell::lists;
use hookwright_engine::config::Hook;
use hookwright_engine::event::COMMON_FIELDS;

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
const ALSO_SENT: &str = "hook_event_name seconds_since_last_response context_tokens \
    prompt_cache_likely_expired estimated_cache_write_usd";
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

/// The keys that the input of a piece of code can have.
struct Keys {
    /// At the top, as the event table has them.
    top: Vec<&'static str>,
    /// In `tool_input`, if all the tools are known.
    arguments: Option<Vec<&'static str>>,
}

/// A key that is read, and is not there.
struct Absent<'a> {
    key: &'a str,
    /// The keys that are there, if it is read from `tool_input`.
    among_arguments: Option<&'a [&'static str]>,
}

fn check(code: &Code, report: &mut Report<'_>) {
    let events = code.events(|wiring| wiring.gets_input);
    let Some(event) = events.first().filter(|_| !code.facts.fields.is_empty()) else { return };
    let own = events.iter().flat_map(|event| event.spec().fields).map(|it| &it.field);
    let keys = Keys {
        top: own.chain(COMMON_FIELDS).map(|field| field.name).collect(),
        arguments: arguments(&code.hooks(|wiring| wiring.gets_input)),
    };
    let reads = &code.facts.fields;
    let present = Vec::from_iter(reads.iter().filter(|read| keys.absent(read).is_none()));
    let used: HashSet<_> = present.iter().flat_map(|read| &read.path).map(String::as_str).collect();
    let mut seen = HashSet::new();
    for read in reads {
        let Some(absent) = keys.absent(read).filter(|it| seen.insert(it.key)) else { continue };
        if keys.is_provided_for(&absent, &used) || has_fallback(code, read, &present) {
            continue;
        }
        let owner = match absent.among_arguments {
            Some(_) => "this tool's `tool_input`".into(),
            None => format!("the input of {event}"),
        };
        let message = format!("{owner} has no {}, so this is always null", quoted(absent.key));
        report.add(code.at(&read.span), message, keys.help(&absent));
    }
}

impl Keys {
    fn all_at_top(&self) -> impl Iterator<Item = &'static str> {
        self.top.iter().copied().chain(ALSO_SENT.split(' '))
    }

    fn absent<'a>(&'a self, read: &'a FieldRead) -> Option<Absent<'a>> {
        match (read.path.as_slice(), self.arguments.as_deref()) {
            ([key, ..], _) if !self.all_at_top().any(|known| known == key) => {
                Some(Absent { key, among_arguments: None })
            }
            ([first, key, ..], Some(known))
                if first == "tool_input" && !known.contains(&&**key) =>
            {
                Some(Absent { key, among_arguments: Some(known) })
            }
            _ => None,
        }
    }

    fn meant(&self, absent: &Absent<'_>) -> Option<&'static str> {
        let known = absent.among_arguments.map_or_else(|| self.all_at_top().collect(), Vec::from);
        let guesses = GUESSES.iter().filter(|(names, _)| lists(names, &fold(absent.key)));
        closest(absent.key, known.iter().copied())
            .or_else(|| guesses.map(|(_, real)| *real).find(|real| known.contains(real)))
    }

    /// Whether the code also reads the right key, given the real ones that it has `used`.
    fn is_provided_for(&self, absent: &Absent<'_>, used: &HashSet<&str>) -> bool {
        // A script that serves several tools reads what each of them has.
        let serves_several =
            |known: &[&str]| used.contains("tool_name") || known.iter().any(|it| used.contains(it));
        used.contains(absent.key)
            || self.meant(absent).is_some_and(|meant| used.contains(meant))
            || absent.among_arguments.is_some_and(serves_several)
    }

    fn help(&self, absent: &Absent<'_>) -> String {
        let is_argument =
            self.top.contains(&"tool_input") && lists("command file_path content", absent.key);
        match (self.meant(absent), absent.among_arguments) {
            (Some(meant), _) => format!("did you mean `{meant}`?"),
            (None, None) if is_argument => format!("read `tool_input.{}`", absent.key),
            (None, known) => format!("it has: {}", known.unwrap_or(&self.top).join(", ")),
        }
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

/// Whether a field that exists is read as an alternative to this one.
fn has_fallback(code: &Code, read: &FieldRead, present: &[&FieldRead]) -> bool {
    /// How many bytes may lie between the two.
    const NEAR: usize = 80;
    let is_alternative = |other: &&FieldRead| {
        let between = other.span.end.min(read.span.end)..other.span.start.max(read.span.start);
        let is_joined = || {
            let text = code.excerpt.slice(&between);
            ["//", " or ", "||", "??"].iter().any(|it| text.contains(it)) && !text.contains('\n')
        };
        between.len() < NEAR
            && !read.path.starts_with(&other.path)
            && (other.span == read.span || is_joined())
    };
    present.iter().any(is_alternative)
}
