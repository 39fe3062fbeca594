//! A directory tree that is made once, and put back as it was after each test.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_base::files;
use hookwright_base::sys::changes::Changes;
use hookwright_base::sys::file::{self, FileId};

use super::disk;

/// Below this many entries, looking at each is quicker than setting up and closing a watch.
const WORTH_WATCHING: usize = 2000;

/// What belongs at a path.
pub enum Item {
    Directory,
    /// A copy of this file.
    Copy(PathBuf),
    /// A file with the mode and time of `source`, and other contents.
    Rewritten {
        source: PathBuf,
        text: String,
    },
    /// A symbolic link with this target.
    Link(PathBuf),
}

/// What differs once an entry has been replaced or changed. A directory's contents do not count.
#[derive(PartialEq)]
enum EntryStamp {
    Directory {
        identity: FileId,
        mode: u32,
    },
    /// A copy has its source's old time of writing, so even a write in the same tick changes that.
    Other {
        stamp: files::Stamp,
        written: Duration,
        mode: u32,
    },
}

impl From<Metadata> for EntryStamp {
    fn from(metadata: Metadata) -> Self {
        let mode = file::mode(&metadata);
        if metadata.is_dir() {
            return Self::Directory { identity: FileId::new(&metadata), mode };
        }
        Self::Other {
            stamp: files::Stamp::new(&metadata),
            written: file::write_time(&metadata),
            mode,
        }
    }
}

struct MirroredEntry {
    item: Item,
    /// The entry as it was made, once it has been.
    stamp: Option<EntryStamp>,
}

type Listing = HashMap<OsString, MirroredEntry>;

pub struct Mirror {
    root: PathBuf,
    directories: HashMap<PathBuf, Listing>,
    /// The directories that may not be as listed. Their order puts parents first.
    stale: BTreeSet<PathBuf>,
    entries: usize,
    /// Tells where a test has been, so that a large tree need not be searched.
    changes: Option<Changes>,
    may_watch: bool,
}

impl Mirror {
    pub fn new(root: PathBuf) -> Self {
        let directories = HashMap::from([(root.clone(), Listing::new())]);
        Self {
            root,
            directories,
            stale: BTreeSet::new(),
            entries: 0,
            changes: None,
            may_watch: true,
        }
    }

    /// Has [`Mirror::restore`] look at every entry, for a tree whose changes raise no events.
    pub fn never_watch(&mut self) {
        self.may_watch = false;
    }

    /// Lists an item under the root, and directories above it. [`Mirror::restore`] makes them.
    pub fn add(&mut self, path: &Path, item: Item) {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return };
        if self.is_directory(path) {
            return;
        }
        if !self.is_directory(parent) {
            self.add(parent, Item::Directory);
        }
        if matches!(item, Item::Directory) {
            self.directories.insert(path.into(), Listing::new());
        }
        if self.changes.is_some() {
            self.stale.insert(parent.into());
        }
        if let Some(listing) = self.directories.get_mut(parent) {
            listing.insert(name.into(), MirroredEntry { item, stamp: None });
            self.entries += 1;
        }
    }

    /// How many items have been listed.
    pub fn entries(&self) -> usize {
        self.entries
    }

    pub fn is_directory(&self, path: &Path) -> bool {
        self.directories.contains_key(path)
    }

    pub fn has(&self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
        self.directories.get(parent).is_some_and(|listing| listing.contains_key(name))
    }

    /// Makes the tree be as listed, looking only where something has happened if that is known.
    pub fn restore(&mut self) -> io::Result<()> {
        match self.changes.as_mut().and_then(Changes::take) {
            Some(changed) => self.stale.extend(changed),
            None => {
                self.stale = self.directories.keys().cloned().collect();
                if self.may_watch && self.entries >= WORTH_WATCHING {
                    self.changes = Changes::new();
                }
            }
        }
        files::create_private_dir(&self.root)?;
        let mut restored = HashSet::new();
        while let Some(directory) = self.stale.pop_first() {
            let Some(listing) = self.directories.get_mut(&directory) else { continue };
            restore_all_but_copies(&directory, listing, &mut self.stale).map_err(at(&directory))?;
            restored.insert(directory);
        }
        self.copy_files(&restored)?;
        if let Some(changes) = &mut self.changes {
            for directory in &restored {
                changes.watch(directory);
            }
            changes.forget();
        }
        Ok(())
    }

    /// Makes the copies that are missing from these directories.
    fn copy_files(&mut self, directories: &HashSet<PathBuf>) -> io::Result<()> {
        let mut missing = Vec::new();
        for (directory, listing) in &mut self.directories {
            if !directories.contains(directory) {
                continue;
            }
            for (name, entry) in listing {
                if entry.stamp.is_none() {
                    missing.push((directory.join(name), entry));
                }
            }
        }
        disk::in_parallel(&mut missing, |(path, entry)| {
            let made = match &entry.item {
                Item::Copy(source) => disk::copy(source, path),
                Item::Rewritten { source, text } => disk::write_like(source, path, text),
                Item::Directory | Item::Link(_) => return Ok(()),
            };
            entry.stamp = made.map_err(at(path))?.map(EntryStamp::from);
            Ok(())
        })
    }
}

/// Removes what is not as listed, and makes the links and directories. Each new one is stale.
fn restore_all_but_copies(
    directory: &Path,
    listing: &mut Listing,
    stale: &mut BTreeSet<PathBuf>,
) -> io::Result<()> {
    let mut intact = HashSet::new();
    for found in fs::read_dir(directory)? {
        let found = found?;
        let name = found.file_name();
        let stamp = found.metadata().ok().map(EntryStamp::from);
        if stamp.is_some() && listing.get(&name).is_some_and(|entry| entry.stamp == stamp) {
            intact.insert(name);
        } else {
            disk::remove(&found.path())?;
        }
    }
    for (name, entry) in listing.iter_mut().filter(|(name, _)| !intact.contains(*name)) {
        entry.stamp = None;
        let path = directory.join(name);
        match &entry.item {
            Item::Copy(_) | Item::Rewritten { .. } => continue,
            Item::Link(target) => file::symlink(target, &path)?,
            Item::Directory => {
                fs::create_dir(&path)?;
                stale.insert(path.clone());
            }
        }
        entry.stamp = Some(path.symlink_metadata()?.into());
    }
    Ok(())
}

/// Says in an error where it happened.
fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
