//! Chooses the files for one save, and keeps account of those that it cannot hold.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::{self, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use glob::{MatchOptions, Pattern};
use hookwright_base::files;
use hookwright_base::git::{Indexes, Repository};
use hookwright_base::secrets::files as secrets;
use hookwright_engine::Context;

use super::generated::{Generated, is_generated_file};
use super::git::{self, GitWork};
use super::limits;
use super::record::{Cause, Header, LeftOut, Reason, SavedEntry};
use super::store::{Draft, SaveStore};

/// How many entries of one directory tree are looked at.
const LONGEST_WALK: usize = 4 * limits::SAVE_ENTRIES;
/// The same, where only the few that match a glob are wanted.
const LONGEST_SEARCH: usize = 1_000_000;
/// An ignored directory with more entries than this is taken for a tool's output.
const LARGEST_IGNORED: usize = 1000;

/// What a file is saved from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    /// It may come to no harm, so it is only saved in case, and nobody is asked if it cannot be.
    Possible,
    Overwritten,
    Deleted,
}

struct FileCandidate {
    /// It is `None` for what could not even be looked at.
    metadata: Option<Metadata>,
    threat: Threat,
    /// Why it will not be in the save.
    left_out: Option<Cause>,
}

/// The files for one save. All paths given to it are absolute, with no links in their directories.
pub struct SaveSelection<'a> {
    context: &'a Context,
    project: PathBuf,
    home: PathBuf,
    store: SaveStore,
    deadline: Instant,
    candidates: BTreeMap<PathBuf, FileCandidate>,
    references: Vec<SavedEntry>,
    generated: Generated,
    indexes: Indexes,
    /// What git has said about each directory, since a call may ask about one many times.
    work: HashMap<PathBuf, Option<Rc<GitWork>>>,
}

