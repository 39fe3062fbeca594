//! A rewrite of a tool's input or output lacks the rest of it.

use crate::code::{Code, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "partial-rewrite",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A rewrite of a tool's input or output lacks the rest of it.",
    explanation: "\
        `updatedInput` takes the place of the whole input, and is not merged with it. A call \
        that lacks a required argument fails. Copy `tool_input`, and change the copy. Likewise, \
        `updatedToolOutput` is ignored unless it is an object like the tool's `tool_response`.",
    fix: None,
    checks: &[Check::Code(check_inputs), Check::Code(check_outputs)],
};

const PLACES: [&str; 2] =
    ["/hookSpecificOutput/updatedInput", "/hookSpecificOutput/decision/updatedInput"];

fn check_inputs(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers() {
        let Some(place) = PLACES.into_iter().find(|place| reply.get(place).is_object()) else {
            continue;
        };
        let uses = code.uses_at(reply.step, Wiring::is_heard);
        let Some(listed) = tools::listed_by_all(uses.iter().map(|own| &*own.hook)) else {
            continue;
        };
        // The reply may be for any one of the tools.
        let lacking = |tool: &&str| {
            let mut required = tools::required_arguments(tool).iter();
            required
                .find(|key| reply.lacks(&format!("{place}/{key}")))
                .map(|key| ((*tool).to_owned(), *key))
        };
        let lacks: Option<Vec<_>> = listed.iter().map(lacking).collect();
        if let Some([(tool, key), ..]) = lacks.as_deref() {
            let message = format!(
                "`updatedInput` replaces all of the input, and this has no `{key}`, so the call of {tool} fails"
            );
            report.add(code.at(&reply.span), message, "copy `tool_input`, and change the copy");
        }
    }
}

fn check_outputs(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers() {
        // A value that is wholly unknown has no letters, and may be an object.
        let output = reply.get("/hookSpecificOutput/updatedToolOutput").as_str();
        if !output.is_some_and(|text| text.contains(char::is_alphabetic)) {
            continue;
        }
        let uses = code.uses_at(reply.step, Wiring::is_heard);
        let listed = tools::listed_by_all(uses.iter().map(|own| &*own.hook)).unwrap_or_default();
        if let [tool, ..] = listed[..]
            && !listed.iter().any(|tool| tool.starts_with("mcp__"))
        {
            let message = format!("the output of {tool} is an object, so this string is ignored");
            report.add(code.at(&reply.span), message, "copy `tool_response`, and change the copy");
        }
    }
}
