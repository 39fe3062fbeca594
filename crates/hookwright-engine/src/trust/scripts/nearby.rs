//! Failing safe: the files that stand in for a path or a command that cannot be worked out.

use std::mem;
use std::path::{Path, PathBuf};

use hookwright_base::text::abridge;
use hookwright_code::text::{
    self, DEEP, FETCHED, SOME, STAR, UNKNOWN, file_name, has_marks, is_unknown, normalize, plain,
};

use super::imports::read_all;
use super::search::{Search, Shell};
use super::strangers::is_code;
use super::visit::{Run, Visit};
use super::{Reach, Unfollowed, Usage};

/// How many characters of a statement that cannot be followed are kept.
const MAX_SHOWN: usize = 200;

/// The directories of installed packages, build output and other checkouts.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    ".cache", ".git", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".venv", "__pycache__",
    "node_modules", "site-packages", "target", "venv", "worktrees",
];

/// A directory whose code is covered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cover {
    directory: PathBuf,
    /// The script in which something could not be followed.
    named_in: Option<PathBuf>,
}

/// Adds the code in each covered directory, and what that code loads.
pub(super) fn add_covered(shell: &mut Shell<'_>) {
    let cwd = shell.observer.finder.cwd.to_string_lossy();
    let run = Run { usage: Usage::Nearby, language: None, arguments: &[] };
    // What could not be followed may well be a file that the command hands to its script.
    let mut given = mem::take(&mut shell.observer.given);
    for Cover { directory, named_in } in shell.observer.findings.covers.clone() {
        let mut paths = shell.observer.files_under(&directory);
        paths.extend(given.drain(..).filter(|path| shell.observer.probe(path)));
        paths.retain(|path| !shell.observer.findings.indexes.contains_key(path) && is_code(path));
        let file = named_in.unwrap_or(directory);
        shell.in_file(&file.to_string_lossy(), |shell| {
            Visit::new(shell, &cwd).doubtfully(|visit| {
                for path in &paths {
                    // A test loads the application, and no launcher is likely to pick one.
                    if is_test(path.strip_prefix(visit.search().project()).unwrap_or(path)) {
                        visit.record(path, &run);
                    } else {
                        visit.add_path(path, &run);
                    }
                }
            });
        });
    }
    read_all(shell);
}

impl Visit<'_, '_> {
    /// Notes that the current statement starts code which cannot be told, so that the code in the
    /// hook's own directory is covered in its place.
    pub fn cannot_follow(&mut self) {
        if !self.fails_safe() {
            return;
        }
        let search = &self.shell.observer;
        // The script that the hook names may only pass on to another, so both count as its own.
        let programs = search.programs.iter().filter(|program| search.is_ours(program));
        let programs: Vec<_> = programs.filter_map(|program| program.parent()).collect();
        let directories = match (programs.first(), programs.last()) {
            (Some(first), Some(last)) => vec![first.to_path_buf(), last.to_path_buf()],
            _ if search.programs.is_empty() && search.finder.is_for_project => {
                vec![search.finder.hooks_directory()]
            }
            _ => Vec::new(),
        };
        for directory in directories {
            if self.search().is_broad(&directory) {
                self.cover(self.shell.observer.finder.hooks_directory());
            }
            self.cover(directory);
        }
    }

    fn fails_safe(&self) -> bool {
        let is_in_package =
            self.shell.file().is_some_and(|file| self.shell.observer.is_foreign(Path::new(file)));
        self.shell.observer.finder.reach == Reach::Everything
            && !self.is_doubtful()
            && !is_in_package
    }

    fn cover(&mut self, directory: PathBuf) {
        if !self.search().is_ours(&directory) {
            return;
        }
        let named_in = self.shell.file().map(PathBuf::from);
        let search = self.search();
        if search.findings.covers.iter().any(|cover| cover.directory == directory) {
            return;
        }
        let (source, span) = &search.statement;
        let written = plain(source.get(span.clone()).unwrap_or_default());
        let what = abridge(written.lines().next().unwrap_or_default(), MAX_SHOWN).into_owned();
        search.findings.found.unfollowed.push(Unfollowed {
            what,
            named_in: named_in.clone(),
            directory: directory.clone(),
        });
        search.findings.covers.push(Cover { directory, named_in });
    }

    /// The files that a path with marks in it may stand for. It is absolute, or starts with unknown
    /// text.
    pub fn candidates(&mut self, path: &str) -> Vec<PathBuf> {
        if self.search().finder.reach == Reach::Command {
            return Vec::new();
        }
        let path = &without_file_numbers(path);
        let (start, rest) = path.split_once('/').unwrap_or((path, ""));
        if start.is_empty() {
            return self.matching(&normalize(path));
        }
        if rest.is_empty() {
            self.cannot_follow();
            return Vec::new();
        }
        // The unknown directory is most often the script's own or the project's, found another way.
        let directories = self.likely_directories();
        if !has_marks(rest) {
            let found = self.search().first_file(directories.iter().map(|base| base.join(rest)));
            return found.map_or_else(|| self.namesakes(rest), |path| vec![path]);
        }
        let named = rest.split('/').next().filter(|name| !has_marks(name));
        let base =
            directories.iter().find(|base| named.is_some_and(|name| base.join(name).is_dir()));
        match base {
            Some(base) => self.matching(&normalize(&format!("{}/{rest}", base.display()))),
            None if has_marks(file_name(rest)) => {
                self.cannot_follow();
                Vec::new()
            }
            None => self.namesakes(file_name(rest)),
        }
    }

