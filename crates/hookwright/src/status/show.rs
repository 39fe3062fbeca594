//! The status on one screen.

use std::path::Path;

use anstyle::Style;
use hookwright_base::text::abridge;
use hookwright_engine::Context;

use super::guard::PolicySummary;
use super::hooks::HookCounts;
use super::runs::RunCounts;
use super::{Status, StatusRemark, StatusRemarks};
use crate::explain::shorten;
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, counted, labelled, paint, safe, short_path};

/// The width of the column of labels.
const LABEL: usize = 9;
/// The height of a small terminal.
const SCREEN_LINES: usize = 24;
/// The lines of a heading, one remark and a count of the others.
const SECTION_LINES: usize = 5;
/// How many rules of one policy file are named.
const MOST_RULES: usize = 8;
/// How many characters of a remark are shown.
const REMARK_LENGTH: usize = 300;

pub fn render(status: &Status, context: &Context) -> String {
    let row = |label: &str, lines: &[String]| {
        let lines: Vec<_> = lines.iter().map(|line| safe(line)).collect();
        labelled(format!("{:LABEL$}", paint(BOLD, label)), &lines.join("\n"))
    };
    let agents: Vec<_> =
        status.agents.iter().map(|agent| format!("{} {}", agent.title, agent.summary)).collect();
    let policy: Vec<_> = status.policy.iter().map(|file| policy_line(file, context)).collect();

    let mut text = row("Project", &[from_home(&context.project, context)]);
    text += &row("Guard", std::slice::from_ref(&status.guard.summary));
    if !policy.is_empty() {
        text += &row("Policy", &policy);
    }
    text += &row("Hooks", &[hooks_line(&status.hooks)]);
    text += &row("Agents", &agents);
    text += &row("Runs", &runs_lines(&status.runs));

    // Problems have the first claim on the lines that are left, but go last, beside the prompt.
    let StatusRemarks { problems, notes } = &status.remarks;
    let mut room = SCREEN_LINES.saturating_sub(text.lines().count());
    let ending = if problems.is_empty() {
        format!("\n{}\n", paint(GREEN, "Nothing needs mending."))
    } else {
        let kept_for_notes = if notes.is_empty() { 0 } else { SECTION_LINES };
        section(RED, "To mend", problems, room.saturating_sub(kept_for_notes), context)
    };
    room = room.saturating_sub(ending.lines().count());
    if !notes.is_empty() {
        text += &section(YELLOW, "Worth knowing", notes, room, context);
    }
    text + &ending
}

/// A path that does not depend on the current directory, which may be the project itself.
fn from_home(path: &Path, context: &Context) -> String {
    match path.strip_prefix(&context.home) {
        Ok(below) if below.as_os_str().is_empty() => "~".into(),
        Ok(below) => format!("~/{}", below.display()),
        Err(_) => path.display().to_string(),
    }
}

fn policy_line(policy: &PolicySummary, context: &Context) -> String {
    let mut parts: Vec<_> = policy.rules.iter().take(MOST_RULES).cloned().collect();
    if policy.rules.len() > MOST_RULES {
        parts.push(counted(policy.rules.len() - MOST_RULES, "more rule"));
    }
    for (count, what) in [(policy.deny, "denied"), (policy.ask, "asked about")] {
        if count > 0 {
            parts.push(format!("{} {what}", counted(count, "pattern")));
        }
    }
    if policy.exceptions > 0 {
        parts.push(counted(policy.exceptions, "exception"));
    }
    if !policy.locked.is_empty() {
        parts.push(format!("locks {}", policy.locked.join(" and ")));
    }
    let contents = if parts.is_empty() { "nothing in force".into() } else { parts.join(", ") };
    format!("{}: {contents}", short_path(&policy.file, context))
}

fn hooks_line(hooks: &HookCounts) -> String {
    let mut line = format!("{} active", hooks.active);
    for (count, state) in [
        (hooks.disabled, "disabled"),
        (hooks.awaiting_approval, "awaiting approval"),
        (hooks.inactive, "inactive"),
    ] {
        if count > 0 {
            line += &format!(", {count} {state}");
        }
    }
    line
}

fn runs_lines(runs: &RunCounts) -> Vec<String> {
    let sources = format!("the log and {}", counted(runs.sessions, "transcript"));
    let mut lines = vec![match (runs.runs, runs.sessions) {
        (0, 0) => "none known yet".into(),
        (count, 0) => format!("{count} in the log, {} failed", runs.failures),
        (count, _) => format!("{count} in {sources}, {} failed", runs.failures),
    }];
    if runs.sessions > 0 {
        lines.push("(transcripts lack most silent successes, and the times of blocks)".into());
    }
    lines
}

/// A heading, and as many remarks as fit in `room` lines. The first is always shown.
fn section(
    style: Style,
    heading: &str,
    remarks: &[StatusRemark],
    room: usize,
    context: &Context,
) -> String {
    let mut text = format!("\n{}\n", paint(style, heading));
    for (index, remark) in remarks.iter().enumerate() {
        let message = shorten(&remark.message, context);
        let mut entry = labelled("  - ", &safe(&abridge(&message, REMARK_LENGTH)));
        entry += &format!("    {}\n", paint(BOLD, safe(&remark.command)));
        let remaining = remarks.len() - index;
        let needed = entry.lines().count() + usize::from(remaining > 1);
        if index > 0 && text.lines().count() + needed > room {
            let more = format!("{remaining} more; `hookwright status --json` has them all");
            return text + &format!("  {}\n", paint(DIM, more));
        }
        text += &entry;
    }
    text
}
