//! What an outcome changes: its session, and the settings in force.

use std::path::Path;
use std::time::SystemTime;

use super::snapshot::Snapshot;
use super::{Session, Shared};
use crate::event::{Event, Input};
use crate::limits;
use crate::outcome::{self, Outcome, Warning};
use hookwright_base::files;

/// How many times in a row hooks may keep the agent from stopping.
const STOP_CAP: u32 = 8;

/// Lets the outcome of an event that `began` at that time, and its session, act on each other.
pub(super) fn remember(
    shared: &Shared,
    snapshot: &Snapshot,
    input: &Input,
    began: SystemTime,
    outcome: &mut Outcome,
) {
    let id = input.session_id();
    let cap = || {
        if shared.host.counts_stops_itself {
            return None;
        }
        let configured = snapshot.env(&shared.context).get("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP");
        Some(configured.and_then(|cap| cap.trim().parse().ok()).unwrap_or(STOP_CAP))
    };
    // Most sessions have nothing to remember, and should cost no lock and no file.
    if shared.sessions.read(id, |state| state.is_concerned_with(outcome)) {
        let ((), saved) = shared.sessions.update(id, |state| {
            state.wake(outcome, began);
            state.record(input, outcome, cap);
            state.deliver_results(input, outcome, began);
        });
        if let Err(error) = saved {
            outcome.warnings.push(Warning::new(format!("cannot save the session: {error}")));
        }
    }
    if let Err(error) = (Session { shared, id }).follow(input, outcome) {
        outcome.warnings.push(Warning::new(error.to_string()));
    }
    outcome::spill(outcome, || shared.sessions.create_directory(id));
    match input.event() {
        Event::SessionStart => shared.sessions.sweep(),
        Event::SessionEnd => shared.sessions.end(id),
        _ => {}
    }
}

fn changed_path(input: &Input) -> Option<&Path> {
    if input.event() != Event::ConfigChange {
        return None;
    }
    input.text("file_path").map(Path::new)
}

/// The contents of the file that a ConfigChange is about.
pub(super) fn changed_file(input: &Input) -> Option<Vec<u8>> {
    files::read(changed_path(input)?, limits::FILE_BYTES).ok()
}

/// Applies a ConfigChange that went through, if the file is still what its hooks were `shown`.
pub(super) fn apply_change(
    shared: &Shared,
    input: &Input,
    shown: Option<Vec<u8>>,
    outcome: &mut Outcome,
) {
    let Some(file) = changed_path(input) else { return };
    if outcome.is_refusal() {
        return;
    }
    let applied = if changed_file(input) != shown {
        Err(format!("{} changed again while its hooks ran", file.display()))
    } else if shown.is_some_and(|bytes| bytes.is_empty()) {
        Err(format!("{} is empty, as if half saved", file.display()))
    } else {
        shared.apply_change(file)
    };
    if let Err(why) = applied {
        outcome.warnings.push(Warning::new(format!("{why}; the settings stay as they were")));
    }
}
