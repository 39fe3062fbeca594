//! Where a walk through all directories, such as that of `find`, could do harm by surprise. The
//! guard looks only there, and does not repeat the walk.

use glob::Pattern;

use super::Access;
use crate::budget::STEP;
use crate::judge::Judge;
use crate::text::{DEEP, file_name, has_wildcards, parent};

const SECRET_DIRECTORIES: &[&str] = &[".aws"];
const CONTROL_DIRECTORIES: &[&str] =
    &["hooks", ".claude", ".claude/hooks", ".git", ".git/objects/pack"];
/// What a repository cannot do without, unlike the logs and litter that are in `.git` too.
const GIT_ESSENTIALS: &[&str] = &["HEAD", "config", "index", "objects", "packed-refs", "refs"];

impl Judge<'_> {
    /// Notes that the walk to `path` stays out of the directories under `root` that some globs
    /// match. Each is matched as `root/directory/`, and a star crosses slashes.
    pub fn limit_walk(&mut self, path: String, root: &str, skips: &[String]) {
        let size = skips.iter().map(|glob| STEP + glob.len() * root.len()).sum();
        if !self.budget.spend(size) {
            return;
        }
        let globs: Vec<_> = skips.iter().filter_map(|glob| Pattern::new(glob).ok()).collect();
        let is_skipped = |directory: &&str| {
            let inside = format!("{}/{directory}/", root.trim_end_matches('/'));
            globs.iter().any(|glob| glob.matches(&inside))
        };
        let directories = SECRET_DIRECTORIES.iter().chain(CONTROL_DIRECTORIES).copied();
        self.history.unwalked.insert(path, directories.filter(is_skipped).collect());
    }

    /// The files that a path with [`DEEP`] in it selects in those directories.
    pub(super) fn walk(&mut self, access: Access, path: &str) -> Vec<String> {
        let mut directories = vec!["."];
        if !access.destroys() {
            directories.extend(SECRET_DIRECTORIES);
        }
        // A change to every `*.py` is aimed at the project's code, not at its hooks.
        if access.destroys() || (access.changes() && !has_wildcards(file_name(path))) {
            directories.extend(CONTROL_DIRECTORIES);
        }
        if let Some(skipped) = self.history.unwalked.get(path) {
            directories.retain(|directory| !skipped.contains(directory));
        }
        let mut found: Vec<_> = directories
            .iter()
            .flat_map(|directory| self.disk.expand(&path.replace(DEEP, directory)))
            .collect();
        found.retain(|file| {
            file_name(parent(file)) != ".git" || GIT_ESSENTIALS.contains(&file_name(file))
        });
        found
    }
}
