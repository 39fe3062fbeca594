//! The log: one line of JSON for each event, private to the user and bounded in size.
//!
//! Writers never wait for each other. Each record is one appending write, and a reader finds the
//! start of the next record even after half of one.

mod filter;
mod history;
mod read;
mod record;
mod show;
mod stats;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use hookwright_base::files;
use hookwright_base::secrets::Masker;
use hookwright_base::sync::lock;
use hookwright_base::sys::{self, file::FileId};
use hookwright_engine::{Context, Decision, Engine, Input, Outcome};
use jiff::Timestamp;

pub use self::filter::Filter;
use self::history::TRANSCRIPT;
pub use self::history::{HistoryReach, LogCoverage, TRANSCRIPTS_LACK, read_history};
pub use self::read::LogReader;
pub use self::record::{HookRun, Record};
pub use self::show::{local_time, write_record, write_stats};
pub use self::stats::{HookStats, Stats};

/// A series of records. It is a file that is written, and one that was written before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Journal {
    /// The log proper.
    Main,
    /// The events on which no hook ran, which only `fire --last` reads. They are the most frequent,
    /// and would push the rest out of the log.
    Idle,
}

impl Journal {
    /// The size at which the current file becomes the older one, in place of the one before.
    fn file_bytes(self) -> u64 {
        match self {
            Self::Main => 16 << 20,
            Self::Idle => 1 << 20,
        }
    }

    /// The older file and the current one.
    fn paths(self, context: &Context) -> [PathBuf; 2] {
        let names = match self {
            Self::Main => ["log.1.jsonl", "log.jsonl"],
            Self::Idle => ["idle.1.jsonl", "idle.jsonl"],
        };
        names.map(|name| context.state_dir.join(name))
    }
}

/// A time as records have it, to the millisecond.
pub fn timestamp(time: SystemTime) -> Timestamp {
    let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let milliseconds = i64::try_from(since_1970.as_millis()).unwrap_or_default();
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// A duration as records have it, to the microsecond.
pub fn to_milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Whether no hook ran on an event, and nothing was decided.
pub fn is_idle(outcome: &Outcome) -> bool {
    outcome.decision == Decision::None
        && outcome.hooks.iter().all(|report| report.skipped().is_some())
}

/// Writes records, for one event or many. It does no work before the first.
pub struct Log<'a> {
    context: &'a Context,
    source: &'a str,
    /// The engine whose settings may hold secrets too.
    engine: Option<&'a Engine>,
    masker: Mutex<Option<Masker>>,
    main_file: Mutex<Option<File>>,
    idle_file: Mutex<Option<File>>,
}

impl<'a> Log<'a> {
    /// `source` says who saw the events: `serve`, a host's name or a built-in's.
    pub fn new(context: &'a Context, source: &'a str) -> Self {
        Self {
            context,
            source,
            engine: None,
            masker: Mutex::new(None),
            main_file: Mutex::new(None),
            idle_file: Mutex::new(None),
        }
    }

    /// A log that also masks the secrets in the `env` of an engine's settings, as they change.
    pub fn of_engine(engine: &'a Engine, source: &'a str) -> Self {
        Self { engine: Some(engine), ..Self::new(engine.context(), source) }
    }

    /// Records an event. Trouble costs only the record.
    pub fn record(&self, input: &Input, outcome: &Outcome) {
        let journal = if is_idle(outcome) { Journal::Idle } else { Journal::Main };
        if let Err(error) = self.append(journal, Record::of_outcome(input, outcome)) {
            tracing::debug!(%error, "cannot write the log");
        }
    }

    /// Appends a record, with its secrets masked.
    pub fn write(&self, record: Record<'_>) -> io::Result<()> {
        self.append(Journal::Main, record)
    }

    fn append(&self, journal: Journal, record: Record<'_>) -> io::Result<()> {
        let mut masker = lock(&self.masker);
        let masker = masker.get_or_insert_with(|| Masker::new(&self.context.env));
        if let Some(engine) = self.engine {
            masker.learn_all(engine.config().env());
        }
        let mut line = Vec::new();
        serde_json::to_writer(&mut line, &record.sealed(self.source, self.context, masker))?;
        line.push(b'\n');

        let mut open =
            lock(if journal == Journal::Main { &self.main_file } else { &self.idle_file });
        let (mut file, length) = self.current(journal, open.take())?;
        // Writing past this limit would end the process, and lose the event's answer with it.
        let room = sys::limits::file_bytes();
        if length + line.len() as u64 > room {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // Not `write_all`: a second write could land after another process's record.
        if file.write(&line)? < line.len() {
            return Err(io::ErrorKind::StorageFull.into());
        }
        *open = Some(file);
        Ok(())
    }

    /// The file to append to and its length: `open`, unless that is full or deleted.
    fn current(&self, journal: Journal, open: Option<File>) -> io::Result<(File, u64)> {
        let file = match open {
            Some(file) => file,
            None => self.open(journal)?,
        };
        let metadata = file.metadata()?;
        if metadata.len() < journal.file_bytes() && sys::file::link_count(&metadata) > 0 {
            return Ok((file, metadata.len()));
        }
        // Of all the writers that find it full, only one may move it.
        let [older, current] = journal.paths(self.context);
        if file.try_lock().is_ok() && is_at(&file, &current) {
            fs::rename(current, older)?;
        }
        let file = self.open(journal)?;
        let length = file.metadata()?.len();
        Ok((file, length))
    }

    fn open(&self, journal: Journal) -> io::Result<File> {
        let [_, current] = journal.paths(self.context);
        files::append(&current).or_else(|_| {
            files::create_private_dir(&self.context.state_dir)?;
            files::append(&current)
        })
    }
}

/// Whether `path` still names this file.
fn is_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|open| FileId::of(path) == Some(FileId::new(&open)))
}
