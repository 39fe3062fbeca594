//! A hook reads a field that its input does not have.

use std::collections::HashSet;

use hookwright_code::script::Language;
use hookwright_engine::event::COMMON_FIELDS;

use crate::code::{Code, FieldRead, Use};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{closest, fold, quoted};
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "missing-field",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "A hook reads a field that its input does not have.",
    explanation: "\
        The value is always null, so a guard that tests it never refuses. A tool's arguments are \
        under `tool_input`, and each event and each tool has its own fields. The result of a \
        Bash call has no exit code: a command that fails gives PostToolUseFailure instead. A \
        field is not reported if the code falls back on one that exists.",
    fix: None,
    checks: &[Check::Code(check), Check::Code(check_edits)],
};

/// Fields that real inputs have beyond the event table's.
const ALSO_SENT: &[&str] = &[
    "hook_event_name",
    "seconds_since_last_response",
    "context_tokens",
    "prompt_cache_likely_expired",
    "estimated_cache_write_usd",
    // Scripts tell Codex from Claude Code by it.
    "turn_id",
];

/// The real keys that people may mean by a name, which has no case or punctuation.
fn guesses(name: &str) -> &'static [&'static str] {
    match name {
        "tool" | "name" => &["tool_name"],
        "input" | "args" | "arguments" | "params" | "parameters" | "toolargs" => &["tool_input"],
        "output" | "result" | "response" | "tooloutput" | "toolresult" => {
            &["tool_response", "last_assistant_message", "stdout"]
        }
        "toolresults" | "tools" => &["tool_calls"],
        "userprompt" | "message" | "usermessage" | "text" => &["prompt"],
        "content" => &["prompt", "new_string"],
        "event" | "eventname" | "hookevent" | "hooktype" => &["hook_event_name"],
        "transcript" | "messages" | "conversation" => &["transcript_path"],
        "subagenttype" | "agentname" => &["agent_type"],
        "path" | "file" | "filename" => &["file_path"],
        "cmd" => &["command"],
        "newstring" => &["content"],
        _ => &[],
    }
}

/// The keys that the input can have, for the hooks that get to one read.
struct Keys {
    /// At the top, as the event table has them.
    top: Vec<&'static str>,
    /// In `tool_input`, if all the tools are known.
    arguments: Option<Vec<&'static str>>,
    is_only_bash: bool,
}

/// A key that is read, and is not there.
struct Absent<'a> {
    key: &'a str,
    /// The object that it is read from, unless that is the input itself.
    owner: Option<&'a str>,
    /// The keys that are there.
    present: Vec<&'static str>,
}

fn check(code: &Code, report: &mut Report<'_>) {
    let reads = &code.facts.fields;
    let mut seen = HashSet::new();
    for read in reads.iter().filter(|read| seen.insert(&read.path)) {
        let uses = code.uses_at(read.step, |wiring| wiring.gets_input);
        let Some(event) = uses.first().map(|own| own.event()) else { continue };
        let keys = Keys::of(&uses);
        let Some(absent) = keys.absent(read) else { continue };
        // The first key of a path has been read on its own too, unless jq reads the path whole.
        let is_repeat = absent.owner.is_none()
            && read.path.len() > 1
            && reads.iter().any(|other| other.path == read.path[..1]);
        let present: Vec<&FieldRead> =
            reads.iter().filter(|other| keys.absent(other).is_none()).collect();
        if is_repeat
            || is_provided_for(&absent, &present, code)
            || has_fallback(code, read, &present)
        {
            continue;
        }
        let owner = match absent.owner {
            Some(owner) => format!("this tool's `{owner}`"),
            None => format!("the input of {event}"),
        };
        let message = format!("{owner} has no {}, so this is always null", quoted(absent.key));
        report.add(code.at(&read.span), message, keys.help(&absent));
    }
}

impl Keys {
    fn of(uses: &[&Use]) -> Self {
        let own = uses.iter().flat_map(|own| own.event().spec().fields).map(|field| &field.field);
        let mut top: Vec<&str> = Vec::new();
        for field in own.chain(COMMON_FIELDS) {
            if !top.contains(&field.name) {
                top.push(field.name);
            }
        }
        let listed = tools::listed_by_all(uses.iter().map(|own| &*own.hook));
        let known: Option<Vec<_>> = listed
            .as_ref()
            .and_then(|listed| listed.iter().map(|tool| tools::arguments(tool)).collect());
        let arguments = known.map(|known| {
            let mut keys = known.concat();
            keys.sort_unstable();
            keys.dedup();
            keys
        });
        Self { top, arguments, is_only_bash: listed.is_some_and(|listed| listed == ["Bash"]) }
    }

