//! Fires FileChanged and ConfigChange when files change on disk.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use super::{Engine, Shared};
use crate::config::settings_files;
use crate::event::{Event, Input, Payload};
use crate::hook::{Layer, MatcherKind};
use crate::outcome::Outcome;
use hookwright_base::files::{self, Stamp};
use hookwright_base::sync::lock;
use hookwright_base::sys::file::FileId;

/// How long a file must stay as it is, so that one save is one change.
const SETTLING: Duration = Duration::from_millis(50);
/// How many times to wait for that, for a file that is written without pause.
const PATIENCE: usize = 10;
/// How many sessions are watched for, the most recent ones.
const SESSIONS: usize = 64;

/// The system cannot watch files.
#[derive(Debug, thiserror::Error)]
#[error("cannot watch files: {0}")]
pub struct WatchError(#[from] notify::Error);

/// Watches an engine's files until it is dropped. Made by [`Engine::watch`].
pub struct Watcher {
    engine: Engine,
    watched: Arc<Mutex<Watched>>,
    stirred: Arc<Notify>,
    pending: VecDeque<Arc<Input>>,
}

/// What is being watched, and how it looked last.
pub(super) struct Watched {
    system: RecommendedWatcher,
    /// By real path, with the identity that each had, since a directory made anew needs a new watch.
    directories: BTreeMap<PathBuf, FileId>,
    /// `None` where there is no file.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    /// Oldest first. Never empty: until a session is seen, one with no id stands in.
    sessions: Vec<WatchedFiles>,
}

struct WatchedFiles {
    id: String,
    cwd: PathBuf,
    /// The `watchPaths` that its hooks last gave.
    asked_for: Vec<PathBuf>,
}

impl Engine {
    /// Starts watching the settings, the files that FileChanged matchers name, and `watchPaths`.
    ///
    /// Call it before the first event, and then [`Watcher::next`] in a loop. An engine has one
    /// watcher at a time.
    pub fn watch(&self) -> Result<Watcher, WatchError> {
        let stirred = Arc::new(Notify::new());
        let stir = stirred.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                stir.notify_one();
            }
        })?;
        let mut watched = Watched {
            system,
            directories: BTreeMap::new(),
            stamps: BTreeMap::new(),
            sessions: Vec::new(),
        };
        watched.aim(&self.shared);
        let watched = Arc::new(Mutex::new(watched));
        *lock(&self.shared.watched) = Arc::downgrade(&watched);
        Ok(Watcher { engine: self.clone(), watched, stirred, pending: VecDeque::new() })
    }
}

impl Watcher {
    /// Waits for a change, fires its event and gives the outcome.
    ///
    /// FileChanged fires in each session that watches the file. ConfigChange fires in the newest
    /// session, and the change applies unless it is blocked.
    pub async fn next(&mut self) -> (Arc<Input>, Outcome) {
        loop {
            if let Some(input) = self.pending.front().cloned() {
                let outcome = self.engine.fire(input.clone()).await;
                self.pending.pop_front();
                return (input, outcome);
            }
            self.stirred.notified().await;
            self.settle().await;
            self.pending.extend(lock(&self.watched).changes(&self.engine.shared));
        }
    }

    /// Waits until the watched files have stopped changing.
    async fn settle(&self) {
        let look = || {
            Vec::from_iter(lock(&self.watched).stamps.keys().map(|path| Stamp::of_contents(path)))
        };
        for _ in 0..PATIENCE {
            let before = look();
            tokio::time::sleep(SETTLING).await;
            if look() == before {
                break;
            }
        }
    }
}

/// Has the engine's watcher, if any, keep up with an event before its caller can act on the outcome.
pub(super) fn follow(shared: &Shared, input: &Input, outcome: &Outcome) {
    let watched = lock(&shared.watched).upgrade();
    if let Some(watched) = watched {
        lock(&watched).follow(shared, input, outcome);
    }
}

impl Watched {
    fn follow(&mut self, shared: &Shared, input: &Input, outcome: &Outcome) {
        let id = input.session_id();
        let event = input.event();
        let known = self.sessions.iter().position(|session| session.id == id);
        let changes_files = outcome.effects.watch_paths.is_some()
            || matches!(event, Event::SessionEnd | Event::CwdChanged | Event::ConfigChange);
        if known.is_some() && !changes_files {
            return;
        }
        let cwd =
            input.text("new_cwd").map(Path::new).or(input.cwd()).unwrap_or(&shared.context.cwd);
        let mut session = match known {
            Some(index) => self.sessions.remove(index),
            None => WatchedFiles::new(id, cwd),
        };
        let is_new_directory = self.sessions.iter().all(|other| other.cwd != cwd);
        session.cwd = cwd.into();
        if let Some(paths) = &outcome.effects.watch_paths {
            session.asked_for = paths.iter().map(|path| files::absolute(cwd, path)).collect();
        }
        // A real session takes the place of the stand-in.
        self.sessions.retain(|other| !other.id.is_empty());
        if event != Event::SessionEnd {
            self.sessions.push(session);
        }
        self.sessions.drain(..self.sessions.len().saturating_sub(SESSIONS));
        if changes_files || is_new_directory {
            self.aim(shared);
        }
    }

