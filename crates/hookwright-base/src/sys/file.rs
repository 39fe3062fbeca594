//! Identities, modes, owners and links.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

/// What tells one file from every other, under whatever name it is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct FileId(u64, u64);

impl FileId {
    /// The identity of the file that has this metadata.
    pub fn new(metadata: &Metadata) -> Self {
        Self(metadata.dev(), metadata.ino())
    }

    /// The identity of the file that `path` leads to, if there is one.
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::new(&path.metadata().ok()?))
    }

    /// The file system that the file is on.
    pub fn device(self) -> u64 {
        self.0
    }
}

/// A file's permission bits, such as `0o644`.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// Sets a file's permission bits. A link is followed.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Whether `path` leads to a file that this user may run.
pub fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.is_file()
}

/// How many names a file has. One that was deleted while it was open has none.
pub fn link_count(metadata: &Metadata) -> u64 {
    metadata.nlink()
}

/// The id of the user who owns a file.
pub fn owner(metadata: &Metadata) -> u32 {
    metadata.uid()
}

/// Gives `file` the owner and group of another, as far as this user is allowed to.
pub fn copy_owner(from: &Metadata, file: &File) {
    // Only root may give a file away, but its owner may still choose one of their own groups.
    if std::os::unix::fs::fchown(file, Some(from.uid()), Some(from.gid())).is_err() {
        let _ = std::os::unix::fs::fchown(file, None, Some(from.gid()));
    }
}

/// When a file's contents or metadata last changed, since the epoch. No program can set this back.
pub fn change_time(metadata: &Metadata) -> Duration {
    since_epoch(metadata.ctime(), metadata.ctime_nsec())
}

/// When a file's contents were last written, since the epoch.
pub fn write_time(metadata: &Metadata) -> Duration {
    since_epoch(metadata.mtime(), metadata.mtime_nsec())
}

fn since_epoch(seconds: i64, nanoseconds: i64) -> Duration {
    Duration::new(seconds.try_into().unwrap_or(0), nanoseconds.try_into().unwrap_or(0))
}

/// Makes a symbolic link at `path` that holds `target`.
pub fn symlink(target: impl AsRef<Path>, path: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// The name that some bytes spell, as git prints it. `OsStr::as_encoded_bytes` is the reverse.
pub fn name_from_bytes(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// Options that give a new file this mode, and that do not wait if a pipe is at the path.
pub fn options(mode: u32) -> OpenOptions {
    let mut options = File::options();
    options.mode(mode).custom_flags(libc::O_NONBLOCK);
    options
}

/// Gives a file that was just made at `path` to the owner of its directory, if root made it.
///
/// Under `sudo -E`, or in a container, a private file of root's would lock the user out of it.
pub fn give_to_directory_owner(made: &File, path: &Path) {
    if super::user_id() == 0
        && let Some(Ok(directory)) = path.parent().map(Path::metadata)
    {
        copy_owner(&directory, made);
    }
}

/// Makes a directory and its missing parents, each with this mode and [its parent's
/// owner](give_to_directory_owner).
pub fn create_directories(path: &Path, mode: u32) -> io::Result<()> {
    let missing: Vec<_> = path
        .ancestors()
        .take_while(|above| !above.as_os_str().is_empty() && !above.is_dir())
        .collect();
    for directory in missing.into_iter().rev() {
        match DirBuilder::new().mode(mode).create(directory) {
            // Another process has just made it.
            Err(_) if directory.is_dir() => continue,
            made => made?,
        }
        // Not through a link, which someone could have put in its place since.
        let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
        if let Ok(made) = File::options().read(true).custom_flags(flags).open(directory) {
            give_to_directory_owner(&made, directory);
        }
    }
    Ok(())
}

/// Makes a new file at `path` with the contents, mode and time of `source`, whose `metadata` the
/// caller has. The two share their blocks where the file system can do that.
pub fn copy(source: &File, metadata: &Metadata, path: &Path) -> io::Result<()> {
    // On Linux, `io::copy` itself shares the blocks.
    #[cfg(target_vendor = "apple")]
    {
        use rustix::fs::{CWD, CloneFlags, fclonefileat};
        if fclonefileat(source, CWD, path, CloneFlags::empty()).is_ok() {
            return Ok(());
        }
    }
    let mut copy = options(mode(metadata)).write(true).create_new(true).open(path)?;
    io::copy(&mut source.take(metadata.len()), &mut copy)?;
    copy.set_modified(metadata.modified()?)
}
