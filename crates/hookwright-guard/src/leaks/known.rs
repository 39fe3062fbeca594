//! Learning the secrets of the environment and of the project's secret files.
//!
//! This happens for each event, so that a key which was added a moment ago is known. The search
//! for files is therefore shallow and bounded.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_base::git::Repository;
use hookwright_base::secrets::Detector;
use hookwright_base::secrets::files::{is_example_name, is_secret_name};

use crate::Context;

/// A larger file is no list of secrets.
const FILE_BYTES: usize = 1 << 20;
/// How many entries of one directory are looked at.
const MOST_ENTRIES: usize = 2000;
/// How many of the root's directories are listed.
const MOST_LISTED: usize = 32;
/// How many directories one level further down are tried for the [`USUAL_NAMES`].
const MOST_TRIED: usize = 256;
/// How many mentions of a `.env` in a tool's call or output are followed.
const MOST_MENTIONS: usize = 64;
const USUAL_NAMES: [&str; 2] = [".env", ".env.local"];
/// Directories of other people's files, of build output, or of made-up secrets.
const SKIPPED: &[&str] = &[
    "__pycache__",
    "build",
    "dist",
    "fixtures",
    "node_modules",
    "target",
    "test",
    "testdata",
    "tests",
    "vendor",
    "venv",
];

/// A detector that knows the secrets around an agent that works in `cwd`.
///
/// `texts` may name more files of secrets, as the output of a search does.
pub(super) fn detector(context: &Context, cwd: &Path, texts: &[&str]) -> Detector {
    let mut found = SecretFiles::default();
    found.search_project(&context.project);
    // A package that the agent is started in often reads the `.env` at its monorepo's root.
    if let Some(root) = Repository::at(&context.project).enclosing_root(&context.home) {
        found.search_project(root);
    }
    let cwd = context.project.join(cwd);
    if cwd.starts_with(&context.project) {
        for directory in cwd.ancestors().take_while(|directory| *directory != context.project) {
            found.list(directory);
        }
    } else if cwd.join(".git").exists() {
        // A linked worktree has files of its own.
        found.search_project(&cwd);
    }
    found.follow_mentions(texts, &cwd);

    let mut detector = Detector::default();
    for (name, value) in &context.variables {
        detector.learn_variable(name, value);
    }
    for path in &found.secrets {
        detector.learn_file(&path.file_name().unwrap_or_default().to_string_lossy(), &read(path));
    }
    for path in &found.examples {
        detector.forget_examples(&read(path));
    }
    detector
}

fn read(path: &Path) -> String {
    // A password manager may serve `.env` through a pipe, and ask the user whenever it is opened.
    if !path.is_file() {
        return String::new();
    }
    String::from_utf8_lossy(&files::read(path, FILE_BYTES).unwrap_or_default()).into_owned()
}

#[derive(Default)]
struct SecretFiles {
    secrets: BTreeSet<PathBuf>,
    examples: BTreeSet<PathBuf>,
}

impl SecretFiles {
    /// Looks two levels down, which reaches `apps/web/.env` in a monorepo.
    fn search_project(&mut self, root: &Path) {
        let mut tried = 0;
        for child in self.list(root).iter().take(MOST_LISTED) {
            for grandchild in self.list(child).iter().take(MOST_TRIED - tried) {
                tried += 1;
                if USUAL_NAMES.iter().any(|name| grandchild.join(name).is_file()) {
                    self.list(grandchild);
                }
            }
        }
    }

    /// Notes the secret files in a directory, and returns its directories that are worth a look.
    fn list(&mut self, directory: &Path) -> Vec<PathBuf> {
        let mut directories = Vec::new();
        let Ok(entries) = fs::read_dir(directory) else { return directories };
        for entry in entries.flatten().take(MOST_ENTRIES) {
            let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !name.starts_with('.') && !SKIPPED.contains(&name.as_str()) {
                    directories.push(entry.path());
                }
            } else if is_secret_name(&name) {
                self.secrets.insert(entry.path());
            } else if is_example_name(&name) {
                self.examples.insert(entry.path());
            }
        }
        directories.sort();
        directories
    }

    /// Notes each `.env` that is named with a directory, as in `services/a/b/.env:3:KEY=…`.
    fn follow_mentions(&mut self, texts: &[&str], cwd: &Path) {
        const LONGEST_PATH: usize = 512;
        let is_in_path = |c: char| c.is_alphanumeric() || "/._-@+".contains(c);
        let mut directories = BTreeSet::new();
        for text in texts {
            for at in memchr::memmem::find_iter(text.as_bytes(), "/.env") {
                let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_PATH))..at];
                if directories.len() < MOST_MENTIONS {
                    directories.insert(&before[before.trim_end_matches(is_in_path).len()..]);
                }
            }
        }
        for directory in directories {
            if !directory.split('/').any(|name| SKIPPED.contains(&name)) {
                self.list(&cwd.join(directory));
            }
        }
    }
}
