//! Reading the log in bounded memory, across a rotation and past damage.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_engine::Context;

use super::record::{Record, VERSION};
use super::{Journal, is_at};

/// How each record starts. Inside one, its quotes would be escaped.
const START: &str = "{\"version\":";
/// No record is this long.
const LINE_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Reads the older log and then the current one, and later what has been added.
pub struct LogReader {
    current: PathBuf,
    /// The files with something left to read, the oldest last.
    open: Vec<BufReader<File>>,
    /// The start of a line that has no end yet.
    line: Vec<u8>,
    /// How many records were damaged, or written by a later release.
    pub skipped: u64,
}

impl LogReader {
    pub fn open(context: &Context, journal: Journal) -> io::Result<Self> {
        let [older, current] = journal.paths(context);
        let mut reader = Self { current, open: Vec::new(), line: Vec::new(), skipped: 0 };
        reader.open = Vec::from_iter(open(&older)?);
        reader.open_successor()?;
        Ok(reader)
    }

    /// Gives `visit` each record that is new since the last call, and its text.
    pub fn read(
        &mut self,
        mut visit: impl FnMut(&Record<'_>, &str) -> io::Result<()>,
    ) -> io::Result<()> {
        self.open_successor()?;
        while let Some(file) = self.open.last_mut() {
            let room = LINE_BYTES - self.line.len();
            file.take(room as u64).read_until(b'\n', &mut self.line)?;
            let is_at_end = !self.line.ends_with(b"\n") && self.line.len() < LINE_BYTES;
            // The end of the current file may be half a record that is still being written.
            if is_at_end && self.open.len() == 1 {
                break;
            }
            if is_at_end {
                self.open.pop();
            }
            self.skipped += visit_line(&String::from_utf8_lossy(&self.line), &mut visit)?;
            self.line.clear();
        }
        Ok(())
    }

    /// Queues the current file, if it is not the newest one open.
    fn open_successor(&mut self) -> io::Result<()> {
        if !self.open.first().is_some_and(|newest| is_at(newest.get_ref(), &self.current)) {
            self.open.splice(..0, open(&self.current)?);
        }
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<Option<BufReader<File>>> {
    match files::open_regular(path) {
        Err(error) if files::is_absent(&error) => Ok(None),
        opened => Ok(Some(BufReader::with_capacity(BUFFER_BYTES, opened?.0))),
    }
}

/// Visits a line's records and counts the unreadable ones. After half a record it has several.
fn visit_line(
    line: &str,
    visit: &mut impl FnMut(&Record<'_>, &str) -> io::Result<()>,
) -> io::Result<u64> {
    let mut skipped = 0;
    let mut rest = line.trim();
    while !rest.is_empty() {
        let second = rest.ceil_char_boundary(1);
        let next_start = rest[second..].find(START).map_or(rest.len(), |at| second + at);
        let (text, after) = rest.split_at(next_start);
        match serde_json::from_str::<Record<'_>>(text) {
            Ok(record) if record.version <= VERSION => visit(&record, text)?,
            _ => skipped += 1,
        }
        rest = after;
    }
    Ok(skipped)
}
