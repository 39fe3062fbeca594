//! What Python, JavaScript and other scripts import, and what they start.

use std::mem;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_code::script::{Loads, Start, Started, loads};
use hookwright_code::text::{UNKNOWN, has_marks, is_mark, is_unknown, join};

use super::search::Shell;
use super::visit::{Run, Visit};
use super::{Language, Reach, Usage};

const JAVASCRIPT_EXTENSIONS: [&str; 8] = ["js", "ts", "mjs", "cjs", "mts", "cts", "jsx", "tsx"];
/// How many changes of `sys.path` in one script are guessed at.
const PATH_CHANGES: usize = 8;
/// From how many directories at or above the script each is guessed at.
const LEVELS: usize = 4;
/// Python's `sys.path` is kept as a shell variable, so that it ends with its process. No script can
/// assign to this name.
const SEARCH_PATH: &str = "sys.path";

/// A script whose loads are still to be read, and the surroundings in which it runs.
#[derive(Clone, Debug)]
pub(super) struct Unread {
    index: usize,
    cwd: String,
    /// Where Python looks for modules.
    roots: Vec<PathBuf>,
    programs: Vec<PathBuf>,
    is_doubtful: bool,
}

/// Reads the loads of every script that is waiting, and of those that they lead to.
pub(super) fn read_all(shell: &mut Shell<'_>) {
    while let Some(unread) = shell.observer.findings.unread.pop() {
        let search = &mut shell.observer;
        let script = &search.findings.found.scripts[unread.index];
        let language = script.language;
        let file = script.path.to_string_lossy().into_owned();
        // Both languages look for modules beside the target of a link.
        let real = search.as_named(files::real_path(&script.path));
        let loads = search.finder.memory.loads(script, &real);
        search.programs = unread.programs;
        search.is_doubtful = unread.is_doubtful;
        shell.in_file(&file, |shell| {
            let directory = real.parent().unwrap_or(&real);
            Visit::new(shell, &unread.cwd).follow_loads(&loads, language, directory, unread.roots);
        });
    }
    shell.observer.programs.clear();
    shell.observer.is_doubtful = false;
}

impl Visit<'_, '_> {
    pub fn read_later(&mut self, index: usize, usage: &Usage) {
        let script = &self.shell.observer.findings.found.scripts[index];
        if script.language == Language::Awk {
            return;
        }
        let mut programs = self.shell.observer.programs.clone();
        let roots = if *usage == Usage::Imported {
            self.listed_directories(SEARCH_PATH)
        } else {
            programs.push(script.path.clone());
            let real = self.shell.observer.as_named(files::real_path(&script.path));
            self.python_roots(real.parent().unwrap_or(&real))
        };
        let is_doubtful = self.is_doubtful();
        let unread = Unread { index, cwd: self.cwd.to_owned(), roots, programs, is_doubtful };
        self.search().findings.unread.push(unread);
    }

    /// Follows what code on a command line loads.
    pub fn inline_imports(&mut self, code: &str, language: Language) {
        if matches!(language, Language::Python | Language::JavaScript)
            && self.search().spend(code.len())
        {
            let directory = self.directory();
            let loads = loads(code, language, &directory.join("-").to_string_lossy());
            self.follow_loads(&loads, language, &directory, self.python_roots(&directory));
        }
    }

    /// Follows the loads of code in `directory`. `roots` are where Python looks for modules.
    fn follow_loads(
        &mut self,
        loads: &Loads,
        language: Language,
        directory: &Path,
        mut roots: Vec<PathBuf>,
    ) {
        let mut added = Vec::new();
        for path in &loads.search_paths {
            added.extend(self.search_directories(path));
        }
        // The guesses are for this script alone, and what it surely adds is for its imports too.
        let mut tried = roots.clone();
        tried.push(directory.to_owned());
        tried.extend(guessed_roots(&loads.path_changes, directory));
        tried.extend(added.iter().cloned());
        tried.dedup();
        added.retain(|root| !roots.contains(root));
        roots.extend(added);
        self.with_roots(&roots, |visit| {
            for module in &loads.modules {
                visit.module(module, language, directory, &tried);
            }
            if visit.search().finder.reach == Reach::Everything {
                for start in &loads.starts {
                    visit.start(start, language, directory, &tried);
                }
            }
        });
    }

    /// The directories that an entry of `sys.path` may stand for.
    fn search_directories(&mut self, path: &str) -> Vec<PathBuf> {
        if !has_marks(path) {
            return vec![files::absolute(&self.directory(), path)];
        }
        let Some(rest) = path.strip_prefix(is_unknown).filter(|rest| !has_marks(rest)) else {
            return Vec::new();
        };
        let bases = self.likely_directories();
        bases.iter().map(|base| files::absolute(base, rest.trim_start_matches('/'))).collect()
    }

    fn start(&mut self, start: &Start, language: Language, directory: &Path, roots: &[PathBuf]) {
        let statement = (start.written.as_str().into(), 0..start.written.len());
        let outer = mem::replace(&mut self.search().statement, statement);
        let cwd = self.cwd;
        match &start.started {
            Started::Command(words) => self.shell.isolated(|shell| shell.run_program(words, cwd)),
            Started::Line(line) => self.shell.child_script(line, &[], cwd),
            Started::Module(name) => self.module(name, language, directory, roots),
            Started::File(path) => self.add(path, &Run::of(Usage::Imported, language)),
        }
        self.search().statement = outer;
    }

