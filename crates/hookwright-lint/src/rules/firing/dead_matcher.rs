//! A matcher names something that never occurs.

use hookwright_code::shell::lists;
use hookwright_engine::Event;
use hookwright_engine::config::Hook;
use hookwright_engine::select::{Matcher, MatcherKind};

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::spelling::{closest, fold, quoted};
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "dead-matcher",
    category: Category::Firing,
    severity: Severity::Error,
    summary: "A matcher names something that never occurs.",
    explanation: "\
        A matcher is tested against one field of the input, such as the tool's name, exactly and \
        minding case. It never sees a tool's arguments: `Bash(git *)` belongs in a handler's \
        `if`. An MCP server's tools are `mcp__server__.*`, not `mcp__server`. Where only part of \
        a matcher is dead, the finding is a warning.",
    fix: Some("corrects a name's case, and completes an MCP server's name"),
    check: Check::Group(check),
};

const NOTIFICATIONS: &str = "permission_prompt idle_prompt auth_success elicitation_dialog \
    elicitation_url_dialog elicitation_complete elicitation_response agent_needs_input agent_completed";

/// Why an alternative matches nothing.
struct Dead {
    help: String,
    /// What it surely should be.
    meant: Option<String>,
}

impl Dead {
    fn new(help: impl Into<String>) -> Self {
        Self { help: help.into(), meant: None }
    }
}

/// A matcher, taken apart.
struct Alternatives<'a> {
    event: Event,
    /// Whether they are exact names, and no regular expressions.
    are_names: bool,
    parts: Vec<&'a str>,
}

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, matcher, .. } = site.hook;
    let Some(subject) = event.spec().subject.filter(|_| matcher.fault().is_none()) else { return };
    let (are_names, parts) = match matcher.kind() {
        MatcherKind::All => return,
        MatcherKind::Names => (true, matcher.names().collect()),
        MatcherKind::Regex => (false, split(matcher.as_str())),
    };
    let all = Alternatives { event: *event, are_names, parts };
    let judge = |part| match event.spec().is_tool_event() {
        true => all.dead_tool(part),
        false => all.dead_value(part, subject.values),
    };
    let dead = Vec::from_iter(all.parts.iter().filter_map(|&part| Some((part, judge(part)?))));
    let Some((part, Dead { help, meant })) = dead.first() else { return };
    let (text, effect, severity) = match dead.len() == all.parts.len() {
        true => (matcher.as_str(), "these hooks never run", Severity::Error),
        false => (*part, "that part of the matcher does nothing", Severity::Warning),
    };
    let (text, field) = (quoted(text), subject.field);
    let message = format!("{text} never matches the `{field}` of {event}, so {effect}");
    let fix = meant.as_ref().and_then(|meant| replace(site, part, meant));
    report.add(site.at_matcher(), message, help).severity(severity).fix(fix);
}

/// Writes `meant` for `part`, which is a slice of the matcher.
fn replace(site: &Site<'_>, part: &str, meant: &str) -> Option<Fix> {
    let whole = site.hook.matcher.as_str();
    // A list with commas or spaces would not survive becoming a regular expression.
    if meant.contains('*') && whole.contains([',', ' ']) {
        return None;
    }
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    let written = site.file.excerpt.inner(site.group.get("matcher")?.span.clone(), whole.into());
    written.replace(start..start + part.len(), meant)
}

/// A regular expression's alternatives at the top level.
fn split(pattern: &str) -> Vec<&str> {
    let (mut depth, mut is_escaped) = (0, false);
    let is_separator = |c| {
        let is_plain = !std::mem::take(&mut is_escaped);
        match c {
            '\\' => is_escaped = is_plain,
            '(' | '[' if is_plain => depth += 1,
            ')' | ']' if is_plain => depth -= 1,
            _ => {}
        }
        c == '|' && is_plain && depth == 0
    };
    let parts = Vec::from_iter(pattern.split(is_separator));
    // `a || b` has an empty alternative, which matches everything.
    if parts.contains(&"") { Vec::new() } else { parts }
}

