//! The well-known functions of each language: their effects, and the values that they return.

use hookwright_shell::lists;

use super::expression::filled;
use super::{Language, Reader};
use crate::Rule;
use crate::files::Access;
use crate::programs::judge_query;
use crate::text::{
    DEEP, FETCHED, ITEM, SOME, STAR, UNKNOWN, as_glob, derived_from, join, narrowed, parent,
};

/// The owners under which a common word, such as `remove` or `copy`, is about files.
const FILE_MODULES: &str = "os shutil fs fse fs/promises promises Deno File FileUtils Dir IO";
/// The owners under which a common word, such as `run` or `call`, starts a process.
const PROCESS_MODULES: &str = "subprocess os child_process cp Bun Open3 Kernel IO";
const DELETES: &str = "rmtree remove_tree removedirs unlink unlinkSync rm rmSync rm_r rm_rf rm_f rmdirSync \
    removeSync remove_dir remove_entry emptyDirSync rimraf send2trash";
const READS: &str = "read_text read_bytes readFile readFileSync createReadStream readTextFile \
    readTextFileSync file_get_contents readfile readlines read_file slurp dotenv_values";
const OVERWRITES: &str = "write_text write_bytes writeFile writeFileSync createWriteStream writeTextFile \
    writeTextFileSync file_put_contents write_file truncate truncateSync";
const RUNS: &str = "system popen Popen execSync execFile execFileSync spawn spawnSync shell_exec passthru \
    check_call check_output getoutput getstatusoutput qx";
const FETCHES: &str = "urlopen fetch b64decode b32decode decode_base64 decode64 base64_decode atob unhexlify \
    fromhex decompress";

/// Whether Perl or Ruby code is likely to call this function without parentheses.
pub fn takes_bare_arguments(name: &str) -> bool {
    [DELETES, RUNS, "open exec eval read write delete rename chdir glob"]
        .iter()
        .any(|names| lists(names, name))
}

