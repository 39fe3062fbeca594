//! Tells build output, installed packages and caches from work. They can be made again, so they are
//! never saved.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hookwright_base::git::Indexes;
use ignore::gitignore::Gitignore;

/// Directories that only tools write to.
const ALWAYS: &[&str] = &[
    ".angular",
    ".cache",
    ".dart_tool",
    ".eggs",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".nyc_output",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".stack-work",
    ".svelte-kit",
    ".terraform",
    ".tox",
    ".turbo",
    ".venv",
    ".zig-cache",
    "DerivedData",
    "__pycache__",
    "bower_components",
    "dist-newstyle",
    "node_modules",
    "site-packages",
];

/// Names that people give to their own directories too. These count only where git ignores them,
/// and tracks nothing in them.
const IF_IGNORED: &[&str] = &[
    ".build",
    ".output",
    "Pods",
    "_build",
    "_site",
    "bin",
    "build",
    "coverage",
    "deps",
    "dist",
    "htmlcov",
    "obj",
    "out",
    "storybook-static",
    "target",
    "vendor",
    "zig-out",
];

/// Files with which a tool marks a directory as its own.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

const EXTENSIONS: &[&str] = &["class", "o", "pyc", "pyo", "tsbuildinfo"];

/// Remembers what it has found out about each directory.
#[derive(Default)]
pub struct Generated {
    directories: HashMap<PathBuf, bool>,
    /// The `.gitignore` of each directory, which is empty if there is none.
    ignores: HashMap<PathBuf, Gitignore>,
}

impl Generated {
    /// Whether a tool made this directory and all that is in it.
    pub fn is_directory(&mut self, directory: &Path, indexes: &mut Indexes) -> bool {
        if let Some(&known) = self.directories.get(directory) {
            return known;
        }
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        let is_generated = ALWAYS.contains(&&*name)
            || name.ends_with(".egg-info")
            || (IF_IGNORED.contains(&&*name)
                && self.is_ignored(directory)
                && !indexes.tracks_files_in(directory))
            || is_marked(directory);
        self.directories.insert(directory.into(), is_generated);
        is_generated
    }

    /// Whether the nearest `.gitignore` that speaks of a directory leaves it out.
    fn is_ignored(&mut self, directory: &Path) -> bool {
        // A pattern such as `dist/*` names what is in the directory, and not the directory.
        let any_file = directory.join("file");
        for parent in directory.ancestors().skip(1) {
            let rules = (self.ignores.entry(parent.into()))
                .or_insert_with(|| Gitignore::new(parent.join(".gitignore")).0);
            let found = rules.matched(directory, true).or(rules.matched(&any_file, false));
            if !found.is_none() {
                return found.is_ignore();
            }
            if parent.join(".git").exists() {
                break;
            }
        }
        false
    }
}

/// Whether a tool made this file, wherever it is.
pub fn is_generated_file(file: &Path) -> bool {
    let extension = file.extension().and_then(|extension| extension.to_str());
    file.ends_with(".DS_Store")
        || extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

fn is_marked(directory: &Path) -> bool {
    // `cmake .` and `python -m venv .` leave their marks among the sources.
    let has = |name: &str| directory.join(name).exists();
    MARKERS.iter().any(|marker| has(marker))
        && ![".git", "CMakeLists.txt", "pyproject.toml", "requirements.txt"].into_iter().any(has)
}
