//! Where approvals are kept: one small file for each project, of digests and no text that it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::unit::{Unit, digest};
use crate::{Context, limits};
use hookwright_base::files;
use hookwright_base::git::Repository;

const VERSION: u32 = 1;

/// Approvals could not be read or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The system refused.
    #[error("cannot use the approvals in {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is not valid. Approving again replaces it.
    #[error("the approvals in {} are damaged", .0.display())]
    Damaged(PathBuf),
    /// The file has a later format.
    #[error("the approvals in {} were written by a later release of hookwright", .0.display())]
    Newer(PathBuf),
}

/// The contents of a store.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Approvals {
    version: u32,
    /// When the repository that was last approved was made.
    pub created: Option<SystemTime>,
    /// The digest of every unit ever approved.
    pub digests: BTreeSet<String>,
    /// The hooks that recent approvals saw, latest last.
    pub baselines: Vec<Baseline>,
}

impl Approvals {
    pub fn has(&self, unit: &Unit) -> bool {
        self.digests.contains(&unit.digest)
    }

    /// Whether the last approval was of this repository, and not of an earlier one at its path.
    pub fn are_of(&self, repository: &Repository) -> bool {
        self.created == repository.created()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Store {
    pub directory: PathBuf,
}

impl Store {
    pub fn of_project(repository: &Repository, context: &Context) -> Self {
        let parts = [&repository.common, repository.subdirectory()];
        let name = digest(parts.map(|part| part.as_os_str().as_encoded_bytes()).join(&0));
        Self::named(&name[..32], context)
    }

    /// The store of the user's own hooks, which no project owns.
    pub fn of_user(context: &Context) -> Self {
        Self::named("user", context)
    }

    fn named(name: &str, context: &Context) -> Self {
        Self { directory: context.data_dir.join("trust").join(name) }
    }

    pub fn file(&self) -> PathBuf {
        self.directory.join("approvals.json")
    }

    /// The approvals, or `None` if none were ever given.
    pub fn read(&self) -> Result<Option<Approvals>, StoreError> {
        #[derive(Deserialize)]
        struct StoreVersion {
            version: u32,
        }
        let path = self.file();
        let bytes = match files::read(&path, limits::FILE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(failure(&path))?,
        };
        match serde_json::from_slice::<Approvals>(&bytes) {
            Ok(approvals) if approvals.version == VERSION => Ok(Some(approvals)),
            _ if serde_json::from_slice(&bytes)
                .is_ok_and(|stored: StoreVersion| stored.version > VERSION) =>
            {
                Err(StoreError::Newer(path))
            }
            _ => Err(StoreError::Damaged(path)),
        }
    }

    /// Changes the approvals under a lock, so that no other writer's are lost.
    pub fn update(&self, change: impl FnOnce(&mut Approvals)) -> Result<(), StoreError> {
        let path = self.file();
        let _lock = self.lock()?;
        files::create_private_dir(&self.directory).map_err(failure(&path))?;
        let mut approvals = match self.read() {
            Err(StoreError::Damaged(_)) => Approvals::default(),
            read => read?.unwrap_or_default(),
        };
        approvals.version = VERSION;
        change(&mut approvals);
        let bytes = serde_json::to_vec(&approvals).map_err(io::Error::other);
        bytes.and_then(|bytes| files::replace(&path, &bytes)).map_err(failure(&path))
    }

    /// Removes the store, and says whether there was one.
    pub fn remove(&self) -> Result<bool, StoreError> {
        if !self.directory.try_exists().map_err(failure(&self.directory))? {
            return Ok(false);
        }
        let _lock = self.lock()?;
        match fs::remove_dir_all(&self.directory) {
            Err(error) if files::is_absent(&error) => Ok(false),
            removed => removed.map(|()| true).map_err(failure(&self.directory)),
        }
    }

    /// One lock serves all stores, so that removing a store does not remove its lock.
    fn lock(&self) -> Result<fs::File, StoreError> {
        let all = self.directory.with_file_name("");
        files::create_private_dir(&all)
            .and_then(|()| files::lock(&all.join("lock")))
            .map_err(failure(&all))
    }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Io { path: path.to_owned(), cause }
}
