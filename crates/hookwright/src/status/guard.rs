//! Whether the guard is on, and the policy that it enforces.

use std::path::{Path, PathBuf};

use hookwright_engine::Event;
use hookwright_engine::config::{Layer, Source};
use hookwright_engine::select::MatcherKind;
use hookwright_guard::MistakeKind;
use serde::Serialize;

use super::{Configured, StatusRemark, StatusRemarks, StatusScene, Topic};
use crate::builtin::guard;
use crate::builtin::invocation::Invocation;
use crate::terminal::short_path;

#[derive(Serialize)]
pub struct GuardState {
    /// Whether hookwright would put a tool call to it.
    pub on: bool,
    /// Whether any file names it for tool calls, even if it is off.
    #[serde(skip)]
    is_set_up: bool,
    /// Its state in words.
    pub summary: String,
}

/// One `hookwright.toml`.
#[derive(Serialize)]
pub struct PolicySummary {
    #[serde(serialize_with = "serialize_path")]
    pub file: PathBuf,
    scope: &'static str,
    /// The names of its rules that are in force.
    pub rules: Vec<String>,
    /// How many paths and commands its `[deny]` and its `[ask]` list.
    pub deny: usize,
    pub ask: usize,
    pub exceptions: usize,
    pub locked: Vec<String>,
}

/// Serde's own way fails on a path that is not UTF-8.
fn serialize_path<S: serde::Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&path.to_string_lossy())
}

pub(super) fn is_guard(entry: &Configured, scene: &StatusScene<'_>) -> bool {
    Invocation::of_hook(&entry.hook, &scene.context.home).is_some_and(|found| found.name == "guard")
}

pub(super) fn state(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> GuardState {
    let entries: Vec<_> = scene.hooks.iter().filter(|entry| is_guard(entry, scene)).collect();
    // The guard of a skill or an agent protects only while that is in use.
    let before_calls = entries.iter().copied().filter(|entry| {
        entry.hook.event == Event::PreToolUse
            && !matches!(entry.hook.origin.layer, Layer::Skill | Layer::Agent)
    });
    // Of several entries, the one that protects most speaks for the guard.
    let rank = |entry: &&Configured| {
        (entry.is_active(), entry.runs_in_claude_code(), narrowing(entry).is_none())
    };
    let Some(best) = before_calls.max_by_key(rank) else {
        // The fault itself is among those that `check` finds.
        let has_lost_it = |source: &&Source| {
            source.problems.iter().any(|problem| problem.loses_hooks_of(Event::PreToolUse))
                && source.text.replace('\0', "").contains("hook guard")
        };
        if let Some(broken) = scene.sources().find(has_lost_it) {
            let file = short_path(&broken.origin.path, scene.context);
            return GuardState {
                on: false,
                is_set_up: true,
                summary: format!("off, because of a fault in {file}"),
            };
        }
        let message = "The guard is not set up, so it stops nothing.";
        remarks.notes.push(StatusRemark::new(Topic::Guard, message, "hookwright add guard"));
        return GuardState { on: false, is_set_up: false, summary: "not set up".into() };
    };

    let file = short_path(&best.hook.origin.path, scene.context);
    if let Some(skip) = &best.skip {
        // Approval and `disable` have remarks of their own.
        if !best.is_disabled() && !best.awaits_approval() {
            let message = format!("The guard in {file} is off: {}.", skip.explain(&best.hook));
            remarks
                .problems
                .push(StatusRemark::new(Topic::Guard, message, "hookwright list").about([best]));
        }
        let state = if best.is_disabled() { "disabled" } else { "off" };
        return GuardState { on: false, is_set_up: true, summary: format!("{state}, in {file}") };
    }

    let mut summary = format!("on, from {file}");
    if let Some(narrowing) = narrowing(best) {
        summary += &format!(", only for {narrowing}");
    }
    if let Some(difference) = &best.difference {
        summary += ", but not in Claude Code";
        let message = format!("The guard in {file} does not protect you. {difference}.");
        remarks
            .problems
            .push(StatusRemark::new(Topic::Guard, message, "hookwright list").about([best]));
    }
    let is_missing = |event: &&Event| entries.iter().all(|entry| entry.hook.event != **event);
    let missing: Vec<_> =
        guard::EVENTS.iter().filter(is_missing).map(|event| event.name()).collect();
    if !missing.is_empty() {
        let message =
            format!("The guard's entry in {file} is old: it lacks {}.", missing.join(" and "));
        remarks
            .problems
            .push(StatusRemark::new(Topic::Guard, message, renewal(best)).about([best]));
    }
    GuardState { on: true, is_set_up: true, summary }
}

/// The matcher or the `if` that keeps some calls from the guard.
fn narrowing(entry: &Configured) -> Option<&str> {
    let hook = &entry.hook;
    if let Some(rule) = &hook.handler.rule {
        return Some(rule.as_str());
    }
    (hook.matcher.kind() != MatcherKind::All).then(|| hook.matcher.as_str())
}

/// The command that brings an entry of the guard up to date.
fn renewal(entry: &Configured) -> String {
    let origin = &entry.hook.origin;
    match (&origin.plugin, origin.layer) {
        (Some(plugin), _) => {
            format!("claude plugin update {}", hookwright_code::shell::quote(&plugin.id))
        }
        (None, Layer::Project | Layer::Local | Layer::Managed) => {
            format!("hookwright add guard --scope {}", origin.layer)
        }
        (None, _) => "hookwright add guard".into(),
    }
}

pub(super) fn policy(
    scene: &StatusScene<'_>,
    state: &GuardState,
    remarks: &mut StatusRemarks,
) -> Vec<PolicySummary> {
    let context = scene.context;
    let guard = guard::load(guard::surroundings(context), context);
    // What awaits approval is counted with the rest of the project.
    for mistake in guard.mistakes().iter().filter(|mistake| mistake.kind != MistakeKind::Unapproved)
    {
        let message =
            format!("{}:{}: {}", short_path(&mistake.file, context), mistake.line, mistake.kind);
        remarks.problems.push(StatusRemark::new(Topic::Policy, message, "hookwright check"));
    }

    let mut summaries = Vec::new();
    for source in guard.policy_files() {
        let own_rules = guard.house_rules().filter(|entry| entry.source.path == source.path);
        let in_force = own_rules.filter(|entry| !entry.awaits_approval());
        summaries.push(PolicySummary {
            file: source.path.clone(),
            scope: source.scope.as_str(),
            rules: in_force.map(|entry| entry.rule.name.clone()).collect(),
            deny: source.contents.deny.count(),
            ask: source.contents.ask.count(),
            exceptions: source.contents.except.len(),
            locked: source.contents.locked.clone(),
        });
    }
    let restricts = |file: &&PolicySummary| file.rules.len() + file.deny + file.ask > 0;
    if !state.is_set_up
        && let Some(idle) = summaries.iter().find(restricts)
    {
        let file = short_path(&idle.file, context);
        let message = format!("Nothing enforces {file}, since the guard is not set up.");
        remarks.notes.retain(|note| note.kind != Topic::Guard);
        remarks.problems.push(StatusRemark::new(Topic::Guard, message, "hookwright add guard"));
    }
    summaries
}
