//! The hooks that the user has switched off, without editing their files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use hookwright_base::files::{self, Stamp};
use hookwright_base::sync::lock;
use serde::{Deserialize, Serialize};

use super::identity::ID_DIGITS;
use super::{Hook, Layer, Plugin, Skip};
use crate::{Context, limits};

const VERSION: u32 = 1;
const FILE: &str = "disabled.json";

/// The list cannot be read or saved. While it cannot be read, no hook is off.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OffListError {
    /// The system refused.
    #[error("cannot use the list of disabled hooks in {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is not valid.
    #[error("the list of disabled hooks is damaged; delete {} to start a new one", .0.display())]
    Damaged(PathBuf),
    /// The file has a later format.
    #[error("the list of disabled hooks in {} was written by a later release of hookwright", .0.display())]
    Newer(PathBuf),
}

/// What this user has switched off, as it applies to one project.
#[derive(Debug)]
pub struct OffList {
    entries: Vec<OffListEntry>,
    project: PathBuf,
    /// The project with its links resolved. Most events never need it.
    real_project: OnceLock<String>,
    error: Option<OffListError>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    disabled: Vec<OffListEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
struct OffListEntry {
    #[serde(flatten)]
    target: OffTarget,
    /// The project that the hook or plugin came with. Those that are the user's own have none, and
    /// are off everywhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    /// The hooks of the plugin that were switched on again, by fingerprint.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    except: Vec<String>,
    /// When the entry ends, in milliseconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<u64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OffTarget {
    /// One hook, by its fingerprint. The command itself is not stored, since it may hold a secret.
    Hook(String),
    /// Every hook of the plugin with this id, including those that an upgrade adds.
    Plugin(String),
}

impl OffListEntry {
    fn end(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(self.until?))
    }

    fn is_current(&self) -> bool {
        self.end().is_none_or(|end| end > SystemTime::now())
    }
}

impl OffList {
    /// Reads the list. One that cannot be read is empty, and has an [`error`](Self::error).
    pub fn load(context: &Context) -> Self {
        Self::read(&context.data_dir.join(FILE), &context.project)
    }

