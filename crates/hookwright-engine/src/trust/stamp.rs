//! Noticing that files have changed, at the cost of one `stat` each.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// What any write, replacement or re-pointed link alters. Unlike the time of modification, the
/// time of change cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    identity: (u64, u64),
    length: u64,
    changed: Duration,
}

impl Stamp {
    fn new(metadata: &Metadata) -> Self {
        let seconds = u64::try_from(metadata.ctime()).unwrap_or(0);
        let nanoseconds = u32::try_from(metadata.ctime_nsec()).unwrap_or(0);
        let identity = (metadata.dev(), metadata.ino());
        Self { identity, length: metadata.len(), changed: Duration::new(seconds, nanoseconds) }
    }

    fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::new)
    }

    /// Whether another change could still fall in the same tick of the file system's clock.
    fn is_fresh(&self) -> bool {
        let is_coarse = self.changed.subsec_nanos() == 0;
        let tick = Duration::from_millis(if is_coarse { 2000 } else { 20 });
        SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.abs_diff(self.changed) < tick)
    }
}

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
