//! One search: what it has found, where it is, and the bounds on its work.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::scope::{Scope, UNKNOWN};
use super::{Found, Language, Script, Usage};
use crate::limits;
use hookwright_base::files;

const MAX_SCRIPTS: usize = 2_000;
const MAX_BYTES: usize = 4 * limits::FILE_BYTES;
const MAX_STEPS: usize = 200_000;
const MAX_DEPTH: usize = 100;
/// How many bytes may be copied or parsed for the cost of a step.
const STEP_BYTES: usize = 256;
/// After how many calls that led to nothing new a shell script is no longer followed. Each call of
/// a launcher leads to another script, and none of a logger's hundreds does.
const MAX_CALLS: usize = 8;
/// How much of a file is looked at to tell a compiled program.
const HEAD_BYTES: u64 = 512;

/// How far a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// It reads no script and walks no tree of directories.
    Command,
    Everything,
}

/// What a run of a shell script depends on: who calls it, where, and with what arguments.
type Call = (Option<PathBuf>, PathBuf, Rc<[String]>);

pub(super) struct Search<'a> {
    pub project: &'a Path,
    pub reach: Reach,
    found: Found,
    /// The index of each script that was found, and the calls of it that led to nothing new.
    seen: HashMap<PathBuf, (usize, Vec<Call>)>,
    tasks: HashSet<PathBuf>,
    /// The Python and JavaScript whose imports are still to be read, so that chains need no stack.
    unread: Vec<(usize, Scope)>,
    bytes: usize,
    steps: usize,
    depth: usize,
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Path, reach: Reach) -> Self {
        let (found, seen, tasks, unread) = Default::default();
        Self { project, reach, found, seen, tasks, unread, bytes: 0, steps: 0, depth: 0 }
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

    /// Counts the handling of some bytes towards the bound on steps.
    pub fn charge(&mut self, bytes: usize) {
        self.steps += bytes / STEP_BYTES;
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
        self.tasks.insert(file.join(task))
    }

    /// The entries of a directory, which is watched.
    pub fn entries(&mut self, directory: &Path) -> Vec<PathBuf> {
        self.watch(directory);
        let entries = files::sorted_entries(directory);
        self.charge(entries.iter().map(|entry| entry.as_os_str().len()).sum());
        entries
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
        let Some(written) = self.guess(written.as_ref(), scope) else { return };
        let joined = scope.cwd.join(&written);
        let exists = self.found.watch.add(&joined).is_some_and(|it| it.is_file());
        let path = self.tidy(&joined);
        if path.starts_with("/dev") && !exists {
            return;
        }
        let is_sourced = usage == Usage::Sourced;
        if !self.seen.contains_key(&path) {
            let script = Script {
                path: path.clone(),
                usage,
                language: Language::Other,
                named_in: scope.file.clone(),
                is_relative: written.is_relative() && scope.is_adrift,
                exists,
                bytes: None,
            };
            self.load(script, language);
        }
        let Some(index) = self.call(&path, scope) else { return };
        let script = &self.found.scripts[index];
        let mut inner = Scope { file: Some(path.clone()), ..scope.clone() };
        if script.language != Language::Shell {
            return self.unread.push((index, inner));
        }
        let text = script.text().unwrap_or_default().into_owned();
        if !is_sourced {
            inner.set("0", path.to_string_lossy());
        }
        let known = self.found.scripts.len();
        self.shell_text(&text, &mut inner);
        if self.found.scripts.len() > known
            && let Some((_, calls)) = self.seen.get_mut(&path)
        {
            calls.pop();
        }
        if is_sourced {
            *scope = Scope { file: scope.file.take(), ..inner };
        }
    }

    /// Adds a script with its contents and language, unless a bound has been reached.
    fn load(&mut self, mut script: Script, language: Option<Language>) {
        if self.found.scripts.len() >= MAX_SCRIPTS || self.bytes > MAX_BYTES {
            self.found.is_cut_short = true;
            return;
        }
        if self.reach == Reach::Everything {
            script.bytes = self.read(&script.path);
        }
        // A shell runs a text file without `#!` itself.
        let plain = if script.bytes.is_some() { Language::Shell } else { Language::Other };
        script.language = (language.or_else(|| Language::of_first_line(&script.text()?)))
            .or_else(|| Language::of_extension(&script.path))
            .unwrap_or(plain);
        self.seen.insert(script.path.clone(), (self.found.scripts.len(), Vec::new()));
        self.found.scripts.push(script);
    }

    /// Notes a call of a script, and gives the script's index if that call may lead to more.
    fn call(&mut self, path: &Path, scope: &Scope) -> Option<usize> {
        let (index, calls) = self.seen.get_mut(path)?;
        let script = self.found.scripts.get(*index).filter(|script| script.bytes.is_some())?;
        let most = if script.language == Language::Shell { MAX_CALLS } else { 1 };
        let call = (scope.file.clone(), scope.cwd.clone(), scope.arguments.clone());
        if calls.len() == most || calls.contains(&call) {
            return None;
        }
        calls.push(call);
        // What an installed package loads is its own affair, and may be thousands of files.
        files::real_path(path).iter().all(|part| part != "node_modules").then_some(*index)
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
        (&file).take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        if !head.starts_with(b"#!") && head.contains(&0) {
            return None;
        }
        let bytes = files::read_up_to(head.chain(file), limits::FILE_BYTES);
        self.bytes += bytes.as_ref().map_or(limits::FILE_BYTES, Vec::len);
        self.found.is_cut_short |= bytes.is_err();
        bytes.ok()
    }
}
