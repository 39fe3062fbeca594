//! Which of a program's arguments are scripts.

use std::path::Path;

use hookwright_shell::{Arguments, Wrapper, lists};
use serde_json::Value;

use super::search::{Scope, Search, UNKNOWN};
use super::{Language, Usage};
use crate::{files, json, limits};

/// What a program gets on its standard input.
pub(super) enum Feed {
    File(String),
    Text(String),
}

/// The options of an interpreter, as [`Arguments`] wants them.
struct Options {
    valued: &'static str,
    /// Those whose value is code.
    code: &'static str,
}

const SHELL: Options = Options { valued: "o O rcfile init-file", code: "" };
const PYTHON: Options = Options { valued: "c m W X", code: "c" };
const PRELOADS: &str = "r require import loader experimental-loader preload";
const JAVASCRIPT: Options = Options {
    valued: "e p r C P eval print require import loader experimental-loader preload conditions \
             env-file tsconfig project config cwd",
    code: "e p eval print",
};
const OTHER: Options = Options { valued: "e E I M m r d", code: "e E" };

/// The options that take a value in the programs that run another in a project's environment.
const RUNNER: &str = "p w C n package with with-requirements with-editable python project directory \
                      dir prefix cwd from extra group env-file index index-url name filter";

impl Search<'_> {
    /// Follows a program and its arguments.
    pub(super) fn program(&mut self, words: &[String], feed: Option<Feed>, scope: &mut Scope) {
        let Some((program, arguments)) = words.split_first() else { return };
        self.step(|search| {
            let mut own = Scope { arguments: arguments.into(), ..scope.clone() };
            search.locate(program, &mut own);
            let name = program.rsplit('/').next().unwrap_or_default();
            match Wrapper::named(name) {
                Some(wrapper) => search.wrapper(name, wrapper, arguments, feed, scope),
                None => search.by_name(name, arguments, feed, scope),
            }
        });
    }

    /// Adds a program that is named by its path, or is found on a `PATH` that the project sets.
    fn locate(&mut self, program: &str, scope: &mut Scope) {
        if program.contains('/') {
            return self.add(program, Usage::Executed, None, scope);
        }
        let directories = scope.get("PATH").into_iter().flat_map(|path| path.split(':'));
        let mut candidates = directories.map(|directory| scope.cwd.join(directory).join(program));

        if let Some(path) = candidates.find(|it| it.starts_with(self.project) && self.probe(it)) {
            self.add(path, Usage::Executed, None, scope);
        }
    }

    fn wrapper(
        &mut self,
        name: &str,
        wrapper: &Wrapper,
        arguments: &[String],
        feed: Option<Feed>,
        scope: &mut Scope,
    ) {
        let wrapped = wrapper.split(arguments);
        for option in wrapped.options {
            match (name, option) {
                ("command", ("v" | "V", _)) => return,
                ("env", ("C" | "chdir", Some(directory))) => scope.enter(directory),
                ("env", ("S", Some(code))) | ("flock", ("c", Some(code))) => {
                    self.shell_text(code, scope);
                }
                _ => {}
            }
        }
        let assignments = arguments[wrapped.assignments].iter().filter_map(|it| it.split_once('='));
        assignments.for_each(|(name, value)| scope.set(name, value));
        self.program(&arguments[wrapped.command..], feed, scope);
    }

    fn by_name(&mut self, name: &str, arguments: &[String], feed: Option<Feed>, scope: &mut Scope) {
        let interpreted = || Usage::Interpreted(name.into());
        let option = |valued, names| Arguments::read(arguments, valued).value(names);
        match name {
            "uv" | "uvx" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "conda"
            | "pixi" | "mise" | "bundle" | "npx" | "pnpx" | "bunx" | "npm" | "pnpm" | "yarn"
            | "bun" | "deno" | "go" => self.runner(name, arguments, feed, scope),
            "make" | "gmake" => {
                option("C f", "C directory").into_iter().for_each(|it| scope.enter(it));
                self.tasks(
                    option("C f", "f file").unwrap_or("GNUmakefile makefile Makefile"),
                    scope,
                );
            }
            "find" => self.find(arguments, scope),
            "just" => self.tasks(option("f", "f").unwrap_or("justfile Justfile .justfile"), scope),
            "awk" | "gawk" | "sed" | "jq" => {
                let file = option("f e v F from-file", "f from-file").unwrap_or_default();
                self.add(file, interpreted(), Some(Language::Other), scope);
            }
            "pwsh" | "powershell" | "powershell.exe" => {
                let file = arguments.iter().find(|it| it.ends_with(".ps1") && !it.contains(' '));
                self.add(file.map_or("", |it| it), interpreted(), Some(Language::Other), scope);
            }
            "lua" | "Rscript" | "osascript" | "swift" | "elixir" | "nu" => {
                self.interpreter(name, Language::Other, arguments, feed, scope);
            }
            _ if name.contains(UNKNOWN) => {
                let file = Arguments::leading(arguments, "").1.first().map_or("", |it| it);
                if let Some(language) = Language::of_extension(Path::new(file)) {
                    self.add(
                        file,
                        Usage::Interpreted("an interpreter".into()),
                        Some(language),
                        scope,
                    );
                }
            }
            _ => match Language::of_interpreter(name) {
                Some(language) => self.interpreter(name, language, arguments, feed, scope),
                // As in `hookwright hook gate -- ./check.sh` or `dotenv -- node hook.js`.
                None if lists("hookwright dotenv dotenvx op doppler direnv", name) => {
                    // As in `hookwright hook context --command ./status.sh`.
                    let apart = arguments.windows(2).filter(|pair| pair[0] == "--command");
                    let joined = arguments.iter().filter_map(|it| it.strip_prefix("--command="));
                    for line in apart.map(|pair| &*pair[1]).chain(joined) {
                        self.shell_text(line, &mut scope.clone());
                    }
                    let command = arguments.splitn(2, |word| word == "--").nth(1);
                    match command.unwrap_or_default() {
                        [line] => self.shell_text(line, scope),
                        words => self.program(words, feed, scope),
                    }
                }
                None => {}
            },
        }
    }

    fn interpreter(
        &mut self,
        name: &str,
        language: Language,
        arguments: &[String],
        feed: Option<Feed>,
        scope: &mut Scope,
    ) {
        let known = match language {
            Language::Shell => SHELL,
            Language::Python => PYTHON,
            Language::JavaScript => JAVASCRIPT,
            _ => OTHER,
        };
        let (options, operands) = Arguments::leading(arguments, known.valued);
        let (cwd, usage) = (scope.cwd.clone(), Usage::Interpreted(name.into()));
        let mut operand = operands.first().map(String::as_str).filter(|it| *it != "-");
        let mut code = options.value(known.code);
        scope.arguments = operands.get(1..).unwrap_or_default().into();
        match language {
            Language::Shell if options.has("c") => {
                code = operand.take();
                scope.set("0", operands.get(1).map_or(UNKNOWN, String::as_str));
                scope.arguments = operands.get(2..).unwrap_or_default().into();
            }
            Language::Shell if options.has("s") => operand = None,
            Language::Shell if options.has("n") => return,
            Language::Python if options.has("m") => {
                return self.python_main(options.value("m").unwrap_or_default(), scope);
            }
            Language::JavaScript => {
                options.values(PRELOADS).for_each(|module| self.module(module, &cwd, scope));
            }
            _ => {}
        }
        match (code, operand, feed) {
            (Some(UNKNOWN), _, Some(Feed::File(file)))
            | (None, None | Some(UNKNOWN), Some(Feed::File(file))) => {
                self.add(file, usage, Some(language), scope);
            }
            (Some(code), ..) => self.code(language, code, &cwd, scope),
            (None, Some(file), _) => self.entry_point(file, usage, language, scope),
            (None, None, Some(Feed::Text(code))) => self.code(language, &code, &cwd, scope),
            (None, None, None) => {}
        }
    }

    /// Adds the file given to an interpreter, which Python and Node also take a directory for.
    fn entry_point(&mut self, file: &str, usage: Usage, language: Language, scope: &mut Scope) {
        let path = scope.cwd.join(file);
        let stand_ins = match language {
            _ if path.is_file() => Vec::new(),
            Language::Python => vec![path.join("__main__.py")],
            Language::JavaScript => super::javascript::candidates(&path).collect(),
            _ => Vec::new(),
        };
        if !self.add_first(stand_ins, usage.clone(), language, scope) {
            self.add(file, usage.clone(), Some(language), scope);
        }
        // A launcher is given the hook that it runs. Other files that it is given are data.
        for argument in scope.arguments.clone().iter().map(Path::new) {
            let is_hook = argument.iter().any(|part| part == "hooks");
            if is_hook && Language::of_extension(argument) == Some(language) {
                let root = scope.get("CLAUDE_PLUGIN_ROOT").map(Path::new);
                let places = root.into_iter().chain([&*scope.cwd]).map(|it| it.join(argument));
                self.add_first(places, usage.clone(), language, scope);
            }
        }
    }

    /// Follows `uv run`, `npx`, `bun` and their like, which take a script, a program or a task.
    fn runner(&mut self, name: &str, arguments: &[String], feed: Option<Feed>, scope: &mut Scope) {
        let (before, rest) = Arguments::leading(arguments, RUNNER);
        let verb = rest.first().filter(|verb| lists("run run-script exec x dlx", verb));
        let (after, rest) = Arguments::leading(&rest[usize::from(verb.is_some())..], RUNNER);
        let directories = [&before, &after].map(|it| it.value("C directory dir prefix cwd"));
        directories.into_iter().flatten().for_each(|directory| scope.enter(directory));
        let Some(first) = rest.first() else { return };
        let language = Language::of_extension(Path::new(first));
        let usage = Usage::Interpreted(name.into());
        match name {
            "go" if verb.is_some() && first.ends_with(".go") => {
                self.add(first, usage, Some(Language::Other), scope);
            }
            "go" => {}
            "uv" if after.has("m module") => self.python_main(first, scope),
            _ if language.is_some() || after.has("s script") && name == "uv" => {
                self.add(first, usage, language.or(Some(Language::Python)), scope);
            }
            "npm" | "pnpm" | "yarn" | "bun" if self.package_task(first, scope) => {}
            "bun" | "deno" if first.contains('/') && !first.contains(':') => {
                self.entry_point(first, usage, Language::JavaScript, scope);
            }
            _ if verb.is_some() || lists("npx pnpx bunx uvx pnpm yarn", name) => {
                let mut words = rest.to_vec();
                // As in `npx tsx@4`.
                words[0].truncate(first.rfind('@').filter(|at| *at > 0).unwrap_or(first.len()));
                self.program(&words, feed, scope);
            }
            _ => {}
        }
    }

    fn tasks(&mut self, names: &str, scope: &Scope) {
        let candidates = names.split(' ').map(|name| scope.cwd.join(name));
        self.add_first(candidates, Usage::Tasks, Language::Other, scope);
    }

    /// Follows one of the `scripts` of `package.json`, if there is one of this name.
    fn package_task(&mut self, task: &str, scope: &Scope) -> bool {
        let path = scope.cwd.join("package.json");
        self.watch(&path);
        let bytes = files::read(&path, limits::FILE_BYTES).unwrap_or_default();
        let package: Value =
            json::parse(crate::text::trim(&String::from_utf8_lossy(&bytes))).unwrap_or_default();
        let line = |prefix| package["scripts"][format!("{prefix}{task}")].as_str();
        if line("").is_none() {
            return false;
        }
        if !self.is_new_task(&path, task) {
            return true;
        }
        self.tasks("package.json", scope);
        for line in ["pre", "", "post"].into_iter().filter_map(line) {
            self.shell_text(line, &mut Scope { file: Some(path.clone()), ..scope.clone() });
        }
        true
    }
}
