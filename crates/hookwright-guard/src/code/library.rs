//! The effects of each language's well-known functions.

use super::{Language, Reader};
use crate::Rule;
use crate::files::{Access, normalize};
use crate::programs::judge_query;
use crate::text::{FETCHED, ITEM, UNKNOWN, join};

/// The owner of a function that is called by its name alone.
const GLOBAL: &str = "global";
/// The owners under which a common word, such as `remove` or `copy`, is about files.
#[rustfmt::skip]
const FILE_MODULES: &[&str] = &[
    "global", "os", "shutil", "io", "codecs", "gzip", "fs", "fse", "fs/promises", "promises", "Bun",
    "Deno", "File", "FileUtils", "Dir", "IO",
];
/// The owners under which a common word, such as `run` or `call`, starts a process.
#[rustfmt::skip]
const PROCESS_MODULES: &[&str] = &[
    "global", "subprocess", "os", "child_process", "cp", "Bun", "Open3", "Kernel", "IO",
];
#[rustfmt::skip]
const DELETES: &[&str] = &[
    "rmtree", "remove_tree", "removedirs", "unlink", "unlinkSync", "rm", "rmSync", "rm_r", "rm_rf",
    "rm_f", "rmdirSync", "removeSync", "remove_dir", "remove_entry", "emptyDirSync", "rimraf",
    "send2trash",
];
#[rustfmt::skip]
const DROPS: &[&str] = &[
    "drop", "dropDatabase", "deleteMany", "delete_many", "drop_all", "flushall",
];
#[rustfmt::skip]
const TERMINATES: &[&str] = &[
    "delete_bucket", "delete_cluster", "delete_db_cluster", "delete_db_instance",
    "delete_namespace", "delete_stack", "delete_table", "terminate_instances",
];
#[rustfmt::skip]
const READS: &[&str] = &[
    "read_text", "read_bytes", "readFile", "readFileSync", "createReadStream", "readTextFile",
    "readTextFileSync", "file_get_contents", "readfile", "readlines", "read_file", "slurp",
];
#[rustfmt::skip]
const OVERWRITES: &[&str] = &[
    "write_text", "write_bytes", "writeFile", "writeFileSync", "createWriteStream", "writeTextFile",
    "writeTextFileSync", "file_put_contents", "write_file", "truncate", "truncateSync",
];
#[rustfmt::skip]
const RUNS: &[&str] = &[
    "system", "popen", "Popen", "execSync", "execFile", "execFileSync", "spawn", "spawnSync",
    "shell_exec", "passthru", "check_call", "check_output", "getoutput", "getstatusoutput", "qx",
];

/// Whether Perl or Ruby code is likely to call this function without parentheses.
pub fn takes_bare_arguments(name: &str) -> bool {
    [
        DELETES,
        OVERWRITES,
        RUNS,
        &[
            "open", "exec", "eval", "read", "write", "delete", "rename", "chdir", "glob", "copy",
            "move",
        ],
    ]
    .iter()
    .any(|names| names.contains(&name))
}

