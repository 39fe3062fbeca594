//! What an outcome changes: its session, and the settings in force.

use std::path::Path;

use super::snapshot::Snapshot;
use super::{Session, Shared};
use crate::event::{Event, Input};
use crate::outcome::{self, Outcome, Warning};
use crate::{files, limits};

const STOP_CAP: u32 = 8;

/// Lets an outcome and its session act on each other.
pub(super) fn remember(shared: &Shared, snapshot: &Snapshot, input: &Input, outcome: &mut Outcome) {
    let id = input.session_id();
    let cap = || {
        let configured = snapshot.env(&shared.context).get("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP");
        configured.and_then(|cap| cap.trim().parse().ok()).unwrap_or(STOP_CAP)
    };
    let (updated, saved) = shared.sessions.update(id, |state| {
        let mut outcome = outcome.clone();
        state.wake(&mut outcome);
        state.record(input, &mut outcome, cap);
        state.deliver_results(input, &mut outcome);
        outcome
    });
    *outcome = updated;
    let unsaved = saved.err().map(|error| format!("cannot save the session: {error}"));
    let unread = Session { shared, id }.follow(input, outcome).err().map(|error| error.to_string());
    outcome.warnings.extend(unsaved.into_iter().chain(unread).map(Warning::new));
    outcome::spill(outcome, || shared.sessions.create_directory(id));
    match input.event() {
        Event::SessionStart => shared.sessions.sweep(),
        Event::SessionEnd => shared.sessions.end(id),
        _ => {}
    }
}

fn changed_path(input: &Input) -> Option<&Path> {
    input.text("file_path").filter(|_| input.event() == Event::ConfigChange).map(Path::new)
}

/// The contents of the file that a ConfigChange is about.
pub(super) fn changed_file(input: &Input) -> Option<Vec<u8>> {
    files::read(changed_path(input)?, limits::FILE_BYTES).ok()
}

/// Applies a ConfigChange that went through, if the file is still what its hooks were `shown`.
pub(super) fn apply_change(
    shared: &Shared,
    input: &Input,
    shown: &Option<Vec<u8>>,
    outcome: &mut Outcome,
) {
    let Some(file) = changed_path(input).filter(|_| !outcome.is_refusal()) else { return };
    let applied = match shown {
        _ if changed_file(input) != *shown => {
            Err(format!("{} changed again while its hooks ran", file.display()))
        }
        Some(bytes) if bytes.is_empty() => {
            Err(format!("{} is empty, as if half saved", file.display()))
        }
        _ => shared.apply_change(file),
    };
    let kept = |why| Warning::new(format!("{why}; the settings stay as they were"));
    outcome.warnings.extend(applied.err().map(kept));
}
