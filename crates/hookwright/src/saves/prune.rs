//! Keeps the store within its bounds of size and age.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hookwright_base::files;

use super::limits;
use super::record::{Contents, Reason, Save};
use super::store::SaveStore;

/// Drops the saves that are too old, and the oldest of the rest until they fit in `most_bytes`.
/// It returns the size of what is left. The caller must have the store to itself.
pub fn prune(store: &SaveStore, most_bytes: u64) -> io::Result<u64> {
    let mut kept = KeptSaves::default();
    let mut is_full = false;
    for id in store.ids() {
        let record = store.record(id);
        if !is_full && !is_expired(&record) && !kept.has_enough_like(store, id) {
            match store.read(id) {
                Ok(save) => is_full = !kept.add(&save, record.metadata()?.len(), most_bytes),
                // A damaged save is of no use to `undo`, but its text may be to its owner.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::InvalidData | ErrorKind::UnexpectedEof
                    ) => {}
                // Its contents cannot be told from leftovers, so nothing may be removed.
                Err(error) => return Err(error),
            }
            if !is_full {
                continue;
            }
        }
        fs::remove_file(record)?;
    }

    // Records went first, so that a kill here leaves no save without its contents.
    for object in files::sorted_entries(&store.objects()) {
        let name = object.file_name().unwrap_or_default().to_string_lossy();
        if !kept.objects.contains(&*name) {
            fs::remove_file(&object)?;
        }
    }
    for leftover in files::sorted_entries(&store.incoming()) {
        fs::remove_file(leftover)?;
    }
    for note in files::sorted_entries(&store.prompts()) {
        if is_expired(&note) {
            fs::remove_file(note)?;
        }
    }
    Ok(kept.bytes)
}

/// What the saves that are kept so far add up to.
#[derive(Default)]
struct KeptSaves {
    objects: HashSet<String>,
    bytes: u64,
    /// How many saves at a prompt each project has.
    prompts: HashMap<PathBuf, usize>,
}

impl KeptSaves {
    /// Whether this is a save at a prompt, in a project that has its fill of newer ones.
    fn has_enough_like(&mut self, store: &SaveStore, id: u64) -> bool {
        let Ok(header) = store.header(id) else { return false };
        if header.reason != Reason::Prompt {
            return false;
        }
        let count = self.prompts.entry(header.project).or_default();
        *count += 1;
        *count > limits::PROMPT_SAVES
    }

    /// Counts a save in, unless that would pass `most_bytes`.
    fn add(&mut self, save: &Save, record_bytes: u64, most_bytes: u64) -> bool {
        let mut new = HashMap::new();
        for entry in &save.entries {
            if let Contents::File { sha256, size, .. } = &entry.contents
                && !self.objects.contains(sha256)
            {
                new.insert(sha256.clone(), on_disk(*size));
            }
        }
        let start = self.bytes + on_disk(record_bytes);
        let bytes = new.values().fold(start, |sum, size| sum.saturating_add(*size));
        if bytes > most_bytes {
            return false;
        }
        self.bytes = bytes;
        self.objects.extend(new.into_keys());
        true
    }
}

/// The room that a file takes, in blocks of the usual size.
fn on_disk(bytes: u64) -> u64 {
    bytes.checked_next_multiple_of(4096).unwrap_or(bytes)
}

fn is_expired(file: &Path) -> bool {
    let written = file.metadata().and_then(|metadata| metadata.modified());
    written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > limits::AGE))
}

#[cfg(test)]
mod tests {
    use hookwright_engine::Context;

    use super::*;
    use crate::saves::record::Header;
    use crate::saves::store::Draft;

    #[test]
    fn the_oldest_saves_go_first_and_shared_contents_stay() {
        let home = tempfile::tempdir().unwrap();
        let context = Context::new(home.path(), [("HOME", home.path())]);
        let store = SaveStore::new(&context);
        for round in 1..=4 {
            let mut files = Vec::new();
            for (name, byte) in [("same", 0), ("changing", round)] {
                let path = home.path().join(name);
                fs::write(&path, [byte; 4096]).unwrap();
                files.push((path.clone(), path.metadata().unwrap()));
            }
            let header = Header::new(Reason::Undo { of: 0 }, &context);
            store.save(Draft { header, files, references: Vec::new(), deadline: None }).unwrap();
        }

        // Two records and three contents take a block each.
        assert_eq!(prune(&store, 6 * 4096).unwrap(), 5 * 4096);
        assert_eq!(store.ids(), [4, 3]);
        assert_eq!(files::sorted_entries(&store.objects()).len(), 3);
        for entry in store.read(3).unwrap().entries {
            let Contents::File { sha256, .. } = entry.contents else { panic!("it is no file") };
            store.open_contents(&sha256).unwrap();
        }
    }
}
