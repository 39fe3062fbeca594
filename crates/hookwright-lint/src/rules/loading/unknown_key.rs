//! A key that looks as if it does something is ignored.

use hookwright_engine::Event;
use hookwright_engine::config::{Format, GROUP_FIELDS, HandlerType, Member, Node};
use hookwright_shell::lists;

use crate::excerpt::json_string;
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::{closest, fold, quoted};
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

fn check(file: &File, report: &mut Report<'_>) {
    let of_group = GROUP_FIELDS.iter().map(|field| field.name).collect::<Vec<_>>();
    let of_any_handler = handler_keys(&[HandlerType::Command]);
    for group in file.groups().filter(|group| group.get("hooks").is_some()) {
        check_object(
            file,
            group,
            &of_group,
            (&of_any_handler, "move it into each handler"),
            report,
        );
        for handler in group.get("hooks").map_or(&[][..], Node::items) {
            let written = handler.get("type").and_then(Node::as_str);
            let Some(kind) =
                HandlerType::CONFIGURABLE.into_iter().find(|it| Some(it.name()) == written)
            else {
                continue;
            };
            check_object(
                file,
                handler,
                &handler_keys(&[kind]),
                (&["matcher"], "move it up into the group"),
                report,
            );
        }
    }
    if let (Some(root), Format::Settings | Format::PluginHooks) =
        (&file.source.root, file.source.format)
    {
        let holds_events = |member: &&Member| {
            member.value.written_members().iter().any(|it| it.key.parse::<Event>().is_ok())
        };
        for member in
            root.written_members().iter().filter(|it| it.key != "hooks").filter(holds_events)
        {
            if closest(&member.key, ["hooks"]).is_some() {
                report_misspelling(file, root, member, "hooks", report);
            }
        }
    }
}

fn handler_keys(kinds: &[HandlerType]) -> Vec<&'static str> {
    let fields = kinds.iter().flat_map(|kind| kind.fields()).chain(HandlerType::COMMON_FIELDS);
    fields.map(|field| field.name).chain(["type"]).collect()
}

/// `elsewhere` is the keys of the level above or below, and what to do about one.
fn check_object(
    file: &File,
    object: &Node,
    known: &[&str],
    elsewhere: (&[&str], &str),
    report: &mut Report<'_>,
) {
    for member in
        object.written_members().iter().filter(|member| !known.contains(&member.key.as_str()))
    {
        let key = member.key.as_str();
        let is_off = member.value.as_bool() == Some(false);
        let help = match key {
            _ if key.starts_with(['_', '$', '/', '#'])
                || lists("comment type continueOnBlock", key) =>
            {
                continue;
            }
            "enabled" if is_off => "the hook runs all the same; remove it to switch it off",
            "disabled" if member.value.as_bool() == Some(true) => {
                "the hook runs all the same; remove it to switch it off"
            }
            _ if is_off => continue,
            _ if elsewhere.0.contains(&key) => elsewhere.1,
            _ => match (
                FOREIGN.iter().find(|(keys, _)| lists(keys, &fold(key))),
                closest(key, known.iter().copied()),
            ) {
                (Some((_, help)), _) => help,
                (None, Some(meant)) => {
                    report_misspelling(file, object, member, meant, report);
                    continue;
                }
                (None, None) if handler_keys(&HandlerType::CONFIGURABLE).contains(&key) => {
                    "it belongs to another type of handler"
                }
                (None, None) => continue,
            },
        };
        report.add(
            file.at(&member.key_span),
            format!("Claude Code ignores {} here", quoted(key)),
            help,
        );
    }
}

fn report_misspelling(
    file: &File,
    object: &Node,
    member: &Member,
    meant: &str,
    report: &mut Report<'_>,
) {
    let renamed = if file.is_json() { json_string(meant) } else { meant.to_owned() };
    // Under its right name, a value of the wrong type could cost the whole file.
    let fits = match meant {
        "timeout" => member.value.as_f64().is_some_and(|seconds| seconds > 0.0),
        "hooks" => true,
        "matcher" | "command" | "statusMessage" => member.value.as_str().is_some(),
        _ => false,
    };
    let fix = (fits && object.get(meant).is_none())
        .then(|| Fix::replace(member.key_span.clone(), renamed));
    let message = format!("Claude Code ignores the unknown key {}", quoted(&member.key));
    report.add(file.at(&member.key_span), message, format!("did you mean `{meant}`?")).fix(fix);
}
