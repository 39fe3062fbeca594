//! A hook reads a variable or an argument that Claude Code does not give it.

use std::collections::HashSet;

use hookwright_code::script::Language;
use hookwright_engine::config::Layer;

use crate::code::{Act, Code, DIRECTORIES, Launch, Question, Role, Test, Use, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::closest;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unset-variable",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "A hook reads a variable or an argument that Claude Code does not give it.",
    explanation: "\
        The event's data arrives as JSON on stdin. It is never in the script's arguments, or in \
        variables such as `$CLAUDE_FILE_PATH`, `$TOOL_INPUT` or `$INPUT`. `CLAUDE_PLUGIN_ROOT` \
        is set only in plugins and skills, and `CLAUDE_ENV_FILE` only on SessionStart, Setup, \
        CwdChanged and FileChanged.",
    fix: None,
    checks: &[Check::Code(check_variables), Check::Code(check_arguments)],
};

/// The field of the input that people mean by a name, less any prefix.
fn field_meant_by(name: &str) -> Option<&'static str> {
    Some(match name {
        "TOOL" | "TOOL_NAME" => ".tool_name",
        "TOOL_INPUT" | "TOOL_ARGS" | "TOOL_PARAMS" | "TOOL_PARAMETERS" => ".tool_input",
        "TOOL_OUTPUT" | "TOOL_RESULT" | "TOOL_RESPONSE" => ".tool_response",
        "FILE"
        | "FILES"
        | "FILEPATH"
        | "FILE_PATH"
        | "FILE_PATHS"
        | "EDITED_FILE"
        | "CHANGED_FILES"
        | "TOOL_FILE_PATH"
        | "TOOL_INPUT_FILE_PATH"
        | "TOOL_INPUT_PATH" => ".tool_input.file_path",
        "COMMAND" | "BASH_COMMAND" | "TOOL_COMMAND" | "TOOL_INPUT_COMMAND" => ".tool_input.command",
        "PROMPT" | "USER_PROMPT" => ".prompt",
        "NOTIFICATION" | "MESSAGE" | "NOTIFICATION_MESSAGE" => ".message",
        "SESSION_ID" => ".session_id",
        "TRANSCRIPT_PATH" => ".transcript_path",
        "AGENT_NAME" | "AGENT_TYPE" | "SUBAGENT_NAME" | "SUBAGENT_TYPE" => ".agent_type",
        "EVENT" | "EVENT_TYPE" | "EVENT_NAME" | "HOOK_EVENT" | "HOOK_EVENT_NAME" => {
            ".hook_event_name"
        }
        "STDIN" | "STDIN_JSON" | "INPUT" | "HOOK_INPUT" | "ARGUMENTS" | "PAYLOAD" => ".",
        _ => return None,
    })
}

/// The real variable that people mean by another name.
fn variable_meant_by(name: &str) -> Option<&'static str> {
    match name.strip_prefix("CLAUDE_")? {
        "PROJECT_ROOT" | "PROJECT_PATH" | "PROJECT" | "WORKSPACE" | "WORKING_DIR" | "CWD"
        | "ROOT" => Some("CLAUDE_PROJECT_DIR"),
        "PLUGIN_DIR" | "PLUGIN_PATH" | "SKILL_DIR" => Some("CLAUDE_PLUGIN_ROOT"),
        _ => closest(name, DIRECTORIES.into_iter().chain(["CLAUDE_ENV_FILE"])),
    }
}

const NEVER: &str = "Claude Code never sets";

/// Why a variable is empty.
struct Unset {
    /// The start of a sentence that ends with the variable's name.
    cause: String,
    help: String,
}

fn reads_input(code: &Code) -> bool {
    let passes_it_on = |launch: &Launch| {
        launch.wiring.gets_input && launch.role == Role::Other && launch.script_index() > 0
    };
    code.text().contains("stdin")
        || code.facts.launches.iter().any(passes_it_on)
        || code.graph().steps.iter().any(|step| matches!(step.act, Act::ReadInput))
}

