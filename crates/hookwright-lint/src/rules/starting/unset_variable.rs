//! A hook reads a variable that Claude Code does not set for it.

use std::collections::HashSet;
use std::sync::Arc;

use hookwright_code::shell::lists;
use hookwright_engine::config::{Hook, Layer};

use crate::code::{Act, Code, DIRECTORIES, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::scope::Scope;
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
        "FILE FILES FILEPATH FILE_PATH FILE_PATHS EDITED_FILE CHANGED_FILES \
         TOOL_FILE_PATH TOOL_INPUT_FILE_PATH TOOL_INPUT_PATH",
        ".tool_input.file_path",
    ),
    ("COMMAND BASH_COMMAND TOOL_COMMAND TOOL_INPUT_COMMAND", ".tool_input.command"),
    ("PROMPT USER_PROMPT", ".prompt"),
    ("NOTIFICATION MESSAGE NOTIFICATION_MESSAGE", ".message"),
    ("SESSION_ID", ".session_id"),
    ("STDIN_JSON INPUT HOOK_INPUT EVENT EVENT_TYPE EVENT_NAME HOOK_EVENT TRANSCRIPT_PATH", "."),
];
/// The real variables, and other names that people give them.
const REAL: [(&str, &str); 4] = [
    (
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_PROJECT_ROOT CLAUDE_PROJECT_PATH CLAUDE_PROJECT CLAUDE_WORKSPACE CLAUDE_WORKING_DIR \
         CLAUDE_CWD CLAUDE_ROOT",
    ),
    ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DIR CLAUDE_PLUGIN_PATH CLAUDE_SKILL_DIR"),
    ("CLAUDE_PLUGIN_DATA", ""),
    ("CLAUDE_ENV_FILE", ""),
];
const NEVER: &str = "Claude Code never sets";

/// The start of a sentence that ends with a variable's name, and the help for it.
type Fault = (String, String);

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
        let fault = match guessed_field(name, code) {
            _ if name == "CLAUDE_ENV_FILE" => without_env_file(code),
            // It is a second choice beside the input, or has a default that will do.
            Some(field) if is_optional && (reads_input || field == ".session_id") => None,
            Some(field) => Some((
                NEVER.into(),
                format!("the input is JSON on stdin: read `{field}` from there"),
            )),
            None if is_optional || looks_first => None,
            None => misplaced(name, &hooks),
        };
        if let Some((cause, help)) = fault.filter(|_| !is_set(name, code, &hooks, report.scope)) {
            report.add(code.at(&read.span), format!("{cause} `{name}`, so it is empty here"), help);
        }
    }
}

/// Whether the code, the settings or a command line sets a variable.
fn is_set(name: &str, code: &Code, hooks: &[Arc<Hook>], scope: &Scope) -> bool {
    let assignment = format!("{name}=");
    code.facts.defined.contains(name)
        || scope.sets_variable(name)
        || hooks.iter().any(|hook| hook.handler.action.to_string().contains(&assignment))
}

/// The field of the input that a variable was taken to hold.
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
    let is_argument =
        name.starts_with("TOOL_INPUT_") || own.is_some() && code.is_inline() && is_about_event;
    field.or(is_argument.then_some(".tool_input"))
}

fn without_env_file(code: &Code) -> Option<Fault> {
    let events = code.events(|_| true);
    let event = events.first().filter(|_| !events.iter().any(|event| event.spec().env_file))?;
    Some((format!("{event} hooks do not get"), "set variables in a SessionStart hook".into()))
}

/// What is wrong with a directory's variable that is real, or nearly so.
fn misplaced(name: &str, hooks: &[Arc<Hook>]) -> Option<Fault> {
    let has_root = |hook: &Arc<Hook>| {
        hook.origin.plugin.is_some() || matches!(hook.origin.layer, Layer::Plugin | Layer::Skill)
    };
    match name {
        "CLAUDE_PLUGIN_ROOT" | "CLAUDE_PLUGIN_DATA" if !hooks.iter().any(has_root) => {
            let help = "in a project, use \"$CLAUDE_PROJECT_DIR\"";
            Some(("only a plugin's hooks get".into(), help.into()))
        }
        _ if DIRECTORIES.contains(&name) || !name.starts_with("CLAUDE_") => None,
        _ => {
            let known = REAL.iter().find(|(_, others)| lists(others, name)).map(|(real, _)| *real);
            let meant = known.or_else(|| closest(name, REAL.map(|(real, _)| real)))?;
            Some((NEVER.into(), format!("did you mean `{meant}`?")))
        }
    }
}
