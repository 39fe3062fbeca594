//! An `if` rule can never match.

use hookwright_base::text::odd_space;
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
    checks: &[Check::Hook(check)],
};

const ONE_RULE: &str = "write one handler for each rule, as in \"if\": \"Bash(git *)\"";

/// Why a rule matches nothing.
struct DeadRule {
    cause: String,
    help: String,
}

fn dead(cause: impl Into<String>, help: impl Into<String>) -> Option<DeadRule> {
    Some(DeadRule { cause: cause.into(), help: help.into() })
}

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, matcher, .. } = site.hook;
    let Some(rule) = &handler.rule else { return };
    let found = if !event.spec().is_tool_event() {
        dead(
            format!("`if` works only on tool events, not on {event}"),
            "remove it, and test the input in the hook itself",
        )
    } else if let Some((tool, pattern)) = rule.parts() {
        in_tool(tool, matcher).or_else(|| in_pattern(tool, pattern?))
    } else {
        dead("the rule does not end with `)`", ONE_RULE)
    };
    if let Some(DeadRule { cause, help }) = found {
        report.add(site.at("if"), format!("{cause}, so this handler never runs"), help);
    }
}

fn in_tool(tool: &str, matcher: &Matcher) -> Option<DeadRule> {
    let name_now = if tool == "Task" { "Agent" } else { tool };
    let is_in_name =
        |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    if tool.is_empty() || !tool.chars().all(is_in_name) {
        dead(format!("{} is no tool's exact name", quoted(tool)), ONE_RULE)
    } else if tools::bare_server(tool).is_some() {
        dead("`if` takes a tool, not an MCP server", format!("use the matcher \"{tool}__.*\""))
    } else if !tools::exists(tool)
        && let Some(meant) = closest(tool, tools::names())
    {
        dead(format!("there is no tool {}", quoted(tool)), format!("did you mean `{meant}`?"))
    } else if matcher.test(name_now) == Ok(false) {
        let matcher = quoted(matcher.as_str());
        dead(
            format!("the rule is for {tool}, which the matcher {matcher} does not select"),
            "name the same tool in both",
        )
    } else {
        None
    }
}

fn in_pattern(tool: &str, pattern: &str) -> Option<DeadRule> {
    let is_file_tool = FILE_TOOLS.iter().any(|(name, _)| *name == tool);
    let has_choices = pattern.contains('|') || pattern.contains('{') && pattern.contains(',');
    if holds_second_rule(pattern) {
        dead("`if` holds one rule, and this is several", ONE_RULE)
    } else if !is_file_tool && !matches!(tool, "Bash" | "PowerShell") {
        let help = format!("write \"if\": \"{tool}\", and test the input in the hook itself");
        dead(format!("patterns never match on {tool}"), help)
    } else if let Some(odd) = odd_space(pattern) {
        dead(
            format!("the pattern holds U+{:04X}, which is not a plain space", u32::from(odd)),
            "type the space again",
        )
    } else if is_file_tool && has_choices {
        dead("a path pattern has no alternatives", ONE_RULE)
    } else if tool == "Bash" && pattern.contains("*|") {
        dead("a pattern is tried on one simple command, and has no alternatives", ONE_RULE)
    } else {
        None
    }
}

/// Whether the text between a rule's outer parentheses closes it and opens another.
fn holds_second_rule(pattern: &str) -> bool {
    for after_closing in pattern.split(')').skip(1) {
        let Some((before_opening, _)) = after_closing.split_once('(') else { continue };
        let last_word =
            before_opening.rsplit(|character: char| !character.is_alphanumeric()).next();
        if last_word.is_some_and(tools::exists) {
            return true;
        }
    }
    false
}
