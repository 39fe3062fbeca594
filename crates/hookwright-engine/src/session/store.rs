//! Where sessions are kept: in memory for a long-lived engine, on disk for one-shot commands.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::State;
use crate::trust;
use hookwright_base::files;
use hookwright_base::sync::lock;

const FORMAT: u32 = 1;
const STATE_FILE: &str = "state.json";
const ENV_FILE: &str = "env.sh";
const LOCK_FILE: &str = "lock";
const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long a session's directory outlasts its last change.
const KEPT: Duration = DAY.saturating_mul(7);
/// How many sessions memory holds for a host that never ends them.
const IN_MEMORY: usize = 4096;

#[derive(Serialize, Deserialize)]
struct SavedSession<S> {
    version: u32,
    #[serde(flatten)]
    state: S,
}

/// Each session, with the time of its last change.
type Memory = HashMap<String, (Instant, State)>;

#[derive(Debug)]
pub(crate) struct Sessions {
    state_dir: PathBuf,
    on_disk: bool,
    memory: Mutex<Memory>,
}

impl Sessions {
    pub fn in_memory(state_dir: &Path) -> Self {
        Self { state_dir: state_dir.into(), on_disk: false, memory: Mutex::default() }
    }

    pub fn on_disk(state_dir: &Path) -> Self {
        Self { on_disk: true, ..Self::in_memory(state_dir) }
    }

    /// Looks at a session. One with nothing to remember is stored nowhere.
    pub fn read<T>(&self, id: &str, look: impl FnOnce(&State) -> T) -> T {
        match lock(&self.memory).get(id) {
            Some((_, state)) => look(state),
            None if self.is_saved(id) => look(&self.load(id).unwrap_or_default()),
            None => look(&State::default()),
        }
    }

    /// Changes a session, safely against other threads and processes.
    ///
    /// A change that cannot be saved still holds for this process.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut State) -> T) -> (T, io::Result<()>) {
        let mut memory = lock(&self.memory);
        if !self.is_saved(id) || memory.contains_key(id) {
            let mut state = memory.remove(id).map(|(_, state)| state).unwrap_or_default();
            let result = change(&mut state);
            // An empty session is kept only to hide a saved one that is out of date.
            if self.is_saved(id) || state != State::default() {
                keep(&mut memory, id, state);
            }
            return (result, Ok(()));
        }
        let file_lock =
            self.create_directory(id).and_then(|directory| files::lock(&directory.join(LOCK_FILE)));
        let loaded = self.load(id);
        let before = loaded.as_ref().cloned().unwrap_or_default();
        let mut state = before.clone();
        let result = change(&mut state);
        if state == before {
            return (result, Ok(()));
        }
        // A file that could not be read or locked is not overwritten.
        let saved = match (loaded, file_lock) {
            (Ok(_), Ok(_held)) => self.save(id, &state),
            (Err(error), _) | (_, Err(error)) => Err(error),
        };
        if saved.is_err() {
            keep(&mut memory, id, state);
        }
        (result, saved)
    }

    fn save(&self, id: &str, state: &State) -> io::Result<()> {
        let bytes = serde_json::to_vec(&SavedSession { version: FORMAT, state })?;
        files::replace(&self.directory(id).join(STATE_FILE), &bytes)
    }

    fn load(&self, id: &str) -> io::Result<State> {
        let bytes = match std::fs::read(self.directory(id).join(STATE_FILE)) {
            Err(error) if files::is_absent(&error) => return Ok(State::default()),
            bytes => bytes?,
        };
        match serde_json::from_slice::<SavedSession<State>>(&bytes) {
            Ok(saved) if saved.version > FORMAT => {
                Err(io::Error::other("a newer hookwright wrote it"))
            }
            // Only something else can have damaged it, and starting afresh is all that is left.
            saved => Ok(saved.map(|saved| saved.state).unwrap_or_default()),
        }
    }

    /// Whether the process ends with its event.
    pub fn is_one_shot(&self) -> bool {
        self.on_disk
    }

    fn is_saved(&self, id: &str) -> bool {
        self.on_disk && !id.is_empty()
    }

    /// The directory of a session's files, which may not exist. No id can lead outside it.
    pub fn directory(&self, id: &str) -> PathBuf {
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
        let sessions = self.state_dir.join("sessions");
        if (1..=64).contains(&id.len()) && id.bytes().all(is_plain) {
            sessions.join(id)
        } else {
            sessions.join(format!("+{}", trust::digest(id)))
        }
    }

    pub fn create_directory(&self, id: &str) -> io::Result<PathBuf> {
        let directory = self.directory(id);
        if !directory.is_dir() {
            files::create_private_dir(&directory)?;
            self.sweep();
        }
        Ok(directory)
    }

    pub fn env_file(&self, id: &str) -> PathBuf {
        self.directory(id).join(ENV_FILE)
    }

    pub fn create_env_file(&self, id: &str) -> io::Result<PathBuf> {
        self.create_directory(id)?;
        let path = self.env_file(id);
        files::append(&path)?;
        Ok(path)
    }

    /// Forgets a session. Long texts stay until swept, since its transcript names their files.
    pub fn end(&self, id: &str) {
        lock(&self.memory).remove(id);
        let directory = self.directory(id);
        for name in [STATE_FILE, ENV_FILE, LOCK_FILE] {
            let _ = std::fs::remove_file(directory.join(name));
        }
        let _ = std::fs::remove_dir(directory);
    }

    /// Removes the files of sessions long over, at most once a day.
    pub fn sweep(&self) {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let marker = self.state_dir.join("swept");
        if age(&marker).is_some_and(|age| age < DAY) || files::replace(&marker, b"").is_err() {
            return;
        }
        for directory in files::sorted_entries(&self.state_dir.join("sessions")) {
            let is_old = |path: &PathBuf| age(path).is_some_and(|age| age > KEPT);
            if is_old(&directory) && files::sorted_entries(&directory).iter().all(is_old) {
                let _ = std::fs::remove_dir_all(directory);
            }
        }
    }
}

fn keep(memory: &mut Memory, id: &str, state: State) {
    if memory.len() >= IN_MEMORY {
        forget_oldest(memory);
    }
    memory.insert(id.into(), (Instant::now(), state));
}

/// Makes room, sparing the sessions whose skills and agents may be guarding something.
fn forget_oldest(memory: &mut Memory) {
    let mut times: Vec<_> = memory.values().map(|(touched, _)| *touched).collect();
    let (_, &mut median, _) = times.select_nth_unstable(IN_MEMORY / 2);
    memory.retain(|_, (touched, state)| {
        *touched >= median || !state.skills.is_empty() || !state.agents.is_empty()
    });
}
