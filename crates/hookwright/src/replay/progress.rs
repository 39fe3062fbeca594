//! How far a long replay has come, on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const QUIET_AT_FIRST: Duration = Duration::from_secs(1);
const ON_A_TERMINAL: Duration = Duration::from_millis(200);
const IN_A_LOG: Duration = Duration::from_secs(10);
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    total_bytes: u64,
    read_bytes: u64,
    due: Instant,
    is_terminal: bool,
    /// Whether the terminal's last line is ours.
    is_showing: bool,
}

impl Progress {
    pub fn new(total_bytes: u64) -> Self {
        let (due, is_terminal) = (Instant::now() + QUIET_AT_FIRST, io::stderr().is_terminal());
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
        let (start, end, pause) =
            if self.is_terminal { (ERASE_LINE, "", ON_A_TERMINAL) } else { ("", "\n", IN_A_LOG) };
        let _ = write!(io::stderr(), "{start}replaying: {calls} calls{share}{end}");
        (self.due, self.is_showing) = (now + pause, self.is_terminal);
    }

    /// Makes way for other output.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_showing) {
            let _ = write!(io::stderr(), "{ERASE_LINE}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