    fn absent<'a>(&self, read: &'a FieldRead) -> Option<Absent<'a>> {
        let first = read.path.first()?.as_str();
        if !self.top.contains(&first) && !ALSO_SENT.contains(&first) {
            return Some(Absent { key: first, owner: None, present: self.top.clone() });
        }
        let key = read.path.get(1)?.as_str();
        let present = match first {
            "tool_input" => self.arguments.clone().filter(|known| !known.contains(&key))?,
            // Results gain fields with each release, so only the usual guesses count.
            "tool_response"
                if is_exit_code(key)
                    || self.is_only_bash && matches!(key, "output" | "result" | "success") =>
            {
                vec!["stdout", "stderr", "interrupted"]
            }
            _ => return None,
        };
        Some(Absent { key, owner: Some(first), present })
    }

    fn help(&self, absent: &Absent<'_>) -> String {
        let is_argument = self.top.contains(&"tool_input")
            && matches!(absent.key, "command" | "file_path" | "content");
        match absent.meant() {
            _ if is_exit_code(absent.key) => {
                "PostToolUse runs only after a success; for failures, use PostToolUseFailure".into()
            }
            Some(meant) => format!("did you mean `{meant}`?"),
            None if is_argument && absent.owner.is_none() => {
                format!("read `tool_input.{}`", absent.key)
            }
            None => format!("it has: {}", absent.present.join(", ")),
        }
    }
}

fn is_exit_code(key: &str) -> bool {
    matches!(&*fold(key), "exitcode" | "returncode" | "exitstatus")
}

impl Absent<'_> {
    fn meant(&self) -> Option<&'static str> {
        let also = if self.owner.is_none() { ALSO_SENT } else { &[] };
        let known = || self.present.iter().chain(also).copied();
        let guess = || {
            guesses(&fold(self.key)).iter().copied().find(|real| known().any(|key| key == *real))
        };
        closest(self.key, known()).or_else(guess)
    }
}

/// Whether the code also reads the right key, or adds this one itself.
fn is_provided_for(absent: &Absent<'_>, present: &[&FieldRead], code: &Code) -> bool {
    let reads = |key: &str| present.iter().any(|read| read.path.iter().any(|own| own == key));
    // A script that serves several tools reads what each of them has.
    let serves_several = absent.owner == Some("tool_input")
        && (reads("tool_name") && tools::has_argument(absent.key)
            || absent.present.iter().any(|key| reads(key)));
    let is_added = code.language != Language::Shell && code.facts.defined.contains(absent.key);
    reads(absent.key) || absent.meant().is_some_and(reads) || serves_several || is_added
}

/// Whether a field that exists is read as an alternative to this one.
fn has_fallback(code: &Code, read: &FieldRead, present: &[&FieldRead]) -> bool {
    /// How many bytes may lie between the two.
    const NEAR: usize = 80;
    present.iter().any(|other| {
        let between = other.span.end.min(read.span.end)..other.span.start.max(read.span.start);
        if between.len() >= NEAR || read.path.starts_with(&other.path) {
            return false;
        }
        let text = code.excerpt.slice(&between);
        let is_joined =
            ["//", " or ", "||", "??", ".get("].iter().any(|operator| text.contains(operator));
        other.span == read.span || is_joined && !text.contains('\n')
    })
}

/// Looks for a hook on both Write and Edit that reads the new text of only one.
fn check_edits(code: &Code, report: &mut Report<'_>) {
    for (key, tool, other) in
        [("content", "Edit", "new_string"), ("new_string", "Write", "content")]
    {
        let Some(read) = code.facts.fields.iter().find(|read| read.path == ["tool_input", key])
        else {
            continue;
        };
        let uses = code.uses_at(read.step, |wiring| wiring.gets_input);
        let listed = tools::listed_by_all(uses.iter().map(|own| &*own.hook)).unwrap_or_default();
        let reads_other = code.text().contains(other)
            || code.facts.fields.iter().any(|read| read.path == ["tool_name"]);
        if listed.contains(&"Edit") && listed.contains(&"Write") && !reads_other {
            let message = format!(
                "the `tool_input` of {tool} has no `{key}`, so the hook does not see what that tool writes"
            );
            report.add(code.at(&read.span), message, format!("read `{other}` too"));
        }
    }
}
