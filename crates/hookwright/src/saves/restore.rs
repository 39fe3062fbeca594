//! Puts a save back. What it replaces is saved first, and what is in the way is renamed, so that no
//! file is ever lost by it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_base::files;
use hookwright_base::sys::{self, file};
use hookwright_engine::Context;

use super::record::{Contents, Header, LeftOut, Reason, Save, SavedEntry};
use super::selection::{is_database, write_ahead_log};
use super::store::{self, Draft, SaveStore};
use super::{git, limits};

/// What putting back one entry does.
#[derive(Clone, Copy, PartialEq)]
pub enum RestoreChange {
    /// It is missing now.
    Restore,
    /// Other contents have its place.
    Replace,
    /// Only its permissions differ.
    SetMode,
}

/// Something that has a saved file's place and cannot be replaced, such as a directory.
pub struct Obstacle {
    pub path: PathBuf,
    pub new_path: PathBuf,
}

/// All that it takes to put back a save, or a part of one.
pub struct Restoration {
    pub header: Header,
    /// The entries that are not as they were saved, each directory before what is in it.
    pub changes: Vec<(RestoreChange, SavedEntry)>,
    pub obstacles: Vec<Obstacle>,
}

impl Restoration {
    /// Compares a save's entries with what is there now.
    pub fn plan(save: Save, context: &Context) -> Self {
        let Save { header, entries } = save;
        let mut survey = RestoreSurvey {
            context,
            project: &header.project,
            saved: entries.iter().map(|entry| entry.path.as_path()).collect(),
            directories: HashMap::new(),
            references: HashMap::new(),
            obstacles: Vec::new(),
        };
        let mut changes = Vec::new();
        for entry in &entries {
            // A prompt saves a nested repository in case it is deleted, and not to undo its commits.
            if header.reason == Reason::Prompt && is_in_living_repository(&entry.path) {
                continue;
            }
            if let Some(change) = survey.change(entry) {
                changes.push((change, entry.clone()));
            }
        }
        let obstacles = survey.obstacles;
        Self { header, changes, obstacles }
    }

    /// Makes the changes. It returns the id of the save of what they replaced, if they replaced any.
    pub fn carry_out(&self, store: &SaveStore, context: &Context) -> Result<Option<u64>> {
        let _lock = store.hold().context("cannot open the saves")?;
        // A damaged save must be found out before anything is changed.
        for (_, entry) in &self.changes {
            if let Contents::File { sha256, .. } = &entry.contents {
                store.open_contents(sha256).with_context(|| cannot_restore(entry))?;
            }
        }
        let replaced = self.save_replaced(store, context)?;
        for Obstacle { path, new_path } in &self.obstacles {
            with_writable_parent(path, || fs::rename(path, new_path))
                .with_context(|| format!("cannot move {} aside", path.display()))?;
        }

        // One file that cannot be put back is no reason to keep the others from their owner.
        let mut failures = Vec::new();
        for (change, entry) in &self.changes {
            if let Err(error) = put_back(entry, *change, store, context) {
                failures.push(anyhow::Error::new(error).context(cannot_restore(entry)));
            }
        }
        // A directory gets its mode last, since that may forbid writing to it.
        for (_, entry) in self.changes.iter().rev() {
            if let Contents::Directory { mode } = entry.contents
                && let Err(error) = file::set_mode(&entry.path, mode)
            {
                failures.push(anyhow::Error::new(error).context(cannot_restore(entry)));
            }
        }
        let count = failures.len();
        match failures.into_iter().next() {
            None => Ok(replaced),
            Some(first) => {
                Err(first.context(format!("{count} of {} changes failed", self.changes.len())))
            }
        }
    }

