//! Short-lived notes from one run of the bridge to another, in one small file.
//!
//! A note only ever saves a run of the hooks, or a prompt. If the file cannot be used, the hooks
//! run and the host asks.

use std::hash::Hash;

use hookwright_engine::Context;

use super::Scope;
use crate::state;

const FILE: &str = "bridge";
/// How many notes are kept for a reader that may never come.
const MOST_KEPT: usize = 256;

/// What one run tells a later one. Only its hash is stored.
#[derive(Hash)]
pub enum Note<'a> {
    /// The bridge of this scope answers for this input. A host that has both scopes runs both
    /// bridges, and neither can know whether the host trusts the other.
    Handled { scope: Scope, route: &'a str, input: &'a str },
    /// A Stop hook kept the agent going with this text, which some hosts submit as a prompt.
    Echo { session: &'a str, text: &'a str },
    /// The hooks allowed this call, and the host may yet ask for permission to run it.
    Allowed { session: &'a str, turn: &'a str, tool: &'a str, call: String },
}

impl Note<'_> {
    /// Leaves the note for a later run.
    pub fn leave(&self, context: &Context) {
        exchange(context, None, Some(self));
    }

    /// Takes the note away, and says whether it was there.
    pub fn take(&self, context: &Context) -> bool {
        // Most of the time it is not, and reading needs no lock.
        let notes: Vec<u64> = state::read(context, FILE);
        notes.contains(&state::key(self)) && exchange(context, Some(self), None)
    }

    /// Takes the note away and says so, or else leaves `other`, in one step.
    pub fn take_or_leave(&self, other: &Self, context: &Context) -> bool {
        exchange(context, Some(self), Some(other))
    }
}

fn exchange(context: &Context, wanted: Option<&Note<'_>>, otherwise: Option<&Note<'_>>) -> bool {
    let wanted = wanted.map(state::key);
    let mut was_there = false;
    let saved = state::update(context, FILE, |notes: &mut Vec<u64>| {
        if let Some(index) = notes.iter().position(|note| Some(*note) == wanted) {
            notes.remove(index);
            was_there = true;
        } else {
            notes.extend(otherwise.map(state::key));
        }
        notes.drain(..notes.len().saturating_sub(MOST_KEPT));
    });
    saved.is_ok() && was_there
}
