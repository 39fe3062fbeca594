//! Copying and removing many files quickly.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use hookwright_base::files;

/// Past this many threads, file systems gain little.
const MOST_THREADS: usize = 8;
/// How many items make another thread worth its start.
const LEAST_SHARE: usize = 16;

/// Does `work` on each item, with the items shared out among the processors.
pub fn in_parallel<T: Send>(
    items: &mut [T],
    work: impl Fn(&mut T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let work_on = |share: &mut [T]| share.iter_mut().try_for_each(&work);
    if items.len() <= LEAST_SHARE {
        return work_on(items);
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let shares = items.chunks_mut(items.len().div_ceil(threads).max(LEAST_SHARE));
    thread::scope(|scope| {
        let start = |share| thread::Builder::new().spawn_scoped(scope, || work_on(share));
        let workers = shares.map(start).collect::<io::Result<Vec<_>>>()?;
        workers.into_iter().try_for_each(|it| it.join().unwrap_or_else(|it| resume_unwind(it)))
    })
}

/// Makes a new file that is as `source` is. One that cannot be read, or is gone, gives nothing.
///
/// The copy keeps the old time, so that even a write in this very tick of the clock changes that.
pub fn copy(source: &Path, path: &Path) -> io::Result<Option<Metadata>> {
    let Ok((source, metadata)) = files::open_regular(source) else { return Ok(None) };
    // On Linux, `io::copy` itself shares the blocks where the file system can.
    #[cfg(target_vendor = "apple")]
    {
        use rustix::fs::{CWD, CloneFlags, fclonefileat};
        if fclonefileat(&source, CWD, path, CloneFlags::empty()).is_ok() {
            return path.symlink_metadata().map(Some);
        }
    }
    let mut copy = File::options().write(true).create_new(true).mode(metadata.mode()).open(path)?;
    io::copy(&mut source.take(metadata.len()), &mut copy)?;
    copy.set_modified(metadata.modified()?)?;
    copy.metadata().map(Some)
}

/// Removes whatever is at `path`, read-only directories too, following no link.
pub fn remove(path: &Path) -> io::Result<()> {
    let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
    if !metadata.is_dir() {
        return fs::remove_file(path);
    }
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            fs::set_permissions(path, Permissions::from_mode(0o700))?;
            files::sorted_entries(path).iter().try_for_each(|entry| remove(entry))?;
            fs::remove_dir(path)
        }
        removed => removed,
    }
}

/// Removes a directory that may be large, sharing out the first level that is wide enough.
pub fn remove_tree(root: &Path) -> io::Result<()> {
    let mut level = vec![root.to_owned()];
    while (1..2 * LEAST_SHARE).contains(&level.len()) {
        level = level.iter().flat_map(|directory| subdirectories(directory)).collect();
    }
    // What fails here for want of a permission further up is tried again from the root.
    let _ = in_parallel(&mut level, |directory| remove(directory));
    remove(root)
}

/// The directories in one, without the links to any.
fn subdirectories(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
}
