//! A matcher names something that never occurs.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;
use hookwright_engine::select::{Matcher, MatcherKind};
use hookwright_shell::lists;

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

/// An alternative that matches nothing.
struct Dead<'a> {
    text: &'a str,
    help: String,
    /// What it surely should be.
    meant: Option<String>,
}

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, matcher, .. } = site.hook;
    let Some(subject) = event.spec().subject.filter(|_| matcher.fault().is_none()) else { return };
    let parts = match matcher.kind() {
        MatcherKind::All => return,
        MatcherKind::Names => matcher.names().collect(),
        MatcherKind::Regex => alternatives(matcher.as_str()),
    };
    let judge = |part| match event {
        _ if event.spec().is_tool_event() => dead_tool(part, &parts, site.hook),
        Event::Notification => {
            dead_value(part, &parts, &Vec::from_iter(NOTIFICATIONS.split(' ')), false, site.hook)
        }
        _ => dead_value(part, &parts, subject.values, true, site.hook),
    };
    let dead = Vec::from_iter(parts.iter().copied().filter_map(judge));
    let Some(Dead { text, help, meant }) = dead.first() else { return };
    let is_all = dead.len() == parts.len();
    let effect = if is_all {
        "so these hooks never run"
    } else {
        "so that part of the matcher does nothing"
    };
    let text_shown = quoted(if is_all { matcher.as_str() } else { text });
    let message =
        format!("{text_shown} never matches the `{}` of {event}, {effect}", subject.field);
    let fix = meant.as_ref().and_then(|meant| {
        let written = site
            .file
            .excerpt
            .inner(site.group.get("matcher")?.span.clone(), matcher.as_str().into());
        // A list with commas or spaces would not survive becoming a regular expression.
        let survives = !meant.contains('*') || !matcher.as_str().contains([',', ' ']);
        let start = text.as_ptr().addr() - matcher.as_str().as_ptr().addr();
        written.replace(start..start + text.len(), meant).filter(|_| survives)
    });
    let severity = if is_all { Severity::Error } else { Severity::Warning };
    report.add(site.at_matcher(), message, help).severity(severity).fix(fix);
}

/// A regular expression's alternatives at the top level.
fn alternatives(pattern: &str) -> Vec<&str> {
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
    // `a || b` has an empty alternative, which matches everything.
    Some(pattern.split(is_separator).collect::<Vec<_>>())
        .filter(|parts| !parts.contains(&""))
        .unwrap_or_default()
}

fn matches_any<'a>(part: &str, hook: &Hook, mut names: impl Iterator<Item = &'a str>) -> bool {
    if hook.matcher.kind() == MatcherKind::Names {
        return names.any(|name| name == part);
    }
    let pattern = Matcher::new(&format!("(?:{part})"), hook.event);
    names.any(|name| pattern.test(name) != Ok(false))
}

fn dead_tool<'a>(text: &'a str, parts: &[&str], hook: &Hook) -> Option<Dead<'a>> {
    let dead = |help: String, meant| Some(Dead { text, help, meant });
    let is_name = hook.matcher.kind() == MatcherKind::Names;
    if let Some(server) = tools::bare_server(text).filter(|_| is_name) {
        let meant = format!("mcp__{server}__.*");
        return dead(format!("write `{meant}` for all of the server's tools"), Some(meant));
    }
    if tools::exists(text)
        || text.contains("__") && !text.contains(' ')
        || matches_any(text, hook, tools::names())
    {
        return None;
    }
    if ["mcp_", "mcp-", "mcp:"].iter().any(|start| text.starts_with(start))
        && !text.starts_with("mcp_.")
        && !text.starts_with("mcp_+")
    {
        return dead(
            "an MCP tool is named `mcp__server__tool`, with double underscores".into(),
            None,
        );
    }
    let bare = text.trim_matches(|c| "^$.*() ".contains(c));
    if let Some((tool, _)) =
        text.split_once(['(', ':']).filter(|(tool, _)| tools::exists(tool.trim_end_matches('\\')))
    {
        return dead(
            format!(
                "match \"{}\", and test the arguments in the handler's `if`",
                tool.trim_end_matches('\\')
            ),
            None,
        );
    }
    let is_all_unknown = !parts.iter().any(|part| tools::exists(part) || part.contains("__"));
    match closest(bare.split('|').next().unwrap_or(bare), tools::names()) {
        // Another agent's spelling, beside Claude Code's own.
        Some(tool) if parts.contains(&tool) => None,
        // `.*write.*` may be meant for MCP tools.
        Some(tool) if is_name || !text.contains('*') => {
            let meant = (fold(tool) == fold(bare)).then(|| text.replace(bare, tool));
            dead(format!("did you mean `{tool}`? Names are case-sensitive"), meant)
        }
        _ if text.contains([' ', '/', '=', '"']) && !text.contains('[') || text.contains("\\.") || !text.is_ascii() => {
            dead("a matcher tests only the tool's name, as in \"Edit|Write\"; use `if` for its arguments".into(), None)
        }
        _ if is_name && is_all_unknown && !could_be_new_tool(text) => dead("name a tool, such as Bash, Edit, Write or Read".into(), None),
        _ => None,
    }
}

/// Whether a name has the form of Claude Code's own, and is not a usual guess at one.
fn could_be_new_tool(name: &str) -> bool {
    let guesses = "Shell Terminal Command Execute Run RunCommand BashTool EditFile WriteFile ReadFile \
                   CreateFile FileEdit FileWrite FileRead Create Update Delete Search Fetch Git All Any";
    name.starts_with(char::is_uppercase) && !name.contains(['_', '-']) && !lists(guesses, name)
}

/// Judges an alternative against an event's `values`, which may not be all that there are.
fn dead_value<'a>(
    text: &'a str,
    parts: &[&str],
    values: &[&str],
    is_complete: bool,
    hook: &Hook,
) -> Option<Dead<'a>> {
    if values.is_empty() || matches_any(text, hook, values.iter().copied()) {
        return None;
    }
    let near = closest(text, values.iter().copied());
    let is_fragment = values.iter().any(|value| value.split('_').any(|word| word == text));
    // A list may well keep a value of another release beside today's.
    let is_alone = !parts.iter().any(|part| values.contains(part));
    let is_wrong =
        near.is_some() || is_alone && (is_complete || is_fragment || tools::exists(text));
    let meant = near.filter(|near| {
        fold(near) == fold(text) && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    });
    is_wrong.then(|| Dead {
        text,
        help: format!("use one of: {}", values.join(", ")),
        meant: meant.map(str::to_owned),
    })
}
