//! Copying and removing many files quickly.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use hookwright_base::files;
use hookwright_base::sys::file;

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
        for worker in workers {
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    })
}

/// Makes a new file that is as `source` is. One that cannot be read, or is gone, gives nothing.
///
/// The copy keeps the old time, so that even a write in this very tick of the clock changes that.
pub fn copy(source: &Path, path: &Path) -> io::Result<Option<Metadata>> {
    let Ok((source, metadata)) = files::open_regular(source) else { return Ok(None) };
    file::copy(&source, &metadata, path)?;
    path.symlink_metadata().map(Some)
}

/// Does what [`copy`] does, with `text` for the contents.
pub fn write_like(source: &Path, path: &Path, text: &str) -> io::Result<Option<Metadata>> {
    let Ok(metadata) = source.metadata() else { return Ok(None) };
    let mut copy = file::options(file::mode(&metadata)).write(true).create_new(true).open(path)?;
    copy.write_all(text.as_bytes())?;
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
            file::set_mode(path, 0o700)?;
            for entry in files::sorted_entries(path) {
                remove(&entry)?;
            }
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
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
}
