//! `hookwright log`: recent decisions, and each hook's runs, failures and time.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use hookwright_engine::Context;

use crate::cli::Common;
use crate::log::{Display, Filter, Reader, Record, Stats};
use crate::terminal;

const POLL: Duration = Duration::from_millis(200);
/// Without this, no failure shown would pass for no failure.
const WHAT_IS_SEEN: &str = "Runs, times and failures are logged only under `hookwright serve` \
    and in other agents:\nClaude Code tells no hook what the others did.";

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

    /// Show each hook's runs, failures and times under `serve` and in other agents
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
    let reader = Reader::open(&context).context("cannot open the log")?;
    let out = BufWriter::new(anstream::stdout());
    let mut view = View { args, context: &context, reader, out };
    match view.show() {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
        shown => shown.context("cannot show the log")?,
    }
    if view.reader.skipped > 0 {
        terminal::warn(&format!("damaged or newer records left out: {}", view.reader.skipped));
    }
    Ok(ExitCode::SUCCESS)
}

struct View<'a, W> {
    args: &'a Args,
    context: &'a Context,
    reader: Reader,
    out: W,
}

impl<W: Write> View<'_, W> {
    fn show(&mut self) -> io::Result<()> {
        let Args { stats, json, filter, .. } = self.args;
        if *stats { self.stats() } else { self.records() }?;
        if !json && (*stats || filter.failed) {
            writeln!(self.out, "\n{WHAT_IS_SEEN}")?;
        }
        self.out.flush()
    }

    fn records(&mut self) -> io::Result<()> {
        let Self { args, context, reader, out } = self;
        let display = Display::new(context);
        let show = |out: &mut W, record: &Record<'_>, text: &str| match args.json {
            true => out.write_all(terminal::json_line(text).as_bytes()),
            false => display.record(out, record),
        };
        let (mut latest, mut is_empty, mut has_passed) = (VecDeque::new(), true, false);
        reader.read(|record, text| {
            is_empty = false;
            if !args.filter.passes(record, context) {
                return Ok(());
            }
            has_passed = true;
            if args.all {
                return show(out, record, text);
            }
            latest.push_back(text.to_owned());
            if latest.len() > args.limit {
                latest.pop_front();
            }
            Ok(())
        })?;
        latest.iter().try_for_each(|text| show(out, &serde_json::from_str(text)?, text))?;
        if args.follow {
            loop {
                out.flush()?;
                std::thread::sleep(POLL);
                reader.read(|record, text| match args.filter.passes(record, context) {
                    true => show(out, record, text),
                    false => Ok(()),
                })?;
            }
        }
        if args.json || has_passed {
            Ok(())
        } else if is_empty {
            writeln!(out, "The log is empty. `hookwright add audit` logs what Claude Code does.")
        } else {
            writeln!(out, "No record matches.")
        }
    }

    fn stats(&mut self) -> io::Result<()> {
        let Self { args: Args { filter, json, .. }, context, reader, out } = self;
        let mut stats = Stats::default();
        reader.read(|record, _| {
            if filter.passes(record, context) {
                let runs = record.hooks.iter().filter(|run| filter.names(run));
                runs.for_each(|run| stats.add(run, record.time));
            }
            Ok(())
        })?;
        let hooks = stats.finish();
        if *json {
            out.write_all(terminal::json_line(&serde_json::to_string(&hooks)?).as_bytes())
        } else if hooks.is_empty() {
            writeln!(out, "No runs found.")
        } else {
            Display::new(context).stats(out, &hooks)
        }
    }
}
