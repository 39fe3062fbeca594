//! A key is written twice, and the first is lost.

use std::collections::HashMap;

use hookwright_engine::config::{Member, Node};
use hookwright_shell::lists;

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "duplicate-key",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "A key is written twice, and the first is lost.",
    explanation: "\
        Of two equal keys in one object only the last counts. This often follows a merge, or a \
        second snippet pasted in, and the hooks under the first key never run.",
    fix: None,
    check: Check::File(check),
};

fn check(file: &File, report: &mut Report<'_>) {
    let Some(root) = &file.source.root else { return };
    let handlers = file.groups().filter_map(|group| group.get("hooks")).flat_map(Node::items);
    for object in [root].into_iter().chain(file.event_maps()).chain(file.groups()).chain(handlers) {
        let members = object.written_members();
        let last: HashMap<_, _> =
            members.iter().map(|member| (member.key.as_str(), member)).collect();
        if last.len() == members.len() {
            continue;
        }
        let matters = |member: &&Member| match std::ptr::eq(object, root) {
            true => lists("hooks env permissions", &member.key),
            false => member.key.starts_with(char::is_alphabetic) && !member.key.contains("comment"),
        };
        for member in members.iter().filter(matters) {
            let winner = last[member.key.as_str()];
            if member.value.to_value() != winner.value.to_value() {
                let line = file.source.line(winner.key_span.start);
                let message = format!(
                    "{} is written again on line {line}, so Claude Code ignores this one",
                    quoted(&member.key)
                );
                report.add(file.at(&member.key_span), message, "merge the two into one");
            }
        }
    }
}
