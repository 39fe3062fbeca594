//! Noticing that files have changed, at the cost of one `stat` each.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use hookwright_base::files::Stamp;

/// The paths that a conclusion rests on, as they were before they were read.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    is_doubtful: bool,
}

impl Watch {
    /// Watches `path`, which need not exist.
    pub fn add(&mut self, path: &Path) -> Option<Metadata> {
        let metadata = path.metadata().ok();
        let stamp = metadata.as_ref().map(Stamp::new);
        self.is_doubtful |= stamp.is_some_and(|stamp| stamp.is_fresh());
        self.stamps.entry(path.to_owned()).or_insert(stamp);
        metadata
    }

    /// Watches all that `other` does. The earlier of two stamps is kept.
    pub(super) fn extend(&mut self, other: Self) {
        self.is_doubtful |= other.is_doubtful;
        for (path, stamp) in other.stamps {
            self.stamps.entry(path).or_insert(stamp);
        }
    }

    /// Whether nothing has changed.
    pub fn holds(&self) -> bool {
        !self.is_doubtful && self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}
