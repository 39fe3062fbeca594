//! Small JSON files in the state directory, whose loss costs only some convenience.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;

use hookwright_base::files;
use hookwright_engine::{Context, limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SavedState<T> {
    version: u32,
    data: T,
}

/// A number that stands for `about` in a file, the same in every run of one release.
pub fn key(about: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(about)
}

/// What is kept under `name`. A missing or damaged file, or one of another format, is empty.
pub fn read<T: DeserializeOwned + Default>(context: &Context, name: &str) -> T {
    let path = context.state_dir.join(name).with_extension("json");
    let bytes = files::read(&path, limits::FILE_BYTES).unwrap_or_default();
    let saved = serde_json::from_slice::<SavedState<T>>(&bytes).ok();
    saved.filter(|saved| saved.version == VERSION).map(|saved| saved.data).unwrap_or_default()
}

/// Changes what is kept under `name`, safely against other processes.
pub fn update<T: Serialize + DeserializeOwned + Default>(
    context: &Context,
    name: &str,
    change: impl FnOnce(&mut T),
) -> io::Result<()> {
    let path = context.state_dir.join(name);
    files::create_private_dir(&context.state_dir)?;
    let _lock = files::lock(&path.with_extension("lock"))?;
    let mut saved = SavedState { version: VERSION, data: read(context, name) };
    change(&mut saved.data);
    files::replace(&path.with_extension("json"), &serde_json::to_vec(&saved)?)
}
