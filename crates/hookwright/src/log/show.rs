//! Records and figures, for people.

use std::io::{self, Write};
use std::path::Path;

use hookwright_base::text::abridge;
use hookwright_engine::{Context, Decision};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{HookStats, Record};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, short_path};

/// How many characters are shown of a command or a reason. `--json` has more.
const WIDTH: usize = 200;

pub struct Display<'a> {
    context: &'a Context,
    zone: TimeZone,
}

fn brief(text: &str) -> String {
    safe(&abridge(text, WIDTH)).into_owned()
}

impl<'a> Display<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, zone: TimeZone::system() }
    }

    fn time(&self, time: Timestamp) -> String {
        format!("{:.0}", self.zone.to_datetime(time)).replace('T', " ")
    }

    fn path(&self, path: &str) -> String {
        short_path(Path::new(path), self.context)
    }

    /// One line, and one more for a reason and for each hook that failed.
    pub fn record(&self, out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
        let decision = match record.decision {
            _ if record.halt => paint(RED, "halt"),
            Decision::Block => paint(RED, "block"),
            Decision::Ask => paint(YELLOW, "ask"),
            Decision::Defer => paint(YELLOW, "defer"),
            Decision::Allow => paint(GREEN, "allow"),
            Decision::None => paint(DIM, "-"),
        };
        let project = record.project.rsplit('/').next().unwrap_or_default();
        let place = format!("({}, {})", brief(project), brief(&record.source));
        let mut what = brief(&record.event);
        what.extend((!record.tool.is_empty()).then(|| format!(" {}", brief(&record.tool))));
        what.extend((!record.subject.is_empty()).then(|| format!(": {}", brief(&record.subject))));
        let time = paint(DIM, self.time(record.time));
        writeln!(out, "{time}  {decision:5}  {what}  {}", paint(DIM, place))?;
        if !record.reason.is_empty() {
            writeln!(out, "    {}", brief(&record.reason))?;
        }
        for hook in record.hooks.iter().filter(|hook| hook.has_failed()) {
            let (runs, why) = (brief(&hook.runs), brief(&hook.why));
            let place = paint(DIM, format!("({}:{})", self.path(&hook.file), hook.line));
            writeln!(out, "    {} {runs}: {why}  {place}", paint(RED, "failed"))?;
        }
        Ok(())
    }

    pub fn stats(&self, out: &mut impl Write, hooks: &[HookStats]) -> io::Result<()> {
        let heading = "   runs  failed blocked   asked  median ms   worst ms  hook";
        writeln!(out, "{}", paint(BOLD, heading))?;
        for hook in hooks {
            let HookStats { runs, blocks, asks, .. } = hook;
            let [median, worst] = [hook.median_ms, hook.worst_ms]
                .map(|ms| ms.map_or("-".into(), |ms| format!("{ms:.2}")));
            let failures = paint(if hook.failures > 0 { RED } else { DIM }, hook.failures);
            let (name, file) =
                (brief(&hook.hook), paint(DIM, format!("({})", self.path(&hook.file))));
            write!(out, "{runs:7} {failures:7} {blocks:7} {asks:7} ")?;
            writeln!(out, "{median:>10} {worst:>10}  {name}  {file}")?;
            if let Some(failure) = &hook.last_failure {
                let (time, why) = (self.time(failure.time), brief(&failure.why));
                writeln!(out, "{:8}{} {time}: {why}", "", paint(RED, "last failed"))?;
            }
        }
        Ok(())
    }
}
