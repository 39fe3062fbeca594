//! A directory tree that is made once, and put back as it was after each test.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use hookwright_base::files;

use super::changes::Changes;
use super::disk;

/// Below this many entries, looking at each is quicker than setting up and closing a watch.
const WORTH_WATCHING: usize = 2000;

/// What belongs at a path.
pub enum Item {
    Directory,
    /// A copy of this file.
    Copy(PathBuf),
    /// A symbolic link with this target.
    Link(PathBuf),
}

/// What differs once an entry has been replaced or changed. A directory's contents do not count.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    mode: u32,
    contents: Option<(u64, [i64; 4])>,
}

impl From<Metadata> for Stamp {
    fn from(it: Metadata) -> Self {
        let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
        Self {
            inode: it.ino(),
            mode: it.mode(),
            contents: (!it.is_dir()).then_some((it.len(), times)),
        }
    }
}

struct Entry {
    item: Item,
    /// The entry as it was made, once it has been.
    stamp: Option<Stamp>,
}

type Listing = HashMap<OsString, Entry>;

pub struct Mirror {
    root: PathBuf,
    directories: HashMap<PathBuf, Listing>,
    /// The directories that may not be as listed. Their order puts parents first.
    stale: BTreeSet<PathBuf>,
    entries: usize,
    changes: Option<Changes>,
}

impl Mirror {
    pub fn new(root: PathBuf) -> Self {
        let directories = HashMap::from([(root.clone(), Listing::new())]);
        Self { root, directories, stale: BTreeSet::new(), entries: 0, changes: None }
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
            listing.insert(name.into(), Entry { item, stamp: None });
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
        let listing = path.parent().and_then(|parent| self.directories.get(parent));
        listing.zip(path.file_name()).is_some_and(|(listing, name)| listing.contains_key(name))
    }

    /// Makes the tree be as listed, looking only where something has happened if that is known.
    pub fn restore(&mut self) -> io::Result<()> {
        match self.changes.as_mut().and_then(Changes::take) {
            Some(changed) => self.stale.extend(changed),
            None => {
                self.stale = self.directories.keys().cloned().collect();
                self.changes = (self.entries >= WORTH_WATCHING).then(Changes::new).flatten();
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
            restored.iter().for_each(|directory| changes.watch(directory));
            changes.forget();
        }
        Ok(())
    }

    /// Makes the copies that are missing from these directories.
    fn copy_files(&mut self, directories: &HashSet<PathBuf>) -> io::Result<()> {
        let mut missing = Vec::new();
        for (directory, listing) in
            self.directories.iter_mut().filter(|it| directories.contains(it.0))
        {
            for (name, Entry { item, stamp }) in listing {
                if let (Item::Copy(source), None) = (item, &stamp) {
                    missing.push((source, directory.join(name), stamp));
                }
            }
        }
        disk::in_parallel(&mut missing, |(source, path, stamp)| {
            **stamp = disk::copy(source, path).map_err(at(path))?.map(Stamp::from);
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
        let (name, stamp) = (found.file_name(), found.metadata().ok().map(Stamp::from));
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
            Item::Copy(_) => continue,
            Item::Link(target) => symlink(target, &path)?,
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
