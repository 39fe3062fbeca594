//! Hooks and outcomes in words.

mod differences;
mod outcome;
mod remarks;
mod said;

use std::borrow::Cow;
use std::fmt::Display;
use std::path::PathBuf;

use hookwright_base::text::abridge;
use hookwright_engine::config::{Hook, Layer};
use hookwright_engine::outcome::Run;
use hookwright_engine::{Context, Decision, Input, Outcome, Warning};
use serde_json::Value;

pub use self::differences::{differences, enclosing_project_note};
pub use self::outcome::{Asides, Background, Explanation};
pub use self::remarks::{Remark, Remarks};
use crate::builtin::invocation::Invocation;
use crate::terminal::{GREEN, RED, YELLOW, paint, safe, short_path, wrap};

/// What goes before anything that Claude Code would do otherwise.
const DIFFERS: &str = "CLAUDE CODE DIFFERS:";

/// The decision in its colour, or the halt that outranks it.
pub fn verdict(outcome: &Outcome) -> impl Display {
    if outcome.halt {
        return paint(RED, "halt".to_owned());
    }
    let style = match outcome.decision {
        Decision::Block => RED,
        Decision::Ask | Decision::Defer => YELLOW,
        Decision::Allow | Decision::None => GREEN,
    };
    paint(style, outcome.decision.to_string())
}

/// A warning with its label, safe for a terminal and with no line break at its end.
pub fn warning_line(warning: &Warning, context: &Context) -> String {
    let (style, label) =
        if warning.claude_code_differs { (RED, DIFFERS) } else { (YELLOW, "warning:") };
    let message = wrap(&shorten(&warning.message, context), label.len() + 1);
    format!("{} {message}", paint(style, label))
}

/// A message of ours, made safe, with its paths as short as [`short_path`] would make them.
pub fn shorten(message: &str, context: &Context) -> String {
    // With a space in front, a path at the start is found like any other.
    let mut message = format!(" {message}");
    for directory in [&context.cwd, &context.project, &context.home] {
        if directory.parent().is_some() {
            let short = short_path(directory, context);
            let start = if short.is_empty() {
                " ".to_owned()
            } else {
                format!(" {}/", short.trim_end_matches('/'))
            };
            message = message.replace(&format!(" {}/", directory.display()), &start);
        }
    }
    safe(&message[1..]).into_owned()
}

/// The built-in that a hook runs, if it surely is one.
pub fn built_in(hook: &Hook) -> Option<Invocation> {
    let invocation = Invocation::of_hook(hook, &home())?;
    // A project can call any program of its own `hookwright`.
    let is_ours = !hook.origin.in_project && invocation.program.starts_with('/')
        || invocation.runs_this_program();
    is_ours.then_some(invocation)
}

/// What a hook runs, on one safe line.
pub fn title(hook: &Hook) -> String {
    safe(&abridge(&name(hook), 160)).into()
}

/// What a hook runs, with a built-in by its name. It is not yet safe for a terminal.
pub fn name(hook: &Hook) -> String {
    match built_in(hook) {
        Some(invocation) => name_of_built_in(&invocation),
        None => hook.handler.action.to_string(),
    }
}

/// The same for the command line that a log or a transcript has of a hook.
pub fn name_of_line(line: &str) -> Cow<'_, str> {
    match Invocation::read(line, None, &home()) {
        Some(invocation) if invocation.runs_this_program() => name_of_built_in(&invocation).into(),
        _ => line.into(),
    }
}

/// What `~` stands for in a hook's command. Most people's copy of this program is under it.
fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

fn name_of_built_in(invocation: &Invocation) -> String {
    format!("built-in {}", invocation.title())
}

/// A hook's type, conditions, owner, file and line, on one safe line.
pub fn whereabouts(hook: &Hook, context: &Context) -> String {
    let mut parts = vec![hook.handler.action.kind().to_string()];
    if !hook.matcher.as_str().is_empty() {
        parts.push(format!("matcher {}", safe(&abridge(hook.matcher.as_str(), 80))));
    }
    if let Some(rule) = &hook.handler.rule {
        parts.push(format!("if {}", safe(rule.as_str())));
    }
    let owner = match (&hook.origin.plugin, hook.origin.layer) {
        (Some(plugin), Layer::Plugin) => format!("plugin {},", safe(&plugin.id)),
        (Some(plugin), layer) => format!("{layer} of the plugin {},", safe(&plugin.id)),
        (None, layer) => layer.to_string(),
    };
    parts.push(format!("{owner} {}:{}", short_path(&hook.origin.path, context), hook.line));
    parts.join(", ")
}

/// What an input is about, such as a tool and its command. It is not yet safe for a terminal.
pub fn topic(input: &Input) -> String {
    let main = main_argument(input.tool_input()).or(input.text("prompt"));
    let parts: Vec<&str> = input.subject().into_iter().chain(main).collect();
    parts.join(": ")
}

/// The argument that says most about a tool call.
pub fn main_argument(arguments: &Value) -> Option<&str> {
    let keys = ["command", "file_path", "notebook_path", "url", "pattern"];
    keys.iter().find_map(|key| arguments[key].as_str())
}

/// Why a run failed, with the hints about it. It is not yet safe for a terminal.
pub fn cause_of_failure(run: &Run) -> Option<String> {
    let mut cause = run.failure.as_ref()?.to_string();
    for hint in &run.hints {
        cause += &format!("; {hint}");
    }
    Some(cause)
}
