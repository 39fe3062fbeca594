//! Selection: which of an event's hooks run for one input, and why the others do not.

mod matcher;
mod path_rule;
mod pattern;
mod rule;
mod skip;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

pub use self::matcher::{Matcher, MatcherKind};
pub use self::pattern::PatternError;
use self::rule::ToolCall;
pub use self::rule::{FILE_TOOLS, Rule};
pub use self::skip::Skip;
use crate::Context;
use crate::config::{Action, Config, Hook, Layer};
use crate::event::Input;
use crate::outcome::{HookReport, Status, Warning};
use crate::trust::Standing;

/// The first half of selection, which depends on nothing in the input but its subject.
pub(crate) fn by_subject<'a>(
    hooks: impl Iterator<Item = &'a Arc<Hook>>,
    subject: &str,
    config: &Config,
    warnings: &mut Vec<Warning>,
) -> Vec<HookReport> {
    let shown: Arc<str> = crate::text::abridge(subject, 200).into();
    let judge = |hook: &Arc<Hook>| {
        let skip =
            config.policy.forbids(hook).unwrap_or_else(|| match hook.matcher.test(subject) {
                Ok(true) => Skip::DryRun,
                Ok(false) => Skip::Matcher(shown.clone()),
                Err(fault) => {
                    // Past our own limit the matcher may well match, and in doubt the hook runs.
                    let runs = fault == PatternError::TooCostly;
                    let effect = if runs { "is taken to match" } else { "matches nothing" };
                    warnings
                        .push(Warning::about(hook, format_args!("the matcher {effect}: {fault}")));
                    if runs { Skip::DryRun } else { Skip::BadMatcher(fault) }
                }
            });
        HookReport { hook: hook.clone(), status: Status::Skipped(skip) }
    };
    hooks.map(judge).collect()
}

/// The second half: `if` rules, approvals and duplicates.
pub(crate) fn by_input(
    reports: &mut [HookReport],
    input: &Input,
    cwd: &Path,
    config: &Config,
    context: &Context,
    warnings: &mut Vec<Warning>,
) {
    let call = ToolCall::new(input, context);
    for report in reports.iter_mut().filter(|report| report.is_selected()) {
        let hook = &report.hook;
        if hook.handler.rule.as_ref().is_some_and(|rule| !rule.selects(&call)) {
            report.skip(Skip::Rule);
            continue;
        }
        match config.gate.standing_in(hook, cwd, config, warnings) {
            Standing::Approved => {}
            Standing::Edited => warnings.push(Warning::about(
                hook,
                "it is new or changed, and runs only here until `hookwright trust` approves it",
            )),
            Standing::Changed => report.skip(Skip::Changed),
            Standing::Unapproved => report.skip(Skip::Unapproved),
        }
    }
    skip_duplicates(reports);
}

/// Of the selected hooks that are the same, the last runs, as in Claude Code. One in a file that
/// Claude Code drops gives way to any other.
fn skip_duplicates(reports: &mut [HookReport]) {
    let mut selected: Vec<_> =
        reports.iter().enumerate().filter(|(_, it)| it.is_selected()).collect();
    if selected.len() < 2 {
        return;
    }
    selected.sort_by_key(|(_, report)| !report.hook.origin.dropped);
    let (mut kept, mut duplicates) = (HashMap::new(), Vec::new());
    for (index, HookReport { hook, .. }) in selected.into_iter().rev() {
        match Identity::of(hook).map(|identity| kept.entry(identity)) {
            Some(Entry::Vacant(first)) => drop(first.insert(hook)),
            Some(Entry::Occupied(same)) => duplicates.push((index, Arc::clone(same.get()))),
            None => {}
        }
    }
    for (index, same) in duplicates {
        reports[index].skip(Skip::Duplicate(same));
    }
}

/// What makes two handlers the same.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    /// The plugin, skill or agent, whose copy stays separate.
    owner: Option<&'a Path>,
    /// An administrator's copy stays separate too, so that no other can weaken it.
    managed: bool,
    rule: Option<&'a str>,
    target: Target<'a>,
}

#[derive(PartialEq, Eq, Hash)]
enum Target<'a> {
    Command(&'a str, Option<&'a [String]>, bool),
    Http(&'a str),
    McpTool(&'a str, &'a str, String),
    Prompt(&'a str),
    Agent(&'a str),
}

impl<'a> Identity<'a> {
    fn of(hook: &'a Hook) -> Option<Self> {
        let target = match &hook.handler.action {
            Action::Command(it) => Target::Command(&it.command, it.args.as_deref(), it.powershell),
            Action::Http(it) => Target::Http(&it.url),
            Action::McpTool(it) => Target::McpTool(&it.server, &it.tool, it.input.to_string()),
            Action::Prompt(it) => Target::Prompt(&it.prompt),
            Action::Agent(it) => Target::Agent(&it.prompt),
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
