//! The memory that all running hooks share for their output.
//!
//! Each stream has a limit of its own, but a hundred hooks at that limit would still exhaust the
//! process. Memory belongs to the process, so all of its engines draw on one budget.

use std::sync::Mutex;

use hookwright_base::sync::lock;
use tokio::sync::Notify;

/// How much of a stream is kept without asking the budget.
pub(super) const FREE_BYTES: usize = 64 * 1024;
/// The whole budget.
const TOTAL_BYTES: usize = 128 << 20;
/// How much of the budget plain text may fill. The rest is kept for replies, which can refuse.
const TEXT_BYTES: usize = TOTAL_BYTES / 2;

static BUDGET: Mutex<RunBudget> = Mutex::new(RunBudget { used: 0, is_overdrawn: false });
static FREED: Notify = Notify::const_new();

struct RunBudget {
    used: usize,
    /// Whether one reply is growing past the budget. Letting one do so means that replies which
    /// have filled the budget between them never all wait for each other.
    is_overdrawn: bool,
}

/// One stream's part of the budget, which is given back when this is dropped.
#[derive(Default)]
pub(super) struct Share {
    bytes: usize,
    may_overdraw: bool,
}

impl Share {
    /// Makes room for plain text of this length, if there is any.
    pub fn try_hold_text(&mut self, length: usize) -> bool {
        self.try_hold(length, TEXT_BYTES)
    }

    /// Makes room for a reply of this length, waiting for other streams to end if need be.
    pub async fn hold_reply(&mut self, length: usize) {
        loop {
            let freed = FREED.notified();
            if self.may_overdraw || self.try_hold(length, TOTAL_BYTES) {
                return;
            }
            self.may_overdraw = !std::mem::replace(&mut lock(&BUDGET).is_overdrawn, true);
            if !self.may_overdraw {
                freed.await;
            }
        }
    }

    fn try_hold(&mut self, length: usize, ceiling: usize) -> bool {
        let more = length.saturating_sub(FREE_BYTES + self.bytes);
        if more == 0 {
            return true;
        }
        let mut budget = lock(&BUDGET);
        if budget.used + more > ceiling {
            return false;
        }
        budget.used += more;
        self.bytes += more;
        true
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.bytes == 0 && !self.may_overdraw {
            return;
        }
        let mut budget = lock(&BUDGET);
        budget.used -= self.bytes;
        if self.may_overdraw {
            budget.is_overdrawn = false;
        }
        drop(budget);
        FREED.notify_waiters();
    }
}
