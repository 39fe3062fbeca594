//! Saves: copies of the files that an agent may be about to destroy, which `undo` puts back.
//!
//! A [`SaveSelection`] chooses the files, the [`SaveStore`] keeps them, and a [`Restoration`] puts them
//! back. When to save is the guard's business.

mod generated;
mod git;
mod prune;
mod record;
mod restore;
mod selection;
mod store;

use std::path::{Path, PathBuf};

use hookwright_base::files;

pub use self::record::{Cause, Contents, Header, LeftOut, Reason, Save, SavedEntry};
pub use self::restore::{Restoration, RestoreChange};
pub use self::selection::{SaveSelection, Threat, is_in_git_directory};
pub use self::store::SaveStore;

/// An absolute path as saves have it: with the links in its directories resolved, but not its own.
pub fn real_place(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => files::real_path(parent).join(name),
        _ => path.into(),
    }
}

/// Whether a path as the guard knows it may lead to something. The guard reads a name that is not
/// UTF-8 with replacement characters, and so misspells it.
pub fn may_exist(path: &Path) -> bool {
    path.symlink_metadata().is_ok() || path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER)
}

/// The bounds that docs/undo.md states.
pub mod limits {
    use std::time::Duration;

    const MIB: u64 = 1 << 20;
    const GIB: u64 = 1 << 30;

    /// How much one save holds.
    pub const SAVE_BYTES: u64 = GIB;
    /// How many files, links and directories one save holds.
    pub const SAVE_ENTRIES: usize = 50_000;
    /// How much of that may be files that are only saved in case, as all are at a prompt.
    pub const PRECAUTION_BYTES: u64 = 256 * MIB;
    /// How many entries of one directory tree are looked at for such files. An agent that was
    /// started in a huge directory without git must not wait long at each prompt.
    pub const PRECAUTION_ENTRIES: usize = 25_000;
    /// How long a save may take. It is well below the guard's own timeout.
    pub const SAVE_TIME: Duration = Duration::from_secs(15);

    /// The size of the store at which its oldest saves are dropped.
    pub const FULL_STORE_BYTES: u64 = 4 * GIB;
    /// The size that it is then brought down to.
    pub const PRUNED_STORE_BYTES: u64 = 3 * GIB;
    /// How long a save is kept.
    pub const AGE: Duration = Duration::from_secs(30 * 24 * 3600);
    /// How many of a project's saves at a prompt outlast a pruning.
    pub const PROMPT_SAVES: usize = 100;
}
