//! The effects of each language's well-known functions.

use super::{CodeReader, Language, OpenedFile};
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
/// The functions that delete a file or a tree.
#[rustfmt::skip]
const DELETES: &[&str] = &[
    "rmtree", "remove_tree", "removedirs", "unlink", "unlinkSync", "rm", "rmSync", "rm_r", "rm_rf",
    "rm_f", "rmdirSync", "removeSync", "remove_dir", "remove_entry", "emptyDirSync", "rimraf",
    "send2trash",
];
/// The methods that empty a database or a collection, if they are given no filter.
#[rustfmt::skip]
const DROPS: &[&str] = &[
    "drop", "dropDatabase", "deleteMany", "delete_many", "drop_all", "flushall",
];
/// The methods of cloud libraries that destroy a resource.
#[rustfmt::skip]
const TERMINATES: &[&str] = &[
    "delete_bucket", "delete_cluster", "delete_db_cluster", "delete_db_instance",
    "delete_namespace", "delete_stack", "delete_table", "terminate_instances",
];
/// The functions that read a whole file.
#[rustfmt::skip]
const READS: &[&str] = &[
    "read_text", "read_bytes", "readFile", "readFileSync", "createReadStream", "readTextFile",
    "readTextFileSync", "file_get_contents", "readfile", "readlines", "read_file", "slurp",
];
/// The functions that replace what is in a file.
#[rustfmt::skip]
const OVERWRITES: &[&str] = &[
    "write_text", "write_bytes", "writeFile", "writeFileSync", "createWriteStream", "writeTextFile",
    "writeTextFileSync", "file_put_contents", "write_file", "truncate", "truncateSync",
];
/// The functions that start a process, whoever owns them.
#[rustfmt::skip]
const RUNS: &[&str] = &[
    "system", "popen", "Popen", "execSync", "execFile", "execFileSync", "spawn", "spawnSync",
    "shell_exec", "passthru", "check_call", "check_output", "getoutput", "getstatusoutput", "qx",
];

/// Whether Perl or Ruby code is likely to call this function without parentheses.
pub fn takes_bare_arguments(name: &str) -> bool {
    DELETES.contains(&name)
        || OVERWRITES.contains(&name)
        || RUNS.contains(&name)
        || matches!(name, "exec" | "eval" | "chdir" | "glob")
        || matches!(name, "open" | "read" | "write" | "delete" | "rename" | "copy" | "move")
}

/// The argument at this position, or nothing.
fn argument(arguments: &[String], index: usize) -> &str {
    arguments.get(index).map_or("", String::as_str)
}

