//! Keeps generated files current. `UPDATE_DOCS=1 cargo test` rewrites them.

use std::fs;
use std::path::{Path, PathBuf};

/// A path from the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Asserts that the file at `path`, from the repository's root, is `generated`.
#[track_caller]
pub fn assert_current(path: &str, generated: &str) {
    let file = repository(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, generated).unwrap();
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|text| text == generated);
    assert!(is_current, "{path} is out of date; run `UPDATE_DOCS=1 cargo test`");
}
