//! Reading and replacing a file of the user's.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_base::sys::file;
use hookwright_engine::limits;

/// A file's text, if there is a file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match files::read(path, limits::FILE_BYTES) {
        Err(error) if files::is_absent(&error) => Ok(None),
        Err(error) => Err(error).context("cannot read it"),
        Ok(bytes) => String::from_utf8(bytes).map(Some).context("it is not UTF-8"),
    }
}

/// Makes a file's directory, and keeps other edits out of it until the result is dropped.
///
/// The file itself is replaced, so it cannot hold the lock, and a lock file would be litter.
pub fn lock_directory_of(path: &Path) -> Result<File> {
    let directory = path.parent().unwrap_or(path);
    file::create_directories(directory, 0o777).context("cannot make its directory")?;
    let directory = File::open(directory).context("cannot open its directory")?;
    // NFS cannot lock a directory. The replacement is still atomic there.
    let _ = directory.lock();
    Ok(directory)
}

/// Replaces a file in one step or, with no text, removes it.
pub fn write(path: &Path, text: Option<&str>) -> Result<()> {
    let old = path.metadata().ok();
    ensure!(!old.as_ref().is_some_and(|old| old.permissions().readonly()), "it is read-only");
    let Some(text) = text else { return fs::remove_file(path).context("cannot remove it") };
    files::replace(path, text.as_bytes()).context("cannot write it")?;
    // A new file is as readable as its directory: an agent in a container may be another user.
    if let (None, Some(Ok(directory))) = (old, path.parent().map(Path::metadata)) {
        let _ = file::set_mode(path, file::mode(&directory) & 0o644);
    }
    Ok(())
}
