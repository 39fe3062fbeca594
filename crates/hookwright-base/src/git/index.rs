//! Whether git has a file as it is now, told from git's index.
//!
//! Starting git would take longer than all else that the guard does for a call. The format is in
//! git's `gitformat-index` manual. Whatever is not understood here counts as not in git.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::files;
use crate::sys::file;

/// Room for two million files.
const LARGEST_INDEX: usize = 256 << 20;
/// How many bytes of an entry come before its object's name.
const STAT_BYTES: usize = 40;
/// The flag of an entry that has two more bytes of flags.
const EXTENDED: u16 = 0x4000;
/// The flags' bits that hold the length of the path, or all ones for a longer one.
const LENGTH_BITS: u16 = 0x0fff;

/// The indexes of any number of repositories, each read when it is first needed.
#[derive(Default)]
pub struct Indexes {
    /// For each directory that was asked about, the working tree that holds it.
    checkouts: HashMap<PathBuf, Option<PathBuf>>,
    indexes: HashMap<PathBuf, Option<IndexFile>>,
}

impl Indexes {
    /// Whether the file at this real path is unchanged since git last committed or staged it.
    pub fn holds(&mut self, path: &Path, metadata: &Metadata) -> bool {
        let Some((file, name)) = self.file_for(path) else { return false };
        // Fresh work is newer than the index, which then need not be read, however large it is.
        file::write_time(metadata) <= file.written
            && file.index().is_some_and(|index| index.holds(name, metadata))
    }

    /// Whether git tracks a file below this real directory, other than a `.gitkeep` or its like.
    pub fn tracks_files_in(&mut self, directory: &Path) -> bool {
        let Some((file, name)) = self.file_for(directory) else { return false };
        file.index().is_some_and(|index| index.has_files_in(name))
    }

    /// The index that would have a path, and the path's name in it.
    fn file_for<'a>(&mut self, path: &'a Path) -> Option<(&IndexFile, &'a [u8])> {
        let checkout = self.checkout(path.parent()?)?;
        let name = path.strip_prefix(&checkout).ok()?.as_os_str().as_encoded_bytes();
        let file =
            self.indexes.entry(checkout).or_insert_with_key(|checkout| IndexFile::of(checkout));
        Some((file.as_ref()?, name))
    }

    fn checkout(&mut self, directory: &Path) -> Option<PathBuf> {
        if let Some(known) = self.checkouts.get(directory) {
            return known.clone();
        }
        let checkout = if directory.join(".git").exists() {
            Some(directory.to_owned())
        } else {
            directory.parent().and_then(|parent| self.checkout(parent))
        };
        self.checkouts.insert(directory.into(), checkout.clone());
        checkout
    }
}

struct IndexFile {
    path: PathBuf,
    written: Duration,
    index: OnceCell<Option<Index>>,
}

impl IndexFile {
    fn of(checkout: &Path) -> Option<Self> {
        let mut directory = checkout.join(".git");
        // A submodule or a linked worktree has a file that says where its directory is.
        if let Some(elsewhere) = super::repository::read_line(&directory, "gitdir: ") {
            directory = checkout.join(elsewhere);
        }
        let path = directory.join("index");
        let written = file::write_time(&path.metadata().ok()?);
        Some(Self { path, written, index: OnceCell::new() })
    }

    fn index(&self) -> Option<&Index> {
        let read = || {
            let bytes = files::read(&self.path, LARGEST_INDEX).ok()?;
            // The index does not say whether its objects are named by SHA-1 or by SHA-256.
            Index::parse(&bytes, 20).or_else(|| Index::parse(&bytes, 32))
        };
        self.index.get_or_init(read).as_ref()
    }
}

struct Index {
    /// Every entry's path, end to end.
    names: Vec<u8>,
    /// Sorted by path.
    entries: Vec<IndexEntry>,
}

struct IndexEntry {
    name: Range<usize>,
    /// When the file was written. Git keeps the low 32 bits of these numbers.
    seconds: u32,
    nanoseconds: u32,
    size: u32,
}

impl Index {
    fn parse(bytes: &[u8], hash_bytes: usize) -> Option<Self> {
        let header = bytes.strip_prefix(b"DIRC")?;
        let version = number(header, 0)?;
        if !(2..=4).contains(&version) {
            return None;
        }
        let mut index = Self { names: Vec::new(), entries: Vec::new() };
        let mut rest = header.get(8..)?;
        for _ in 0..number(header, 4)? {
            rest = index.push_entry(rest, version, hash_bytes)?;
        }
        Some(index)
    }

