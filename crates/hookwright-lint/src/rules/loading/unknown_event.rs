//! A key under `hooks` is no event.

use std::collections::HashSet;

use hookwright_engine::Event;
use hookwright_engine::config::{Fault, Node};

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::{closest, is_remark, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-event",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "A key under `hooks` is no event.",
    explanation: "\
        Claude Code ignores an event that it does not know, so its hooks never run. Names are \
        case-sensitive.",
    fix: Some("corrects the name, where it is a slip of a letter or of case"),
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    let events = file.event_maps().flat_map(Node::written_members);
    let taken: HashSet<&str> = events.map(|event| event.key.as_str()).collect();
    for problem in &file.source.problems {
        let Fault::UnknownEvent(unknown) = &problem.fault else { continue };
        let name = &unknown.name;
        if is_remark(name) {
            continue;
        }
        let help = match unknown.closest() {
            Some(event) => format!("did you mean {event}?"),
            None => "use an event such as PreToolUse, PostToolUse, UserPromptSubmit or Stop".into(),
        };
        let message = format!("{} is no event, so its hooks never run", quoted(name));
        let draft = report.add(file.at(&problem.span), message, help);
        let written = file.excerpt.slice(&problem.span);
        // Under a name that is taken, one of the two lists would be lost.
        if let Some(meant) = closest(name, Event::ALL.map(Event::name))
            && !taken.contains(meant)
            && written.contains(name)
        {
            draft.fix(Fix::replace(problem.span.clone(), written.replace(name, meant)));
        }
    }
}
