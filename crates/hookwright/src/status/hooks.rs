//! Which hooks are on, off or waiting, and what is wrong in their files.

use std::collections::BTreeMap;

use hookwright_engine::select::Skip;
use hookwright_engine::trust::{Difference, Review};
use hookwright_lint::{Finding, Options, Severity};
use serde::Serialize;

use super::guard::{PolicySummary, is_guard};
use super::{Configured, StatusRemark, StatusRemarks, StatusScene, Topic};
use crate::explain::title;
use crate::log;
use crate::terminal::{counted, short_path};

/// How many disabled hooks are named one by one.
const MOST_NAMED: usize = 2;

#[derive(Serialize)]
pub struct HookCounts {
    /// A skill's or an agent's hooks count among these.
    pub active: usize,
    pub disabled: usize,
    pub awaiting_approval: usize,
    /// Those that do not run for any other reason.
    pub inactive: usize,
}

pub(super) fn count(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> HookCounts {
    note_approvals(scene, remarks);
    note_disabled(scene, remarks);
    note_inactive(scene, remarks);
    let active = scene.count(Configured::is_active);
    let disabled = scene.count(Configured::is_disabled);
    let awaiting_approval = scene.count(Configured::awaits_approval);
    let inactive = scene.hooks.len() - active - disabled - awaiting_approval;
    HookCounts { active, disabled, awaiting_approval, inactive }
}

fn note_approvals(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) {
    let review = Review::new(scene.context);
    for error in &review.errors {
        remarks.problems.push(StatusRemark::new(
            Topic::Approval,
            error.to_string(),
            "hookwright trust",
        ));
    }
    let count = review.awaiting();
    if count == 0 {
        return;
    }
    let waiting: Vec<_> = scene.hooks.iter().filter(|entry| entry.awaits_approval()).collect();
    let verb = if count == 1 { "awaits" } else { "await" };
    let mut message = format!("{} {verb} approval.", counted(count, "item"));
    let unchecked = waiting.iter().filter(|entry| entry.runs_in_claude_code()).count();
    if unchecked > 0 {
        message +=
            &format!(" Claude Code runs {} all the same.", counted(unchecked, "unapproved hook"));
    }
    remarks
        .problems
        .push(StatusRemark::new(Topic::Approval, message, "hookwright trust").about(waiting));
}

fn note_disabled(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) {
    if let Some(error) = scene.config.off_list().error() {
        let message = format!("No hook is disabled, because {error}.");
        remarks.problems.push(StatusRemark::new(Topic::Broken, message, "hookwright list"));
    }
    let disabled: Vec<_> = scene.hooks.iter().filter(|entry| entry.is_disabled()).collect();
    for group in disabled.chunks(if disabled.len() > MOST_NAMED { disabled.len() } else { 1 }) {
        let mut message = match group {
            [only] => format!("Disabled: {} {}", only.hook.event, title(&only.hook)),
            _ => format!("{} hooks are disabled", group.len()),
        };
        if let [Configured { skip: Some(Skip::SwitchedOff { until: Some(end) }), .. }] = group {
            message += &format!(", until {}", log::local_time(log::timestamp(*end)));
        }
        if group.iter().any(|entry| entry.runs_in_claude_code()) {
            message += "; Claude Code does not obey that yet";
        }
        let mut remark =
            StatusRemark::new(Topic::Disabled, message + ".", "").about(group.iter().copied());
        remark.command = format!("hookwright enable {}", remark.hooks.join(" "));
        remarks.notes.push(remark);
    }
}

/// One note for each reason that keeps hooks from running, here or in Claude Code alone.
fn note_inactive(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) {
    let mut by_reason = BTreeMap::<String, Vec<&Configured>>::new();
    for entry in scene.hooks.iter().filter(|entry| !is_guard(entry, scene)) {
        let reason = match (&entry.skip, &entry.difference) {
            _ if entry.is_disabled() || entry.awaits_approval() => continue,
            (Some(skip), _) => format!("inactive: {}", skip.explain(&entry.hook)),
            (None, Some(Difference::DoesNotRun(why))) => format!("not run by Claude Code: {why}"),
            // A file that Claude Code drops is among the faults.
            (None, _) => continue,
        };
        by_reason.entry(reason).or_default().push(entry);
    }
    for (reason, entries) in by_reason {
        let verb = if entries.len() == 1 { "is" } else { "are" };
        let message = format!("{} {verb} {reason}.", counted(entries.len(), "hook"));
        remarks
            .notes
            .push(StatusRemark::new(Topic::Inactive, message, "hookwright list").about(entries));
    }
}

/// What `check` finds. The mistakes in the `policy` files have been noted already.
pub(super) fn note_faults(
    scene: &StatusScene<'_>,
    policy: &[PolicySummary],
    remarks: &mut StatusRemarks,
) {
    // A check fails only on a path that it is given, and here there is none.
    let checked =
        hookwright_lint::check(&[], scene.context, &Options::default()).unwrap_or_default();
    let mut findings = checked.findings;
    findings.retain(|finding| !is_in_disabled_hook(finding, scene));
    let is_noted = |finding: &Finding| {
        policy.iter().any(|summary| summary.file == finding.file)
            && remarks.problems.iter().any(|problem| problem.kind == Topic::Policy)
    };
    findings.retain(|finding| !is_noted(finding));

    let errors: Vec<_> =
        findings.iter().filter(|finding| finding.severity == Severity::Error).collect();
    for finding in &errors {
        let file = short_path(&finding.file, scene.context);
        let message = format!("{file}:{}: {}", finding.line, finding.message);
        let command =
            if finding.is_fixable() { "hookwright check --fix" } else { "hookwright check" };
        remarks.problems.push(StatusRemark::new(Topic::Broken, message, command));
    }
    // A project can silence a rule of `check`, but must not hide that hooks are lost.
    for source in scene.sources() {
        let path = &source.origin.path;
        if let Some(problem) = source.problems.iter().find(|problem| problem.drops_file)
            && errors.iter().all(|finding| finding.file != *path)
        {
            let message = format!("{}; Claude Code drops the whole file", source.describe(problem));
            remarks.problems.push(StatusRemark::new(Topic::Broken, message, "hookwright list"));
        }
    }
    let warnings = findings.iter().filter(|finding| finding.severity == Severity::Warning).count();
    if warnings > 0 {
        let message = format!("The hooks' files have {}.", counted(warnings, "warning"));
        remarks.notes.push(StatusRemark::new(Topic::Broken, message, "hookwright check"));
    }
}

/// Disabling a broken hook is one way to mend it, unless it still runs or costs its whole file.
fn is_in_disabled_hook(finding: &Finding, scene: &StatusScene<'_>) -> bool {
    let is_off = |entry: &&Configured| {
        entry.is_disabled()
            && !entry.runs_in_claude_code()
            && entry.hook.origin.path == finding.file
    };
    let holds_finding = |entry: &Configured| {
        let source = scene.sources().find(|source| source.origin.path == finding.file);
        let last_line = source.map_or(0, |source| source.line(entry.hook.span.end));
        (entry.hook.line..=last_line).contains(&finding.line)
    };
    !finding.drops_file && scene.hooks.iter().filter(is_off).any(holds_finding)
}
