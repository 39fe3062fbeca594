//! The user's own files that cannot be read, and so may have lost a guard.
//!
//! A project's files are left to the approvals, which know what each held. For the user's own there
//! is only what is left of the text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::files;
use serde_json::Value;

use super::HostAbilities;
use crate::Context;
use crate::config::{Config, Fault, Format, Problem, Source};
use crate::event::{Event, Input};
use crate::hook::{Action, Handler, Hook, Layer, Matcher, McpTool};

/// The problem that may have cost one of the user's files a hook that would have run on `event`.
pub(super) fn losing_problem<'a>(
    source: &'a Source,
    event: Event,
    config: &Config,
    host: HostAbilities,
) -> Option<&'a Problem> {
    let problem = source.problems.iter().find(|problem| problem.loses_hooks_of(event))?;
    if source.origin.in_project
        || source.origin.layer == Layer::Managed
        || config.policy.forbids(&any_hook_of(source, event)).is_some()
    {
        return None;
    }
    match source.failure() {
        Some(failure) => may_have_held_hooks(source, failure, event).then_some(failure),
        // The file's other hooks run, and a warning names the entry, if anyone sees it.
        None if source.format == Format::Settings && !host.shows_warnings => Some(problem),
        None => None,
    }
}

/// Whether a file that gave no hooks at all may have had one for `event`.
fn may_have_held_hooks(source: &Source, failure: &Problem, event: Event) -> bool {
    // A plugin's manifest and the list of installed plugins lead to hooks without naming events.
    let leads_to_other_files = matches!(source.format, Format::Manifest | Format::Data);
    if leads_to_other_files || matches!(failure.fault, Fault::Unreadable(_)) {
        // A plugin whose directory is gone was removed, and has no file to repair.
        return source.origin.path.symlink_metadata().is_ok() || source.format != Format::Data;
    }
    // UTF-16 has a NUL beside each letter.
    let text = source.text.replace('\0', "");
    text.contains(event.name()) || text.contains("enabledPlugins")
}

/// A hook that only the file's layer could keep from running, to put to the policy.
fn any_hook_of(source: &Source, event: Event) -> Hook {
    let tool = McpTool { server: String::new(), tool: String::new(), input: Value::Null };
    Hook {
        event,
        matcher: Arc::new(Matcher::new("", event)),
        handler: Handler::plain(Action::McpTool(tool)),
        origin: source.origin.clone(),
        line: 0,
        span: 0..0,
    }
}

/// Whether a tool call does nothing but read or change `file`.
pub(super) fn is_repair_of(file: &Path, input: &Input, context: &Context) -> bool {
    let arguments = input.tool_input();
    let named = match input.tool_name() {
        Some("Read" | "Edit" | "MultiEdit" | "Write") => arguments["file_path"].as_str(),
        // Some agents have no tool for reading but their shell.
        Some("Bash") => arguments["command"].as_str().and_then(file_shown_by),
        _ => None,
    };
    named.is_some_and(|path| {
        files::real_path(&resolve(path, input, context)) == files::real_path(file)
    })
}

/// The file in `cat FILE` or `cat -n FILE`, where nothing in the line could run another command.
fn file_shown_by(command: &str) -> Option<&str> {
    let operand = command.trim().strip_prefix("cat ")?.trim_start();
    let operand = operand.strip_prefix("-n ").unwrap_or(operand).trim_start();
    let quoted = |quote: char| operand.strip_prefix(quote)?.strip_suffix(quote);
    let inside_quotes = quoted('\'').or_else(|| quoted('"'));
    let path = inside_quotes.unwrap_or(operand);
    let is_plain = |c: char| {
        c.is_alphanumeric() || "/._-~@+".contains(c) || (c == ' ' && inside_quotes.is_some())
    };
    // The shell would follow a link before a `..`, which resolving by name does not.
    let rest = path.strip_prefix("$HOME/").unwrap_or(path);
    (rest.chars().all(is_plain) && !rest.contains("..")).then_some(path)
}

fn resolve(path: &str, input: &Input, context: &Context) -> PathBuf {
    match path.strip_prefix("~/").or_else(|| path.strip_prefix("$HOME/")) {
        Some(rest) => files::absolute(&context.home, rest),
        None => files::absolute(input.cwd().unwrap_or(&context.cwd), path),
    }
}
