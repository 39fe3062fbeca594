//! One search: what it has found, where it is, and the bounds on its work.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::{Found, Language, Script, Usage};
use crate::{files, limits};

/// Stands for text that only running the command would tell. No path or argument can hold it.
pub(super) const UNKNOWN: &str = "\0";

const MAX_SCRIPTS: usize = 2_000;
const MAX_BYTES: usize = 4 * limits::FILE_BYTES;
const MAX_STEPS: usize = 200_000;
const MAX_DEPTH: usize = 100;

/// How far a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// It reads no script and walks no tree of directories.
    Command,
    Everything,
}

/// What a shell, or a program that it starts, knows at one point.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub cwd: PathBuf,
    /// Whether `cwd` depends on where the command started.
    pub is_adrift: bool,
    pub variables: Rc<BTreeMap<String, String>>,
    /// The arguments of the script being read.
    pub arguments: Rc<[String]>,
    /// The script being read.
    pub file: Option<PathBuf>,
}

impl Scope {
    pub fn new(cwd: &Path, variables: BTreeMap<String, String>) -> Self {
        let (variables, arguments) = (Rc::new(variables), Rc::default());
        Self { cwd: cwd.to_owned(), is_adrift: true, variables, arguments, file: None }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let argument = || self.arguments.get(name.parse::<usize>().ok()?.checked_sub(1)?);
        self.variables.get(name).or_else(argument).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        Rc::make_mut(&mut self.variables).insert(name.into(), value.into());
    }

    /// Changes directory. One that cannot be told is most often the project's, found another way.
    pub fn enter(&mut self, directory: &str) {
        if !directory.contains(UNKNOWN) {
            self.cwd = files::absolute(&self.cwd, directory);
            self.is_adrift &= !directory.starts_with('/');
        }
    }
}

