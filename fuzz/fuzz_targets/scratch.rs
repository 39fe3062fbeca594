//! A place for the targets whose input must be in a file.

use std::path::PathBuf;
use std::sync::LazyLock;

pub static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = std::env::temp_dir().join(format!("hookwright-fuzz-{}", std::process::id()));
    std::fs::create_dir(&directory).unwrap();
    directory
});
