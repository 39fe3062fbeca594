//! An `if` rule can never match.

use hookwright_engine::config::Hook;
use hookwright_engine::select::FILE_TOOLS;
use hookwright_shell::lists;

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

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(rule) = &site.hook.handler.rule else { return };
    if let Some((cause, help)) = fault(site.hook, rule.parts()) {
        report.add(site.at("if"), format!("{cause}, so this handler never runs"), help);
    }
}

fn fault(hook: &Hook, parts: Option<(&str, Option<&str>)>) -> Option<(String, String)> {
    const ONE_RULE: &str = "write one handler for each rule, as in \"if\": \"Bash(git *)\"";
    let fault = |cause: &str, help: &str| Some((cause.to_owned(), help.to_owned()));
    if !hook.event.spec().is_tool_event() {
        return fault(
            &format!("`if` works only on tool events, not on {}", hook.event),
            "remove it, and test the input in the hook itself",
        );
    }
    let Some((tool, pattern)) = parts else {
        return fault("the rule does not end with `)`", ONE_RULE);
    };
    if !tool.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) || tool.is_empty() {
        return fault(&format!("{} is no tool's exact name", quoted(tool)), ONE_RULE);
    }
    if tools::bare_server(tool).is_some() {
        return fault(
            "`if` takes a tool, not an MCP server",
            &format!("use the matcher \"{tool}__.*\""),
        );
    }
    if let Some(meant) = closest(tool, tools::names()).filter(|_| !tools::exists(tool)) {
        return fault(
            &format!("there is no tool {}", quoted(tool)),
            &format!("did you mean `{meant}`?"),
        );
    }
    let name_now = if tool == "Task" { "Agent" } else { tool };
    if hook.matcher.test(name_now) == Ok(false) {
        let cause = format!(
            "the rule is for {tool}, which the matcher {} does not select",
            quoted(hook.matcher.as_str())
        );
        return fault(&cause, "name the same tool in both");
    }
    let pattern = pattern?;
    let is_file_tool = FILE_TOOLS.iter().any(|(name, _)| *name == tool);
    if holds_second_rule(pattern) {
        fault("`if` holds one rule, and this is several", ONE_RULE)
    } else if !is_file_tool && !lists("Bash PowerShell", tool) {
        fault(
            &format!("patterns never match on {tool}"),
            &format!("write \"if\": \"{tool}\", and test the input in the hook itself"),
        )
    } else if is_file_tool
        && (pattern.contains('|') || pattern.contains('{') && pattern.contains(','))
    {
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