    /// Reads the entry that `bytes` starts with, and returns what follows it.
    fn push_entry<'a>(
        &mut self,
        bytes: &'a [u8],
        version: u32,
        hash_bytes: usize,
    ) -> Option<&'a [u8]> {
        let mut at = STAT_BYTES + hash_bytes;
        let flags = u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?);
        at += if flags & EXTENDED == 0 { 2 } else { 4 };

        let start = self.names.len();
        if version == 4 {
            // The path starts as the previous one does, less a number of bytes at that one's end.
            let previous = self.entries.last().map_or(0..0, |entry| entry.name.clone());
            let shared = previous.len().checked_sub(variable_number(bytes, &mut at)?)?;
            self.names.extend_from_within(previous.start..previous.start + shared);
        }
        let end = at + memchr::memchr(0, bytes.get(at..)?)?;
        self.names.extend_from_slice(&bytes[at..end]);
        let name = start..self.names.len();
        // Longer paths cannot be opened, and refusing them keeps a hostile index from growing here.
        if name.is_empty() || name.len() != usize::from(flags & LENGTH_BITS) {
            return None;
        }
        self.entries.push(IndexEntry {
            name,
            seconds: number(bytes, 8)?,
            nanoseconds: number(bytes, 12)?,
            size: number(bytes, 36)?,
        });
        bytes.get(if version == 4 { end + 1 } else { (end + 1).next_multiple_of(8) }..)
    }

    fn name(&self, entry: &IndexEntry) -> &[u8] {
        &self.names[entry.name.clone()]
    }

    fn has_files_in(&self, directory: &[u8]) -> bool {
        let prefix = [directory, b"/"].concat();
        let start = self.entries.partition_point(|entry| self.name(entry) < prefix.as_slice());
        let mut below =
            self.entries[start..].iter().map_while(|entry| self.name(entry).strip_prefix(&*prefix));
        below.any(|name| !name.starts_with(b"."))
    }

    fn holds(&self, name: &[u8], metadata: &Metadata) -> bool {
        let found = self.entries.binary_search_by(|entry| self.name(entry).cmp(name));
        let Ok(position) = found else { return false };
        let entry = &self.entries[position];
        let written = file::write_time(metadata);
        entry.size == metadata.len() as u32
            && entry.seconds == written.as_secs() as u32
            // Some builds of git record no fraction of a second.
            && (entry.nanoseconds == written.subsec_nanos() || entry.nanoseconds == 0)
    }
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Reads a number of seven bits a byte, in which each byte that is not the last also adds one.
fn variable_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    const SCRIPT: &str = "git init -q --object-format=$1; mkdir -p a/$3
        for file in a/$3/same a/changed b new untracked; do echo 1 > $file; done
        git add a b; git add --intent-to-add new; git update-index --index-version $2
        echo 22 > a/changed";

    #[test]
    fn only_unchanged_files_are_held_in_each_format() {
        // In version 4, the path after this one needs a number of two bytes.
        let long = "b".repeat(200);
        for (hash, version) in [("sha1", "3"), ("sha1", "4"), ("sha256", "3"), ("sha256", "4")] {
            let directory = tempfile::tempdir().unwrap();
            let root = directory.path();
            let mut shell = Command::new("/bin/sh");
            shell.args(["-ec", SCRIPT, "sh", hash, version, &long]).current_dir(root);
            shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            assert!(shell.status().unwrap().success());

            let mut indexes = Indexes::default();
            let held = [&format!("a/{long}/same"), "b", "a/changed", "new", "untracked"]
                .map(|name| indexes.holds(&root.join(name), &root.join(name).metadata().unwrap()));
            assert_eq!(held, [true, true, false, false, false], "{hash}, version {version}");
            assert!(
                indexes.tracks_files_in(&root.join("a"))
                    && !indexes.tracks_files_in(&root.join("b"))
            );

            let bytes = fs::read(root.join(".git/index")).unwrap();
            for cut in 0..300 {
                assert!(Index::parse(&bytes[..cut], 20).is_none());
            }
        }
    }
}
