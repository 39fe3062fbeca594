//! A key that looks as if it does something is ignored.

use std::collections::HashSet;

use hookwright_code::shell::lists;
use hookwright_engine::Event;
use hookwright_engine::config::{Format, GROUP_FIELDS, HandlerType, Member, Node};

use crate::excerpt::json_string;
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::{closest, fold, is_remark, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-key",
    category: Category::Loading,
    severity: Severity::Warning,
    summary: "A key that looks as if it does something is ignored.",
    explanation: "\
        Claude Code ignores keys that it does not know. A misspelt `matcher` makes a hook run on \
        everything, and `if` or `timeout` count only on a handler, not on its group. Keys that \
        merely describe a hook, such as `description` or `id`, are not reported.",
    fix: Some("corrects a misspelt key"),
    check: Check::File(check),
};

/// Keys that other tools have, and what to write here.
const FOREIGN: [(&str, &str); 6] = [
    ("background runinbackground", "write \"async\": true on the handler"),
    (
        "condition conditions when filter pattern patterns files filepattern paths glob",
        "use a handler's `if`, as in \"Edit(*.ts)\"",
    ),
    ("tool tools toolname match matches", "name the tools in the group's `matcher`"),
    ("timeoutms timeoutsec timeoutseconds", "write `timeout` on the handler, in seconds"),
    ("env environment", "set variables in the command, or in the settings' `env`"),
    ("cwd workingdirectory", "start the command with `cd`"),
];

/// The keys of a group or a handler.
struct Level {
    known: Vec<&'static str>,
    /// The keys of the level above or below, and what to do about one of them here.
    elsewhere: (Vec<&'static str>, &'static str),
}

/// What is wrong with an unknown key.
enum Slip {
    Misspelt(&'static str),
    /// It has no effect here, and this is the help.
    Ignored(&'static str),
}

fn check(file: &File, report: &mut Report<'_>) {
    let of_group = Level {
        known: GROUP_FIELDS.iter().map(|field| field.name).collect(),
        elsewhere: (handler_keys(&[HandlerType::Command]), "move it into each handler"),
    };
    for group in file.groups().filter(|group| group.get("hooks").is_some()) {
        check_object(file, group, |member| of_group.slip(member), report);
    }
    for kind in HandlerType::CONFIGURABLE {
        let elsewhere = (vec!["matcher"], "move it up into the group");
        let level = Level { known: handler_keys(&[kind]), elsewhere };
        let is_kind = |it: &&Node| it.get("type").and_then(Node::as_str) == Some(kind.name());
        for handler in file.handlers().filter(is_kind) {
            check_object(file, handler, |member| level.slip(member), report);
        }
    }
    if let (Some(root), Format::Settings | Format::PluginHooks) =
        (&file.source.root, file.source.format)
    {
        check_object(file, root, misspelt_hooks, report);
    }
}

fn handler_keys(kinds: &[HandlerType]) -> Vec<&'static str> {
    let fields = kinds.iter().flat_map(|kind| kind.fields()).chain(HandlerType::COMMON_FIELDS);
    fields.map(|field| field.name).chain(["type"]).collect()
}

impl Level {
    fn slip(&self, member: &Member) -> Option<Slip> {
        let key = member.key.as_str();
        if self.known.contains(&key) || is_remark(key) || lists("type continueOnBlock", key) {
            return None;
        }
        let foreign = FOREIGN.iter().find(|(keys, _)| lists(keys, &fold(key)));
        let help = match (key, member.value.as_bool(), foreign) {
            ("enabled", Some(false), _) | ("disabled", Some(true), _) => {
                "the hook runs all the same; remove it to switch it off"
            }
            // It asks for nothing.
            (_, Some(false), _) => return None,
            _ if self.elsewhere.0.contains(&key) => self.elsewhere.1,
            (.., Some((_, help))) => help,
            _ => match closest(key, self.known.iter().copied()) {
                Some(meant) => return Some(Slip::Misspelt(meant)),
                None if handler_keys(&HandlerType::CONFIGURABLE).contains(&key) => {
                    "it belongs to another type of handler"
                }
                None => return None,
            },
        };
        Some(Slip::Ignored(help))
    }
}

/// Judges a top-level key.
fn misspelt_hooks(Member { key, value, .. }: &Member) -> Option<Slip> {
    let meant = closest(key, ["hooks"]).filter(|meant| meant != key)?;
    let holds_events = value.written_members().iter().any(|it| it.key.parse::<Event>().is_ok());
    holds_events.then_some(Slip::Misspelt(meant))
}

fn check_object(
    file: &File,
    object: &Node,
    judge: impl Fn(&Member) -> Option<Slip>,
    report: &mut Report<'_>,
) {
    let members = object.written_members();
    let mut taken: HashSet<_> = members.iter().map(|member| member.key.as_str()).collect();
    for member in members {
        let Some(slip) = judge(member) else { continue };
        let (place, key) = (file.at(&member.key_span), quoted(&member.key));
        match slip {
            Slip::Ignored(help) => {
                report.add(place, format!("Claude Code ignores {key} here"), help)
            }
            Slip::Misspelt(meant) => {
                let fix = rename(file, member, meant).filter(|_| taken.insert(meant));
                let message = format!("Claude Code ignores the unknown key {key}");
                report.add(place, message, format!("did you mean `{meant}`?")).fix(fix)
            }
        };
    }
}

fn rename(file: &File, member: &Member, meant: &str) -> Option<Fix> {
    // Under its right name, a value of the wrong type could cost the whole file.
    let fits = match meant {
        "timeout" => member.value.as_f64().is_some_and(|seconds| seconds > 0.0),
        "hooks" => true,
        "matcher" | "command" | "statusMessage" => member.value.as_str().is_some(),
        _ => false,
    };
    let renamed = if file.is_json() { json_string(meant) } else { meant.to_owned() };
    fits.then(|| Fix::replace(member.key_span.clone(), renamed))
}
