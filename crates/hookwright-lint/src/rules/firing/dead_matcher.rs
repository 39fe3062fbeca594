//! A matcher names something that never occurs.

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
    checks: &[Check::Group(check)],
};

const NOTIFICATIONS: &[&str] = &[
    "permission_prompt",
    "idle_prompt",
    "auth_success",
    "elicitation_dialog",
    "elicitation_url_dialog",
    "elicitation_complete",
    "elicitation_response",
    "agent_needs_input",
    "agent_completed",
];

/// Why an alternative matches nothing.
struct DeadAlternative {
    help: String,
    /// What it surely should be.
    meant: Option<String>,
}

impl DeadAlternative {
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
    let Some(subject) = event.spec().subject else { return };
    if matcher.fault().is_some() || matcher.kind() == MatcherKind::All {
        return;
    }
    let are_names = matcher.kind() == MatcherKind::Names;
    let parts = if are_names { matcher.names().collect() } else { split(matcher.as_str()) };
    let all = Alternatives { event: *event, are_names, parts };
    let mut dead = Vec::new();
    for (index, part) in all.parts.iter().enumerate() {
        let found = if event.spec().is_tool_event() {
            all.dead_tool(part)
        } else {
            all.dead_value(part, subject.values)
        };
        dead.extend(found.map(|found| (index, found)));
    }
    let Some((index, DeadAlternative { help, meant })) = dead.first() else { return };
    let field = subject.field;
    let draft = if dead.len() == all.parts.len() {
        let text = quoted(matcher.as_str());
        let message =
            format!("{text} never matches the `{field}` of {event}, so these hooks never run");
        report.add(site.at_matcher(), message, help)
    } else {
        let text = quoted(all.parts[*index]);
        let message = format!(
            "{text} never matches the `{field}` of {event}, so that part of the matcher does nothing"
        );
        report.add(site.at_matcher(), message, help).severity(Severity::Warning)
    };
    if let Some(meant) = meant {
        draft.fix(replace(site, &all.parts[..=*index], meant));
    }
}

/// Writes `meant` for the last of these `parts`, which are the first of the matcher's.
fn replace(site: &Site<'_>, parts: &[&str], meant: &str) -> Option<Fix> {
    let whole = site.hook.matcher.as_str();
    // A list with commas or spaces would not survive becoming a regular expression.
    if meant.contains('*') && whole.contains([',', ' ']) {
        return None;
    }
    let mut span = 0..0;
    for part in parts {
        let start = span.end + whole[span.end..].find(part)?;
        span = start..start + part.len();
    }
    let written = site.file.excerpt.inner(site.group.get("matcher")?.span.clone(), whole.into());
    written.replace(span, meant)
}

/// A regular expression's alternatives at the top level.
fn split(pattern: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut is_escaped = false;
    let is_separator = |character| {
        let is_plain = !std::mem::take(&mut is_escaped);
        match character {
            '\\' => is_escaped = is_plain,
            '(' | '[' if is_plain => depth += 1,
            ')' | ']' if is_plain => depth -= 1,
            _ => {}
        }
        character == '|' && is_plain && depth == 0
    };
    let parts: Vec<&str> = pattern.split(is_separator).collect();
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

    fn dead_tool(&self, part: &str) -> Option<DeadAlternative> {
        if self.are_names
            && let Some(server) = tools::bare_server(part)
        {
            let meant = format!("mcp__{server}__.*");
            let help = format!("write `{meant}` for all of the server's tools");
            return Some(DeadAlternative { help, meant: Some(meant) });
        }
        let is_mcp_tool = part.contains("__") && !part.contains(' ');
        if tools::exists(part) || is_mcp_tool || self.matches_any(part, tools::names()) {
            return None;
        }
        if is_misspelt_mcp(part) {
            return Some(DeadAlternative::new(
                "an MCP tool is named `mcp__server__tool`, with double underscores",
            ));
        }
        if let Some((called, _)) = part.split_once(['(', ':'])
            && let tool = called.trim_end_matches('\\')
            && tools::exists(tool)
        {
            return Some(DeadAlternative::new(format!(
                "match \"{tool}\", and test the arguments in the handler's `if`"
            )));
        }
        self.unknown_tool(part)
    }

    fn unknown_tool(&self, part: &str) -> Option<DeadAlternative> {
        let bare = part.trim_matches(['^', '$', '.', '*', '(', ')', ' ']);
        let has_real_tool =
            self.parts.iter().any(|other| tools::exists(other) || other.contains("__"));
        match closest(bare.split('|').next().unwrap_or(bare), tools::names()) {
            // Another agent's spelling, beside Claude Code's own.
            Some(tool) if self.parts.contains(&tool) => None,
            // `.*write.*` may be meant for MCP tools.
            Some(tool) if !part.contains('*') => Some(DeadAlternative {
                help: format!("did you mean `{tool}`? Names are case-sensitive"),
                meant: (fold(tool) == fold(bare)).then(|| part.replace(bare, tool)),
            }),
            _ if is_about_arguments(part) => Some(DeadAlternative::new(
                "a matcher tests only the tool's name, as in \"Edit|Write\"; use `if` for its arguments",
            )),
            _ if self.are_names && !has_real_tool && !could_be_new_tool(part) => {
                Some(DeadAlternative::new("name a tool, such as Bash, Edit, Write or Read"))
            }
            _ => None,
        }
    }

    /// Judges an alternative against the `values` that the event is known to have.
    fn dead_value(&self, part: &str, values: &[&str]) -> Option<DeadAlternative> {
        // Releases keep adding kinds of notification, so one that is unknown here may be real.
        let is_open = self.event == Event::Notification;
        let values = if is_open { NOTIFICATIONS } else { values };
        if values.is_empty() || self.matches_any(part, values.iter().copied()) {
            return None;
        }
        let near = closest(part, values.iter().copied());
        let is_fragment = values.iter().any(|value| value.split('_').any(|word| word == part));
        // A list may well keep a value of another release beside today's.
        let is_alone = !self.parts.iter().any(|part| values.contains(part));
        let is_wrong =
            near.is_some() || is_alone && (!is_open || is_fragment || tools::exists(part));
        if !is_wrong {
            return None;
        }
        let is_word = part
            .chars()
            .all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'));
        let meant = near.filter(|near| is_word && fold(near) == fold(part)).map(str::to_owned);
        Some(DeadAlternative { help: format!("use one of: {}", values.join(", ")), meant })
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
    #[rustfmt::skip]
    const GUESSES: &[&str] = &[
        "All", "Any", "BashTool", "Command", "Create", "CreateFile", "Delete", "EditFile",
        "Execute", "Fetch", "FileEdit", "FileRead", "FileWrite", "Git", "ReadFile", "Run",
        "RunCommand", "Search", "Shell", "Terminal", "Update", "WriteFile",
    ];
    name.starts_with(char::is_uppercase) && !name.contains(['_', '-']) && !GUESSES.contains(&name)
}
