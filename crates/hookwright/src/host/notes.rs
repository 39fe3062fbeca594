//! Short-lived notes from one run of the bridge to another, in one small file.
//!
//! A note only ever saves a run of the hooks. If the file cannot be used, they run.

use std::hash::Hash;

use hookwright_engine::Context;

use super::Scope;
use crate::state::{self, key};

const NAME: &str = "bridge";
/// How many notes are kept for a reader that may never come.
const KEPT: usize = 256;

/// Whether the bridge of the other scope has already taken this input. If not, this one takes it.
///
/// A host runs both when both are installed, but neither can know that the host trusts the other.
pub fn is_taken(context: &Context, scope: Scope, input: impl Hash) -> bool {
    let (theirs, ours) = (key((scope.other(), &input)), key((scope, &input)));
    update(context, Some(theirs), Some(ours))
}

/// Notes the text with which a hook keeps the agent going. Some hosts submit it as a prompt.
pub fn expect_echo(context: &Context, session: &str, text: &str) {
    update(context, None, Some(key((session, text.trim()))));
}

/// Whether a prompt is such a text, and so not the user's.
pub fn is_echo(context: &Context, session: &str, prompt: &str) -> bool {
    let note = key((session, prompt.trim()));
    state::read::<Vec<u64>>(context, NAME).contains(&note) && update(context, Some(note), None)
}

/// Takes the note `wanted` and says so, or else leaves the note `left`.
fn update(context: &Context, wanted: Option<u64>, left: Option<u64>) -> bool {
    let mut found = None;
    let saved = state::update(context, NAME, |notes: &mut Vec<u64>| {
        found = notes.iter().position(|note| Some(*note) == wanted);
        match found {
            Some(index) => drop(notes.remove(index)),
            None => notes.extend(left),
        }
        notes.drain(..notes.len().saturating_sub(KEPT));
    });
    saved.is_ok() && found.is_some()
}
