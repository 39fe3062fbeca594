//! Counts that outlast a hook's process. Only the latest are kept, and only a hash of their keys.

use std::io;

use hookwright_engine::Context;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::state;

const FILE: &str = "tallies";
const MOST_KEPT: usize = 500;

/// Keys and counts, the latest first.
type Tallies = Vec<(String, u32)>;

/// One count, which starts at 0.
pub struct Tally<'a> {
    context: &'a Context,
    key: String,
}

impl<'a> Tally<'a> {
    pub fn new(context: &'a Context, key: impl Serialize) -> Self {
        let key = Sha256::digest(serde_json::to_vec(&key).unwrap_or_default());
        Self { context, key: format!("{key:.32x}") }
    }

    pub fn get(&self) -> u32 {
        let tallies: Tallies = state::read(self.context, FILE);
        tallies.iter().find(|(key, _)| *key == self.key).map_or(0, |(_, count)| *count)
    }

    pub fn set(&self, count: u32) -> io::Result<()> {
        state::update(self.context, FILE, |tallies: &mut Tallies| {
            tallies.retain(|(key, _)| *key != self.key);
            tallies.splice(..0, (count > 0).then(|| (self.key.clone(), count)));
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
