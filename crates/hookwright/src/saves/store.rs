//! The directory that holds every project's saves. docs/reference.md describes its files.
//!
//! A save exists once its record has been renamed into place, which happens after all of its
//! contents are stored. So a kill or a full disk leaves at most some contents that nothing names,
//! and the next pruning removes those. Any number of processes may save at once: each holds a
//! shared lock, and only pruning needs the store to itself.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hookwright_base::files;
use hookwright_base::sys::file;
use hookwright_engine::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::record::{self, Cause, Contents, Header, LeftOut, Reason, Save, SavedEntry};
use super::{limits, prune};

/// Up to this size a file is read into memory, and written only if its contents are new. A larger
/// one is first copied, which takes no time where the file system can share its blocks.
const SMALL_FILE_BYTES: u64 = 1 << 20;
/// About how much room a file takes beyond its contents: its line, and half a block.
const ENTRY_BYTES: u64 = 2300;
/// How many of the files that were left out a record names.
const MOST_LEFT_OUT: usize = 50;
const DAY: Duration = Duration::from_secs(24 * 3600);

pub struct SaveStore {
    root: PathBuf,
}

/// What would otherwise take a look at every file in the store.
#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    last_id: u64,
    /// At least the size of the store. A save adds its share before it writes anything.
    bytes: u64,
    pruned: Timestamp,
}

/// What is to go into a save.
pub struct Draft {
    pub header: Header,
    /// The files, links and directories, with the most valuable first.
    pub files: Vec<(PathBuf, Metadata)>,
    pub references: Vec<SavedEntry>,
    /// When to stop and keep what has been saved so far.
    pub deadline: Option<Instant>,
}