    fn save_replaced(&self, store: &SaveStore, context: &Context) -> Result<Option<u64>> {
        let mut files = Vec::new();
        for (change, entry) in &self.changes {
            if *change != RestoreChange::Restore
                && let Ok(metadata) = entry.path.symlink_metadata()
            {
                files.push((entry.path.clone(), metadata));
            }
        }
        if let Some((largest, _)) = files.iter().max_by_key(|(_, metadata)| metadata.len()) {
            let bytes =
                files.iter().fold(0_u64, |sum, (_, metadata)| sum.saturating_add(metadata.len()));
            ensure!(
                bytes <= limits::SAVE_BYTES,
                "nothing was changed, because what would be replaced is too large to save; move {} away first",
                largest.display()
            );
        }

        // Even an empty save is worth making: it tells the next `undo` that this one took place.
        let replaces_any = !files.is_empty();
        let header = Header {
            project: self.header.project.clone(),
            ..Header::new(Reason::Undo { of: self.header.id }, context)
        };
        let saved = store.save(Draft { header, files, references: Vec::new(), deadline: None });
        if !replaces_any {
            return Ok(None);
        }
        let save =
            saved.context("nothing was changed, because what would be replaced cannot be saved")?;
        if let Some(LeftOut { path, cause }) = save.header.left_out.first() {
            bail!("nothing was changed, because {} would be replaced and {cause}", path.display());
        }
        Ok(Some(save.header.id))
    }
}

/// Looks at what is now in the places of a save's entries.
struct RestoreSurvey<'a> {
    context: &'a Context,
    project: &'a Path,
    saved: HashSet<&'a Path>,
    /// For each directory that was looked at, whether it is still there as a directory.
    directories: HashMap<PathBuf, bool>,
    /// The present branches and stashes of each repository.
    references: HashMap<PathBuf, Vec<SavedEntry>>,
    obstacles: Vec<Obstacle>,
}

impl RestoreSurvey<'_> {
    fn change(&mut self, entry: &SavedEntry) -> Option<RestoreChange> {
        let path = &entry.path;
        match &entry.contents {
            Contents::Branch { .. } | Contents::Stash { .. } => self.reference_change(entry),
            Contents::Directory { mode } => {
                if !self.is_directory(path) {
                    return Some(RestoreChange::Restore);
                }
                mode_change(&path.metadata().ok()?, *mode)
            }
            Contents::Link { target } => {
                if self.replaceable(path).is_none() {
                    return Some(RestoreChange::Restore);
                }
                let is_same = fs::read_link(path).is_ok_and(|now| now == *target);
                if is_same { None } else { Some(RestoreChange::Replace) }
            }
            Contents::File { sha256, size, mode, .. } => {
                let change = match self.replaceable(path) {
                    None => RestoreChange::Restore,
                    Some(now)
                        if now.is_file() && now.len() == *size && has_contents(path, sha256) =>
                    {
                        return mode_change(&now, *mode);
                    }
                    Some(_) => RestoreChange::Replace,
                };
                // SQLite would apply a newer database's log to the older database, and corrupt it.
                let log = write_ahead_log(path);
                if is_database(path) && !self.saved.contains(log.as_path()) && log.is_file() {
                    self.move_aside(&log);
                }
                Some(change)
            }
        }
    }

    /// A branch that exists is left where it is, since git's own log of it has the way back.
    fn reference_change(&mut self, entry: &SavedEntry) -> Option<RestoreChange> {
        let present = (self.references.entry(entry.path.clone()))
            .or_insert_with(|| git::references(&entry.path, self.context).unwrap_or_default());
        let exists = present.iter().any(|now| match (&now.contents, &entry.contents) {
            (Contents::Branch { name, .. }, Contents::Branch { name: saved, .. }) => name == saved,
            (Contents::Stash { commit, .. }, Contents::Stash { commit: saved, .. }) => {
                commit == saved
            }
            _ => false,
        });
        if exists { None } else { Some(RestoreChange::Restore) }
    }

    /// The file or link at a path, if there is one. Anything else that is there becomes an obstacle.
    fn replaceable(&mut self, path: &Path) -> Option<Metadata> {
        if !self.is_directory(path.parent()?) {
            return None;
        }
        let metadata = path.symlink_metadata().ok()?;
        if metadata.is_file() || metadata.is_symlink() {
            return Some(metadata);
        }
        self.move_aside(path);
        None
    }

    /// Whether a directory is there. Anything else in its place becomes an obstacle, and so does a
    /// link, which would lead the saved files to some other place.
    fn is_directory(&mut self, path: &Path) -> bool {
        if let Some(&known) = self.directories.get(path) {
            return known;
        }
        // The project itself may have been moved, with a link left behind.
        let is_directory = if self.project.starts_with(path) && path.is_dir() {
            true
        } else if !path.parent().is_none_or(|parent| self.is_directory(parent)) {
            false
        } else if let Ok(metadata) = path.symlink_metadata() {
            if !metadata.is_dir() {
                self.move_aside(path);
            }
            metadata.is_dir()
        } else {
            false
        };
        self.directories.insert(path.into(), is_directory);
        is_directory
    }

    fn move_aside(&mut self, path: &Path) {
        let mut new_path = path.with_added_extension("before-undo");
        let mut number = 1;
        while new_path.symlink_metadata().is_ok() || self.saved.contains(new_path.as_path()) {
            number += 1;
            new_path = path.with_added_extension(format!("before-undo-{number}"));
        }
        self.obstacles.push(Obstacle { path: path.into(), new_path });
    }
}