    /// Watches what there is to watch now. A file that is new to the list has not changed.
    fn aim(&mut self, shared: &Shared) {
        if self.sessions.is_empty() {
            self.sessions.push(WatchedFiles::new("", &shared.context.cwd));
        }
        let names = matcher_names(shared);
        let settings = settings_files(&shared.context).into_iter().map(|(_, path)| path);
        let paths: BTreeSet<_> = settings
            .chain(self.sessions.iter().flat_map(|session| session.files(&names)))
            .collect();
        // A drop-in that is gone stays until its removal has been told.
        self.stamps.retain(|path, stamp| {
            paths.contains(path) || stamp.is_some() && path.starts_with(&shared.context.managed_dir)
        });
        let next_drop_in = shared.context.managed_dir.join("managed-settings.d/new.json");
        self.watch_directories_of(paths.iter().chain([&next_drop_in]));
        for path in paths {
            self.stamps.entry(path).or_insert_with_key(|path| Stamp::of_contents(path));
        }
    }

    /// Directories are watched, not files, since editors save by replacing the file.
    fn watch_directories_of<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        let mut wanted = BTreeMap::new();
        for directory in paths.flat_map(|path| directories_that_decide(path)) {
            if let Some(identity) = FileId::of(&directory) {
                wanted.insert(directory, identity);
            }
        }
        let is_stale =
            |directory: &PathBuf, known: &mut FileId| wanted.get(directory) != Some(known);
        for (directory, _) in self.directories.extract_if(.., is_stale) {
            let _ = self.system.unwatch(&directory);
        }
        for (directory, identity) in wanted {
            if self.directories.insert(directory.clone(), identity).is_none()
                && let Err(error) = self.system.watch(&directory, RecursiveMode::NonRecursive)
            {
                tracing::warn!(?directory, %error, "cannot watch");
            }
        }
    }

    /// The events for what has changed since the last look.
    fn changes(&mut self, shared: &Shared) -> Vec<Arc<Input>> {
        let settings = settings_files(&shared.context);
        // A drop-in that is new to the list is itself the change.
        for (_, path) in &settings {
            self.stamps.entry(path.clone()).or_default();
        }
        self.aim(shared);
        let names = matcher_names(shared);
        let mut inputs = Vec::new();
        for (path, known) in &mut self.stamps {
            let now = Stamp::of_contents(path);
            let event = match (std::mem::replace(known, now), now) {
                (before, now) if before == now => continue,
                (None, _) => "add",
                (_, None) => "unlink",
                _ => "change",
            };
            let file_path = path.to_string_lossy().into_owned();
            let source = match settings.iter().find(|(_, file)| file == path) {
                Some((layer, _)) if *layer != Layer::Managed => Some(format!("{layer}_settings")),
                // A drop-in that was removed is no longer among the settings files.
                _ if path.starts_with(&shared.context.managed_dir) => {
                    Some("policy_settings".into())
                }
                _ => None,
            };
            if let Some(source) = source
                && let Some(newest) = self.sessions.last()
            {
                let change = Payload::ConfigChange { source, file_path: Some(file_path.clone()) };
                inputs.push(newest.input(&change));
            }
            let change = Payload::FileChanged { file_path, event: Some(event.into()) };
            for session in &self.sessions {
                if session.files(&names).any(|file| file == *path) {
                    inputs.push(session.input(&change));
                }
            }
        }
        inputs
    }
}

/// The real directories in which a change can alter what is at `path`.
///
/// They are the one that holds the file, or the deepest on its way that exists, and each that holds
/// a link on its way. Nix and Kubernetes publish a new file by re-pointing such a link.
fn directories_that_decide(path: &Path) -> Vec<PathBuf> {
    /// Where the system gives up on a loop.
    const MOST_LINKS: usize = 40;
    let mut directories = Vec::new();
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let links = path.ancestors().filter_map(|link| Some((link, link.read_link().ok()?)));
        let Some((first_link, target)) = links.last() else { break };
        let holder = files::real_path(first_link.parent().unwrap_or(first_link));
        let mut followed = holder.join(target);
        followed.extend(path.strip_prefix(first_link).into_iter().flatten());
        path = followed;
        // The links in the root, such as `/tmp` on macOS, are the system's and never change.
        if holder.parent().is_some() {
            directories.push(holder);
        }
    }
    directories.extend(path.ancestors().skip(1).find_map(|parent| parent.canonicalize().ok()));
    directories
}

impl WatchedFiles {
    fn new(id: &str, cwd: &Path) -> Self {
        Self { id: id.into(), cwd: cwd.into(), asked_for: Vec::new() }
    }

    fn files(&self, names: &[String]) -> impl Iterator<Item = PathBuf> {
        names
            .iter()
            .map(|name| files::absolute(&self.cwd, name))
            .chain(self.asked_for.iter().cloned())
    }

    fn input(&self, payload: &Payload) -> Arc<Input> {
        Arc::new(Input::new(&self.id, &self.cwd, payload))
    }
}

/// The file names in FileChanged matchers, taken literally.
fn matcher_names(shared: &Shared) -> Vec<String> {
    let snapshot = shared.snapshot();
    let hooks = snapshot.config.hooks().chain(&shared.handlers);
    let hooks = hooks
        .filter(|hook| hook.event == Event::FileChanged && hook.matcher.kind() != MatcherKind::All);
    let names = hooks.flat_map(|hook| hook.matcher.as_str().split('|')).map(str::trim);
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
