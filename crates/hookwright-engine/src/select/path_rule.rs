//! The pattern of a file tool's rule, such as the `src/**` of `Edit(src/**)`.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::text::wildcard_matches;
use crate::{Context, files};

/// The file that a tool call names.
pub(super) struct FileCall<'a> {
    /// Its absolute path, and its real path if that differs.
    paths: Vec<PathBuf>,
    cwd: &'a Path,
    context: &'a Context,
}

impl<'a> FileCall<'a> {
    pub fn new(path: &str, cwd: &'a Path, context: &'a Context) -> Self {
        let path = match path.strip_prefix("~/") {
            Some(rest) => files::absolute(&context.home, rest),
            None => files::absolute(cwd, path),
        };
        let mut paths = vec![files::real_path(&path), path];
        paths.dedup();
        Self { paths, cwd, context }
    }

    pub fn matches(&self, pattern: &str) -> bool {
        self.paths.iter().any(|path| matches_whole(pattern, path))
            || self.matches_as_gitignore(pattern)
    }

    fn matches_as_gitignore(&self, pattern: &str) -> bool {
        let (base, line) = if pattern.starts_with("//") {
            (Path::new("/"), &pattern[1..])
        } else if pattern.starts_with("~/") {
            (self.context.home.as_path(), &pattern[1..])
        } else if pattern.starts_with('/') {
            (self.context.project.as_path(), pattern)
        } else {
            (self.cwd, pattern.strip_prefix("./").unwrap_or(pattern))
        };
        let bases = [base.to_owned(), files::real_path(base)];
        let under = |base| self.paths.iter().filter_map(move |path| path.strip_prefix(base).ok());
        let mut candidates =
            bases.iter().flat_map(under).filter(|path| could_match(line, path)).peekable();
        if candidates.peek().is_none() {
            return false;
        }
        let mut builder = GitignoreBuilder::new(".");
        let line = line.replace('{', r"\{").replace('}', r"\}");
        let built = builder.case_insensitive(true).and_then(|it| it.add_line(None, &line)?.build());
        built.is_ok_and(|glob| {
            candidates.any(|path| glob.matched_path_or_any_parents(path, false).is_ignore())
        })
    }
}

fn matches_whole(pattern: &str, path: &Path) -> bool {
    let path = path.to_string_lossy();
    pattern == path || pattern.starts_with('*') && wildcard_matches(pattern, &path)
}

/// Whether the path holds the pattern's plain pieces. Most do not, and compiling a glob is slow.
fn could_match(pattern: &str, path: &Path) -> bool {
    let path = path.to_string_lossy().to_ascii_lowercase();
    let plain = pattern.split(['[', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let mut pieces = plain.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    !path.is_empty() && (!path.is_ascii() || pieces.all(|piece| path.contains(piece)))
}
