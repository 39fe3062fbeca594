//! Adding entries to a JSON file and taking them out again, while keeping every other byte.
//!
//! [`edit`] hands a [`JsonDocument`] to a function, saves the result and gives the [`Change`].
//!
//! The edits of `jsonc_parser::cst` will not do: they lay out anew the object that they add to, so
//! removing the entry does not give the file back.

mod change;
mod document;
pub mod file;
mod layout;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use hookwright_base::files;
use hookwright_engine::Context;

pub use self::change::Change;
use self::document::Scaffold;
pub use self::document::{JsonDocument, handlers_in};
use crate::{state, terminal};

/// The name under which the [`Scaffolds`] are kept.
const STATE: &str = "edits";

/// The [`Scaffold`] of each edited file.
type Scaffolds = BTreeMap<PathBuf, Scaffold>;

/// Edits the object in a file, which need not exist, and replaces the file in one step.
///
/// Links are followed and permissions kept. Nothing is written if `change` fails or changes
/// nothing. It may be called twice, the second time under the lock.
pub fn edit(
    path: &Path,
    context: &Context,
    mut change: impl FnMut(&mut JsonDocument) -> Result<()>,
) -> Result<Change> {
    let target = files::real_path(path);
    let mut attempt = || {
        let before = file::read(&target)?;
        let scaffold = state::read::<Scaffolds>(context, STATE).remove(&target).unwrap_or_default();
        let mut document = JsonDocument::open(before.as_deref(), scaffold)?;
        change(&mut document)?;
        let (after, scaffold) = document.close();
        anyhow::Ok((Change { path: path.to_owned(), before, after }, scaffold))
    };
    let mut save = || {
        // An edit that changes nothing, or fails, must not make the directory for the lock.
        let (trial, _) = attempt()?;
        if trial.is_empty() {
            return Ok(trial);
        }
        let _lock = file::lock_directory_of(&target)?;
        let (change, scaffold) = attempt()?;
        file::write(&target, change.after.as_deref())?;
        // Without the record, a later removal only tidies away more empty brackets than it should.
        let _ = state::update(context, STATE, |all: &mut Scaffolds| {
            all.insert(target.clone(), scaffold);
            all.retain(|file, scaffold| *scaffold != Scaffold::default() && file.exists());
        });
        anyhow::Ok(change)
    };
    save().with_context(|| unchanged(path, context))
}

/// How the error of an edit that failed begins.
pub fn unchanged(path: &Path, context: &Context) -> String {
    format!("{} is unchanged", terminal::short_path(path, context))
}
