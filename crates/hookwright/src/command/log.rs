//! `hookwright log`: recent decisions, and each hook's runs, failures and time.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use hookwright_engine::Context;

use crate::claude::standing::{self, ModStanding};
use crate::cli::Common;
use crate::log::{self, Filter, HistoryReach, Journal, LogCoverage, LogReader, Record, Stats};
use crate::terminal::{self, counted};

const POLL: Duration = Duration::from_millis(200);
/// How much of the latest transcripts is read without `--all`.
const TRANSCRIPT_BYTES: u64 = 512 << 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright log --decision block --since 1d
  hookwright log --follow --here
  hookwright log --failed
  hookwright log --stats")]
pub struct Args {
    /// Show the last N records
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    limit: usize,

    /// Show every record, and read every transcript however old
    #[arg(long, conflicts_with = "limit")]
    all: bool,

    /// Go on showing records as they are written
    #[arg(short, long)]
    follow: bool,

    /// Show each hook's runs, failures and times, from the log and Claude Code's transcripts
    #[arg(long, conflicts_with_all = ["follow", "limit"])]
    stats: bool,

    /// Print one object a line or, with --stats, an array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    filter: Filter,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let reader = LogReader::open(&context, Journal::Main).context("cannot open the log")?;
    let out = BufWriter::new(anstream::stdout());
    let mut view = LogView { args, context: &context, reader, out };
    match view.show() {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
        shown => shown.context("cannot show the log")?,
    }
    if view.reader.skipped > 0 {
        terminal::warn(&format!("damaged or newer records left out: {}", view.reader.skipped));
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn reach(&self) -> HistoryReach {
        HistoryReach {
            here: self.filter.here,
            since: self.filter.since,
            most_sessions: usize::MAX,
            most_bytes: if self.all { u64::MAX } else { TRANSCRIPT_BYTES },
        }
    }

    /// Shows a record, whose JSON is `text`.
    fn write(&self, out: &mut impl Write, text: &str, context: &Context) -> io::Result<()> {
        if self.json {
            return out.write_all(terminal::json_line(text).as_bytes());
        }
        let record: Record<'_> = serde_json::from_str(text)?;
        log::write_record(out, &record, context)
    }
}

struct LogView<'a, W> {
    args: &'a Args,
    context: &'a Context,
    reader: LogReader,
    out: W,
}

impl<W: Write> LogView<'_, W> {
    fn show(&mut self) -> io::Result<()> {
        if self.args.stats {
            self.stats()?;
        } else if self.args.filter.failed {
            self.failures()?;
        } else {
            self.records()?;
        }
        if self.args.follow {
            self.follow()?;
        }
        self.out.flush()
    }

    fn records(&mut self) -> io::Result<()> {
        let Self { args, context, reader, out } = self;
        let mut latest = VecDeque::new();
        let mut is_empty = true;
        let mut has_match = false;
        reader.read(|record, text| {
            is_empty = false;
            if !args.filter.passes(record, context) {
                return Ok(());
            }
            has_match = true;
            if args.all {
                return args.write(out, text, context);
            }
            latest.push_back(text.to_owned());
            if latest.len() > args.limit {
                latest.pop_front();
            }
            Ok(())
        })?;
        for text in &latest {
            args.write(out, text, context)?;
        }
        if args.json || args.follow || has_match {
            return Ok(());
        }
        if !is_empty {
            return writeln!(out, "No record matches.");
        }
        writeln!(
            out,
            "The log is empty. `hookwright install claude` logs each hook's runs, and\n\
             `hookwright add audit` each event. `hookwright log --stats` and `--failed`\n\
             need neither, since they also read Claude Code's transcripts."
        )
    }

    fn failures(&mut self) -> io::Result<()> {
        let Self { args, context, reader, out } = self;
        let most = if args.all { usize::MAX } else { args.limit };
        let mut latest = Vec::new();
        let keep_latest = |records: &mut Vec<(jiff::Timestamp, String)>| {
            records.sort_by_key(|(time, _)| *time);
            records.drain(..records.len().saturating_sub(most));
        };
        let coverage = log::read_history(context, reader, &args.reach(), |record, text| {
            if !args.filter.passes(record, context) {
                return Ok(());
            }
            let text = match text {
                Some(text) => text.to_owned(),
                None => serde_json::to_string(record)?,
            };
            latest.push((record.time, text));
            if latest.len() > most.saturating_mul(2) {
                keep_latest(&mut latest);
            }
            Ok(())
        })?;
        keep_latest(&mut latest);
        for (_, text) in &latest {
            args.write(out, text, context)?;
        }
        if latest.is_empty() && !args.json {
            writeln!(out, "No failures found.")?;
        }
        self.say_what_was_read(&coverage)
    }

    fn stats(&mut self) -> io::Result<()> {
        let Self { args, context, reader, out } = self;
        let mut stats = Stats::default();
        let coverage = log::read_history(context, reader, &args.reach(), |record, _| {
            if args.filter.passes(record, context) {
                for run in record.hooks.iter().filter(|run| args.filter.names(run)) {
                    stats.add(run, record);
                }
            }
            Ok(())
        })?;
        let hooks = stats.finish();
        if args.json {
            out.write_all(terminal::json_line(&serde_json::to_string(&hooks)?).as_bytes())?;
        } else if hooks.is_empty() {
            writeln!(out, "No runs found.")?;
        } else {
            log::write_stats(out, &hooks, context)?;
        }
        self.say_what_was_read(&coverage)
    }

    /// Without this, a hook that is not shown would pass for one that never ran.
    fn say_what_was_read(&mut self, coverage: &LogCoverage) -> io::Result<()> {
        if !self.args.json {
            let sessions = counted(coverage.sessions, "Claude Code session");
            writeln!(self.out, "\nRead the log, and the transcripts of {sessions}.")?;
            writeln!(self.out, "{}", log::TRANSCRIPTS_LACK)?;
            if matches!(standing::of(self.context), ModStanding::NotInstalled) {
                writeln!(
                    self.out,
                    "After `hookwright install claude`, the log has such runs too."
                )?;
            }
        }
        self.out.flush()?;
        if coverage.left_out > 0 {
            let sessions = counted(coverage.left_out, "older session");
            let limit = TRANSCRIPT_BYTES >> 20;
            terminal::warn(&format!("left out {sessions}, past {limit} MiB; --all reads them"));
        }
        if coverage.unreadable > 0 {
            terminal::warn(&format!("cannot read {}", counted(coverage.unreadable, "transcript")));
        }
        Ok(())
    }

    fn follow(&mut self) -> io::Result<()> {
        let Self { args, context, reader, out } = self;
        loop {
            out.flush()?;
            std::thread::sleep(POLL);
            reader.read(|record, text| {
                if args.filter.passes(record, context) {
                    args.write(out, text, context)?;
                }
                Ok(())
            })?;
        }
    }
}
