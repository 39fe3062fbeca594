//! Limits on reading one call or hook. They count work, not time, so that the answer is the same on
//! every machine.

use std::cell::Cell;

/// The longest command that is read, in bytes.
pub const MAX_COMMAND: usize = 2 << 20;
/// The longest path that an operating system accepts.
pub const MAX_PATH: usize = 4096;
/// How deep statements, expansions, functions, wrappers and inline code may nest, all together.
const MAX_DEPTH: usize = 100;

/// The cost of following a statement or judging an effect. Handling a byte costs 1.
pub const STEP: usize = 32;
/// The cost of a look at the file system.
pub const LOOKUP: usize = 256;
/// The cost of opening a directory.
pub const LISTING: usize = 4 * LOOKUP;
/// How many bytes cost 1 where they are only copied or hashed.
pub const COPIED_BYTES: usize = 8;
/// What all the work may cost.
const TOTAL: usize = 32 << 20;

/// The work done so far.
#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<usize>,
    depth: Cell<usize>,
}

impl Budget {
    /// Counts some work, and says whether it may still be done.
    pub fn spend(&self, cost: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(cost));
        !self.is_exhausted()
    }

    /// Does something one level further down, unless that is too deep.
    ///
    /// All recursion goes through here, so that no input can overflow the stack.
    pub fn deeper<T: Default>(&self, act: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            self.exhaust();
            return T::default();
        }
        self.depth.set(depth + 1);
        let result = act();
        self.depth.set(depth);
        result
    }

    /// Refuses all further work.
    pub fn exhaust(&self) {
        self.spent.set(usize::MAX);
    }

    /// Whether a limit has been reached, so that what was found may be incomplete.
    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > TOTAL
    }
}