impl Reader<'_, '_, '_> {
    /// Reports the effects of `owner.name(arguments)`, and returns its value.
    pub(super) fn function(
        &mut self,
        owner: &str,
        name: &str,
        value: String,
        arguments: &[String],
    ) -> String {
        // A name on its own may have been imported from anywhere.
        let owner = if owner.is_empty() && value == UNKNOWN.to_string() { GLOBAL } else { owner };
        self.service_function(name, arguments);
        self.output_function(owner, name, arguments);
        let result = self
            .process_function(owner, name, arguments)
            .or_else(|| self.file_function(owner, name, &value, arguments))
            .unwrap_or_else(|| self.result(owner, name, &value, arguments));
        self.options.clear();
        result
    }

    /// Printing, and writing to a file that is open.
    fn output_function(&mut self, owner: &str, name: &str, arguments: &[String]) {
        match (owner, name, &mut self.opened) {
            (GLOBAL, "print" | "puts" | "say", _)
            | ("console", "log", _)
            | ("stdout", "write", _) => self.call.print_line(&arguments.join(" ")),
            (_, "write", Some((file, appends))) => self.call.shell.observer.store(
                file,
                &self.call.cwd,
                &arguments.concat(),
                std::mem::replace(appends, true),
            ),
            _ => {}
        }
    }

    fn service_function(&mut self, name: &str, arguments: &[String]) {
        let first = arguments.first().map_or("", String::as_str);
        let removes_all =
            name == "remove" && arguments == [""] && self.language == Language::JavaScript;
        if matches!(name, "execute" | "executescript" | "query") {
            judge_query(self.call, &first.replace(FETCHED, ""));
        } else if removes_all
            || name == "drop_database"
            || (first.is_empty() && DROPS.contains(&name))
        {
            self.call.object(Rule::Database, "would drop a database or all of a collection");
        } else if TERMINATES.contains(&name) {
            self.call.object(Rule::Infrastructure, "would destroy cloud resources");
        }
    }

    /// Follows a function that runs code or a command, if this is one, and returns its value.
    fn process_function(
        &mut self,
        owner: &str,
        name: &str,
        arguments: &[String],
    ) -> Option<String> {
        let (first, others) = arguments.split_first()?;
        Some(match name {
            "eval" | "Function" => self.program(first),
            "exec" if self.language == Language::Python => self.program(first),
            "execute" if owner == "os" => self.shell(first),
            "execv" | "execvp" => self.process(others),
            "run" | "call" | "exec" if PROCESS_MODULES.contains(&owner) => self.process(arguments),
            _ if RUNS.contains(&name) => self.process(arguments),
            _ => return None,
        })
    }

    /// Reports what a function does to files, and returns what it reads.
    fn file_function(
        &mut self,
        owner: &str,
        name: &str,
        value: &str,
        arguments: &[String],
    ) -> Option<String> {
        let [first, second] = [0, 1].map(|index| arguments.get(index).map_or("", String::as_str));
        let in_module = FILE_MODULES.contains(&owner);
        // In Python these are methods of a path, unless they are a module's.
        let is_method = self.language == Language::Python && !in_module && name != "rmtree";
        let subject = if is_method { value } else { first };
        match name {
            "open" | "fopen" | "openSync" => return Some(self.open(value, arguments, !is_method)),
            "dotenv_values" => {
                return Some(self.read(if first.is_empty() { ".env" } else { first }));
            }
            _ if READS.contains(&name) => return Some(self.read(subject)),
            _ if DELETES.contains(&name) => self.paths(Access::Delete, subject),
            _ if OVERWRITES.contains(&name) => {
                self.save(subject, if is_method { first } else { second })
            }
            "sync" if owner == "rimraf" => self.paths(Access::Delete, first),
            "require" if first.ends_with(".json") => self.paths(Access::Read, first),
            "make_archive" => self.paths(Access::Copy, arguments.get(2).map_or("", String::as_str)),
            "urlretrieve" => self.save(second, &FETCHED.to_string()),
            "symlink" | "symlinkSync" => self.paths(Access::Edit, second),
            "load_dotenv" => self.call.load(if first.is_empty() { ".env" } else { first }),
            "config" if owner == "dotenv" => self.call.load(".env"),
            "rmdir" if self.language != Language::JavaScript => self.call.remove_if_empty(subject),
            "appendFile" | "appendFileSync" => self.paths(Access::Edit, first),
            "rename" if is_method && !value.starts_with(UNKNOWN) => {
                self.module_function(name, false, &[value.to_owned(), first.to_owned()]);
            }
            "chdir" => self.call.enter(Some(first)),
            _ if in_module => self.module_function(name, owner == GLOBAL, arguments),
            _ if name.starts_with("read")
                || matches!(name, "input" | "load" | "loadtxt" | "upload_file") =>
            {
                self.call.read_if_there(first)
            }
            _ => {}
        }
        None
    }

    /// Functions whose names mean something only in a module for files.
    fn module_function(&mut self, name: &str, is_global: bool, arguments: &[String]) {
        let [first, second] = [0, 1].map(|index| arguments.get(index).map_or("", String::as_str));
        let source = match name.trim_end_matches("Sync") {
            "remove" | "delete" if !is_global => return self.paths(Access::Delete, first),
            "rmdir" => return self.paths(Access::Delete, first),
            "read" | "file" | "foreach" => return self.paths(Access::Read, first),
            "write" if !is_global => return self.paths(Access::Overwrite, first),
            "chmod" | "chown" => return self.paths(Access::Chmod, first),
            "copy" | "copy2" | "copyfile" | "copytree" | "copyFile" | "cp" | "cp_r" => Access::Copy,
            "move" | "rename" | "mv" => Access::Move,
            "replace" if !is_global => Access::Move,
            _ => return,
        };
        self.paths(source, first);
        let target = self.call.landing(first, second);
        self.paths(Access::Overwrite, &target);
    }

    fn paths(&mut self, access: Access, paths: &str) {
        for path in paths.split(ITEM) {
            match self.language {
                // R expands a tilde by itself.
                Language::Other => self
                    .call
                    .file(access, &self.call.shell.observer.guard.places.expand_tilde(path)),
                _ => self.call.file(access, path),
            }
        }
    }

    fn save(&mut self, path: &str, text: &str) {
        self.paths(Access::Overwrite, path);
        self.call.shell.observer.store(path, &self.call.cwd, text, false);
    }

    fn read(&mut self, path: &str) -> String {
        if path.starts_with("http://") || path.starts_with("https://") {
            return FETCHED.into();
        }
        self.paths(Access::Read, path);
        self.call.contents(path)
    }

    fn open(&mut self, receiver: &str, arguments: &[String], names_path: bool) -> String {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let (path, mode) = match (self.language, arguments.as_slice()) {
            (Language::Perl, [_, mode, path, ..]) => (*path, *mode),
            (Language::Perl, [_, both]) => (
                both.trim_start_matches(['<', '>', '+', ' ']),
                &both[..both.len() - both.trim_start_matches('>').len()],
            ),
            (_, [path, rest @ ..]) if names_path => (*path, rest.first().copied().unwrap_or("r")),
            (_, mode) => (receiver, mode.first().copied().unwrap_or("r")),
        };
        let named = self.options.remove("mode");
        let access = match named.as_deref().unwrap_or(mode).trim_matches(['b', 't']) {
            "w" | "w+" | ">" => Access::Overwrite,
            "a" | "a+" | "r+" | "x" | ">>" => Access::Edit,
            _ => return self.read(path),
        };
        self.paths(access, path);
        self.opened = Some((path.to_owned(), access == Access::Edit));
        UNKNOWN.into()
    }

    /// Runs one string in a shell, and several as a program and its arguments.
    fn process(&mut self, arguments: &[String]) -> String {
        let takes_list = self.language == Language::Python;
        let is_word = |(index, argument): &(usize, &String)| {
            *index == 0 || !(takes_list || **argument == UNKNOWN.to_string())
        };
        let items = arguments.iter().enumerate().filter(is_word).flat_map(|(_, it)| it.split(ITEM));
        match items.map(str::to_owned).collect::<Vec<_>>().as_slice() {
            [script] => self.shell(script),
            words => {
                let cwd = self.process_directory();
                self.call.shell.capture(|shell| shell.run_program(words, &cwd))
            }
        }
    }

    pub(super) fn shell(&mut self, script: &str) -> String {
        let cwd = self.process_directory();
        self.call.shell.capture(|shell| shell.child_script(script, &[], &cwd)).trim_end().to_owned()
    }

    fn process_directory(&self) -> String {
        normalize(&join(&self.call.cwd, self.options.get("cwd").map_or(".", String::as_str)))
    }
}
