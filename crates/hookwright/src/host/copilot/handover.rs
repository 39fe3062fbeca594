//! Has Copilot leave a project's `.claude` hooks to the bridge.
//!
//! Copilot would run them with no regard for `if` or `args`, and lose some of their refusals. It
//! has no switch for those files, but its user settings can disable one hook by a key made from
//! the hook's text. That holds in every project, so it is done only with the bridge in all of them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use hookwright_engine::Context;
use hookwright_engine::config::{Action, Hook, Node};
use hookwright_engine::trust::GatedConfig;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::overlap::is_read;
use super::{HOST, discovery, home};
use crate::host::Scope;
use crate::host::setup::read_json;
use crate::json_edit;
use crate::terminal::short_path;

/// The member of our own hooks file that holds the [`HandoverRecord`].
const RECORD: &str = "hookwright";
/// The list in Copilot's settings.
const DISABLED: &str = "disabledHooks";

const OVERLAP: &str = "\
    Copilot runs this project's .claude hooks itself, without regard for `if`, `args` or approvals,
    and drops some refusals. Until it is told not to, a hook that can refuse runs twice.";
const HANDED_OVER: &str = "\
    This project's approved hooks are now left to the bridge alone, through `disabledHooks` in
    Copilot's settings. Run `hookwright install copilot` in other projects too, and after adding
    a hook.";
const NEEDS_APPROVAL: &str = "\
    To tell it, run `hookwright trust`, and then `hookwright install copilot`.";
const NEEDS_USER_SCOPE: &str = "\
    No file in a project can have Copilot leave them to the bridge. Everyone who uses it here
    should run `hookwright trust`, and then `hookwright install copilot` with no --scope.";

/// The hooks that Copilot was told to leave. It is kept in the file that calls the bridge, so that
/// it cannot be lost alone.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HandoverRecord {
    /// What we added to Copilot's list.
    keys: BTreeSet<String>,
    /// Their command lines. A key ignores part of a handler, so it may disable any with this line.
    commands: BTreeSet<String>,
}

impl HandoverRecord {
    pub fn read(context: &Context) -> Self {
        let file = read_json(HOST.file(Scope::User, context));
        let record = file.and_then(|file| Some(file.get(RECORD)?.to_value()));
        record.and_then(|record| serde_json::from_value(record).ok()).unwrap_or_default()
    }

    pub fn covers(&self, hook: &Hook) -> bool {
        command_of(hook).is_some_and(|command| self.commands.contains(command))
    }
}

fn command_of(hook: &Hook) -> Option<&String> {
    if let Action::Command(handler) = &hook.handler.action { Some(&handler.command) } else { None }
}

fn settings_file(context: &Context) -> PathBuf {
    home(context).join("settings.json")
}

/// Hands the approved hooks over if that is safe, and says what Copilot will still run by itself.
pub fn take_over(config: &GatedConfig, context: &Context) -> Result<Vec<String>> {
    if !config.hooks().any(|hook| is_read(hook)) {
        return Ok(Vec::new());
    }
    let nodes = config.sources().iter().flat_map(|source| source.hook_nodes());
    let mut hooks = Vec::from_iter(nodes.map(|(hook, _, handler)| (&**hook, handler)));
    hooks.retain(|(hook, _)| {
        is_read(hook) && command_of(hook).is_some() && config.why_inactive(hook).is_none()
    });
    let result = if !HOST.is_installed(Scope::User, context) {
        NEEDS_USER_SCOPE.to_owned()
    } else if hooks.is_empty() {
        NEEDS_APPROVAL.to_owned()
    } else {
        match discovery::keys(&hooks, context) {
            Ok(keys) => disable(&hooks, keys, context).map(|()| HANDED_OVER.to_owned())?,
            Err(error) => format!("It could not be told to leave them to the bridge: {error:#}."),
        }
    };
    let mut news = vec![OVERLAP.to_owned()];
    news.extend(ignored_rules(config, context));
    news.push(result);
    Ok(news)
}

/// A warning for each hook with an `if` that Copilot still runs.
fn ignored_rules(config: &GatedConfig, context: &Context) -> Vec<String> {
    let record = HandoverRecord::read(context);
    let left = config.hooks().filter(|hook| is_read(hook) && !record.covers(hook));
    let warnings = left.filter(|hook| hook.handler.rule.is_some()).map(|hook| {
        let place = format!("{}:{}", short_path(&hook.origin.path, context), hook.line);
        format!(
            "It runs the hook at {place} whatever its `if` says,\n\
                 so it may refuse, or allow, calls that it is not meant for."
        )
    });
    warnings.collect()
}

fn disable(hooks: &[(&Hook, &Node)], mut keys: BTreeSet<String>, context: &Context) -> Result<()> {
    let settings = read_json(settings_file(context));
    // What is listed already may be the user's, and is not ours to take out later.
    for listed in settings.iter().filter_map(|file| file.get(DISABLED)).flat_map(Node::texts) {
        keys.remove(listed);
    }
    let mut record = HandoverRecord::read(context);
    record.keys.extend(keys.iter().cloned());
    record.commands.extend(hooks.iter().filter_map(|(hook, _)| command_of(hook)).cloned());
    // The record comes first: a hook that is in it but not disabled only runs twice.
    let own = HOST.file(Scope::User, context);
    json_edit::edit(&own, context, |document| document.set(&[RECORD], &json!(record)))?;
    json_edit::edit(&settings_file(context), context, |document| {
        for key in &keys {
            document.push(&[DISABLED], &json!(key))?;
        }
        Ok(())
    })?;
    Ok(())
}

pub fn give_back(context: &Context) -> Result<()> {
    let HandoverRecord { keys, commands } = HandoverRecord::read(context);
    if commands.is_empty() {
        return Ok(());
    }
    json_edit::edit(&settings_file(context), context, |document| {
        let listed = document.get(&[DISABLED]).into_iter().flat_map(Node::texts);
        match Vec::from_iter(listed.filter(|key| !keys.contains(*key))).as_slice() {
            [] => document.remove(&[DISABLED]),
            others => document.set(&[DISABLED], &json!(others)),
        }
    })?;
    let own = HOST.file(Scope::User, context);
    json_edit::edit(&own, context, |document| document.remove(&[RECORD]))?;
    Ok(())
}
