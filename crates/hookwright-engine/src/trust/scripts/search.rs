//! One search for scripts: what it has found, and its looks at the file system.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use hookwright_base::files;
use hookwright_code::budget::Budget;
use hookwright_code::eval::{self, Invocation, Observer};
use hookwright_code::shell::Span;
use hookwright_code::text::{FETCHED, UNKNOWN, has_marks};

use super::imports::Unread;
use super::nearby::Cover;
use super::visit::Visit;
use super::{Finder, Found, Language, Reach, Script};
use crate::limits;

const MAX_SCRIPTS: usize = 2_000;
const MAX_BYTES: usize = 4 * limits::FILE_BYTES;
/// How many files and directory entries may be looked at.
const MAX_LOOKS: usize = 200_000;
/// How much of a file is looked at to tell a compiled program.
const HEAD_BYTES: u64 = 512;

/// A shell that collects the scripts which it would run.
pub(super) type Shell<'a> = eval::Shell<'a, Search<'a>>;

/// All that a search has learnt so far. Another search may take a copy as its start.
#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    pub found: Found,
    /// The index of each script in `found`.
    pub indexes: HashMap<PathBuf, usize>,
    /// The scripts whose imports are still to be read. They wait here so that chains need no stack.
    pub unread: Vec<Unread>,
    /// The directories whose code is to be added, because something could not be followed.
    pub covers: Vec<Cover>,
    /// Each task that has been followed, as its file and its name.
    pub tasks: HashSet<(PathBuf, String)>,
    /// Each run of a shell script that has been followed, as a hash of all that it depends on.
    pub runs: HashSet<u64>,
    /// The files whose contents the shell has asked for. See [`Search::file_in`].
    printed: Vec<String>,
    bytes: usize,
    looks: usize,
}

pub(super) struct Search<'a> {
    pub finder: &'a Finder,
    pub findings: Findings,
    /// The shell scripts being followed, the innermost last.
    pub running: Vec<PathBuf>,
    /// The scripts that were started as programs on the way to the current command.
    pub programs: Vec<PathBuf>,
    /// The arguments that the command gives its scripts, as paths.
    pub given: Vec<PathBuf>,
    /// Whether the current code may never run, so that what it leaves unknown does not count.
    pub is_doubtful: bool,
    /// Whether the current command is PowerShell's.
    pub is_in_powershell: bool,
    /// The current statement: a text, and its place in that.
    pub statement: (Rc<str>, Span),
    /// What each `<(…)` prints.
    pipes: HashMap<String, String>,
    budget: &'a Budget,
    environment: &'a HashMap<String, String>,
}

