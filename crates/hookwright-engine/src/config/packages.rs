//! Finds the packages of a monorepo that have skills. Claude Code takes up a package's skills once
//! the agent touches one of its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    let mut walk = ignore::WalkBuilder::new(project);
    walk.hidden(false).ignore(false).max_depth(Some(DEPTH));
    walk.filter_entry(|entry| {
        let is_passed_over =
            matches!(entry.file_name().to_str(), Some(".git" | ".claude" | "node_modules"));
        !is_passed_over && entry.file_type().is_some_and(|kind| kind.is_dir())
    });
    // The first entry is the project itself.
    let packages = walk.build().flatten().skip(1).take(MOST_DIRECTORIES);
    let mut directories: Vec<_> = packages
        .map(|package| package.path().join(".claude"))
        .filter(|directory| directory.join("skills").is_dir())
        .collect();
    directories.sort();
    directories
}