    fn module(&mut self, name: &str, language: Language, directory: &Path, roots: &[PathBuf]) {
        if language == Language::JavaScript {
            return self.javascript_module(name, directory);
        }
        // One leading dot is the script's own package, and each further one goes up.
        let absolute = name.trim_start_matches('.');
        match (name.len() - absolute.len()).checked_sub(1) {
            Some(levels) => {
                self.python_module(
                    absolute,
                    directory.ancestors().nth(levels).unwrap_or(directory),
                );
            }
            None => {
                for root in roots {
                    self.python_module(name, root);
                }
            }
        }
    }

    /// Follows `python -m NAME` in a directory.
    pub fn python_main(&mut self, name: &str, directory: &Path) {
        let mut roots = self.python_roots(directory);
        // A project that is installed in its own environment is most often found there.
        roots.push(directory.join("src"));
        self.with_roots(&roots, |visit| {
            for root in &roots {
                visit.python_module(&format!("{name}.__main__"), root);
            }
        });
    }

    /// Where a new Python looks for modules, if its main script is in `directory`.
    fn python_roots(&self, directory: &Path) -> Vec<PathBuf> {
        let mut roots = vec![directory.to_owned()];
        roots.extend(self.listed_directories("PYTHONPATH"));
        roots
    }

    fn with_roots(&mut self, roots: &[PathBuf], follow: impl FnOnce(&mut Visit<'_, '_>)) {
        let listed: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
        let cwd = self.cwd;
        self.shell.isolated(|shell| {
            shell.variables.set_exported(SEARCH_PATH, &listed.join(":"));
            follow(&mut Visit::new(shell, cwd));
        });
    }

    /// Adds a module and each package on the way to it.
    fn python_module(&mut self, name: &str, root: &Path) {
        let run = Run::of(Usage::Imported, Language::Python);
        let mut path = root.to_owned();
        for part in name.split('.') {
            if has_marks(part) {
                // With no package named, each root would be covered, and those may be anywhere.
                if path == root {
                    return self.cannot_follow();
                }
                return self.add(&format!("{}/{UNKNOWN}.py", path.display()), &run);
            }
            if !is_identifier(part) {
                continue;
            }
            path.push(part);
            self.add_first([path.join("__init__.py"), path.with_extension("py")], &run);
            if !path.is_dir() {
                break;
            }
        }
    }

    /// Adds the module that a path names. Packages are left out, and so is JSON, which is data.
    pub fn javascript_module(&mut self, name: &str, directory: &Path) {
        let name = name.trim_start_matches("file://");
        let run = Run::of(Usage::Imported, Language::JavaScript);
        // No package has such a name. It is an alias for the root of the sources.
        if let Some(rest) =
            name.strip_prefix(['@', '~', '#']).and_then(|rest| rest.strip_prefix('/'))
        {
            let roots = directory
                .ancestors()
                .take_while(|above| above.starts_with(self.shell.observer.project()));
            let paths: Vec<_> =
                roots.flat_map(|root| [root.join("src").join(rest), root.join(rest)]).collect();
            self.add_first(paths.iter().flat_map(|path| javascript_files(path)), &run);
            return;
        }
        let is_path = name.starts_with(|c| c == '/' || is_mark(c))
            || matches!(name.split('/').next(), Some("." | ".."));
        if !is_path || name.ends_with(".json") {
            return;
        }
        if !has_marks(name) {
            let path = files::absolute(directory, name);
            self.add_first(javascript_files(&path), &run);
            if let Some(main) = self.main_module(&path) {
                self.add_first(javascript_files(&main), &run);
            }
            return;
        }
        let path = join(&directory.to_string_lossy(), name);
        for file in javascript_files(Path::new(&path)) {
            self.add(&file.to_string_lossy(), &run);
        }
    }
}

/// The files that a module's path may stand for. In TypeScript, `a.js` also names `a.ts`.
pub(super) fn javascript_files(path: &Path) -> Vec<PathBuf> {
    let is_script = Language::of_extension(path) == Some(Language::JavaScript);
    let stem = if is_script { path.with_extension("") } else { path.to_owned() };
    let mut files = vec![path.to_owned()];
    for base in [stem, path.join("index")] {
        files.extend(JAVASCRIPT_EXTENSIONS.map(|extension| base.with_added_extension(extension)));
    }
    files
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Where a script that extends `sys.path` is likely to look, however it builds the path: in the
/// directories just above its own, and in those that the statement names under any of them.
fn guessed_roots(changes: &[Vec<String>], directory: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for strings in changes.iter().take(PATH_CHANGES) {
        let named = PathBuf::from_iter(strings);
        // As in `HERE + "/lib"`.
        let appended = named.strip_prefix("/").unwrap_or(&named);
        for above in directory.ancestors().take(LEVELS) {
            roots
                .extend([&named, appended, Path::new("")].map(|path| files::absolute(above, path)));
        }
    }
    roots.sort();
    roots
}