impl<'a> Search<'a> {
    pub fn new(
        finder: &'a Finder,
        environment: &'a HashMap<String, String>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            finder,
            findings: Findings::default(),
            running: Vec::new(),
            programs: Vec::new(),
            given: Vec::new(),
            is_doubtful: false,
            is_in_powershell: false,
            statement: (Rc::default(), 0..0),
            pipes: HashMap::new(),
            budget,
            environment,
        }
    }

    pub fn project(&self) -> &'a Path {
        &self.finder.project
    }

    /// Counts the reading of some bytes of code, and says whether that may still be done.
    pub fn spend(&self, bytes: usize) -> bool {
        self.budget.spend(bytes)
    }

    /// Counts some looks at the file system, and says whether they may still be taken.
    fn may_look(&mut self, count: usize) -> bool {
        self.findings.looks += count;
        let is_allowed = self.findings.looks <= MAX_LOOKS;
        self.findings.found.is_cut_short |= !is_allowed;
        is_allowed
    }

    /// Has a change at `path` make the result out of date. Says whether a regular file is there.
    pub fn watch(&mut self, path: &Path) -> bool {
        self.findings.found.watch.add(path).is_some_and(|metadata| metadata.is_file())
    }

    /// Whether a file is at `path`. Its directory is watched, which covers all its absent neighbours.
    pub fn probe(&mut self, path: &Path) -> bool {
        if !self.may_look(1) {
            return false;
        }
        if let Some(nearest) = path.ancestors().skip(1).find(|directory| directory.is_dir()) {
            self.watch(nearest);
        }
        // A link's target can change while its directory does not.
        if path.is_symlink() {
            self.watch(path);
        }
        path.is_file()
    }

    /// The first of these paths at which there is a file.
    pub fn first_file(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        paths.into_iter().find(|path| self.probe(path))
    }

    /// The entries of a directory, which is watched.
    pub fn entries(&mut self, directory: &Path) -> Vec<PathBuf> {
        if !self.may_look(1) {
            return Vec::new();
        }
        self.watch(directory);
        let entries = files::sorted_entries(directory);
        self.may_look(entries.len());
        entries
    }

    /// A real path, by way of the project's own name if it is in there.
    pub fn as_named(&self, real: PathBuf) -> PathBuf {
        match real.strip_prefix(files::real_path(self.project())) {
            Ok(inside) => self.project().join(inside).components().collect(),
            Err(_) => real,
        }
    }

    /// `path` without `.` and `..`, where a `..` after a link leads where the system takes it.
    pub fn tidy(&self, path: &Path) -> PathBuf {
        let by_name = files::absolute(Path::new("/"), path);
        if path.components().any(|part| part == Component::ParentDir)
            && let Some(name) = path.file_name()
            && let Some(Ok(real)) = path.parent().map(Path::canonicalize)
            && files::real_path(&by_name.with_file_name("")) != real
        {
            return self.as_named(real).join(name);
        }
        by_name
    }

    /// Adds a new script with its contents and language, and returns its index. At a limit it is
    /// left out.
    pub fn load(&mut self, mut script: Script, language: Option<Language>) -> Option<usize> {
        let index = self.findings.found.scripts.len();
        if index >= MAX_SCRIPTS || self.findings.bytes > MAX_BYTES {
            self.findings.found.is_cut_short = true;
            return None;
        }
        if self.finder.reach > Reach::Command {
            script.bytes = self.read(&script.path);
        }
        // A shell runs a text file without `#!` itself.
        let plain = if script.bytes.is_some() { Language::Shell } else { Language::Other };
        script.language = language
            .or_else(|| Language::of_first_line(&script.text()?))
            .or_else(|| Language::of_extension(&script.path))
            .unwrap_or(plain);
        self.findings.indexes.insert(script.path.clone(), index);
        self.findings.found.scripts.push(script);
        Some(index)
    }

    fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        let (file, _) = files::open_regular(path).ok()?;
        let mut head = Vec::new();
        (&file).take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        if !head.starts_with(b"#!") && head.contains(&0) {
            return None;
        }
        let bytes = files::read_up_to(head.chain(file), limits::FILE_BYTES);
        self.findings.bytes += bytes.as_ref().map_or(limits::FILE_BYTES, Vec::len);
        self.findings.found.is_cut_short |= bytes.is_err();
        bytes.ok()
    }

    /// The file whose contents this text is, if it is all of one.
    ///
    /// A file that a script prints is not read, as it is mostly data. The shell gets unknown text
    /// with the file's number, which shows that the file is code if that text is ever run.
    pub fn file_in(&self, text: &str) -> Option<String> {
        let number: usize = text.trim().strip_prefix(FETCHED)?.parse().ok()?;
        self.findings.printed.get(number).cloned()
    }
}

impl<'a> Observer<'a> for Search<'a> {
    const SURVEYS: bool = true;

    fn budget(&self) -> &'a Budget {
        self.budget
    }

    fn environment(&self) -> &'a HashMap<String, String> {
        self.environment
    }

    fn home(&self) -> &'a str {
        self.environment.get("HOME").map_or("/", String::as_str)
    }

    fn run_program(shell: &mut Shell<'a>, invocation: Invocation<'_>) {
        Visit::new(shell, invocation.cwd).program(invocation.name, invocation.arguments);
    }

    fn source(shell: &mut Shell<'a>, file: &str, arguments: &[String], cwd: &str) {
        Visit::new(shell, cwd).source(file, arguments);
    }

    fn contents(&mut self, path: &str) -> String {
        if path.starts_with("/dev/") {
            return self.pipes.get(path).cloned().unwrap_or_else(|| UNKNOWN.into());
        }
        self.findings.printed.push(path.to_owned());
        format!("{FETCHED}{}\n", self.findings.printed.len() - 1)
    }

    fn store(&mut self, path: &str, _cwd: &str, text: &str, _appends: bool) {
        if path.starts_with("/dev/fd/") {
            self.pipes.insert(path.to_owned(), text.to_owned());
        }
    }

    fn real_path(&mut self, path: &str) -> String {
        if has_marks(path) || !self.may_look(1) {
            return path.to_owned();
        }
        self.as_named(files::real_path(Path::new(path))).to_string_lossy().into_owned()
    }

    fn within_statement(
        shell: &mut Shell<'a>,
        source: &Rc<str>,
        span: &Span,
        follow: impl FnOnce(&mut Shell<'a>),
    ) {
        let outer =
            std::mem::replace(&mut shell.observer.statement, (source.clone(), span.clone()));
        follow(shell);
        shell.observer.statement = outer;
    }

    /// A script may define `node` on one branch, or as a wrapper, and start the real one on another.
    fn watches_program(&self, name: &str) -> bool {
        hookwright_code::launcher::Launcher::named(name).is_some_and(|row| row.language().is_some())
    }
}
