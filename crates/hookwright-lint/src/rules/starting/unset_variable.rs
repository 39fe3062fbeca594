//! A hook reads a variable that Claude Code does not set for it.

use std::collections::HashSet;
use std::sync::Arc;

use hookwright_engine::config::{Hook, Layer};
use hookwright_shell::lists;

use crate::code::{Act, Code, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::closest;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unset-variable",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A hook reads a variable that Claude Code does not set for it.",
    explanation: "\
        The event's data arrives as JSON on stdin, never in variables such as \
        `$CLAUDE_FILE_PATH` or `$TOOL_INPUT`. `CLAUDE_PLUGIN_ROOT` is set only in plugins and \
        skills, and `CLAUDE_ENV_FILE` only on SessionStart, Setup, CwdChanged and FileChanged.",
    fix: None,
    check: Check::Code(check),
};

/// Names that people guess at, less their prefix, and the field of the input that has the value.
const GUESSES: [(&str, &str); 9] = [
    ("TOOL TOOL_NAME", ".tool_name"),
    ("TOOL_INPUT TOOL_ARGS TOOL_PARAMS TOOL_PARAMETERS", ".tool_input"),
    ("TOOL_OUTPUT TOOL_RESULT TOOL_RESPONSE", ".tool_response"),
    (
        "FILE FILES FILEPATH FILE_PATH FILE_PATHS EDITED_FILE CHANGED_FILES TOOL_FILE_PATH TOOL_INPUT_FILE_PATH TOOL_INPUT_PATH",
        ".tool_input.file_path",
    ),
    ("COMMAND BASH_COMMAND TOOL_COMMAND TOOL_INPUT_COMMAND", ".tool_input.command"),
    ("PROMPT USER_PROMPT", ".prompt"),
    ("NOTIFICATION MESSAGE NOTIFICATION_MESSAGE", ".message"),
    ("SESSION_ID", ".session_id"),
    ("STDIN_JSON INPUT HOOK_INPUT EVENT EVENT_TYPE EVENT_NAME HOOK_EVENT TRANSCRIPT_PATH", "."),
];
const NOT_THE_PROJECT: &str = "CLAUDE_PROJECT_ROOT CLAUDE_PROJECT_PATH CLAUDE_PROJECT CLAUDE_WORKSPACE CLAUDE_WORKING_DIR CLAUDE_CWD CLAUDE_ROOT";
const REAL: [&str; 4] =
    ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_ENV_FILE"];

fn check(code: &Code, report: &mut Report<'_>) {
    let facts = &code.facts;
    let hooks = code.hooks(|wiring| wiring != Wiring::UNKNOWN);
    if hooks.is_empty() {
        return;
    }
    let optional: HashSet<_> =
        facts.variables.iter().filter(|read| read.is_optional).map(|read| &read.name).collect();
    let reads_input =
        code.text().contains("stdin") || facts.steps.iter().any(|step| step.act == Act::ReadInput);
    let looks_first =
        facts.launches.iter().any(|launch| launch.is_optional) && code.text().contains("[ -");
    let mut seen = HashSet::new();
    for read in facts.variables.iter().filter(|read| seen.insert(&read.name)) {
        let (name, is_optional) = (read.name.as_str(), optional.contains(&read.name));
        let guess = || {
            guessed_field(name, code)
                .filter(|field| !is_optional || !reads_input && *field != ".session_id")
        };
        let fault = misplaced(name, is_optional || looks_first, code, &hooks).or_else(|| {
            Some((
                "Claude Code never sets".into(),
                format!("the input is JSON on stdin: read `{}` from there", guess()?),
            ))
        });
        let is_set = || {
            facts.defined.contains(name)
                || report.scope.sets_variable(name)
                || hooks
                    .iter()
                    .any(|it| it.handler.action.to_string().contains(&format!("{name}=")))
        };
        if let Some((cause, help)) = fault.filter(|_| !is_set()) {
            report.add(code.at(&read.span), format!("{cause} `{name}`, so it is empty here"), help);
        }
    }
}

fn guessed_field(name: &str, code: &Code) -> Option<&'static str> {
    let own = name.strip_prefix("CLAUDE_").map(|rest| rest.trim_start_matches("HOOK_"));
    // Without the prefix a name may be anyone's, so only the unmistakable ones count.
    let is_unmistakable = name.starts_with("TOOL_")
        || lists("STDIN_JSON FILE_PATH USER_PROMPT", name) && code.is_inline();
    let name = own.or(Some(name).filter(|_| is_unmistakable && !code.facts.sources_files))?;
    let field = GUESSES.iter().find(|(names, _)| lists(names, name)).map(|(_, field)| *field);
    let words = || name.split('_');
    let is_about_event = words().any(|word| lists("TOOL FILE FILES PROMPT", word))
        && !words().any(|word| lists("CODE ENV PLUGIN LOG CLIENT", word));
    field.or((name.starts_with("TOOL_INPUT_")
        || own.is_some() && code.is_inline() && is_about_event)
        .then_some(".tool_input"))
}

/// What is wrong with a variable that is real, or nearly so.
fn misplaced(
    name: &str,
    is_optional: bool,
    code: &Code,
    hooks: &[Arc<Hook>],
) -> Option<(String, String)> {
    let is_own = |hook: &Arc<Hook>| {
        hook.origin.plugin.is_some() || matches!(hook.origin.layer, Layer::Plugin | Layer::Skill)
    };
    match name {
        "CLAUDE_ENV_FILE" => {
            let events = code.events(|_| true);
            let event =
                events.first().filter(|_| !events.iter().any(|event| event.spec().env_file))?;
            Some((
                format!("{event} hooks do not get"),
                "set variables in a SessionStart hook".into(),
            ))
        }
        _ if is_optional || !name.starts_with("CLAUDE_") || name == "CLAUDE_PROJECT_DIR" => None,
        "CLAUDE_PLUGIN_ROOT" | "CLAUDE_PLUGIN_DATA" => {
            let help = "in a project, use \"$CLAUDE_PROJECT_DIR\"";
            (!hooks.iter().any(is_own)).then(|| ("only a plugin's hooks get".into(), help.into()))
        }
        _ => {
            let known = lists(NOT_THE_PROJECT, name).then_some(REAL[0]).or(lists(
                "CLAUDE_PLUGIN_DIR CLAUDE_PLUGIN_PATH CLAUDE_SKILL_DIR",
                name,
            )
            .then_some(REAL[1]));
            Some((
                "Claude Code never sets".into(),
                format!("did you mean `{}`?", known.or_else(|| closest(name, REAL))?),
            ))
        }
    }
}
