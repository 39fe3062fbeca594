//! Adding entries to a JSON file and taking them out again, while keeping every other byte.
//!
//! [`edit`] hands a [`Document`] to a function, saves the result and gives the [`Change`].

mod document;
mod layout;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{Context, files, limits};
use similar::{ChangeTag, TextDiff};

pub use self::document::Document;
use self::document::Scaffold;
use crate::state;
use crate::terminal::{self, BOLD, DIM, GREEN, RED, paint, safe};

/// The name under which the [`Scaffolds`] are kept.
const STATE: &str = "edits";

/// The [`Scaffold`] of each edited file.
type Scaffolds = BTreeMap<PathBuf, Scaffold>;

/// A file before and after an edit. `None` is no file.
#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Edits the object in a file, which need not exist, and replaces the file in one step.
///
/// Links are followed and permissions kept. Nothing is written if `change` fails or changes
/// nothing. It may be called twice, the second time under the lock.
pub fn edit(
    path: &Path,
    context: &Context,
    mut change: impl FnMut(&mut Document) -> Result<()>,
) -> Result<Change> {
    let target = files::real_path(path);
    let mut attempt = || {
        let before = read(&target)?;
        let scaffold = state::read::<Scaffolds>(context, STATE).remove(&target).unwrap_or_default();
        let mut document = Document::open(before.as_deref(), scaffold)?;
        change(&mut document)?;
        let (after, scaffold) = document.close();
        anyhow::Ok((Change { path: path.to_owned(), before, after }, scaffold))
    };
    let mut save = || {
        let (trial, _) = attempt()?;
        if trial.is_empty() {
            return Ok(trial);
        }
        let _lock = lock_directory_of(&target)?;
        let (change, scaffold) = attempt()?;
        write(&target, change.after.as_deref())?;
        // Without the record, a later removal only tidies away more empty brackets than it should.
        let _ = state::update(context, STATE, |all: &mut Scaffolds| {
            all.insert(target.clone(), scaffold);
            all.retain(|file, scaffold| *scaffold != Scaffold::default() && file.exists());
        });
        anyhow::Ok(change)
    };
    save().with_context(|| format!("{} is unchanged", terminal::short_path(path, context)))
}

fn read(path: &Path) -> Result<Option<String>> {
    match files::read(path, limits::FILE_BYTES) {
        Err(error) if files::is_absent(&error) => Ok(None),
        bytes => Ok(Some(
            String::from_utf8(bytes.context("cannot read it")?).context("it is not UTF-8")?,
        )),
    }
}

/// The file itself is replaced, so it cannot hold the lock, and a lock file would be litter.
fn lock_directory_of(path: &Path) -> Result<File> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory).context("cannot make its directory")?;
    let directory = File::open(directory).context("cannot open its directory")?;
    // NFS cannot lock a directory. The replacement is still atomic there.
    let _ = directory.lock();
    Ok(directory)
}

fn write(path: &Path, text: Option<&str>) -> Result<()> {
    let old = path.metadata().ok();
    ensure!(!old.as_ref().is_some_and(|it| it.permissions().readonly()), "it is read-only");
    let Some(text) = text else { return fs::remove_file(path).context("cannot remove it") };
    files::replace(path, text.as_bytes()).context("cannot write it")?;
    // A new file is as readable as its directory: an agent in a container may be another user.
    if let (None, Some(Ok(directory))) = (old, path.parent().map(Path::metadata)) {
        let _ = fs::set_permissions(path, Permissions::from_mode(directory.mode() & 0o644));
    }
    Ok(())
}

impl Change {
    /// Whether the file was already as wanted.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The file's name and the lines that changed, styled for [`terminal::print`].
    pub fn diff(&self, context: &Context) -> String {
        let note = match (&self.before, &self.after) {
            (None, _) => " (new)",
            (_, None) => " (removed)",
            _ => "",
        };
        let name = terminal::short_path(&self.path, context);
        let mut shown = format!("{}{note}\n", paint(BOLD, name));
        let [before, after] = [&self.before, &self.after].map(|it| it.as_deref().unwrap_or(""));
        let diff = TextDiff::from_lines(before, after);
        for hunk in diff.unified_diff().context_radius(1).iter_hunks() {
            shown += &format!("{}\n", paint(DIM, hunk.header()));
            for line in hunk.iter_changes() {
                let style = match line.tag() {
                    ChangeTag::Equal => DIM,
                    ChangeTag::Delete => RED,
                    ChangeTag::Insert => GREEN,
                };
                let text = line.value().trim_start_matches(hookwright_engine::text::BOM);
                let text = format!("{}{}", line.tag(), text.trim_end().replace('\t', "    "));
                shown += &format!("{}\n", paint(style, safe(&text)));
            }
        }
        shown
    }
}