pub(super) struct Search<'a> {
    pub project: &'a Path,
    pub reach: Reach,
    found: Found,
    seen: HashSet<PathBuf>,
    /// The Python and JavaScript whose imports are still to be read, so that chains need no stack.
    unread: Vec<(usize, Scope)>,
    bytes: usize,
    steps: usize,
    depth: usize,
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Path, reach: Reach) -> Self {
        let (found, seen, unread) = Default::default();
        Self { project, reach, found, seen, unread, bytes: 0, steps: 0, depth: 0 }
    }

    pub fn finish(mut self) -> Found {
        while let Some((index, scope)) = self.unread.pop() {
            let script = &self.found.scripts[index];
            let text = script.text().unwrap_or_default().into_owned();
            let directory = files::real_path(&script.path).with_file_name("");
            let directory = self.as_named(directory);
            self.code(script.language, &text, &directory, &scope);
        }
        self.found
    }

    /// A real path, by way of the project's own name if it is in there.
    pub fn as_named(&self, real: PathBuf) -> PathBuf {
        let inside = real.strip_prefix(files::real_path(self.project));
        inside.map(|inside| self.project.join(inside)).unwrap_or(real)
    }

    /// Does `work` unless a bound has been reached.
    pub fn step<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth >= MAX_DEPTH {
            self.found.is_cut_short = true;
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Follows code that is in `directory`, or is given on a command line there.
    pub fn code(&mut self, language: Language, text: &str, directory: &Path, scope: &Scope) {
        match language {
            Language::Shell => self.shell_text(text, &mut scope.clone()),
            Language::Python => self.python(text, directory, scope),
            Language::JavaScript => self.javascript(text, directory, scope),
            _ => {}
        }
    }

    /// Whether a file is at `path`. Its directory is watched, which covers all its absent neighbours.
    pub fn probe(&mut self, path: &Path) -> bool {
        self.step(|search| {
            let nearest = path.ancestors().skip(1).find(|directory| directory.is_dir());
            nearest.into_iter().for_each(|directory| search.watch(directory));
            if path.is_symlink() {
                search.watch(path);
            }
            path.is_file()
        })
    }

    /// Has a change at `path` make the result out of date.
    pub fn watch(&mut self, path: &Path) {
        self.found.watch.add(path);
    }

    /// Whether this task of a file is met for the first time.
    pub fn is_new_task(&mut self, file: &Path, task: &str) -> bool {
        self.seen.insert(file.join(task))
    }

    /// The entries of a directory, which is watched.
    pub fn entries(&mut self, directory: &Path) -> Vec<PathBuf> {
        self.watch(directory);
        files::sorted_entries(directory)
    }

    /// Adds the first of `candidates` that exists, and says whether there was one.
    pub fn add_first(
        &mut self,
        candidates: impl IntoIterator<Item = PathBuf>,
        usage: Usage,
        language: Language,
        scope: &Scope,
    ) -> bool {
        let found = candidates.into_iter().find(|path| self.probe(path));
        found.map(|path| self.add(path, usage, Some(language), &mut scope.clone())).is_some()
    }

    /// Adds a script and follows it. Only one that is sourced changes `scope`.
    pub fn add(
        &mut self,
        written: impl AsRef<Path>,
        usage: Usage,
        language: Option<Language>,
        scope: &mut Scope,
    ) {
        let written = written.as_ref();
        let Some(written) = &self.guess(written, scope) else { return };
        if self.found.scripts.len() >= MAX_SCRIPTS || self.bytes > MAX_BYTES {
            self.found.is_cut_short = true;
            return;
        }
        let joined = scope.cwd.join(written);
        let exists = self.found.watch.add(&joined).is_some_and(|it| it.is_file());
        let path = self.tidy(&joined);
        if path.starts_with("/dev") && !exists || !self.seen.insert(path.clone()) {
            return;
        }
        let bytes = if self.reach == Reach::Everything { self.read(&path) } else { None };
        let text = bytes.as_deref().map(String::from_utf8_lossy).unwrap_or_default().into_owned();
        // A shell runs a text file without `#!` itself.
        let plain = if bytes.is_some() { Language::Shell } else { Language::Other };
        let language = (language.or_else(|| Language::of_first_line(&text)))
            .or_else(|| Language::of_extension(&path))
            .unwrap_or(plain);
        let is_sourced = usage == Usage::Sourced;
        self.found.scripts.push(Script {
            path: path.clone(),
            usage,
            language,
            named_in: scope.file.clone(),
            is_relative: written.is_relative() && scope.is_adrift,
            exists,
            bytes,
        });
        // What an installed package loads is its own affair, and may be thousands of files.
        if text.is_empty() || files::real_path(&path).iter().any(|part| part == "node_modules") {
            return;
        }
        let mut inner = Scope { file: Some(path.clone()), ..scope.clone() };
        if language != Language::Shell {
            return self.unread.push((self.found.scripts.len() - 1, inner));
        }
        if !is_sourced {
            inner.set("0", path.to_string_lossy());
        }
        self.shell_text(&text, &mut inner);
        if is_sourced {
            *scope = Scope { file: scope.file.take(), ..inner };
        }
    }

    /// The path as written or, for a name under a directory that cannot be told, the file of that
    /// name beside the script or in the project.
    fn guess(&mut self, written: &Path, scope: &Scope) -> Option<PathBuf> {
        let is_known =
            |path: &Path| !path.as_os_str().is_empty() && !path.to_string_lossy().contains(UNKNOWN);
        let Ok(name) = written.strip_prefix(UNKNOWN) else {
            return is_known(written).then(|| written.to_owned());
        };
        let directories = scope.file.iter().filter_map(|file| file.parent()).chain([self.project]);
        let mut candidates = directories.map(|directory| directory.join(name));
        candidates.find(|path| is_known(name) && self.probe(path))
    }

    /// `path` without `.` and `..`, where a `..` after a link leads where the system takes it.
    fn tidy(&self, path: &Path) -> PathBuf {
        let by_name = files::absolute(Path::new("/"), path);
        let climbs = path.components().any(|part| part == Component::ParentDir);
        match (path.parent().filter(|_| climbs).map(Path::canonicalize), path.file_name()) {
            (Some(Ok(real)), Some(name))
                if files::real_path(&by_name.with_file_name("")) != real =>
            {
                self.as_named(real).join(name)
            }
            _ => by_name,
        }
    }

    fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        let (file, _) = files::open_regular(path).ok()?;
        let mut head = Vec::new();
        (&file).take(512).read_to_end(&mut head).ok()?;
        if !head.starts_with(b"#!") && head.contains(&0) {
            return None;
        }
        let bytes = files::read_up_to(head.chain(file), limits::FILE_BYTES);
        self.bytes += bytes.as_ref().map_or(limits::FILE_BYTES, Vec::len);
        self.found.is_cut_short |= bytes.is_err();
        bytes.ok()
    }
}