    fn read(file: &Path, project: &Path) -> Self {
        let (entries, error) = match read_entries(file) {
            Ok(entries) => (entries, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        Self { entries, project: project.to_owned(), real_project: OnceLock::new(), error }
    }

    /// Changes the stored list under a lock, so that no other writer's change is lost.
    pub fn update(context: &Context, change: impl FnOnce(&mut Self)) -> Result<(), OffListError> {
        let path = context.data_dir.join(FILE);
        let failure = |cause| OffListError::Io { path: path.clone(), cause };
        files::create_private_dir(&context.data_dir).map_err(failure)?;
        let _lock = files::lock(&path.with_extension("lock")).map_err(failure)?;
        let mut list = Self::load(context);
        if let Some(error) = list.error {
            return Err(error);
        }
        list.entries.retain(OffListEntry::is_current);
        change(&mut list);
        let stored = Stored { version: VERSION, disabled: list.entries };
        let bytes = serde_json::to_vec_pretty(&stored).map_err(io::Error::other);
        bytes.and_then(|bytes| files::replace(&path, &bytes)).map_err(failure)
    }

    /// Why the list could not be read.
    pub fn error(&self) -> Option<&OffListError> {
        self.error.as_ref()
    }

    /// The reason to skip `hook`, if it is switched off now.
    ///
    /// An administrator's hooks and the host's own never are, whatever the file says.
    pub fn why_off(&self, hook: &Hook) -> Option<Skip> {
        if self.entries.is_empty() || hook.is_managed() || hook.origin.layer == Layer::Host {
            return None;
        }
        let fingerprint = hook.fingerprint();
        let plugin = hook.origin.plugin.as_ref().map(|plugin| &plugin.id);
        let covering = self.in_force(hook.origin.in_project).filter(|entry| match &entry.target {
            OffTarget::Hook(known) => *known == fingerprint,
            OffTarget::Plugin(id) => Some(id) == plugin && !entry.except.contains(&fingerprint),
        });
        let longest = covering.max_by_key(|entry| entry.until.unwrap_or(u64::MAX))?;
        Some(Skip::SwitchedOff { until: longest.end() })
    }

    /// Whether a plugin is switched off by its name. `in_project` says if it came with the project.
    pub fn has_plugin(&self, plugin: &Plugin, in_project: bool) -> bool {
        let target = OffTarget::Plugin(plugin.id.clone());
        !plugin.managed && self.in_force(in_project).any(|entry| entry.target == target)
    }

    /// Switches one hook off, for good or `until` a time. This replaces an earlier time.
    pub fn disable(&mut self, hook: &Hook, until: Option<SystemTime>) {
        let target = OffTarget::Hook(hook.fingerprint());
        self.remove(&target, hook.origin.in_project);
        self.add(target, hook.origin.in_project, until);
    }

    /// Switches every hook of a plugin off.
    pub fn disable_plugin(&mut self, plugin: &Plugin, in_project: bool, until: Option<SystemTime>) {
        self.enable_plugin(plugin, in_project);
        self.add(OffTarget::Plugin(plugin.id.clone()), in_project, until);
    }

    /// Switches one hook on again, even if the rest of its plugin stays off.
    pub fn enable(&mut self, hook: &Hook) {
        let fingerprint = hook.fingerprint();
        self.remove(&OffTarget::Hook(fingerprint.clone()), hook.origin.in_project);
        let Some(plugin) = &hook.origin.plugin else { return };
        let target = OffTarget::Plugin(plugin.id.clone());
        let scope = self.scope(hook.origin.in_project);
        for entry in &mut self.entries {
            let is_its_plugin = entry.target == target && entry.project == scope;
            if is_its_plugin && !entry.except.contains(&fingerprint) {
                entry.except.push(fingerprint.clone());
            }
        }
    }

    /// Undoes [`disable_plugin`](Self::disable_plugin). Hooks that were switched off one by one stay so.
    pub fn enable_plugin(&mut self, plugin: &Plugin, in_project: bool) {
        self.remove(&OffTarget::Plugin(plugin.id.clone()), in_project);
    }

    /// Whether `name` is the id of a hook, or the name of a plugin, that is in the list. Neither need
    /// still be configured.
    pub fn mentions(&self, name: &str) -> bool {
        self.in_force(true).chain(self.in_force(false)).any(|entry| entry.target.is_named(name))
    }

    /// Removes what [`mentions`](Self::mentions) finds.
    pub fn forget(&mut self, name: &str) {
        let here = self.scope(true);
        self.entries.retain(|entry| {
            let is_elsewhere = entry.project.is_some() && entry.project != here;
            is_elsewhere || !entry.target.is_named(name)
        });
    }

    /// The current entries that are about this project's files, or else about the user's own.
    fn in_force(&self, in_project: bool) -> impl Iterator<Item = &OffListEntry> {
        self.entries.iter().filter(move |entry| {
            let is_in_scope = match &entry.project {
                Some(project) => in_project && project == self.real_project(),
                None => !in_project,
            };
            is_in_scope && entry.is_current()
        })
    }

    fn add(&mut self, target: OffTarget, in_project: bool, until: Option<SystemTime>) {
        let until = until.map(|time| {
            let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            u64::try_from(since_1970.as_millis()).unwrap_or(u64::MAX)
        });
        let project = self.scope(in_project);
        self.entries.push(OffListEntry { target, project, except: Vec::new(), until });
    }

    fn remove(&mut self, target: &OffTarget, in_project: bool) {
        let scope = self.scope(in_project);
        self.entries.retain(|entry| entry.target != *target || entry.project != scope);
    }

    fn scope(&self, in_project: bool) -> Option<String> {
        in_project.then(|| self.real_project().to_owned())
    }

    fn real_project(&self) -> &str {
        self.real_project.get_or_init(|| files::real_path(&self.project).to_string_lossy().into())
    }
}

impl OffTarget {
    fn is_named(&self, name: &str) -> bool {
        let is_name =
            |known: Option<&str>| known.is_some_and(|known| known.eq_ignore_ascii_case(name));
        match self {
            Self::Hook(fingerprint) => is_name(fingerprint.get(..ID_DIGITS)),
            Self::Plugin(id) => is_name(Some(id)) || is_name(id.split('@').next()),
        }
    }
}

fn read_entries(path: &Path) -> Result<Vec<OffListEntry>, OffListError> {
    #[derive(Deserialize)]
    struct OffListVersion {
        version: u32,
    }
    let bytes = match files::read(path, limits::FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if files::is_absent(&error) => return Ok(Vec::new()),
        Err(cause) => return Err(OffListError::Io { path: path.to_owned(), cause }),
    };
    match serde_json::from_slice::<Stored>(&bytes) {
        Ok(stored) if stored.version == VERSION => Ok(stored.disabled),
        _ => match serde_json::from_slice::<OffListVersion>(&bytes) {
            Ok(other) if other.version > VERSION => Err(OffListError::Newer(path.to_owned())),
            _ => Err(OffListError::Damaged(path.to_owned())),
        },
    }
}

/// The list as it is on disk now, at the cost of one `stat` while the file stays the same.
#[derive(Debug)]
pub(crate) struct LiveOffList {
    file: PathBuf,
    project: PathBuf,
    last_read: Mutex<Option<(Option<Stamp>, Arc<OffList>)>>,
}

impl LiveOffList {
    pub fn new(context: &Context) -> Self {
        Self {
            file: context.data_dir.join(FILE),
            project: context.project.clone(),
            last_read: Mutex::default(),
        }
    }

    pub fn get(&self) -> Arc<OffList> {
        let stamp = Stamp::of(&self.file);
        let mut last_read = lock(&self.last_read);
        if let Some((known, list)) = &*last_read
            && *known == stamp
        {
            return list.clone();
        }
        // A file that has only just changed could change again and keep its stamp.
        let is_settled = !stamp.is_some_and(|stamp| stamp.is_fresh());
        let list = Arc::new(OffList::read(&self.file, &self.project));
        *last_read = is_settled.then(|| (stamp, list.clone()));
        list
    }
}
