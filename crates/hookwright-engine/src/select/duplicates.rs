//! Handlers that are the same run once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use super::{Rule, Skip};
use crate::hook::{Action, Hook, Layer};
use crate::outcome::HookReport;

/// Of the selected hooks that are the same, the last runs, as in Claude Code. One in a file that
/// Claude Code drops gives way to any other.
pub(super) fn skip(reports: &mut [HookReport]) {
    let mut selected: Vec<_> =
        reports.iter().enumerate().filter(|(_, report)| report.is_selected()).collect();
    if selected.len() < 2 {
        return;
    }
    // Walking this order backwards meets first the hook that is to run.
    selected.sort_by_key(|(_, report)| !report.hook.origin.dropped);
    let mut kept = HashMap::new();
    let mut duplicates = Vec::new();
    for (index, HookReport { hook, .. }) in selected.into_iter().rev() {
        let Some(identity) = HandlerIdentity::of(hook) else { continue };
        match kept.entry(identity) {
            Entry::Vacant(first) => {
                first.insert(hook);
            }
            Entry::Occupied(same) => duplicates.push((index, Arc::clone(same.get()))),
        }
    }
    for (index, same) in duplicates {
        reports[index].skip(Skip::Duplicate(same));
    }
}

/// What makes two handlers the same.
#[derive(PartialEq, Eq, Hash)]
struct HandlerIdentity<'a> {
    /// The plugin, skill or agent, whose copy stays separate.
    owner: Option<&'a Path>,
    /// An administrator's copy stays separate too, so that no other can weaken it.
    managed: bool,
    rule: Option<&'a str>,
    target: HandlerTarget<'a>,
}

#[derive(PartialEq, Eq, Hash)]
enum HandlerTarget<'a> {
    Command { line: &'a str, args: Option<&'a [String]>, powershell: bool },
    Http(&'a str),
    McpTool { server: &'a str, tool: &'a str, input: String },
    Prompt(&'a str),
    Agent(&'a str),
}

impl<'a> HandlerIdentity<'a> {
    fn of(hook: &'a Hook) -> Option<Self> {
        let target = match &hook.handler.action {
            Action::Command(command) => HandlerTarget::Command {
                line: &command.command,
                args: command.args.as_deref(),
                powershell: command.powershell,
            },
            Action::Http(http) => HandlerTarget::Http(&http.url),
            Action::McpTool(call) => HandlerTarget::McpTool {
                server: &call.server,
                tool: &call.tool,
                input: call.input.to_string(),
            },
            Action::Prompt(question) => HandlerTarget::Prompt(&question.prompt),
            Action::Agent(question) => HandlerTarget::Agent(&question.prompt),
            Action::Function(_) => return None,
        };
        let owner = match hook.origin.layer {
            Layer::Skill | Layer::Agent => Some(hook.origin.path.as_path()),
            _ => hook.origin.plugin.as_ref().map(|plugin| plugin.root.as_path()),
        };
        let rule = hook.handler.rule.as_ref().map(Rule::as_str);
        Some(Self { owner, managed: hook.origin.layer == Layer::Managed, rule, target })
    }
}
