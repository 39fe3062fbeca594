//! Reading files that strangers wrote, and writing files that must survive a crash.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::sys::file::{self, FileId};

/// The mode of a file that only its owner can read and write.
const PRIVATE: u32 = 0o600;

/// Reads all of `reader`, or fails with [`io::ErrorKind::FileTooLarge`] past `limit` bytes.
pub fn read_up_to(reader: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// Opens a regular file. A link to a pipe or a device, which could block or never end, is an error.
pub fn open_regular(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = file::options(PRIVATE).read(true).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    Ok((file, metadata))
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let (file, metadata) = open_regular(path)?;
    if metadata.len() > limit as u64 {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn too_large(limit: usize) -> io::Error {
    let message = format!("it is over the limit of {} MiB", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// Whether an error only says that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The entries of a directory, by name. One that cannot be read has none.
pub fn sorted_entries(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Makes a directory and its parents, open to the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    file::create_directories(path, 0o700)
}

/// Opens a file for appending. A new one is open to the user alone.
pub fn append(path: &Path) -> io::Result<File> {
    match file::options(PRIVATE).append(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        opened => return opened,
    }
    // Only a file that is surely new may be given away.
    match file::options(PRIVATE).append(true).create_new(true).open(path) {
        Ok(made) => {
            file::give_to_directory_owner(&made, path);
            Ok(made)
        }
        Err(_) => file::options(PRIVATE).append(true).create(true).open(path),
    }
}

/// Takes the lock that `path` stands for, waiting for its holder. Dropping the file releases it.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = append(path)?;
    file.lock()?;
    Ok(file)
}

/// Replaces a file in one step, so that a reader or a crash sees the old contents or the new.
///
/// A link is followed, and the owner and permissions are kept. A new file is open to the user alone.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    if let Ok(old) = fs::metadata(&path) {
        // The owner comes first, because changing it clears some of the mode's bits.
        file::copy_owner(&old, staged.as_file());
        staged.as_file().set_permissions(old.permissions())?;
    } else {
        file::give_to_directory_owner(staged.as_file(), &path);
    }
    staged.write_all(contents)?;
    staged.as_file().sync_data()?;
    staged.persist(&path)?;
    Ok(())
}

/// `path` under `base`, with `.` and `..` resolved by name alone.
pub fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::ParentDir => {
                resolved.pop();
            }
            Component::CurDir => {}
            other => resolved.push(other),
        }
    }
    resolved
}

/// An absolute path with its links resolved, also one to a file that does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    /// Where the system gives up on a loop.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        // Split the path into the longest start that exists, and the names that are missing.
        let existing =
            |start| Some((fs::canonicalize(start).ok()?, path.strip_prefix(start).ok()?));
        let Some((mut real, missing)) = path.ancestors().find_map(existing) else { break };
        // The first missing name may be a link whose target does not exist yet.
        let mut names = missing.iter();
        let Some(target) = names.next().and_then(|name| real.join(name).read_link().ok()) else {
            real.extend(missing);
            return real;
        };
        real.push(target);
        real.extend(names);
        path = real;
    }
    path
}

/// Whether two paths lead to one file or directory, or are the same name.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other || FileId::of(other).is_some_and(|other| FileId::of(one) == Some(other))
}

/// Enough of a file's metadata to tell that it was written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Stamp {
    identity: FileId,
    length: u64,
    /// Since the epoch.
    time: Duration,
}

impl Stamp {
    /// By the time of change, which cannot be set back, and which `chmod` alters too.
    pub fn new(metadata: &fs::Metadata) -> Self {
        Self::at(metadata, file::change_time(metadata))
    }

    /// The [same](Self::new), of the file at `path` if there is one.
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::new)
    }

    /// By the time of modification, so that a change of mode or owner is none.
    pub fn of_contents(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self::at(&metadata, file::write_time(&metadata)))
    }

    fn at(metadata: &fs::Metadata, time: Duration) -> Self {
        Self { identity: FileId::new(metadata), length: metadata.len(), time }
    }

    /// Whether another change could still fall in the same tick of the file system's clock.
    pub fn is_fresh(&self) -> bool {
        let is_coarse = self.time.subsec_nanos() == 0;
        let tick = Duration::from_millis(if is_coarse { 2000 } else { 20 });
        SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.abs_diff(self.time) < tick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_made_belongs_to_the_owner_of_its_directory() {
        let home = tempfile::tempdir().unwrap();
        // This works only for root. For anyone else the directory stays their own.
        let _ = std::os::unix::fs::chown(home.path(), Some(1234), Some(1234));
        let state = home.path().join("local/state");
        create_private_dir(&state).unwrap();
        append(&state.join("log")).unwrap();
        replace(&state.join("approvals"), b"").unwrap();
        let owner = |path: &str| file::owner(&home.path().join(path).metadata().unwrap());
        for made in ["local", "local/state", "local/state/log", "local/state/approvals"] {
            assert_eq!(owner(made), owner(""), "{made}");
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_owner_and_mode() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("settings.json");
        fs::write(&path, "old").unwrap();
        file::set_mode(&path, 0o640).unwrap();
        // This works only for root. For anyone else the owner to keep is their own.
        let _ = std::os::unix::fs::chown(&path, Some(1234), Some(1234));
        let owner = file::owner(&path.metadata().unwrap());

        replace(&path, b"new").unwrap();
        let after = path.metadata().unwrap();
        assert_eq!((file::owner(&after), file::mode(&after)), (owner, 0o640));
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }
}
