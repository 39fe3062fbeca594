//! How far a long replay has come, on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A quick replay shows no progress at all.
const QUIET_AT_FIRST: Duration = Duration::from_secs(1);
/// The time between two updates of the line on a terminal.
const ON_A_TERMINAL: Duration = Duration::from_millis(200);
/// The time between two lines in a log, where none can be erased.
const IN_A_LOG: Duration = Duration::from_secs(10);
const ERASE_LINE: &str = "\r\x1b[K";

pub struct ReplayProgress {
    total_bytes: u64,
    read_bytes: u64,
    due: Instant,
    is_terminal: bool,
    /// Whether the terminal's last line is ours.
    is_showing: bool,
}

impl ReplayProgress {
    pub fn new(total_bytes: u64) -> Self {
        let due = Instant::now() + QUIET_AT_FIRST;
        let is_terminal = io::stderr().is_terminal();
        Self { total_bytes, read_bytes: 0, due, is_terminal, is_showing: false }
    }

    pub fn advance(&mut self, bytes: usize, calls: u64) {
        self.read_bytes += bytes as u64;
        let now = Instant::now();
        if now < self.due {
            return;
        }
        // A pipe has no size.
        let share = (self.read_bytes * 100).checked_div(self.total_bytes);
        let share = share.map(|share| format!(", {}%", share.min(100))).unwrap_or_default();
        let line = format!("replaying: {calls} calls{share}");
        if self.is_terminal {
            let _ = write!(io::stderr(), "{ERASE_LINE}{line}");
            self.is_showing = true;
            self.due = now + ON_A_TERMINAL;
        } else {
            let _ = writeln!(io::stderr(), "{line}");
            self.due = now + IN_A_LOG;
        }
    }

    /// Makes way for other output.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_showing) {
            let _ = write!(io::stderr(), "{ERASE_LINE}");
        }
    }
}

impl Drop for ReplayProgress {
    fn drop(&mut self) {
        self.clear();
    }
}
