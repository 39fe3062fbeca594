//! Records and figures, for people.

use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use anstyle::Style;
use hookwright_base::text::abridge;
use hookwright_engine::{Context, Decision};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::record::RunStatus;
use super::{HookRun, HookStats, Record};
use crate::explain::name_of_line;
use crate::terminal::{
    BOLD, DIM, GREEN, RED, YELLOW, labelled, last_cell, paint, safe, short_path,
};

/// How many characters are shown of a command or a reason. `--json` has more.
const WIDTH: usize = 200;
/// What goes before the details under a row of figures.
const MARGIN: &str = "        ";

/// A time as the user's clock showed it, to the second.
pub fn local_time(time: Timestamp) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    format!("{:.0}", ZONE.to_datetime(time)).replace('T', " ")
}

/// Writes a line for the event, one for the reason, and one for each hook that ran.
pub fn write_record(
    out: &mut impl Write,
    record: &Record<'_>,
    context: &Context,
) -> io::Result<()> {
    let (style, decision) = if record.halt { (RED, "halt") } else { label(record.decision, "-") };
    let mut what = brief(&record.event);
    if !record.tool.is_empty() {
        what += &format!(" {}", brief(&record.tool));
    }
    if !record.subject.is_empty() {
        what += &format!(": {}", brief(&record.subject));
    }
    let project = record.project.rsplit('/').next().unwrap_or_default();
    let mut details = vec![brief(project), brief(&record.source)];
    details.extend(record.ms.map(|ms| format!("{ms:.1} ms")));
    what += &paint(DIM, in_brackets(&details)).to_string();
    let time = paint(DIM, local_time(record.time));
    let label = format!("{time}  {:5}  ", paint(style, decision));
    write!(out, "{}", labelled(label, &what))?;
    if !record.reason.is_empty() {
        let on_one_line = Vec::from_iter(record.reason.split_whitespace()).join(" ");
        write!(out, "{}", labelled("    ", &brief(&on_one_line)))?;
    }
    for run in &record.hooks {
        write_run(out, run, context)?;
    }
    Ok(())
}

fn write_run(out: &mut impl Write, run: &HookRun<'_>, context: &Context) -> io::Result<()> {
    let (style, status) = match run.status {
        RunStatus::Failed | RunStatus::TimedOut => (RED, "failed"),
        RunStatus::Background => (DIM, "async"),
        RunStatus::Delegated => label(run.decision, "-"),
        RunStatus::Ran => label(run.decision, "ran"),
    };
    let mut what = brief(&name_of_line(&run.runs));
    let mut details = Vec::new();
    if !run.id.is_empty() {
        details.push(brief(&run.id));
    }
    details.extend(run.waited_ms().map(|ms| format!("{ms:.1} ms")));
    if run.status == RunStatus::Delegated {
        details.push("run by Claude Code".into());
    }
    if run.has_failed() {
        what += &format!(": {}", brief(&run.why));
        if !run.file.is_empty() {
            details.push(format!("{}:{}", short_path(Path::new(&*run.file), context), run.line));
        }
    }
    what += &paint(DIM, in_brackets(&details)).to_string();
    write!(out, "{}", labelled(format!("    {:6} ", paint(style, status)), &what))
}

pub fn write_stats(out: &mut impl Write, hooks: &[HookStats], context: &Context) -> io::Result<()> {
    let heading = "   runs  failed blocked   asked  median ms   worst ms  hook";
    writeln!(out, "{}", paint(BOLD, heading))?;
    for hook in hooks {
        let HookStats { runs, blocks, asks, .. } = hook;
        let failures = paint(if hook.failures > 0 { RED } else { DIM }, hook.failures);
        let median = milliseconds(hook.median_ms);
        let worst = milliseconds(hook.worst_ms);
        let figures =
            format!("{runs:7} {failures:7} {blocks:7} {asks:7} {median:>10} {worst:>10}  ");
        write!(out, "{}", last_cell(&figures, &brief(&name_of_line(&hook.hook)), MARGIN.len()))?;

        let mut details: Vec<_> = hook.ids.iter().map(|id| brief(id)).collect();
        if !hook.file.is_empty() {
            details.push(short_path(Path::new(&hook.file), context));
        }
        if hook.from_transcripts > 0 {
            details.push(format!("{} from transcripts", hook.from_transcripts));
        }
        write!(out, "{}", labelled(MARGIN, &paint(DIM, details.join(", ")).to_string()))?;
        if let Some(failure) = &hook.last_failure {
            let time = local_time(failure.time);
            let text = format!("{} {time}: {}", paint(RED, "last failed"), brief(&failure.why));
            write!(out, "{}", labelled(MARGIN, &text))?;
        }
    }
    Ok(())
}

/// A decision's colour and name. `otherwise` stands for no decision.
fn label(decision: Decision, otherwise: &'static str) -> (Style, &'static str) {
    match decision {
        Decision::Block => (RED, "block"),
        Decision::Ask => (YELLOW, "ask"),
        Decision::Defer => (YELLOW, "defer"),
        Decision::Allow => (GREEN, "allow"),
        Decision::None => (DIM, otherwise),
    }
}

fn milliseconds(time: Option<f64>) -> String {
    time.map_or("-".into(), |ms| format!("{ms:.2}"))
}

fn in_brackets(details: &[String]) -> String {
    if details.is_empty() { String::new() } else { format!("  ({})", details.join(", ")) }
}

fn brief(text: &str) -> String {
    safe(&abridge(text, WIDTH)).into_owned()
}
