//! Adding a script to a search, and following it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_base::text::BOM;
use hookwright_code::eval::Observer;
use hookwright_code::text::{UNKNOWN, has_marks, is_mark, join};

use super::memory::Start;
use super::search::{Search, Shell};
use super::{Language, Script, Usage};

/// The search at one command.
pub(super) struct Visit<'s, 'a> {
    pub shell: &'s mut Shell<'a>,
    /// The command's directory, which may be partly unknown.
    pub cwd: &'s str,
}

/// How a file is run.
#[derive(Clone)]
pub(super) struct Run<'r> {
    pub usage: Usage,
    /// Its language, if the command tells that.
    pub language: Option<Language>,
    pub arguments: &'r [String],
}

impl Run<'_> {
    /// A file that gets no arguments.
    pub fn of(usage: Usage, language: Language) -> Self {
        Self { usage, language: Some(language), arguments: &[] }
    }
}

impl<'s, 'a> Visit<'s, 'a> {
    pub fn new(shell: &'s mut Shell<'a>, cwd: &'s str) -> Self {
        Self { shell, cwd }
    }

    pub fn search(&mut self) -> &mut Search<'a> {
        &mut self.shell.observer
    }

    /// The current directory, as far down as it is known.
    ///
    /// One that is not known at all is most often the one that the command started in, found in
    /// another way.
    pub fn directory(&self) -> PathBuf {
        match self.cwd.find(is_mark).map(|mark| self.cwd[..mark].rsplit_once('/')) {
            None => self.cwd.into(),
            Some(Some((known, _))) if !known.is_empty() => known.into(),
            Some(_) => self.shell.observer.finder.cwd.clone(),
        }
    }

    /// Follows `source FILE ARGUMENTS`.
    pub fn source(&mut self, file: &str, arguments: &[String]) {
        let run = Run { usage: Usage::Sourced, language: Some(Language::Shell), arguments };
        if !is_pipe(file) {
            return self.add(file, &run);
        }
        let text = self.shell.contents(file, self.cwd);
        match self.search().file_in(&text) {
            Some(file) => self.add(&file, &run),
            None => self.shell.source(&text, arguments),
        }
    }

    /// Adds each script that a path may stand for, and follows it.
    pub fn add(&mut self, written: &str, run: &Run<'_>) {
        // A word with a line break in it is text, or several paths run together.
        if written.is_empty() || written.contains('\n') {
            return;
        }
        let is_known = !has_marks(written)
            && (written.starts_with('/') || !has_marks(self.cwd) || {
                let path = self.directory().join(written);
                self.search().probe(&path)
            });
        if is_known {
            return self.add_path(Path::new(written), run);
        }
        for path in self.candidates(&join(self.cwd, written)) {
            self.add_path(&path, run);
        }
    }

    /// Adds the first of some paths at which there is a file, and says whether there was one.
    pub fn add_first(&mut self, paths: impl IntoIterator<Item = PathBuf>, run: &Run<'_>) -> bool {
        let Some(path) = self.search().first_file(paths) else { return false };
        self.add_path(&path, run);
        true
    }

    /// Adds the script at a known path, and follows it.
    pub fn add_path(&mut self, written: &Path, run: &Run<'_>) {
        let Some((index, is_new)) = self.record(written, run) else { return };
        let script = &self.shell.observer.findings.found.scripts[index];
        if script.bytes.is_none() || script.usage == Usage::Tasks || is_in_package(&script.path) {
            return;
        }
        let language = script.language;
        if matches!(run.usage, Usage::Executed | Usage::Interpreted(_)) {
            self.preloads_of_environment(language);
            if self.search().programs.is_empty() {
                let directory = self.directory();
                self.search().given.extend(run.arguments.iter().map(|word| directory.join(word)));
            }
        }
        match language {
            Language::Shell | Language::PowerShell => self.follow_shell_script(index, run),
            _ if is_new => self.read_later(index, &run.usage),
            _ => {}
        }
    }

    /// Adds the script at a known path without following it. Gives its index and whether it is new.
    pub fn record(&mut self, written: &Path, run: &Run<'_>) -> Option<(usize, bool)> {
        let joined = self.directory().join(written);
        let path = self.search().tidy(&joined);
        let exists = self.search().watch(&joined);
        if let Some(index) = self.search().findings.indexes.get(&path) {
            return Some((*index, false));
        }
        // A missing file is worth telling of only if the hook surely needs it.
        let is_guess =
            self.is_doubtful() || run.usage == Usage::Imported || path.starts_with("/dev");
        if is_guess && !exists {
            return None;
        }
        let script = Script {
            path,
            usage: run.usage.clone(),
            language: Language::Other,
            named_in: self.shell.file().map(PathBuf::from),
            is_relative: written.is_relative() && !self.shell.is_anchored(),
            exists,
            bytes: None,
        };
        Some((self.search().load(script, run.language)?, true))
    }

    fn follow_shell_script(&mut self, index: usize, run: &Run<'_>) {
        // The script that a hook starts first is often the same for many hooks.
        let is_first = self.search().findings.found.scripts.len() == 1
            && self.search().findings.runs.is_empty()
            && self.search().findings.unread.is_empty()
            && self.search().findings.covers.is_empty()
            && run.usage != Usage::Sourced
            && !self.shell.is_capturing();
        if !is_first {
            return self.evaluate(index, run);
        }
        let start = Start::of(self);
        let memory = &self.shell.observer.finder.memory;
        if let Some(findings) = memory.recall(&start, run.arguments) {
            // What the command line has looked at so far counts as well.
            let own = mem::replace(&mut self.search().findings, findings);
            return self.search().findings.found.watch.extend(own.found.watch);
        }
        self.evaluate(index, run);
        if !self.shell.observer.is_done() {
            let arguments = self.shell.has_read_arguments().then_some(run.arguments);
            memory.keep(start, arguments, &self.shell.observer.findings);
        }
    }

    fn evaluate(&mut self, index: usize, run: &Run<'_>) {
        let script = &self.shell.observer.findings.found.scripts[index];
        let path = script.path.clone();
        let language = script.language;
        let text = script.text().unwrap_or_default().trim_start_matches(BOM).to_owned();
        let is_sourced = run.usage == Usage::Sourced;
        let is_repeat = if is_sourced {
            self.is_sourced_again(&path, &text)
        } else {
            self.is_run_again(&path, run)
        };
        if is_repeat {
            return;
        }
        let name = path.to_string_lossy().into_owned();
        let programs = self.search().programs.len();
        if !is_sourced {
            self.search().programs.push(path.clone());
        }
        self.search().running.push(path);
        let cwd = self.cwd;
        self.shell.in_file(&name, |shell| {
            if language == Language::PowerShell {
                return Visit::new(shell, cwd).powershell(&text);
            }
            let outer = mem::take(&mut shell.observer.is_in_powershell);
            if is_sourced {
                shell.source(&text, run.arguments);
            } else {
                shell.child_script(
                    &text,
                    &[std::slice::from_ref(&name), run.arguments].concat(),
                    cwd,
                );
            }
            shell.observer.is_in_powershell = outer;
        });
        self.search().running.pop();
        self.search().programs.truncate(programs);
    }

    /// Whether sourcing a file here can teach nothing new.
    fn is_sourced_again(&mut self, path: &Path, text: &str) -> bool {
        if self.search().running.iter().any(|running| running == path) {
            return true;
        }
        // Libraries that source each other return early the second time. Every branch is followed
        // here, so without this they would take exponential time.
        if !text.contains("return") {
            return false;
        }
        // The note is a variable so that it is lost with a subshell, as the library's effects are.
        let note = format!("has sourced {}", path.display());
        let process = self.search().programs.len().to_string();
        if self.shell.variables.get(&note) == Some(&process) {
            return true;
        }
        self.shell.variables.set_exported(&note, &process);
        false
    }

    /// Whether running a script here can teach nothing new.
    fn is_run_again(&mut self, path: &Path, run: &Run<'_>) -> bool {
        // A script may start itself once more, with another subcommand.
        if self.search().running.iter().filter(|running| *running == path).count() > 1 {
            self.shell.print(&format!("{UNKNOWN}\n"));
            return true;
        }
        let mut hasher = DefaultHasher::new();
        (path, self.cwd, run.arguments, &self.shell.stdin).hash(&mut hasher);
        (self.shell.variables.exports(), self.is_doubtful()).hash(&mut hasher);
        let is_new = self.search().findings.runs.insert(hasher.finish());
        !is_new && !self.shell.is_capturing()
    }

    /// Follows PowerShell, in which a backslash in a path is a slash.
    pub fn powershell(&mut self, text: &str) {
        let outer = mem::replace(&mut self.search().is_in_powershell, true);
        self.shell.powershell_script(&text.replace('\\', "/"), self.cwd);
        self.search().is_in_powershell = outer;
    }

    /// Whether the current code may never run.
    pub fn is_doubtful(&self) -> bool {
        self.shell.observer.is_doubtful || self.shell.is_speculating()
    }

    /// Follows code that may never run, or that is understood only roughly.
    pub fn doubtfully(&mut self, follow: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.search().is_doubtful, true);
        follow(self);
        self.search().is_doubtful = outer;
    }
}

/// Whether a path names the input, or the pipe of a `<(…)`.
pub(super) fn is_pipe(path: &str) -> bool {
    path == "/dev/stdin" || path.starts_with("/dev/fd/")
}

/// What an installed package loads is its own affair, and may be thousands of files.
fn is_in_package(path: &Path) -> bool {
    files::real_path(path).iter().any(|part| part == "node_modules")
}
