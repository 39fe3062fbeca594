//! Whether a program that is not known runs a file that it is given.
//!
//! Interpreters have any name, so the file decides, unless the command says that it is only data.

use std::io::Read;
use std::path::Path;

use hookwright_base::{files, sys};
use hookwright_code::launcher::Launcher;
use hookwright_code::text::has_marks;

use super::visit::{Run, Visit};
use super::{Language, Reach, Usage};

/// The extensions of files that are there to be run, whichever program is given them.
#[rustfmt::skip]
const SCRIPTS: &[&str] = &[
    "bb", "clj", "cljc", "cljs", "csx", "dll", "el", "escript", "exs", "fnl", "fsx", "groovy",
    "janet", "jar", "jl", "kts", "lisp", "lua", "nims", "nu", "ps1", "r", "raku", "rkt", "sc",
    "scm", "tcl", "wasm", "xsh",
];
/// With those that [`Language`] knows, the extensions of code that is more often worked on than run.
#[rustfmt::skip]
const SOURCES: &[&str] = &[
    "cr", "cs", "d", "dart", "erl", "ex", "go", "hs", "java", "kt", "ml", "nim", "rs", "scala",
    "swift", "v", "zig",
];
/// The extensions of other code, which no unknown program is taken to run.
#[rustfmt::skip]
const OTHER_CODE: &[&str] = &[
    "applescript", "awk", "bat", "cmd", "exe", "fish", "jq", "ksh", "pm", "psm1", "scpt", "sed",
];
/// Programs that take files as data, and the option after which an interpreter does.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "[", "[[", "-e", "ack", "ag", "b2sum", "basename", "bat", "biome", "black", "cat", "chmod",
    "chown", "cksum", "cloc", "cmp", "cp", "curl", "cut", "detekt", "diff", "dirname", "dprint",
    "du", "echo", "egrep", "fgrep", "file", "flake8", "git", "grep", "gzip", "head", "install",
    "isort", "jar", "less", "ln", "ls", "md5sum", "mv", "mypy", "nl", "prettier", "printf",
    "pyright", "readlink", "realpath", "rg", "rm", "rsync", "rubocop", "ruff", "scp", "selene",
    "semgrep", "sha1sum", "sha256sum", "sha512sum", "shasum", "sort", "stat", "tail", "tar", "tee",
    "test", "touch", "tsc", "uniq", "unzip", "wc", "yapf", "zip", "zprint",
];
/// A program or a subcommand that has one of these in its name takes files as data too.
#[rustfmt::skip]
const CHORES: &[&str] = &[
    "analy", "check", "fix", "fmt", "format", "get-", "lint", "spell", "styl", "test-", "tidy",
    "-content", "-item",
];

impl Visit<'_, '_> {
    /// Adds the file of code that `name` is given first, if it plainly runs it. Later ones are data.
    /// Says whether there is one.
    pub fn stranger(&mut self, name: &str, arguments: &[String]) -> bool {
        if takes_data(name) || Language::of_extension(Path::new(name)).is_some() {
            return false;
        }
        let mut previous = "";
        for word in arguments.iter().take_while(|word| *word != "--" && !takes_data(word)) {
            let path = self.directory().join(word);
            let extension = extension(&path);
            let language = Language::of_extension(&path);
            let is_source = language.is_some() || SOURCES.contains(&&*extension);
            let is_meant = name == extension || previous == "run" || self.is_among_hooks(&path);
            let is_run =
                SCRIPTS.contains(&&*extension) || (is_meant && (is_source || has_shebang(&path)));
            if is_run && !has_marks(word) && self.search().probe(&path) {
                let usage = Usage::Interpreted(name.into());
                self.add(word, &Run::of(usage, language.unwrap_or(Language::Other)));
                // After Java's class path, the main file is still to come.
                if !matches!(previous, "-cp" | "-classpath" | "--class-path") {
                    return true;
                }
            }
            previous = word;
        }
        false
    }

    fn is_among_hooks(&self, path: &Path) -> bool {
        let plugins = self.shell.observer.finder.plugin_root().map(|root| root.join("hooks"));
        path.ancestors()
            .any(|above| above.ends_with(".claude/hooks") || Some(above) == plugins.as_deref())
    }

    /// Follows a command that is among the arguments of a program, as in `docker run IMAGE sh FILE`.
    pub fn inner_command(&mut self, name: &str, arguments: &[String]) {
        if self.search().finder.reach < Reach::Everything || takes_data(name) {
            return;
        }
        let directory = self.directory();
        let starts_command = |word: &String| {
            let is_shell_script = Language::of_extension(Path::new(word)) == Some(Language::Shell);
            Launcher::named(word).is_some_and(|launcher| launcher.language().is_some())
                || (is_shell_script && sys::file::is_executable(&directory.join(word)))
        };
        let Some(start) =
            arguments.iter().take_while(|word| !takes_data(word)).position(starts_command)
        else {
            return;
        };
        // The word may as well be a name to look for, as in `pgrep node`.
        self.doubtfully(|visit| {
            let cwd = visit.cwd;
            visit.shell.capture(|shell| shell.run_program(&arguments[start..], cwd));
        });
    }
}

/// Whether a file is code, as opposed to a log, a cache, settings or other data.
pub(super) fn is_code(path: &Path) -> bool {
    let extension = extension(path);
    Language::of_extension(path).is_some()
        || [SCRIPTS, SOURCES, OTHER_CODE].iter().any(|known| known.contains(&&*extension))
        || has_shebang(path)
        || (extension.is_empty() && sys::file::is_executable(path))
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a program's name, a subcommand or an option says that the files after it are data.
fn takes_data(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_name = !word.contains(['/', '.', '=']);
    is_name && (READERS.contains(&&*word) || CHORES.iter().any(|chore| word.contains(chore)))
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    files::open_regular(path).and_then(|(mut file, _)| file.read_exact(&mut start)).is_ok()
        && start == *b"#!"
}
