//! A script compares the input with a name that it never has.

use std::collections::HashSet;

use hookwright_engine::Event;

use crate::code::{Act, Code, Question, Role, Sink, Status, Step, Test, Use};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::{fold, quoted};
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "dead-comparison",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "A script compares the input with a name that it never has.",
    explanation: "\
        The test always has the same answer, so the hook does nothing, or does it every time. \
        Names of tools and events are case-sensitive. The tool that matchers also know as `Task` \
        is `Agent` in the input. And a script gets only the tools and events that it is \
        registered for.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    let uses: Vec<&Use> = code.uses().iter().filter(|own| own.wiring.gets_input).collect();
    if uses.is_empty() || code.serves_other_agents {
        return;
    }
    let events: Vec<&str> = uses.iter().map(|own| own.event().name()).collect();
    let listed = tools::listed_by_all(uses.iter().map(|own| &*own.hook));
    check_field(code, "tool_name", &tools::names().collect::<Vec<_>>(), listed.as_deref(), report);
    if let Some(listed) = &listed
        && !uses.iter().any(|own| own.is_sourced)
    {
        check_refusals(code, listed, report);
    }
    check_field(code, "hook_event_name", &Event::ALL.map(Event::name), Some(&events), report);
}

/// Checks the comparisons of one field, given the `real` names and those that the script `gets`.
fn check_field(
    code: &Code,
    field: &str,
    real: &[&str],
    gets: Option<&[&str]>,
    report: &mut Report<'_>,
) {
    let comparisons: Vec<_> =
        code.facts.comparisons.iter().filter(|comparison| comparison.field == field).collect();
    let compared: HashSet<&str> =
        comparisons.iter().flat_map(|comparison| &comparison.names).map(String::as_str).collect();
    for comparison in &comparisons {
        for name in &comparison.names {
            let meant = match name.as_str() {
                "Task" => "Agent",
                name => real.iter().find(|real| fold(real) == fold(name)).copied().unwrap_or(name),
            };
            if !compared.contains(meant) {
                let message = format!(
                    "`{field}` is never {}, so this test always has the same answer",
                    quoted(name)
                );
                report.add(
                    code.at(&comparison.span),
                    message,
                    format!("compare it with `{meant}`"),
                );
                return;
            }
        }
    }
    if let (Some(first), Some(gets)) = (comparisons.first(), gets)
        && compared.iter().all(|name| real.contains(name))
        && !gets
            .iter()
            .any(|name| compared.contains(name) || code.text().contains(&format!("\"{name}\"")))
        && !code.uses().iter().any(|own| own.is_sourced)
        && acts_only_on_a_match(code)
    {
        let message = format!(
            "the script runs only for {}, so `{field}` is never {}",
            gets.join(", "),
            quoted(&first.names[0])
        );
        report.add(
            code.at(&first.span),
            message,
            "make the hook's registration and the script agree",
        );
    }
}

/// Looks for a refusal of tools that the script is not registered for.
fn check_refusals(code: &Code, listed: &[&str], report: &mut Report<'_>) {
    let is_tool_test = |step: &&Step| matches!(&step.act, Act::Branch(test) if test.question == Question::ToolIs && test.answer);
    for refusal in code.refusals() {
        let Some(branch) = code.graph().before(refusal).find(is_tool_test) else { continue };
        let mut names = Vec::new();
        for comparison in &code.facts.comparisons {
            if comparison.field == "tool_name" && branch.span.contains(&comparison.span.start) {
                names.extend(comparison.names.iter().map(String::as_str));
            }
        }
        let is_left_out =
            |name: &&str| !listed.contains(name) && tools::names().any(|real| real == *name);
        if !names.is_empty() && names.iter().all(is_left_out) {
            let message = format!(
                "the script runs only for {}, so it never gets to refuse {}",
                listed.join(", "),
                quoted(names[0])
            );
            report.add(code.at(&branch.span), message, "add the tool to the hook's matcher");
        }
    }
}

/// Whether the script does nothing unless the tool or the event is one that it names.
fn acts_only_on_a_match(code: &Code) -> bool {
    let graph = code.graph();
    let has_effect = |step: &Step| match &step.act {
        Act::Print(sink, _) => *sink != Sink::Caller && !step.handles_error,
        Act::Launch(index) => code.facts.launches[*index].role != Role::TextTool,
        Act::Exit(status) => *status == Status::Code(2),
        _ => false,
    };
    let is_match = |test: &Test| {
        test.answer && matches!(test.question, Question::ToolIs | Question::EventIs(_))
    };
    graph.iter().all(|(id, step)| !has_effect(step) || graph.conditions(id).any(is_match))
}