impl Reader<'_, '_, '_> {
    fn variable(&self, name: &str) -> String {
        self.call.shell.variables.get(name).map_or(UNKNOWN.into(), str::to_owned)
    }

    /// The value of `owner.name`, or of a name on its own, where the owner's value is `value`.
    pub(super) fn property(&mut self, owner: &str, name: &str, value: String) -> String {
        let known = |name| self.variables.get(name).cloned().unwrap_or_else(|| UNKNOWN.into());
        match (owner, name) {
            ("env", _) => self.variable(name),
            (_, "argv" | "ARGV") => known("argv"),
            (_, "stdin" | "STDIN") => self.call.stdin(),
            ("Dir", "home") => self.variable("HOME"),
            ("Dir", "pwd") | ("", "__dirname") => self.call.cwd.clone(),
            ("", _) if value == UNKNOWN.to_string() => known(name),
            (_, "parent") => parent(&join(&self.call.cwd, &value)).to_owned(),
            (_, "name" | "stem") => SOME.into(),
            _ => derived_from([&*value]),
        }
    }

    /// The value of `owner[key]`.
    pub(super) fn element(&self, owner: &str, value: &str, key: &str) -> String {
        if lists("environ env ENV _ENV _SERVER", owner) {
            return self.variable(key);
        }
        let item = key.parse().ok().filter(|_| value.contains(ITEM) || owner == "ARGV");
        item.and_then(|index| value.split(ITEM).nth(index))
            .map_or_else(|| derived_from([value]), str::to_owned)
    }

    /// Reports the effects of `owner.name(arguments)`, and returns its value.
    pub(super) fn function(
        &mut self,
        owner: &str,
        name: &str,
        value: String,
        arguments: &[String],
    ) -> String {
        let first = arguments.first().map_or("", String::as_str);
        let is_global = owner.is_empty() && value == UNKNOWN.to_string();
        let in_module = |modules| is_global || lists(modules, owner);
        let is_python = self.language == Language::Python;
        // In Python these are methods of a path, unless they are a module's.
        let subject =
            if is_python && !in_module(FILE_MODULES) && name != "rmtree" { &value } else { first };
        match name {
            "eval" | "Function" => return self.program(first),
            "exec" if is_python => return self.program(first),
            "open" | "fopen" | "openSync" => {
                return self.open(
                    &value,
                    arguments,
                    is_global || !is_python || lists("io codecs", owner),
                );
            }
            "execute" if owner == "os" => return self.shell(first),
            "execv" | "execvp" => return self.process(arguments.get(1..).unwrap_or_default()),
            "drop" | "dropDatabase" | "drop_database" | "deleteMany" | "delete_many"
            | "drop_all" | "flushall"
                if first.is_empty() || name == "drop_database" =>
            {
                self.call.object(Rule::Database, "would drop a database or all of a collection")
            }
            "execute" | "executescript" | "query" => {
                judge_query(self.call, &first.replace(FETCHED, ""))
            }
            "chdir" if in_module("os process Dir") => self.call.enter(Some(first)),
            "run" | "call" | "exec" if in_module(PROCESS_MODULES) => {
                return self.process(arguments);
            }
            _ if lists(RUNS, name) && !arguments.is_empty() => return self.process(arguments),
            _ if lists(DELETES, name) => self.paths(Access::Delete, subject),
            _ if lists(OVERWRITES, name) => self.paths(Access::Overwrite, subject),
            _ if lists(READS, name) => return self.read(subject),
            "appendFile" | "appendFileSync" => self.paths(Access::Edit, first),
            _ if in_module(FILE_MODULES) || owner == "Bun" => {
                self.file_function(name, is_global, arguments)
            }
            _ => {}
        }
        self.value(owner, name, &value, arguments)
    }

    /// Functions whose names mean something only in a module for files.
    fn file_function(&mut self, name: &str, is_global: bool, arguments: &[String]) {
        let [first, second] = [0, 1].map(|index| arguments.get(index).map_or("", String::as_str));
        let source = match name.trim_end_matches("Sync") {
            "remove" | "delete" if !is_global => return self.paths(Access::Delete, first),
            "rmdir" if self.language == Language::JavaScript => {
                return self.paths(Access::Delete, first);
            }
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
        self.call.files(access, paths.split(ITEM));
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
        match mode.trim_matches(['b', 't']) {
            "w" | "w+" | ">" => self.paths(Access::Overwrite, path),
            "a" | "a+" | "r+" | "x" | ">>" => self.paths(Access::Edit, path),
            _ => return self.read(path),
        }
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
                let cwd = &self.call.cwd;
                self.call.shell.capture(|shell| shell.run_program(words, cwd))
            }
        }
    }

    pub(super) fn shell(&mut self, script: &str) -> String {
        let cwd = &self.call.cwd;
        self.call.shell.capture(|shell| shell.child_script(script, &[], cwd)).trim_end().to_owned()
    }

    /// What a function without effects returns.
    fn value(&mut self, owner: &str, name: &str, value: &str, arguments: &[String]) -> String {
        let first = arguments.first().map_or("", String::as_str);
        let subject = if arguments.is_empty() { value } else { first };
        let joined = || {
            arguments.iter().skip(1).fold(first.to_owned(), |path, name| format!("{path}/{name}"))
        };
        match name {
            "home" | "homedir" => self.variable("HOME"),
            "cwd" | "getcwd" => self.call.cwd.clone(),
            "tmpdir" | "gettempdir" => "/tmp".to_owned(),
            "mkdtemp" | "mkdtempSync" | "mktemp" | "mktmpdir" | "tempdir" => format!("/tmp/{SOME}"),
            "getenv" => self.variable(first),
            "get" | "fetch" if lists("environ env ENV", owner) => self.variable(first),
            "get" | "post" if first.starts_with("http") || lists("requests httpx", owner) => {
                FETCHED.into()
            }
            "from" if arguments.get(1).is_some_and(|encoding| lists("base64 hex", encoding)) => {
                FETCHED.into()
            }
            "expanduser" | "expand_path" => {
                self.call.shell.judge.guard.places.expand_tilde(subject)
            }
            "expandvars" => first.replace("$HOME", &self.variable("HOME")),
            "Path" if arguments.is_empty() => ".".to_owned(),
            "Path" | "Pathname" => joined(),
            "join" | "resolve" if arguments.len() > 1 || owner == "path" => joined(),
            "joinpath" => format!("{value}/{}", joined()),
            "dirname" => parent(&join(&self.call.cwd, first)).to_owned(),
            "basename" => SOME.into(),
            "glob" | "iglob" | "globSync" if !value.starts_with(UNKNOWN) => {
                format!("{value}/{}", as_glob(first))
            }
            "glob" | "iglob" | "globSync" => {
                self.call.shell.judge.guard.places.expand_tilde(&as_glob(first))
            }
            "rglob" => format!("{value}/{DEEP}/{}", as_glob(first)),
            "iterdir" => format!("{value}/{STAR}"),
            "listdir" | "readdirSync" => SOME.into(),
            "filter" => narrowed(value),
            "format" => filled(value, "{}", &crate::shell::list(arguments)),
            "split" if arguments.is_empty() || owner == "shlex" => {
                subject.replace(' ', &ITEM.to_string())
            }
            "str" | "String" | "list" | "sorted" | "abspath" | "realpath" | "normpath"
            | "absolute" | "resolve" => subject.to_owned(),
            "strip" | "trim" | "read" | "decode" | "toString" => value.to_owned(),
            _ if lists(FETCHES, name) => FETCHED.into(),
            _ => derived_from(arguments.iter().map(String::as_str).chain([value])),
        }
    }
}