impl CodeReader<'_, '_, '_> {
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

    /// Follows printing, and writing to a file that is open.
    fn output_function(&mut self, owner: &str, name: &str, arguments: &[String]) {
        match (owner, name) {
            (GLOBAL, "print" | "puts" | "say") | ("console", "log") | ("stdout", "write") => {
                self.call.print_line(&arguments.join(" "));
            }
            (_, "write") => {
                let Some(file) = &mut self.opened else { return };
                let text = arguments.concat();
                self.call.shell.observer.store(&file.path, &self.call.cwd, &text, file.appends);
                file.appends = true;
            }
            _ => {}
        }
    }

    /// Objects to what a function does to a database or to cloud resources.
    fn service_function(&mut self, name: &str, arguments: &[String]) {
        let first = argument(arguments, 0);
        // MongoDB's `remove({})` matches every document.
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
        let first = argument(arguments, 0);
        let second = argument(arguments, 1);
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
            "make_archive" => self.paths(Access::Copy, argument(arguments, 2)),
            "urlretrieve" => self.save(second, &FETCHED.to_string()),
            "symlink" | "symlinkSync" => self.paths(Access::Edit, second),
            "load_dotenv" => self.call.load(if first.is_empty() { ".env" } else { first }),
            "config" if owner == "dotenv" => self.call.load(".env"),
            // Only in JavaScript can `rmdir` remove a directory that is not empty.
            "rmdir" if self.language != Language::JavaScript => self.call.remove_if_empty(subject),
            "appendFile" | "appendFileSync" => self.paths(Access::Edit, first),
            "rename" if is_method && !value.starts_with(UNKNOWN) => {
                self.transfer(Access::Move, value, first);
            }
            "chdir" => self.call.enter(Some(first)),
            _ if in_module => self.module_function(owner, name, arguments),
            _ if name.starts_with("read")
                || matches!(name, "input" | "load" | "loadtxt" | "upload_file") =>
            {
                self.call.read_if_there(first)
            }
            _ => {}
        }
        None
    }

    /// Follows a function whose name means something only in a module for files.
    fn module_function(&mut self, owner: &str, name: &str, arguments: &[String]) {
        let first = argument(arguments, 0);
        let second = argument(arguments, 1);
        // On their own, names such as `remove` and `replace` are too common to be about files.
        let has_module = owner != GLOBAL;
        match name.trim_end_matches("Sync") {
            "remove" | "delete" if has_module => self.paths(Access::Delete, first),
            "rmdir" => self.paths(Access::Delete, first),
            "read" | "file" | "foreach" => self.paths(Access::Read, first),
            "write" if has_module => self.paths(Access::Overwrite, first),
            "chmod" | "chown" => self.paths(Access::Chmod, first),
            "copy" | "copy2" | "copyfile" | "copytree" | "copyFile" | "cp" | "cp_r" => {
                self.transfer(Access::Copy, first, second);
            }
            "move" | "rename" | "mv" => self.transfer(Access::Move, first, second),
            "replace" if has_module => self.transfer(Access::Move, first, second),
            _ => {}
        }
    }

    /// Reports copying or moving something.
    fn transfer(&mut self, access: Access, source: &str, destination: &str) {
        self.paths(access, source);
        let target = self.call.landing(source, destination);
        self.paths(Access::Overwrite, &target);
    }

    /// Reports an access to a path, or to each in a list.
    fn paths(&mut self, access: Access, paths: &str) {
        for path in paths.split(ITEM) {
            // R, which is among the other languages, expands a tilde by itself.
            if self.language == Language::Other {
                self.call.file(access, &self.call.places().expand_tilde(path));
            } else {
                self.call.file(access, path);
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

    /// Follows `open`. The path is an argument if `names_path`, and else the `receiver`.
    fn open(&mut self, receiver: &str, arguments: &[String], names_path: bool) -> String {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let (path, mode) = match (self.language, arguments.as_slice()) {
            // Perl's first argument is the handle.
            (Language::Perl, [_, mode, path, ..]) => (*path, *mode),
            // In `open(F, ">>log")` the mode and the path are one string.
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
        self.opened = Some(OpenedFile { path: path.to_owned(), appends: access == Access::Edit });
        UNKNOWN.into()
    }

    /// Runs one string in a shell, and several as a program and its arguments.
    fn process(&mut self, arguments: &[String]) -> String {
        let mut words = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            // Python has all the words in its first argument. Elsewhere a later argument that is
            // wholly unknown is most likely an object of options, or a callback.
            let is_option = self.language == Language::Python || *argument == UNKNOWN.to_string();
            if index == 0 || !is_option {
                words.extend(argument.split(ITEM).map(str::to_owned));
            }
        }
        if let [script] = words.as_slice() {
            return self.shell(script);
        }
        let cwd = self.process_directory();
        self.call.shell.capture(|shell| shell.run_program(&words, &cwd))
    }

    /// Follows a shell line, and returns what it prints.
    pub(super) fn shell(&mut self, script: &str) -> String {
        let cwd = self.process_directory();
        self.call.shell.capture(|shell| shell.child_script(script, &[], &cwd)).trim_end().to_owned()
    }

    fn process_directory(&self) -> String {
        normalize(&join(&self.call.cwd, self.options.get("cwd").map_or(".", String::as_str)))
    }
}