/// Whether a path is in a `.git` that is still there.
fn is_in_living_repository(path: &Path) -> bool {
    path.ancestors().any(|ancestor| ancestor.ends_with(".git") && ancestor.join("HEAD").exists())
}

fn mode_change(now: &Metadata, saved: u32) -> Option<RestoreChange> {
    if file::mode(now) == saved { None } else { Some(RestoreChange::SetMode) }
}

fn has_contents(path: &Path, sha256: &str) -> bool {
    let digest = files::open_regular(path).and_then(|(mut now, _)| store::digest(&mut now));
    digest.is_ok_and(|digest| digest == sha256)
}

fn put_back(
    entry: &SavedEntry,
    change: RestoreChange,
    store: &SaveStore,
    context: &Context,
) -> io::Result<()> {
    let path = &entry.path;
    match &entry.contents {
        Contents::Branch { .. } | Contents::Stash { .. } => git::restore_reference(entry, context),
        Contents::Directory { .. } => create_directory(path),
        Contents::File { mode, .. } if change == RestoreChange::SetMode => {
            file::set_mode(path, *mode)
        }
        Contents::File { sha256, mode, .. } => replace(path, |staging| {
            let (contents, metadata) = files::open_regular(&store.objects().join(sha256))?;
            file::copy(&contents, &metadata, staging)?;
            let copy = File::open(staging)?;
            // With its old time, the file would look to a build tool as if it were built already.
            copy.set_modified(SystemTime::now())?;
            keep_owner(path, &copy);
            file::set_mode(staging, *mode)
        }),
        Contents::Link { target } => replace(path, |staging| file::symlink(target, staging)),
    }
}

/// Has `make` create a file beside `path`, and renames that into place.
fn replace(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    create_directory(directory)?;
    let staging = directory.join(format!(".hookwright-{}", uuid::Uuid::new_v4().simple()));
    with_writable_parent(path, || {
        let replaced = make(&staging).and_then(|()| fs::rename(&staging, path));
        if replaced.is_err() {
            let _ = fs::remove_file(&staging);
        }
        replaced
    })
}

fn create_directory(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if let Some(parent) = path.parent() {
        create_directory(parent)?;
    }
    with_writable_parent(path, || fs::create_dir(path))?;
    keep_owner(path.parent().unwrap_or(path), &File::open(path)?);
    Ok(())
}

/// Does something in a directory that may be read-only, and leaves its mode as it was.
fn with_writable_parent(path: &Path, act: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let refusal = match act() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => error,
        done => return done,
    };
    let parent = path.parent().unwrap_or(path);
    let mode = file::mode(&parent.metadata()?);
    if file::set_mode(parent, mode | 0o700).is_err() {
        return Err(refusal);
    }
    let done = act();
    file::set_mode(parent, mode)?;
    done
}

/// Root gives a new file to the owner of the old one at `path`, or else of its directory.
fn keep_owner(path: &Path, new: &File) {
    if sys::user_id() == 0
        && let Some(old) = path.ancestors().find_map(|path| path.symlink_metadata().ok())
    {
        file::copy_owner(&old, new);
    }
}

fn cannot_restore(entry: &SavedEntry) -> String {
    format!("cannot put back {}", entry.path.display())
}