    /// The directories that an unknown one may be, the likeliest first.
    pub fn likely_directories(&self) -> Vec<PathBuf> {
        let finder = self.shell.observer.finder;
        let own = self.shell.file().and_then(|file| Path::new(file).parent());
        let mut directories: Vec<_> = own.into_iter().chain([&*finder.project]).collect();
        directories.extend(finder.plugin_root());
        let above = own.into_iter().flat_map(|own| own.ancestors().skip(1));
        directories.extend(above.take_while(|above| above.starts_with(&finder.project)));
        directories.into_iter().map(Path::to_path_buf).collect()
    }

    /// The files in the hook's own directory whose path ends with these names.
    fn namesakes(&mut self, names: &str) -> Vec<PathBuf> {
        let own = self.search().programs.first().and_then(|program| program.parent());
        let Some(own) = own.map(Path::to_path_buf) else { return Vec::new() };
        if !self.fails_safe() || !self.search().is_ours(&own) {
            return Vec::new();
        }
        let mut paths = self.search().files_under(&own);
        paths.retain(|path| path.ends_with(names.trim_start_matches(['.', '/'])));
        paths
    }

    /// The files that an absolute path with marks in it matches now.
    fn matching(&mut self, path: &str) -> Vec<PathBuf> {
        let first_unknown = path.find(|c| is_unknown(c) || c == SOME);
        let Some(mark) = first_unknown else { return self.search().expand(path) };
        if !self.fails_safe() {
            return Vec::new();
        }
        // A computed name may be any of those in its directory.
        let known = &path[..path[..mark].rfind('/').unwrap_or_default()];
        if !has_marks(known) && !self.search().is_ours(Path::new(known)) {
            // Such as a file in `/tmp`, which no approval could cover.
            return Vec::new();
        }
        let glob = path.replace(|c| is_unknown(c) || c == SOME, &STAR.to_string());
        let mut paths = self.search().expand(&glob);
        paths.retain(|path| is_code(path));
        self.cannot_follow();
        paths
    }
}

impl Search<'_> {
    /// The files that an absolute glob matches.
    fn expand(&mut self, glob: &str) -> Vec<PathBuf> {
        let mut paths = vec![PathBuf::from("/")];
        // Unlike the shell, `find` does not pass over hidden names.
        let mut is_walked = false;
        for name in glob.split('/').filter(|name| !name.is_empty()) {
            let mut next = Vec::new();
            for path in paths {
                if name.contains(DEEP) {
                    is_walked = true;
                    next.extend(self.directories_under(&path));
                } else if !has_marks(name) {
                    next.push(path.join(name));
                } else if let Some(pattern) = text::pattern(name) {
                    let takes_hidden = is_walked || name.starts_with('.');
                    next.extend(self.entries(&path).into_iter().filter(|entry| {
                        let name = entry.file_name().unwrap_or_default().to_string_lossy();
                        pattern.matches(&name) && (takes_hidden || !name.starts_with('.'))
                    }));
                }
            }
            paths = next;
        }
        paths.retain(|path| self.probe(path));
        paths
    }

    /// A directory and all those below it, bar links and those that are not the project's own work.
    fn directories_under(&mut self, top: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut pending = vec![top.to_owned()];
        while let Some(directory) = pending.pop() {
            for entry in self.entries(&directory) {
                let is_foreign = FOREIGN.iter().any(|name| entry.ends_with(name));
                if !is_foreign && entry.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                    pending.push(entry);
                }
            }
            found.push(directory);
        }
        found
    }

    /// The files in a directory and below it. Of a [broad](Self::is_broad) one, only those in it.
    fn files_under(&mut self, top: &Path) -> Vec<PathBuf> {
        let directories =
            if self.is_broad(top) { vec![top.to_owned()] } else { self.directories_under(top) };
        let mut paths = Vec::new();
        for directory in directories {
            paths.extend(self.entries(&directory).into_iter().filter(|entry| entry.is_file()));
        }
        // An edit in place, such as a new `#!` line, does not change a file's directory.
        for path in paths.iter().filter(|path| path.extension().is_none()) {
            self.watch(path);
        }
        paths
    }

    /// Whether a directory holds a whole project, so that most of what is below it is no hook.
    fn is_broad(&self, directory: &Path) -> bool {
        self.finder.project.starts_with(directory)
            || self.finder.plugin_root() == Some(directory)
            || directory.join(".git").exists()
    }

    /// Whether a path came with the repository, or with a plugin that the project declares.
    fn is_ours(&self, path: &Path) -> bool {
        let finder = self.finder;
        let checkout = || finder.project.ancestors().find(|above| above.join(".git").exists());
        let is_inside = path.starts_with(&finder.project)
            || (finder.is_for_project
                && finder.plugin_root().is_some_and(|root| path.starts_with(root)))
            || checkout().is_some_and(|checkout| path.starts_with(checkout));
        is_inside && !self.is_foreign(path)
    }

    fn is_foreign(&self, path: &Path) -> bool {
        // Claude Code keeps whole checkouts under `worktrees`, and a hook may run in one.
        let inside = path.strip_prefix(self.project()).unwrap_or(Path::new(""));
        inside.iter().any(|part| part != "worktrees" && FOREIGN.iter().any(|name| part == *name))
    }
}

/// The path with plain unknown text wherever it has [a file's contents](Search::file_in).
fn without_file_numbers(path: &str) -> String {
    let mut pieces = path.split(FETCHED);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push(UNKNOWN);
        plain += piece.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    plain
}

fn is_test(path: &Path) -> bool {
    let words =
        path.iter().filter_map(|part| part.to_str()).flat_map(|part| part.split(['.', '_', '-']));
    words.into_iter().any(|word| matches!(word, "spec" | "test" | "tests"))
}
