//! The files that a call reaches without naming them: by removing a directory, or by a walk.
//!
//! The built-in rules know where their few files are. A policy's patterns can match anywhere, as
//! `*.sqlite` does, so for them the guard has to look.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::effects::{FileAccess, Location};
use crate::files::is_built;
use crate::judge::Judge;
use crate::text::DEEP;

/// How many directory entries are looked at for one call, the nearest first.
const MAX_ENTRIES: usize = 5000;

/// The words with which `find` and its like leave parts of a tree out.
const NARROWING: &[&str] =
    &["!", "\\!", "-not", "-prune", "-maxdepth", "--max-depth", "-E", "--exclude", "grep"];

/// An access for each file that the call's changes reach from above.
pub(super) fn reached_files(judge: &Judge) -> Vec<FileAccess> {
    let mut reached = Vec::new();
    let mut entries_left = MAX_ENTRIES;
    for file in &judge.effects.files {
        if entries_left == 0 {
            break;
        }
        let (directory, glob) = match file.location() {
            Location::Exact(path) if file.access.removes() => (path, "**/*".to_owned()),
            Location::Below { directory, glob } if is_plain_walk(file) => (directory, glob),
            _ => continue,
        };
        let Ok(glob) = Pattern::new(&glob) else { continue };
        for real in files_below(directory, &glob, &mut entries_left) {
            reached.push(FileAccess { real, other_names: Vec::new(), ..file.clone() });
        }
    }
    reached
}

/// Whether an access changes all files of some name below a directory. If the walk has other
/// tests, there is no telling which files it takes, and a guess would interrupt needlessly.
fn is_plain_walk(file: &FileAccess) -> bool {
    file.access.changes()
        && file.real.contains(DEEP)
        && !crate::text::plain(&file.real).contains('…')
        && !file.site.part.text().split_whitespace().any(|word| NARROWING.contains(&word))
}

/// Links are not followed. Dependencies and build output are left out, since they have files of
/// every name and are removed as a matter of course.
fn files_below(directory: &Path, glob: &Pattern, entries_left: &mut usize) -> Vec<String> {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let is_skipped = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == ".git" || is_built(&name) || matches!(&*name, "build" | "dist")
    };
    let mut found = Vec::new();
    let mut waiting = VecDeque::new();
    *entries_left -= 1;
    if directory.symlink_metadata().is_ok_and(|entry| entry.is_dir()) && !is_skipped(directory) {
        waiting.push_back(directory.to_owned());
    }
    while let Some(next) = waiting.pop_front() {
        for entry in fs::read_dir(next).into_iter().flatten().flatten().take(*entries_left) {
            *entries_left -= 1;
            let path = entry.path();
            if glob.matches_path_with(path.strip_prefix(directory).unwrap_or(&path), options) {
                found.push(path.to_string_lossy().into_owned());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_skipped(&path) {
                waiting.push_back(path);
            }
        }
        if *entries_left == 0 {
            break;
        }
    }
    // A reason names the first file at fault, which should be the same on every file system.
    found.sort_unstable();
    found
}
