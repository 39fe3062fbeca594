//! A key is written twice, and the first is lost.

use std::cell::OnceCell;
use std::collections::HashMap;

use hookwright_engine::config::Node;

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::{is_remark, quoted};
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
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    let Some(root) = &file.source.root else { return };
    check_object(file, root, |key| matches!(key, "hooks" | "env" | "permissions"), report);
    for object in file.event_maps().chain(file.groups()).chain(file.handlers()) {
        check_object(file, object, |key| !is_remark(key) && !key.contains("comment"), report);
    }
}

fn check_object(file: &File, object: &Node, matters: fn(&str) -> bool, report: &mut Report<'_>) {
    // The last member of each key, and its value once that is needed.
    let mut winners = HashMap::new();
    for member in object.written_members().iter().rev().filter(|member| matters(&member.key)) {
        let Some((winner, value)) = winners.get(&member.key) else {
            winners.insert(&member.key, (member, OnceCell::new()));
            continue;
        };
        if member.value.to_value() != *value.get_or_init(|| winner.value.to_value()) {
            let line = file.source.line(winner.key_span.start);
            let message = format!(
                "{} is written again on line {line}, so Claude Code ignores this one",
                quoted(&member.key)
            );
            report.add(file.at(&member.key_span), message, "merge the two into one");
        }
    }
}
