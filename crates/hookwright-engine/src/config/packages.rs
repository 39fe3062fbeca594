//! Finds the packages of a monorepo that have skills. Claude Code takes up a package's skills once
//! the agent touches one of its files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hookwright_base::sync::lock;
use ignore::{WalkBuilder, WalkState};

use crate::Context;
use crate::context::KnownPackages;

/// How far below the project a package's own `.claude` directory is looked for.
const DEPTH: usize = 6;
/// How many directories are visited in that search.
const MOST_DIRECTORIES: usize = 50_000;

impl Context {
    /// This context, changed so that it and its clones search the project for packages only once.
    ///
    /// The search visits every directory, which is slow in a large repository. A package that gets
    /// its first skill afterwards is not seen, so this is not for an engine that fires events.
    #[must_use]
    pub fn searching_packages_once(mut self) -> Self {
        let known = KnownPackages { project: self.project.clone(), directories: Arc::default() };
        self.known_packages = Some(known);
        self
    }

    /// The `.claude` directories of the project's packages that have skills.
    pub fn package_directories(&self) -> Vec<PathBuf> {
        let is_project = [".git", ".claude"].iter().any(|mark| self.project.join(mark).exists());
        if !is_project || self.home.starts_with(&self.project) {
            return Vec::new();
        }
        match &self.known_packages {
            Some(known) if known.project == self.project => {
                known.directories.get_or_init(|| search(&self.project)).clone()
            }
            _ => search(&self.project),
        }
    }
}

fn search(project: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(project);
    walk.hidden(false).ignore(false).max_depth(Some(DEPTH));
    walk.filter_entry(|entry| {
        let is_passed_over =
            matches!(entry.file_name().to_str(), Some(".git" | ".claude" | "node_modules"));
        !is_passed_over && entry.file_type().is_some_and(|kind| kind.is_dir())
    });

    let found = Mutex::new(Vec::new());
    // Only the parallel walker tells from a listing that there is no `.gitignore` to open. With one
    // thread, a search that is cut short always finds the same packages.
    walk.threads(1).build_parallel().run(|| {
        let found = &found;
        let mut visited = 0;
        Box::new(move |entry| {
            // The entry at depth 0 is the project itself.
            if let Ok(package) = entry
                && package.depth() > 0
                && package.path().join(".claude/skills").is_dir()
            {
                lock(found).push(package.path().join(".claude"));
            }
            visited += 1;
            if visited > MOST_DIRECTORIES { WalkState::Quit } else { WalkState::Continue }
        })
    });
    let mut directories = std::mem::take(&mut *lock(&found));
    directories.sort();
    directories
}
