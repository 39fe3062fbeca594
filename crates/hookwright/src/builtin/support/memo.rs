//! Numbers that outlast a hook's process. Only the latest are kept, and only a hash of their keys.

use std::hash::Hash;
use std::io;

use hookwright_engine::Context;

use crate::state;

const FILE: &str = "tallies";
const MOST_KEPT: usize = 1000;

/// Keys and numbers, the latest first.
type Memos = Vec<(u64, u64)>;

/// One remembered number, such as a count or a fingerprint.
pub struct Memo<'a> {
    context: &'a Context,
    key: u64,
}

impl<'a> Memo<'a> {
    pub fn new(context: &'a Context, key: impl Hash) -> Self {
        Self { context, key: state::key(key) }
    }

    pub fn get(&self) -> Option<u64> {
        let memos: Memos = state::read(self.context, FILE);
        memos.iter().find(|(key, _)| *key == self.key).map(|(_, number)| *number)
    }

    /// Remembers a number or, with `None`, forgets it.
    pub fn set(&self, number: Option<u64>) -> io::Result<()> {
        if self.get() == number {
            return Ok(());
        }
        state::update(self.context, FILE, |memos: &mut Memos| {
            memos.retain(|(key, _)| *key != self.key);
            if let Some(number) = number {
                memos.insert(0, (self.key, number));
            }
            memos.truncate(MOST_KEPT);
        })
    }

    /// Whether this is asked for the first time, as far as is known.
    pub fn is_first(&self) -> bool {
        let is_first = self.get().is_none();
        // If it cannot be remembered, something is only said again.
        let _ = self.set(Some(1));
        is_first
    }
}
