//! What the last approval showed, kept without its secrets so that a change can be a diff.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::PathBuf;

use hookwright_base::files;
use hookwright_base::secrets::Masker;
use hookwright_engine::trust::{Kind, Review, Unit};
use hookwright_engine::{Context, limits};
use serde::{Deserialize, Serialize};

use super::lines::{self, Kept, ReviewLine};

const VERSION: u32 = 1;
/// How much text of scripts is kept. Past it, a changed script is shown whole.
const TEXT_BYTES: usize = 2 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    version: u32,
    pub units: Vec<PastUnit>,
    pub files: BTreeMap<String, PastFile>,
}

#[derive(Serialize, Deserialize)]
pub struct PastUnit {
    kind: Kind,
    name: String,
    in_project: bool,
    pub key: String,
    pub lines: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
pub struct PastFile {
    pub digest: String,
    pub lines: Vec<Kept>,
}

impl History {
    /// The history, empty if it cannot be read: no decision rests on it.
    pub fn read(review: &Review) -> Self {
        let bytes = files::read(&path(review), limits::INPUT_BYTES).unwrap_or_default();
        let history = serde_json::from_slice::<Self>(&bytes).ok();
        history.filter(|history| history.version == VERSION).unwrap_or_default()
    }

    pub fn save(review: &Review, context: &Context) -> io::Result<()> {
        let masker = Masker::new(&context.env);
        let keep = |lines: Vec<ReviewLine>| lines.into_iter().map(|line| line.kept).collect();
        let mut history = Self { version: VERSION, ..Self::default() };
        let mut bytes = 0;
        for unit in review.items.iter().map(|item| &item.unit) {
            history.units.push(PastUnit {
                kind: unit.kind,
                name: unit.name.clone(),
                in_project: unit.origin.in_project,
                key: unit.key.clone(),
                lines: keep(lines::of_unit(unit, &masker, context)),
            });
            for file in &unit.files {
                history.files.entry(file.name.clone()).or_insert_with(|| {
                    bytes += file.text.as_deref().map_or(0, str::len);
                    let is_kept = bytes <= TEXT_BYTES && unit.kind != Kind::Unreadable;
                    let lines = if is_kept { keep(lines::of_file(file, &masker)) } else { vec![] };
                    PastFile { digest: file.digest.clone(), lines }
                });
            }
        }
        files::replace(&path(review), &serde_json::to_vec(&history)?)
    }

    /// The earlier version of a unit. That is the one with its key or else, of those with its name
    /// that are not yet `taken`, the one that shares most lines with it.
    pub fn predecessor<'a>(
        &'a self,
        unit: &Unit,
        lines: &[ReviewLine],
        taken: &mut HashSet<&'a str>,
    ) -> Option<&'a PastUnit> {
        let is_like = |past: &&PastUnit| {
            (past.kind, &past.name, past.in_project)
                == (unit.kind, &unit.name, unit.origin.in_project)
                && !taken.contains(past.key.as_str())
        };
        let own = HashSet::<_>::from_iter(lines.iter().map(|line| &line.kept));
        let likeness =
            |past: &&PastUnit| past.lines.iter().filter(|line| own.contains(line)).count();
        let same = self.units.iter().find(|past| past.key == unit.key);
        let found =
            same.or_else(|| self.units.iter().rev().filter(is_like).max_by_key(likeness))?;
        taken.insert(&found.key);
        Some(found)
    }
}

fn path(review: &Review) -> PathBuf {
    review.directory().join("shown.json")
}
