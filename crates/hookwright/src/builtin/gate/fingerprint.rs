//! Telling whether anything in a project has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use hookwright_base::files;
use hookwright_base::git::{Git, Repository};
use hookwright_engine::Context;

use crate::builtin::support::hash_file;
use crate::builtin::support::patterns::Patterns;

/// A project with more files than this has no fingerprint.
const MOST_FILES: usize = 200_000;

/// A number that changes with any file that git tracks or would not ignore, if that can be known.
///
/// With `patterns`, only the files that they choose count. Without, the commit and the index do too.
pub fn fingerprint(root: &Path, patterns: &[String], context: &Context) -> Option<u64> {
    let chosen = Patterns::new(root, patterns).ok()?;
    // Claude Code writes the local settings whenever the user grants a permission.
    let not_work = [context.state_dir.clone(), root.join(".claude/settings.local.json")];
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git" && !not_work.iter().any(|path| path == entry.path())
    });

    let mut hasher = DefaultHasher::new();
    let mut count = 0;
    for entry in walk.build().skip(1) {
        count += 1;
        if count > MOST_FILES {
            return None;
        }
        let entry = entry.ok()?;
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        if !is_directory && chosen.choose(entry.path()) {
            hash_file(entry.path(), &mut hasher);
        }
    }
    // Where everything is ignored, nothing would ever seem to change.
    let is_empty = || files::sorted_entries(root).iter().all(|path| path.ends_with(".git"));
    if count == 0 && !is_empty() {
        return None;
    }

    if Repository::at(root).exists() {
        let git = Git::new(root, &context.env)?;
        let tracked_but_ignored = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
        for name in git.paths(tracked_but_ignored).ok()? {
            let path = root.join(name);
            if chosen.choose(&path) {
                hash_file(&path, &mut hasher);
            }
        }
        if patterns.is_empty() {
            // Before the first commit there is no answer.
            git.ask(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).ok().hash(&mut hasher);
            // The entries and not the index file, which even `git status` rewrites.
            git.ask(["ls-files", "-z", "--stage"]).ok()?.hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}
