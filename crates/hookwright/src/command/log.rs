//! `hookwright log`: recent decisions, and each hook's runs, failures and time.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use hookwright_engine::{Context, Decision, Event};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use crate::cli::Common;
use crate::log::{Display, HookRun, Reader, Record, Stats};
use crate::terminal;

const POLL: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright log --decision block --since 1d
  hookwright log --follow --here
  hookwright log --stats")]
pub struct Args {
    /// Show the last N records
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    limit: usize,

    /// Show every record
    #[arg(long, conflicts_with = "limit")]
    all: bool,

    /// Go on showing records as they are written
    #[arg(short, long)]
    follow: bool,

    /// Show each hook's runs, failures, and median and worst time
    #[arg(long, conflicts_with_all = ["follow", "limit"])]
    stats: bool,

    /// Print one object a line or, with --stats, an array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    filter: Filter,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filter {
    /// Only this event
    #[arg(long, value_parser = str::parse::<Event>)]
    event: Option<Event>,

    /// Only these decisions, separated by commas: none, allow, ask, defer, block
    #[arg(long, value_delimiter = ',', value_parser = decision)]
    decision: Vec<Decision>,

    /// Only calls of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// Only hooks with TEXT in their command or file
    #[arg(long, value_name = "TEXT")]
    hook: Option<String>,

    /// Only events on which a hook failed or timed out
    #[arg(long)]
    failed: bool,

    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only this project
    #[arg(long)]
    here: bool,

    /// Only since a time (2027-01-31, "2027-01-31 14:00") or for the last while (30m, 2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
}

fn decision(name: &str) -> serde_json::Result<Decision> {
    // A hook's own word for a block.
    serde_json::from_value(if name == "deny" { "block" } else { name }.into())
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    (text.parse().or_else(|_| local().or_else(|_| ago()).map(|it| it.timestamp())))
        .map_err(|_| "expected a time such as 2027-01-31, or a while such as 2h")
}

impl Filter {
    fn passes(&self, record: &Record<'_>, context: &Context) -> bool {
        let is_builtin = self.hook.as_deref() == Some(&record.source) && !self.failed;
        let has_hook = |it: &HookRun<'_>| self.names(it) && (!self.failed || it.has_failed());
        self.since.is_none_or(|since| record.time >= since)
            && self.event.is_none_or(|event| record.event == event.name())
            && (self.decision.is_empty() || self.decision.contains(&record.decision))
            && self.tool.as_ref().is_none_or(|tool| record.tool.eq_ignore_ascii_case(tool))
            && self.session.as_ref().is_none_or(|id| record.session.starts_with(id))
            && (!self.here || context.project.to_string_lossy() == record.project)
            && (self.hook.is_none() && !self.failed
                || is_builtin
                || record.hooks.iter().any(has_hook))
    }

    fn names(&self, hook: &HookRun<'_>) -> bool {
        self.hook.as_ref().is_none_or(|text| hook.runs.contains(text) || hook.file.contains(text))
    }
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let mut reader = Reader::open(&context).context("cannot open the log")?;
    let mut out = BufWriter::new(anstream::stdout());
    let show = if args.stats { stats } else { records };
    match show(args, &context, &mut reader, &mut out).and_then(|found| out.flush().map(|()| found))
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
        Err(error) => return Err(error).context("cannot show the log"),
        Ok(false) if !args.json => terminal::print(match args.stats {
            true => "No runs found. Hooks are timed under `hookwright serve` and bridges.\n",
            false => "No records found. `hookwright add audit` logs what Claude Code does.\n",
        })?,
        Ok(_) => {}
    }
    if reader.skipped > 0 {
        terminal::warn(&format!("damaged or newer records left out: {}", reader.skipped));
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows the records, and tells whether there were any.
fn records(
    args: &Args,
    context: &Context,
    reader: &mut Reader,
    out: &mut impl Write,
) -> io::Result<bool> {
    let display = Display::new(context);
    let show = |out: &mut _, record: &Record<'_>, text: &str| match args.json {
        true => Write::write_all(out, terminal::json_line(text.into()).as_bytes()),
        false => display.record(out, record),
    };
    let (mut latest, mut found) = (VecDeque::new(), false);
    reader.read(|record, text| {
        if !args.filter.passes(record, context) {
            return Ok(());
        }
        found = true;
        if args.all {
            return show(out, record, text);
        }
        latest.push_back(text.to_owned());
        latest.drain(..latest.len().saturating_sub(args.limit));
        Ok(())
    })?;
    latest.iter().try_for_each(|text| show(out, &serde_json::from_str(text)?, text))?;
    if !args.follow {
        return Ok(found);
    }
    loop {
        out.flush()?;
        std::thread::sleep(POLL);
        reader.read(|record, text| match args.filter.passes(record, context) {
            true => show(out, record, text),
            false => Ok(()),
        })?;
    }
}

/// Shows the hooks' figures, and tells whether there were any.
fn stats(
    args: &Args,
    context: &Context,
    reader: &mut Reader,
    out: &mut impl Write,
) -> io::Result<bool> {
    let mut stats = Stats::default();
    reader.read(|record, _| {
        if args.filter.passes(record, context) {
            let runs = record.hooks.iter().filter(|run| args.filter.names(run));
            runs.for_each(|run| stats.add(run, record.time));
        }
        Ok(())
    })?;
    let hooks = stats.finish();
    if args.json {
        out.write_all(terminal::json_line(serde_json::to_string(&hooks)?).as_bytes())?;
    } else if !hooks.is_empty() {
        Display::new(context).stats(out, &hooks)?;
    }
    Ok(!hooks.is_empty())
}