impl SaveStore {
    pub fn new(context: &Context) -> Self {
        Self { root: context.directories().state.join("saves") }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn records(&self) -> PathBuf {
        self.root.join("records")
    }

    pub(super) fn objects(&self) -> PathBuf {
        self.root.join("objects")
    }

    /// Where files are written before they are renamed into place.
    pub(super) fn incoming(&self) -> PathBuf {
        self.root.join("incoming")
    }

    /// Where a file for each project holds the id of its last save at a prompt.
    pub(super) fn prompts(&self) -> PathBuf {
        self.root.join("prompts")
    }

    pub(super) fn record(&self, id: u64) -> PathBuf {
        self.records().join(format!("{id}.jsonl"))
    }

    /// The id of every save, the newest first.
    pub fn ids(&self) -> Vec<u64> {
        let id = |path: &PathBuf| path.file_stem()?.to_str()?.parse().ok();
        let mut ids: Vec<u64> =
            files::sorted_entries(&self.records()).iter().filter_map(id).collect();
        ids.sort_unstable_by(|one, other| other.cmp(one));
        ids
    }

    pub fn header(&self, id: u64) -> io::Result<Header> {
        Header::read(&mut BufReader::new(File::open(self.record(id))?))
    }

    pub fn read(&self, id: u64) -> io::Result<Save> {
        Save::read(BufReader::new(File::open(self.record(id))?))
    }

    /// Opens the contents with this name. It fails unless they are as they were saved.
    pub(super) fn open_contents(&self, sha256: &str) -> io::Result<(File, Metadata)> {
        let (mut contents, metadata) = files::open_regular(&self.objects().join(sha256))?;
        if digest(&mut contents)? != sha256 {
            return Err(io::Error::new(ErrorKind::InvalidData, "its saved copy is damaged"));
        }
        contents.rewind()?;
        Ok((contents, metadata))
    }

    /// Keeps every save from being pruned until the result is dropped.
    pub(super) fn hold(&self) -> io::Result<File> {
        let lock = self.open("lock")?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// Makes a save. Its `left_out` is complete in the result, and cut short on disk.
    pub(super) fn save(&self, draft: Draft) -> io::Result<Save> {
        self.create_directories()?;
        if self.is_due_for_pruning()? {
            self.prune();
        }
        let saved = self.hold().and_then(|_lock| self.write(draft));
        if saved.is_err() {
            // The disk may be full, so give back the room that this attempt took.
            self.prune();
        }
        saved
    }

    fn write(&self, draft: Draft) -> io::Result<Save> {
        let Draft { mut header, files, references, deadline } = draft;
        let previous = self.previous_prompt(&header);
        let known: HashMap<&Path, &SavedEntry> = (previous.iter().flat_map(|save| &save.entries))
            .map(|entry| (entry.path.as_path(), entry))
            .collect();
        let mut entries = Vec::new();
        let mut changed = Vec::new();
        for (path, metadata) in files {
            match known.get(path.as_path()) {
                Some(&entry) if is_unchanged(entry, &metadata) => entries.push(entry.clone()),
                _ => changed.push((path, metadata)),
            }
        }
        if changed.is_empty()
            && let Some(previous) = previous.as_ref()
            && previous.entries.len() == entries.len()
            && self.is_still_the_latest(&previous.header)?
        {
            return Ok(Save { header: previous.header.clone(), entries });
        }

        let new_bytes: u64 = changed.iter().map(|(_, metadata)| metadata.len()).sum();
        header.id =
            self.reserve(new_bytes + ENTRY_BYTES * (entries.len() + changed.len() + 1) as u64)?;
        let staging = self.incoming().join(header.id.to_string());
        for (path, metadata) in changed {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                header.left_out.push(LeftOut { path, cause: Cause::TooSlow });
                continue;
            }
            match self.take(&path, &metadata, &staging)? {
                Ok(contents) => entries.push(SavedEntry { path, contents }),
                Err(error) if files::is_absent(&error) => {}
                Err(_) => header.left_out.push(LeftOut { path, cause: Cause::Unreadable }),
            }
        }
        entries.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        entries.extend(references);

        let unlisted = header.left_out.split_off(header.left_out.len().min(MOST_LEFT_OUT));
        let mut save = Save { header, entries };
        save.write(BufWriter::new(create(&staging)?))?;
        fs::rename(&staging, self.record(save.header.id))?;
        if save.header.reason == Reason::Prompt {
            // Without this note, the next prompt only has more to read.
            let _ = create(&self.prompt_note(&save.header))
                .and_then(|mut note| note.write_all(save.header.id.to_string().as_bytes()));
        }
        save.header.left_out.extend(unlisted);
        Ok(save)
    }

    /// Stores what is at a path. The outer error is the store's, and the inner one the file's.
    fn take(
        &self,
        path: &Path,
        metadata: &Metadata,
        staging: &Path,
    ) -> io::Result<io::Result<Contents>> {
        if metadata.is_dir() {
            return Ok(Ok(Contents::Directory { mode: file::mode(metadata) }));
        }
        if metadata.is_symlink() {
            return Ok(fs::read_link(path).map(|target| Contents::Link { target }));
        }
        let (source, metadata) = match files::open_regular(path) {
            Ok(opened) => opened,
            Err(error) => return Ok(Err(error)),
        };
        // A file that was written just now could change again and keep its stamp.
        let stamp =
            if files::Stamp::new(&metadata).is_fresh() { None } else { Some(stamp(&metadata)) };
        let (sha256, size) = if metadata.len() <= SMALL_FILE_BYTES {
            self.take_small(&source, &metadata, staging)?
        } else {
            self.take_large(&source, &metadata, staging)?
        };
        Ok(Ok(Contents::File { sha256, size, mode: file::mode(&metadata), stamp }))
    }

    fn take_small(
        &self,
        source: &File,
        metadata: &Metadata,
        staging: &Path,
    ) -> io::Result<(String, u64)> {
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        source.take(metadata.len()).read_to_end(&mut bytes)?;
        let size = bytes.len() as u64;
        let sha256 = format!("{:x}", Sha256::digest(&bytes));
        let object = self.objects().join(&sha256);
        // Nothing here waits for the disk, so a power cut can leave an object damaged.
        if !files::read(&object, bytes.len()).is_ok_and(|stored| stored == bytes) {
            create(staging)?.write_all(&bytes)?;
            fs::rename(staging, object)?;
        }
        Ok((sha256, size))
    }

    fn take_large(
        &self,
        source: &File,
        metadata: &Metadata,
        staging: &Path,
    ) -> io::Result<(String, u64)> {
        file::copy(source, metadata, staging)?;
        file::set_mode(staging, 0o600)?;
        // The copy is what is named, because the original may be changing.
        let (mut copy, copied) = files::open_regular(staging)?;
        let sha256 = digest(&mut copy)?;
        fs::rename(staging, self.objects().join(&sha256))?;
        Ok((sha256, copied.len()))
    }

    fn prompt_note(&self, header: &Header) -> PathBuf {
        let name = Sha256::digest(header.project.as_os_str().as_encoded_bytes());
        self.prompts().join(format!("{name:x}"))
    }

    /// For a save at a prompt, the one at this project's previous prompt.
    fn previous_prompt(&self, header: &Header) -> Option<Save> {
        if header.reason != Reason::Prompt {
            return None;
        }
        let id = fs::read_to_string(self.prompt_note(header)).ok()?.parse().ok()?;
        self.read(id).ok()
    }

    /// Whether a second save of the same files would add nothing: `undo` would find this one first
    /// anyway, and it is not about to expire.
    fn is_still_the_latest(&self, header: &Header) -> io::Result<bool> {
        let ledger = self.read_ledger(&mut self.open("ledger")?)?;
        Ok(ledger.last_id == header.id && is_within_a_day(header.time))
    }

    /// Counts the bytes that a save may add, and gives it an id.
    fn reserve(&self, bytes: u64) -> io::Result<u64> {
        self.change_ledger(|ledger| {
            ledger.last_id += 1;
            ledger.bytes = ledger.bytes.saturating_add(bytes);
        })
    }

    fn is_due_for_pruning(&self) -> io::Result<bool> {
        let ledger = self.read_ledger(&mut self.open("ledger")?)?;
        Ok(ledger.bytes > limits::FULL_STORE_BYTES || !is_within_a_day(ledger.pruned))
    }

    /// Drops old saves, unless another process is using the store. Then a later save does it.
    fn prune(&self) {
        let Ok(lock) = self.open("lock") else { return };
        if lock.try_lock().is_err() {
            return;
        }
        let Ok(bytes) = prune::prune(self, limits::PRUNED_STORE_BYTES) else { return };
        let _ = self.change_ledger(|ledger| {
            ledger.bytes = bytes;
            ledger.pruned = Timestamp::now();
        });
    }

    /// Changes the ledger under its lock, and returns its last id.
    fn change_ledger(&self, change: impl FnOnce(&mut Ledger)) -> io::Result<u64> {
        let mut file = self.open("ledger")?;
        file.lock()?;
        let mut ledger = self.read_ledger(&mut file)?;
        change(&mut ledger);
        // One write of a fixed length replaces the old text whole, and needs no room on the disk.
        let line = format!("{:159}\n", serde_json::to_string(&ledger)?);
        file.rewind()?;
        file.write_all(line.as_bytes())?;
        Ok(ledger.last_id)
    }

    /// A missing or damaged ledger is made anew, and due for pruning, which counts the bytes.
    fn read_ledger(&self, file: &mut File) -> io::Result<Ledger> {
        let mut bytes = Vec::with_capacity(256);
        file.take(4096).read_to_end(&mut bytes)?;
        let fields: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if let Some(version) = fields["version"].as_u64() {
            record::check_version(version.try_into().unwrap_or(u32::MAX))?;
        }
        Ok(serde_json::from_value(fields).unwrap_or_else(|_| Ledger {
            version: record::VERSION,
            last_id: self.ids().first().copied().unwrap_or(0),
            bytes: 0,
            pruned: Timestamp::UNIX_EPOCH,
        }))
    }

    /// Opens one of the store's own files, making it if need be.
    fn open(&self, name: &str) -> io::Result<File> {
        file::options(0o600).read(true).write(true).create(true).open(self.root.join(name))
    }

    /// Makes the store's directories, also any that the user has removed to make room.
    fn create_directories(&self) -> io::Result<()> {
        for directory in [self.records(), self.objects(), self.incoming(), self.prompts()] {
            if !directory.is_dir() {
                files::create_private_dir(&directory)?;
            }
        }
        Ok(())
    }
}

/// The name that these contents have in the store.
pub(super) fn digest(contents: &mut File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(64 * 1024, contents), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

fn create(path: &Path) -> io::Result<File> {
    file::options(0o600).write(true).create(true).truncate(true).open(path)
}

/// What changes whenever a file is written, replaced or given another mode.
fn stamp(metadata: &Metadata) -> String {
    let changed = file::change_time(metadata).as_nanos();
    let written = file::write_time(metadata).as_nanos();
    format!("{changed:x}-{written:x}")
}

fn is_unchanged(entry: &SavedEntry, metadata: &Metadata) -> bool {
    match &entry.contents {
        Contents::File { size, stamp: Some(old), .. } => {
            metadata.is_file() && *size == metadata.len() && *old == stamp(metadata)
        }
        Contents::Link { target } => fs::read_link(&entry.path).is_ok_and(|now| now == *target),
        Contents::Directory { mode } => metadata.is_dir() && *mode == file::mode(metadata),
        _ => false,
    }
}

fn is_within_a_day(time: Timestamp) -> bool {
    Timestamp::now().duration_since(time).unsigned_abs() < DAY
}
