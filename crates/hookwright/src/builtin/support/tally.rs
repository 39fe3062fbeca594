//! Counts that outlast a hook's process. Only the latest are kept, and only a hash of their keys.

use std::hash::Hash;
use std::io;

use hookwright_engine::Context;

use crate::state;

const FILE: &str = "tallies";
const MOST_KEPT: usize = 500;

/// Keys and counts, the latest first.
type Tallies = Vec<(u64, u32)>;

/// One count, which starts at 0.
pub struct Tally<'a> {
    context: &'a Context,
    key: u64,
}

impl<'a> Tally<'a> {
    pub fn new(context: &'a Context, key: impl Hash) -> Self {
        Self { context, key: state::key(key) }
    }

    pub fn get(&self) -> u32 {
        let tallies: Tallies = state::read(self.context, FILE);
        tallies.iter().find(|(key, _)| *key == self.key).map_or(0, |(_, count)| *count)
    }

    pub fn set(&self, count: u32) -> io::Result<()> {
        state::update(self.context, FILE, |tallies: &mut Tallies| {
            tallies.retain(|(key, _)| *key != self.key);
            if count > 0 {
                tallies.insert(0, (self.key, count));
            }
            tallies.truncate(MOST_KEPT);
        })
    }

    /// Whether this is asked for the first time, as far as is known.
    pub fn is_first(&self) -> bool {
        let is_first = self.get() == 0;
        if is_first {
            let _ = self.set(1);
        }
        is_first
    }
}
