//! Making several `format` entries take turns.
//!
//! An agent starts all of an event's hooks at once, and two formatters that rewrite a file together
//! lose each other's work. So each entry works under a lock. It also finds its place among the
//! entries in the settings, and waits until the one before it has finished.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_base::files;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{Context, Input, Trust};

use super::Format;
use crate::builtin::Builtin;
use crate::builtin::invocation::Invocation;
use crate::builtin::support::memo::Memo;
use crate::builtin::support::{self, approval};
use crate::state;

const PAUSE: Duration = Duration::from_millis(10);
/// How many pauses an earlier entry has to take the lock, before it is taken never to come.
const PAUSES_PER_ENTRY: u64 = 500;
/// Projects share this many lock files, so that the files do not pile up.
const LOCKS: u64 = 16;

/// The right to change the edited files.
pub struct Turn<'a> {
    input: &'a Input,
    edited: &'a BTreeSet<PathBuf>,
    context: &'a Context,
    /// How many entries come before this one.
    place: u64,
    is_last: bool,
    /// Without a lock, as on a full disk, formatting is still better than none.
    lock: Option<File>,
}

/// Waits until the entries before `own` have finished with the files, and no other is at work.
pub fn wait_for_turn<'a>(
    own: &Format,
    input: &'a Input,
    edited: &'a BTreeSet<PathBuf>,
    root: &Path,
    context: &'a Context,
) -> Turn<'a> {
    let mut entries = entries_on(input, context);
    entries.retain(|entry| entry.jobs(edited, root).is_ok_and(|jobs| !jobs.is_empty()));
    // An entry that is not found, such as one from `--settings`, only takes the lock.
    let place = entries.iter().position(|entry| entry == own).unwrap_or(0);
    let is_last = place + 1 >= entries.len();
    let mut turn = Turn { input, edited, context, place: place as u64, is_last, lock: None };

    let _ = files::create_private_dir(&context.state_dir);
    let lock_file = context.state_dir.join(format!("format-{}.lock", state::key(root) % LOCKS));
    let mut pauses = 0;
    loop {
        turn.lock = files::lock(&lock_file).ok();
        if pauses >= turn.place * PAUSES_PER_ENTRY || turn.finished().get() >= Some(turn.place) {
            return turn;
        }
        turn.lock = None;
        std::thread::sleep(PAUSE);
        pauses += 1;
    }
}

impl Turn<'_> {
    /// Lets the next entry go.
    pub fn finish(self) {
        if !self.is_last {
            // If this is lost, the next entry goes when it has waited long enough.
            let _ = self.finished().set(Some(self.place + 1));
        }
    }

    /// How many entries have finished. The count is tied to the files as the last of them left
    /// them, so that one from an earlier edit is never taken for this one's.
    fn finished(&self) -> Memo<'_> {
        let mut hasher = DefaultHasher::new();
        for file in self.edited {
            support::hash_file(file, &mut hasher);
        }
        Memo::new(self.context, (self.input.line(), hasher.finish()))
    }
}

/// The different `format` entries that are sure to be started for this input, in their order.
fn entries_on(input: &Input, context: &Context) -> Vec<Format> {
    let mut context = context.clone();
    if !support::is_under_our_engine(&context) || approval::is_approved_for_this_run(&context) {
        context.trust = Trust::All;
    }
    let config = GatedConfig::load(&context);
    let mut entries = Vec::new();
    for hook in config.hooks().filter(|hook| hook.event == input.event()) {
        let builtin = Invocation::of_hook(hook, &context.home).and_then(|found| found.builtin());
        let Some(Builtin::Format(entry)) = builtin else { continue };
        let is_selected = hook.handler.rule.is_none()
            && hook.matcher.test(input.subject().unwrap_or_default()).unwrap_or(false);
        if is_selected && config.why_inactive(hook).is_none() && !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    entries
}
