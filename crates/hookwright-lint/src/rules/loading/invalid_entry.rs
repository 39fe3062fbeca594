//! A group or a handler is not valid.

use std::collections::HashMap;

use hookwright_engine::config::Part;
use hookwright_engine::config::{Fault, Member, Node, Span};
use hookwright_engine::event::{Mismatch, Shape};

use crate::excerpt::json_string;
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::rules::add_problem;
use crate::scope::File;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "invalid-entry",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "A group or a handler is not valid.",
    explanation: "\
        An event holds an array of groups, `{\"matcher\": \"Bash\", \"hooks\": [...]}`, and each \
        handler in a group needs a `type` and that type's fields. Under PreToolUse or \
        PermissionRequest, one invalid entry makes Claude Code drop the whole file. Under any \
        other event it drops the entry.",
    fix: Some(
        "adds a missing group or `\"type\": \"command\"`, unquotes a number or a boolean, and joins a list of matchers",
    ),
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    if file.source.problems.is_empty() {
        return;
    }
    let mut nodes = HashMap::new();
    for group in file.groups() {
        index(group, &mut nodes);
    }
    for problem in &file.source.problems {
        let Fault::Entry { part, mismatch, .. } = &problem.fault else { continue };
        let effect = format!("Claude Code ignores this {part}");
        let fix = nodes.get(&problem.span).and_then(|node| mend(file, node, mismatch));
        add_problem(report, file, problem, &effect, &help(*part, mismatch)).fix(fix);
    }
}

fn help(part: Part, mismatch: &Mismatch) -> String {
    let help = match (part, mismatch.path.as_str()) {
        (Part::Groups, _) | (Part::Group, "" | "hooks") => {
            r#"an event takes [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]"#
        }
        (Part::Group, _) => r#"write one string, as in "matcher": "Edit|Write""#,
        (Part::Handler, "") => r#"write a handler as {"type": "command", "command": "…"}"#,
        (Part::Handler, path) => return format!("make `{path}` {}", mismatch.expected),
    };
    help.into()
}

/// Adds a node and all below it, each under its span.
fn index<'a>(node: &'a Node, nodes: &mut HashMap<Span, &'a Node>) {
    nodes.insert(node.span.clone(), node);
    let members = node.written_members().iter().map(|member| &member.value);
    for child in members.chain(node.items()) {
        index(child, nodes);
    }
}

fn mend(file: &File, node: &Node, mismatch: &Mismatch) -> Option<Fix> {
    let value = match (mismatch.path.as_str(), mismatch.expected, node.as_str()) {
        (_, Shape::Positive, Some(text)) => {
            text.parse::<u32>().ok().filter(|number| *number > 0)?.to_string()
        }
        (_, Shape::Bool, Some(text @ ("true" | "false"))) => text.to_owned(),
        // In YAML a collection's span covers only its start.
        _ if !file.is_json() => return None,
        ("matcher", ..) if !node.items().is_empty() => {
            let names: Option<Vec<&str>> = node
                .items()
                .iter()
                .map(|item| item.as_str().filter(|name| tools::exists(name)))
                .collect();
            json_string(&names?.join("|"))
        }
        ("type", ..) if node.get("command").is_some() && node.get("prompt").is_none() => {
            let first = node.written_members().first()?.key_span.start;
            let space = file.source.text.get(node.span.start + 1..first)?;
            let space = if space.contains('\n') && space.trim().is_empty() { space } else { " " };
            return Some(Fix::insert(first, format!("\"type\": \"command\",{space}")));
        }
        ("hooks", ..) if is_plain_handler(node) => {
            return Some(Fix::surround(&node.span, "{\"hooks\": [", "]}"));
        }
        _ => return None,
    };
    Some(Fix::replace(node.span.clone(), value))
}

/// Whether a node has a command, and no key that belongs to a group.
fn is_plain_handler(node: &Node) -> bool {
    let is_own = |member: &Member| {
        matches!(
            &*member.key,
            "type" | "command" | "args" | "timeout" | "async" | "if" | "statusMessage"
        )
    };
    node.get("command").is_some() && node.written_members().iter().all(is_own)
}