impl<'a> SaveSelection<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            project: files::real_path(&context.project),
            home: files::real_path(&context.home),
            store: SaveStore::new(context),
            deadline: Instant::now() + limits::SAVE_TIME,
            candidates: BTreeMap::new(),
            references: Vec::new(),
            generated: Generated::default(),
            indexes: Indexes::default(),
            work: HashMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// What git says is uncommitted below a directory, if it can tell in time.
    pub fn work_below(&mut self, directory: &Path) -> Option<Rc<GitWork>> {
        let ask = || {
            if Instant::now() < self.deadline {
                GitWork::below(directory, self.context)
            } else {
                None
            }
        };
        self.work.entry(directory.into()).or_insert_with(|| ask().map(Rc::new)).clone()
    }

    /// Adds whatever is at a path, with all that is below it.
    pub fn add(&mut self, path: &Path, threat: Threat) {
        let Ok(metadata) = path.symlink_metadata() else { return self.add_misspelt(path, threat) };
        let directory = if metadata.is_dir() { path } else { path.parent().unwrap_or(path) };
        if self.is_in_generated(directory) {
            return;
        }
        if !metadata.is_dir() {
            return self.add_one(path.into(), metadata, threat);
        }
        // Copying onto a directory replaces only the files that have the same names.
        let threat = if threat == Threat::Overwritten { Threat::Possible } else { threat };
        let longest =
            if threat == Threat::Possible { limits::PRECAUTION_ENTRIES } else { LONGEST_WALK };
        let walk = self.walk(path, usize::MAX, longest);
        self.add_walked(path, walk, threat);
        if threat == Threat::Deleted {
            self.add_one(path.into(), metadata, threat);
        }
    }

    /// Adds the files whose names are not UTF-8, and which the guard therefore knows as `path`.
    fn add_misspelt(&mut self, path: &Path, threat: Threat) {
        let (Some(directory), Some(name)) = (path.parent(), path.to_str()) else { return };
        if !name.contains(char::REPLACEMENT_CHARACTER) {
            return;
        }
        for entry in files::sorted_entries(directory) {
            if entry.to_str().is_none() && entry.to_string_lossy() == name {
                self.add(&entry, threat);
            }
        }
    }

    /// Adds what is below a directory and matches a glob, with all that is below each match.
    pub fn add_matching(&mut self, directory: &Path, glob: &str, threat: Threat) {
        if !directory.is_dir() || self.is_in_generated(directory) {
            return;
        }
        let Ok(pattern) = Pattern::new(glob) else { return self.add(directory, Threat::Possible) };
        // The glob may have been given to `find -iname`.
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
        let walk = self.walk(directory, depth, LONGEST_SEARCH);
        if !walk.is_complete {
            self.leave_out(directory.into(), threat, Cause::TooMany);
        }
        let mut matches = Vec::new();
        for (path, _) in walk.found {
            if path
                .strip_prefix(directory)
                .is_ok_and(|rest| pattern.matches_with(&rest.to_string_lossy(), options))
            {
                matches.push(path);
            }
        }
        matches.sort_unstable();
        matches.dedup_by(|inner, outer| inner.starts_with(outer));
        for path in matches {
            if threat != Threat::Possible || !self.is_in_git(&path) {
                self.add(&path, threat);
            }
        }
    }

    /// Adds all the work below a directory that is in no commit, in case it is needed.
    pub fn add_uncommitted(&mut self, directory: &Path) {
        // All of a home directory is no project's work.
        if self.home.starts_with(directory) {
            return;
        }
        let Some(work) = self.work_below(directory) else {
            return self.add(directory, Threat::Possible);
        };
        for path in work.changed.iter().chain(&work.untracked) {
            self.add(path, Threat::Possible);
        }
        for path in &work.ignored {
            self.add_ignored(path);
        }
    }

    /// Adds the branches and stashes of the repository that holds a directory.
    pub fn add_references(&mut self, directory: &Path) {
        let checkout = Repository::at(directory).checkout;
        if !self.references.iter().any(|entry| entry.path == checkout) {
            self.references.extend(git::references(&checkout, self.context).unwrap_or_default());
        }
    }

    /// Adds what git ignores, if it looks like a person's work or a database.
    fn add_ignored(&mut self, path: &Path) {
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            if !is_log(path) {
                self.add(path, Threat::Possible);
            }
            return;
        }
        if self.is_in_generated(path) {
            return;
        }
        let mut walk = self.walk(path, usize::MAX, LARGEST_IGNORED);
        let is_bulk = !walk.is_complete;
        walk.found.retain(|(path, _)| if is_bulk { is_database(path) } else { !is_log(path) });
        walk.is_complete = true;
        self.add_walked(path, walk, Threat::Possible);
    }

    fn add_walked(&mut self, root: &Path, walk: Walk, threat: Threat) {
        let only_here: Vec<PathBuf> = (walk.found.iter())
            .filter_map(|(path, _)| self.repository_without_remote(path))
            .collect();
        for (path, kind) in walk.found {
            // As a precaution, only contents that git lacks are worth having. But a nested
            // repository that was never pushed would take its commits with it.
            let takes_all =
                threat != Threat::Possible || only_here.iter().any(|root| path.starts_with(root));
            if !takes_all && (kind.is_dir() || is_in_git_directory(&path)) {
                continue;
            }
            let Ok(metadata) = path.symlink_metadata() else { continue };
            if takes_all || !self.indexes.holds(&path, &metadata) {
                self.add_one(path, metadata, threat);
            }
        }
        for directory in walk.unreadable {
            self.leave_out(directory, threat, Cause::Unreadable);
        }
        if !walk.is_complete {
            self.leave_out(root.into(), threat, Cause::TooMany);
        }
    }

    /// If `path` is the `.git` of a nested repository that has no remote, that repository's root.
    fn repository_without_remote(&self, path: &Path) -> Option<PathBuf> {
        let root = path.parent()?;
        if !path.ends_with(".git") || self.project.starts_with(root) {
            return None;
        }
        let config = files::read(&path.join("config"), 1 << 20).ok()?;
        if String::from_utf8_lossy(&config).contains("[remote ") { None } else { Some(root.into()) }
    }

    fn add_one(&mut self, path: PathBuf, metadata: Metadata, threat: Threat) {
        let is_file = metadata.is_file();
        if !(is_file || metadata.is_dir() || metadata.is_symlink()) {
            return;
        }
        let is_gits = is_in_git_directory(&path);
        let is_stale_lock =
            is_gits && path.extension().is_some_and(|extension| extension == "lock");
        if is_file && (is_stale_lock || (!is_gits && is_generated_file(&path))) {
            return;
        }
        // SQLite keeps a database's latest changes in a second file.
        if is_file && is_database(&path) {
            let log = write_ahead_log(&path);
            if let Ok(metadata) = log.symlink_metadata() {
                self.add_one(log, metadata, threat);
            }
        }
        let threat = if is_log(&path) { Threat::Possible } else { threat };
        let left_out =
            if is_file && !is_gits && self.is_secret(&path) { Some(Cause::Secret) } else { None };
        let candidate = FileCandidate { metadata: Some(metadata), threat, left_out };
        let known = self.candidates.entry(path).or_insert(candidate);
        known.threat = known.threat.max(threat);
    }

    fn leave_out(&mut self, path: PathBuf, threat: Threat, cause: Cause) {
        self.candidates
            .insert(path, FileCandidate { metadata: None, threat, left_out: Some(cause) });
    }

    /// Lists a tree, the shallowest entries first, and stays out of what tools have generated.
    fn walk(&mut self, root: &Path, deepest: usize, most_entries: usize) -> Walk {
        let store = LazyCell::new(|| files::real_path(self.store.root()));
        let mut walk = Walk { found: Vec::new(), unreadable: Vec::new(), is_complete: true };
        let mut queue = VecDeque::from([(root.to_owned(), 1)]);
        while let Some((directory, depth)) = queue.pop_front() {
            let entries = match fs::read_dir(&directory) {
                Ok(entries) => entries,
                Err(error) if files::is_absent(&error) => continue,
                Err(_) => {
                    walk.unreadable.push(directory);
                    continue;
                }
            };
            let is_gits = is_in_git_directory(&directory);
            for entry in entries.flatten() {
                if walk.found.len() == most_entries || Instant::now() > self.deadline {
                    walk.is_complete = false;
                    return walk;
                }
                let Ok(kind) = entry.file_type() else { continue };
                let path = entry.path();
                if kind.is_dir() {
                    if path == *store
                        || (!is_gits && self.generated.is_directory(&path, &mut self.indexes))
                    {
                        continue;
                    }
                    if depth < deepest {
                        queue.push_back((path.clone(), depth + 1));
                    }
                }
                walk.found.push((path, kind));
            }
        }
        walk
    }

    /// Whether a directory is generated, or is in one that is. What holds the project does not count.
    fn is_in_generated(&mut self, directory: &Path) -> bool {
        let mut within =
            directory.ancestors().take_while(|ancestor| !self.project.starts_with(ancestor));
        !is_in_git_directory(directory)
            && within.any(|ancestor| self.generated.is_directory(ancestor, &mut self.indexes))
    }

    fn is_in_git(&mut self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|metadata| self.indexes.holds(path, &metadata))
    }

    fn is_secret(&self, path: &Path) -> bool {
        let lowercase = |path: &Path| path.to_string_lossy().to_lowercase();
        let name = Path::new(path.file_name().unwrap_or_default());
        secrets::is_secret_name(&lowercase(name))
            || path
                .strip_prefix(&self.home)
                .is_ok_and(|rest| secrets::is_home_credential(&lowercase(rest)))
            || secrets::is_system_secret(&path.to_string_lossy())
    }

    /// Leaves out what does not fit in a save. Surely threatened files come first, and of those the
    /// ones that git does not have. The result is in that order.
    fn fit(&mut self) -> Vec<(PathBuf, Metadata)> {
        let mut wanted = Vec::new();
        for (path, candidate) in &mut self.candidates {
            if let (Some(metadata), None) = (candidate.metadata.clone(), candidate.left_out) {
                wanted.push((path, metadata, candidate));
            }
        }
        let total =
            wanted.iter().fold(0_u64, |sum, (_, metadata, _)| sum.saturating_add(metadata.len()));
        // Nearly every save is far from its limits, and need not ask git's index anything.
        if total > limits::PRECAUTION_BYTES || wanted.len() > limits::SAVE_ENTRIES {
            wanted.sort_by_cached_key(|(path, metadata, candidate)| {
                (Reverse(candidate.threat), self.indexes.holds(path, metadata), metadata.len())
            });
        }

        let mut fitting = Vec::new();
        let mut room = limits::SAVE_BYTES;
        for (path, metadata, candidate) in wanted {
            if candidate.threat == Threat::Possible {
                room = room.min(limits::PRECAUTION_BYTES);
            }
            if fitting.len() == limits::SAVE_ENTRIES {
                candidate.left_out = Some(Cause::TooMany);
            } else if metadata.len() > room {
                candidate.left_out = Some(Cause::TooLarge);
            } else {
                room -= metadata.len();
                fitting.push((path.clone(), metadata));
            }
        }
        fitting
    }

    /// Works out what a save would leave out, and saves nothing.
    pub fn rehearse(&mut self) {
        self.fit();
    }

    /// Makes the save, and returns its id. There is none if there was nothing to put in it.
    pub fn save(&mut self, reason: Reason) -> io::Result<Option<u64>> {
        let files = self.fit();
        if files.is_empty() && self.references.is_empty() {
            return Ok(None);
        }
        let mut header = Header::new(reason, self.context);
        for (path, candidate) in &self.candidates {
            if let Some(cause) = candidate.left_out {
                header.left_out.push(LeftOut { path: path.clone(), cause });
            }
        }
        let references = std::mem::take(&mut self.references);
        let save =
            self.store.save(Draft { header, files, references, deadline: Some(self.deadline) })?;
        for LeftOut { path, cause } in save.header.left_out {
            if let Some(candidate) = self.candidates.get_mut(&path) {
                candidate.left_out = Some(cause);
            }
        }
        Ok(Some(save.header.id))
    }

    /// The threatened files of which git has no copy, among those that `is_wanted` picks by their
    /// threat and by why they were left out.
    pub fn unsaved_work(
        &mut self,
        is_wanted: impl Fn(Threat, Option<Cause>) -> bool,
    ) -> Vec<(PathBuf, Option<Cause>)> {
        let mut work = Vec::new();
        for (path, FileCandidate { metadata, threat, left_out }) in &self.candidates {
            if !is_wanted(*threat, *left_out) {
                continue;
            }
            let is_no_loss =
                |metadata: &Metadata| metadata.is_dir() || self.indexes.holds(path, metadata);
            if !metadata.as_ref().is_some_and(is_no_loss) {
                work.push((path.clone(), *left_out));
            }
        }
        work
    }
}

struct Walk {
    found: Vec<(PathBuf, FileType)>,
    /// The directories that could not be listed.
    unreadable: Vec<PathBuf>,
    is_complete: bool,
}

/// Whether a path is in a `.git`. Nothing is left out by name there, since a branch may have any.
pub fn is_in_git_directory(path: &Path) -> bool {
    path.iter().any(|name| name == ".git")
}

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "log")
}

pub(super) fn is_database(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("db" | "db3" | "duckdb" | "sqlite" | "sqlite3"))
}

pub(super) fn write_ahead_log(database: &Path) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push("-wal");
    path.into()
}
