//! The pattern of a file tool's rule, such as the `src/**` of `Edit(src/**)`.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::Context;
use hookwright_base::files;
use hookwright_base::text::wildcard_matches;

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
        let pattern = pattern.trim();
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
        let line = as_gitignore_line(line);
        let mut candidates = Vec::new();
        for base in [base.to_owned(), files::real_path(base)] {
            let below = self.paths.iter().filter_map(|path| path.strip_prefix(&base).ok());
            candidates.extend(below.map(|path| path.to_string_lossy().to_lowercase()));
        }
        candidates.retain(|path| could_match(&line, path));
        if candidates.is_empty() {
            return false;
        }
        let mut builder = GitignoreBuilder::new(".");
        let Ok(glob) = builder.add_line(None, &line).and_then(|builder| builder.build()) else {
            return false;
        };
        candidates.iter().any(|path| glob.matched_path_or_any_parents(path, false).is_ignore())
    }
}

/// The line, in lower case, that means to the `ignore` crate what `pattern` means to Claude Code.
fn as_gitignore_line(pattern: &str) -> String {
    let mut chars: Vec<_> = pattern.to_lowercase().chars().collect();
    chars.dedup_by(|next, previous| *next == '/' && *previous == '/');
    let line = String::from_iter(chars).replace('{', r"\{").replace('}', r"\}");
    // Claude Code does not negate a set. A NUL, which no path holds, keeps `!` and `^` from coming
    // first in one.
    let line = line.replace("[!", "[\0!").replace("[^", "[\0^");
    match line.strip_suffix("/**").or_else(|| line.strip_suffix("/**/")) {
        Some("") => "*".into(),
        // `src/**` matches the directory itself too. Without the `/**` it must still be anchored.
        Some(directory) => format!("/{}", directory.trim_start_matches('/')),
        None => line,
    }
}

fn matches_whole(pattern: &str, path: &Path) -> bool {
    let path = path.to_string_lossy();
    let fits = |pattern: &str| wildcard_matches(pattern, &path);
    pattern == path
        || pattern.starts_with('*') && (fits(pattern) || fits(&pattern.replace("/**/", "/")))
}

/// Whether the path holds the pattern's plain pieces. Most do not, and compiling a glob is slow.
fn could_match(pattern: &str, path: &str) -> bool {
    let plain = pattern.split(['[', '\\']).next().unwrap_or_default();
    let mut pieces = plain.split(|c: char| !c.is_alphanumeric() && c != '.');
    !path.is_empty() && pieces.all(|piece| path.contains(piece))
}