impl Alternatives<'_> {
    fn matches_any<'n>(&self, part: &str, mut names: impl Iterator<Item = &'n str>) -> bool {
        if self.are_names {
            return names.any(|name| name == part);
        }
        let pattern = Matcher::new(&format!("(?:{part})"), self.event);
        names.any(|name| pattern.test(name) != Ok(false))
    }

    fn dead_tool(&self, part: &str) -> Option<Dead> {
        if let Some(server) = tools::bare_server(part).filter(|_| self.are_names) {
            let meant = format!("mcp__{server}__.*");
            let help = format!("write `{meant}` for all of the server's tools");
            return Some(Dead { help, meant: Some(meant) });
        }
        let is_mcp_tool = part.contains("__") && !part.contains(' ');
        if tools::exists(part) || is_mcp_tool || self.matches_any(part, tools::names()) {
            return None;
        }
        if is_misspelt_mcp(part) {
            return Some(Dead::new(
                "an MCP tool is named `mcp__server__tool`, with double underscores",
            ));
        }
        let called = part.split_once(['(', ':']).map(|(tool, _)| tool.trim_end_matches('\\'));
        if let Some(tool) = called.filter(|tool| tools::exists(tool)) {
            let help = format!("match \"{tool}\", and test the arguments in the handler's `if`");
            return Some(Dead::new(help));
        }
        self.unknown_tool(part)
    }

    fn unknown_tool(&self, part: &str) -> Option<Dead> {
        let bare = part.trim_matches(|c| "^$.*() ".contains(c));
        let has_real_tool = self.parts.iter().any(|it| tools::exists(it) || it.contains("__"));
        match closest(bare.split('|').next().unwrap_or(bare), tools::names()) {
            // Another agent's spelling, beside Claude Code's own.
            Some(tool) if self.parts.contains(&tool) => None,
            // `.*write.*` may be meant for MCP tools.
            Some(tool) if !part.contains('*') => Some(Dead {
                help: format!("did you mean `{tool}`? Names are case-sensitive"),
                meant: (fold(tool) == fold(bare)).then(|| part.replace(bare, tool)),
            }),
            _ if is_about_arguments(part) => Some(Dead::new(
                "a matcher tests only the tool's name, as in \"Edit|Write\"; use `if` for its arguments",
            )),
            _ if self.are_names && !has_real_tool && !could_be_new_tool(part) => {
                Some(Dead::new("name a tool, such as Bash, Edit, Write or Read"))
            }
            _ => None,
        }
    }

    /// Judges an alternative against the `values` that the event is known to have.
    fn dead_value(&self, part: &str, values: &[&str]) -> Option<Dead> {
        // Releases keep adding kinds of notification, so one that is unknown here may be real.
        let is_open = self.event == Event::Notification;
        let values = if is_open { &Vec::from_iter(NOTIFICATIONS.split(' ')) } else { values };
        if values.is_empty() || self.matches_any(part, values.iter().copied()) {
            return None;
        }
        let near = closest(part, values.iter().copied());
        let is_fragment = values.iter().any(|value| value.split('_').any(|word| word == part));
        // A list may well keep a value of another release beside today's.
        let is_alone = !self.parts.iter().any(|part| values.contains(part));
        let is_wrong =
            near.is_some() || is_alone && (!is_open || is_fragment || tools::exists(part));
        let is_word = part.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let meant = near.filter(|near| is_word && fold(near) == fold(part)).map(str::to_owned);
        is_wrong.then(|| Dead { help: format!("use one of: {}", values.join(", ")), meant })
    }
}

/// Whether a name starts as an MCP tool's does, but for the double underscore.
fn is_misspelt_mcp(part: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| part.starts_with(start));
    starts(&["mcp_", "mcp-", "mcp:"]) && !starts(&["mcp_.", "mcp_+"])
}

/// Whether an alternative has what a command or a path has, and no tool's name.
fn is_about_arguments(part: &str) -> bool {
    part.contains([' ', '/', '=', '"']) && !part.contains('[')
        || part.contains("\\.")
        || !part.is_ascii()
}

/// Whether a name has the form of Claude Code's own, and is not a usual guess at one.
fn could_be_new_tool(name: &str) -> bool {
    let guesses = "Shell Terminal Command Execute Run RunCommand BashTool EditFile WriteFile ReadFile \
                   CreateFile FileEdit FileWrite FileRead Create Update Delete Search Fetch Git All Any";
    name.starts_with(char::is_uppercase) && !name.contains(['_', '-']) && !lists(guesses, name)
}
