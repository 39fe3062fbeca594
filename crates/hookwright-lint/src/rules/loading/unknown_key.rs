//! A key that looks as if it does something is ignored.

use std::collections::HashSet;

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
    checks: &[Check::File(check)],
};

/// What to write for a key that other tools have. It is given without case or punctuation.
fn instead_of(key: &str) -> Option<&'static str> {
    Some(match key {
        "background" | "runinbackground" => "write \"async\": true on the handler",
        "condition" | "conditions" | "when" | "filter" | "pattern" | "patterns" | "files"
        | "filepattern" | "paths" | "glob" => "use a handler's `if`, as in \"Edit(*.ts)\"",
        "tool" | "tools" | "toolname" | "match" | "matches" => {
            "name the tools in the group's `matcher`"
        }
        "timeoutms" | "timeoutsec" | "timeoutseconds" => {
            "write `timeout` on the handler, in seconds"
        }
        "env" | "environment" => "set variables in the command, or in the settings' `env`",
        "cwd" | "workingdirectory" => "start the command with `cd`",
        "blocking" | "failonerror" => {
            "write \"onFailure\": \"block\" on the handler, or exit with 2"
        }
        _ => return None,
    })
}

/// The keys of a group or a handler.
struct Level {
    known: Vec<&'static str>,
    /// The keys of the level above or below.
    elsewhere: Vec<&'static str>,
    /// What to do about one of those here.
    move_help: &'static str,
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
        elsewhere: handler_keys(&[HandlerType::Command]),
        move_help: "move it into each handler",
    };
    for group in file.groups().filter(|group| group.get("hooks").is_some()) {
        check_object(file, group, |member| of_group.slip(member), report);
    }
    for kind in HandlerType::CONFIGURABLE {
        let level = Level {
            known: handler_keys(&[kind]),
            elsewhere: vec!["matcher"],
            move_help: "move it up into the group",
        };
        let is_kind =
            |handler: &&Node| handler.get("type").and_then(Node::as_str) == Some(kind.name());
        for handler in file.handlers().filter(is_kind) {
            check_object(file, handler, |member| level.slip(member), report);
        }
    }
    if let Some(root) = &file.source.root
        && matches!(file.source.format, Format::Settings | Format::PluginHooks)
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
        if self.known.contains(&key) || is_remark(key) || matches!(key, "type" | "continueOnBlock")
        {
            return None;
        }
        match (key, member.value.as_bool()) {
            ("enabled", Some(false)) | ("disabled", Some(true)) => {
                return Some(Slip::Ignored(
                    "the hook runs all the same; remove it to switch it off",
                ));
            }
            // An option that is off asks for nothing.
            (_, Some(false)) => return None,
            _ => {}
        }
        if self.elsewhere.contains(&key) {
            Some(Slip::Ignored(self.move_help))
        } else if let Some(help) = instead_of(&fold(key)) {
            Some(Slip::Ignored(help))
        } else if let Some(meant) = closest(key, self.known.iter().copied()) {
            Some(Slip::Misspelt(meant))
        } else if handler_keys(&HandlerType::CONFIGURABLE).contains(&key) {
            Some(Slip::Ignored("it belongs to another type of handler"))
        } else {
            None
        }
    }
}

/// Judges a top-level key.
fn misspelt_hooks(Member { key, value, .. }: &Member) -> Option<Slip> {
    let meant = closest(key, ["hooks"]).filter(|meant| meant != key)?;
    let holds_events =
        value.written_members().iter().any(|member| member.key.parse::<Event>().is_ok());
    holds_events.then_some(Slip::Misspelt(meant))
}

fn check_object(
    file: &File,
    object: &Node,
    judge: impl Fn(&Member) -> Option<Slip>,
    report: &mut Report<'_>,
) {
    let members = object.written_members();
    let mut taken: HashSet<&str> = members.iter().map(|member| member.key.as_str()).collect();
    for member in members {
        let Some(slip) = judge(member) else { continue };
        let place = file.at(&member.key_span);
        let key = quoted(&member.key);
        match slip {
            Slip::Ignored(help) => {
                report.add(place, format!("Claude Code ignores {key} here"), help);
            }
            Slip::Misspelt(meant) => {
                let message = format!("Claude Code ignores the unknown key {key}");
                let draft = report.add(place, message, format!("did you mean `{meant}`?"));
                if taken.insert(meant) {
                    draft.fix(rename(file, member, meant));
                }
            }
        }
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
