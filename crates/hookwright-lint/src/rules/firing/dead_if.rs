//! An `if` rule can never match.

use hookwright_base::text::odd_space;
use hookwright_code::shell::lists;
use hookwright_engine::config::Hook;
use hookwright_engine::select::{FILE_TOOLS, Matcher};

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::spelling::{closest, quoted};
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "dead-if",
    category: Category::Firing,
    severity: Severity::Error,
    summary: "An `if` rule can never match.",
    explanation: "\
        `if` holds exactly one rule, such as `Bash(git *)` or `Edit(*.ts)`, and works only on \
        events about a tool call. Its tool must be one that the matcher selects. Patterns work \
        for Bash and the file tools alone, and know no `|` or `{a,b}`. A handler whose rule \
        cannot match never runs.",
    fix: None,
    check: Check::Hook(check),
};

const ONE_RULE: &str = "write one handler for each rule, as in \"if\": \"Bash(git *)\"";

/// A cause, and the help for it.
type Fault = (String, String);

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, matcher, .. } = site.hook;
    let Some(rule) = &handler.rule else { return };
    let fault = match rule.parts() {
        _ if !event.spec().is_tool_event() => fault(
            format!("`if` works only on tool events, not on {event}"),
            "remove it, and test the input in the hook itself",
        ),
        None => fault("the rule does not end with `)`", ONE_RULE),
        Some((tool, pattern)) => in_tool(tool, matcher).or_else(|| in_pattern(tool, pattern?)),
    };
    if let Some((cause, help)) = fault {
        report.add(site.at("if"), format!("{cause}, so this handler never runs"), help);
    }
}

fn fault(cause: impl Into<String>, help: impl Into<String>) -> Option<Fault> {
    Some((cause.into(), help.into()))
}

fn in_tool(tool: &str, matcher: &Matcher) -> Option<Fault> {
    let name_now = if tool == "Task" { "Agent" } else { tool };
    if tool.is_empty() || !tool.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        fault(format!("{} is no tool's exact name", quoted(tool)), ONE_RULE)
    } else if tools::bare_server(tool).is_some() {
        fault("`if` takes a tool, not an MCP server", format!("use the matcher \"{tool}__.*\""))
    } else if let Some(meant) = closest(tool, tools::names()).filter(|_| !tools::exists(tool)) {
        fault(format!("there is no tool {}", quoted(tool)), format!("did you mean `{meant}`?"))
    } else if matcher.test(name_now) == Ok(false) {
        let matcher = quoted(matcher.as_str());
        let cause = format!("the rule is for {tool}, which the matcher {matcher} does not select");
        fault(cause, "name the same tool in both")
    } else {
        None
    }
}

fn in_pattern(tool: &str, pattern: &str) -> Option<Fault> {
    let is_file_tool = FILE_TOOLS.iter().any(|(name, _)| *name == tool);
    let has_choices = pattern.contains('|') || pattern.contains('{') && pattern.contains(',');
    if holds_second_rule(pattern) {
        fault("`if` holds one rule, and this is several", ONE_RULE)
    } else if !is_file_tool && !lists("Bash PowerShell", tool) {
        let help = format!("write \"if\": \"{tool}\", and test the input in the hook itself");
        fault(format!("patterns never match on {tool}"), help)
    } else if let Some(odd) = odd_space(pattern) {
        let cause =
            format!("the pattern holds U+{:04X}, which is not a plain space", u32::from(odd));
        fault(cause, "type the space again")
    } else if is_file_tool && has_choices {
        fault("a path pattern has no alternatives", ONE_RULE)
    } else if tool == "Bash" && pattern.contains("*|") {
        fault("a pattern is tried on one simple command, and has no alternatives", ONE_RULE)
    } else {
        None
    }
}

/// Whether the text between a rule's outer parentheses closes it and opens another.
fn holds_second_rule(pattern: &str) -> bool {
    let between = pattern.split(')').skip(1).filter_map(|rest| rest.split_once('('));
    between
        .filter_map(|(text, _)| text.rsplit(|c: char| !c.is_alphanumeric()).next())
        .any(tools::exists)
}
