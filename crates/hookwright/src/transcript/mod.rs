//! Claude Code's transcripts: where they are, and what they tell of hooks and of past events.
//!
//! Their format is not documented, so every field is optional here, and a line that cannot be
//! understood is passed over.

mod events;
mod runs;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwright_base::files;
use hookwright_engine::Context;

pub use self::events::last_event;
pub use self::runs::{Firing, RecordedRun, RunEnding, RunReader};

/// One session's transcripts.
pub struct SessionFiles {
    /// The main agent's, and then those of its subagents.
    pub files: Vec<PathBuf>,
    /// When the main agent's was last written.
    pub modified: SystemTime,
}

impl SessionFiles {
    /// The size of all the files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().flat_map(|file| file.metadata()).map(|found| found.len()).sum()
    }
}

/// The directories that hold this project's transcripts.
///
/// Claude Code names one after the directory where it was started, which may be the current one and
/// not the project's root.
pub fn directories_here(context: &Context) -> Vec<PathBuf> {
    let mut directories = vec![context.transcript_dir()];
    if context.cwd != context.project && context.cwd.starts_with(&context.project) {
        let mut started_here = context.clone();
        started_here.project.clone_from(&context.cwd);
        directories.push(started_here.transcript_dir());
    }
    directories
}

/// The directories that hold the transcripts of every project.
pub fn all_directories(context: &Context) -> Vec<PathBuf> {
    files::sorted_entries(&context.config_dir.join("projects"))
}

/// The sessions in some directories, the latest first.
pub fn sessions_in(directories: &[PathBuf]) -> Vec<SessionFiles> {
    let mut sessions = Vec::new();
    for main in directories.iter().flat_map(|directory| files::sorted_entries(directory)) {
        if !is_transcript(&main) {
            continue;
        }
        let modified = main.metadata().and_then(|found| found.modified());
        let subagents = under(&main.with_extension("").join("subagents"));
        sessions.push(SessionFiles {
            files: [main].into_iter().chain(subagents).collect(),
            modified: modified.unwrap_or(SystemTime::UNIX_EPOCH),
        });
    }
    sessions.sort_by_key(|session| Reverse(session.modified));
    sessions
}

/// The transcripts at any depth under a directory, by name.
pub fn under(directory: &Path) -> Vec<PathBuf> {
    // Most sessions have no subagents, and setting up a walk costs more than this look.
    if !directory.is_dir() {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(directory);
    let entries = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| is_transcript(path)).collect()
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        && path.is_file()
}

/// One line as JSON, or `None` if it is damaged or still being written.
fn parse(line: &[u8]) -> Option<serde_json::Value> {
    hookwright_base::json::parse(hookwright_base::text::trim(str::from_utf8(line).ok()?)).ok()
}

fn time_of(entry: &serde_json::Value) -> Option<jiff::Timestamp> {
    entry["timestamp"].as_str()?.parse().ok()
}