fn check_variables(code: &Code, report: &mut Report<'_>) {
    let facts = &code.facts;
    let uses: Vec<&Use> = code.uses().iter().filter(|own| own.wiring != Wiring::UNKNOWN).collect();
    if uses.is_empty() || facts.variables.is_empty() {
        return;
    }
    let optional: HashSet<&String> =
        facts.variables.iter().filter(|read| read.is_optional).map(|read| &read.name).collect();
    let reads_input = reads_input(code);
    let looks_first = facts.launches.iter().any(|launch| launch.setting.is_optional)
        && code.text().contains("[ -");
    let mut seen = HashSet::new();
    for read in facts.variables.iter().filter(|read| seen.insert(&read.name)) {
        let name = read.name.as_str();
        if facts.defined.contains(name) || code.inherits(name) || report.scope.sets_variable(name) {
            continue;
        }
        let is_optional = optional.contains(&read.name);
        let unset = match guessed_field(name, code) {
            _ if name == "CLAUDE_ENV_FILE" => without_env_file(&uses, code),
            // It is a second choice beside the input, or has a default that will do.
            Some(field) if is_optional && (reads_input || field == ".session_id") => None,
            Some(field) => Some(Unset { cause: NEVER.into(), help: from_stdin(field) }),
            None if is_optional || looks_first => None,
            None => misplaced(name, &uses),
        };
        if let Some(Unset { cause, help }) = unset {
            report.add(code.at(&read.span), format!("{cause} `{name}`, so it is empty here"), help);
        }
    }
}

fn from_stdin(field: &str) -> String {
    match field {
        "." => "the input is JSON on stdin: read it from there".into(),
        _ => format!("the input is JSON on stdin: read `{field}` from there"),
    }
}

/// The field of the input that a variable was taken to hold.
fn guessed_field(name: &str, code: &Code) -> Option<&'static str> {
    if let Some(rest) = name.strip_prefix("CLAUDE_") {
        let rest = rest.trim_start_matches("HOOK_");
        let has_word = |words: &[&str]| rest.split('_').any(|word| words.contains(&word));
        let is_about_event = has_word(&["TOOL", "FILE", "FILES", "PROMPT"])
            && !has_word(&["CODE", "ENV", "PLUGIN", "LOG", "CLIENT"]);
        let is_argument = rest.starts_with("TOOL_INPUT_") || code.is_inline() && is_about_event;
        return field_meant_by(rest).or(is_argument.then_some(".tool_input"));
    }
    // Without the prefix a name may be anyone's, and other code may set it.
    if code.facts.sources_files || code.text().contains("eval ") || name == "BASH_COMMAND" {
        return None;
    }
    if name.starts_with("TOOL_INPUT_") {
        return field_meant_by(name).or(Some(".tool_input"));
    }
    let is_shell = code.language == Language::Shell && code.is_complete;
    if is_shell || name.starts_with("TOOL_") { field_meant_by(&name.to_uppercase()) } else { None }
}

fn without_env_file(uses: &[&Use], code: &Code) -> Option<Unset> {
    if code.facts.can_select || uses.iter().any(|own| own.event().spec().env_file || own.is_sourced)
    {
        return None;
    }
    let event = uses.first()?.event();
    Some(Unset {
        cause: format!("{event} hooks do not get"),
        help: "set variables in a SessionStart hook".into(),
    })
}

/// What is wrong with a directory's variable that is real, or nearly so.
fn misplaced(name: &str, uses: &[&Use]) -> Option<Unset> {
    let has_root = |own: &&Use| {
        let origin = &own.hook.origin;
        origin.plugin.is_some() || matches!(origin.layer, Layer::Plugin | Layer::Skill)
    };
    match name {
        "CLAUDE_PLUGIN_ROOT" | "CLAUDE_PLUGIN_DATA" if !uses.iter().any(has_root) => Some(Unset {
            cause: "only a plugin's hooks get".into(),
            help: "in a project, use \"$CLAUDE_PROJECT_DIR\"".into(),
        }),
        _ if DIRECTORIES.contains(&name) => None,
        _ => Some(Unset {
            cause: NEVER.into(),
            help: format!("did you mean `{}`?", variable_meant_by(name)?),
        }),
    }
}

/// Looks for a script that expects the input in its arguments.
fn check_arguments(code: &Code, report: &mut Report<'_>) {
    let Some((position, span)) = code.facts.arguments.first() else { return };
    let lacks_it = |own: &Use| {
        own.arguments.as_ref().is_some_and(|given| given.len() < *position) && !own.is_sourced
    };
    // An argument that is compared with fixed words is an option, which a hook need not give.
    let is_option = code.graph().steps.iter().any(|step| {
        matches!(&step.act, Act::Branch(Test { question: Question::ArgumentIs(..), .. }))
    });
    if !code.uses().is_empty()
        && code.uses().iter().all(lacks_it)
        && !reads_input(code)
        && !is_option
        && !code.facts.sources_files
    {
        let message = "Claude Code gives a hook no arguments, so this is empty";
        report.add(code.at(span), message, from_stdin("."));
    }
}
