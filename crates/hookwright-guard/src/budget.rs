//! Limits. They count work, not time, so that a call gets the same verdict on every machine.

use std::cell::Cell;

/// The longest command that is read, in bytes.
pub const MAX_COMMAND: usize = 2 << 20;
/// How deep statements, functions, wrappers and scripts inside scripts may go, all together.
pub const MAX_DEPTH: usize = 100;
/// The longest path that an operating system accepts.
pub const MAX_PATH: usize = 4096;

/// The cost of judging a statement or an effect. Handling a byte costs 1.
pub const STEP: usize = 32;
/// The cost of a look at the file system.
pub const LOOKUP: usize = 128;
const TOTAL: usize = 48 << 20;

/// The work done on one call.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    /// Counts some work, and says whether it may still be done.
    pub fn spend(&self, cost: usize) -> bool {
        self.0.set(self.0.get().saturating_add(cost));
        !self.is_exhausted()
    }

    pub fn exhaust(&self) {
        self.0.set(usize::MAX);
    }

    pub fn is_exhausted(&self) -> bool {
        self.0.get() > TOTAL
    }
}
