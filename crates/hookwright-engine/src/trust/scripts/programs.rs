//! Which of a program's arguments are scripts.

use std::path::Path;

use hookwright_code::shell::{Arguments, Wrapper};

use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use super::{Language, Usage};
use crate::trust::other_worktree;

/// What a program gets on its standard input.
pub(super) enum Feed {
    File(String),
    Text(String),
}

impl Search<'_> {
    /// Follows a program and its arguments.
    pub(super) fn program(&mut self, words: &[String], feed: Option<Feed>, scope: &mut Scope) {
        let Some((program, arguments)) = words.split_first() else { return };
        self.step(|search| {
            let mut own = Scope { arguments: arguments.into(), ..scope.clone() };
            search.locate(program, &mut own);
            let name = program.rsplit('/').next().unwrap_or_default().trim_end_matches(".exe");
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
        match name {
            "uv" | "uvx" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "conda"
            | "pixi" | "mise" | "bundle" | "npx" | "pnpx" | "bunx" | "npm" | "pnpm" | "yarn"
            | "bun" | "deno" | "go" => self.runner(name, arguments, feed, scope),
            "make" | "gmake" => self.make(arguments, scope),
            "just" => self.just(arguments, scope),
            "find" => self.find(arguments, scope),
            "awk" | "gawk" | "sed" | "jq" => {
                let options = Arguments::read(arguments, "f e v F from-file");
                for file in options.values("f from-file") {
                    self.add(file, interpreted(), Some(Language::Other), scope);
                }
            }
            "pwsh" | "powershell" => self.powershell(arguments, scope),
            "dotnet" if arguments.first().is_some_and(|verb| verb == "run") => {
                self.dotnet_run(arguments, scope);
            }
            "lua" | "Rscript" | "osascript" | "swift" | "elixir" | "nu" => {
                self.interpreter(name, Language::Other, arguments, feed, scope);
            }
            "dotenv" | "dotenvx" | "op" | "doppler" | "direnv" => {
                self.launcher(arguments, feed, scope);
            }
            _ if name.starts_with("hookwright") => {
                // A built-in runs what it is given at the root of the worktree that it is in.
                let worktree = other_worktree(self.project, &scope.cwd);
                let cwd = worktree.unwrap_or_else(|| self.project.to_owned());
                self.launcher(
                    arguments,
                    feed,
                    &mut Scope { cwd, is_adrift: true, ..scope.clone() },
                );
            }
            _ if name.contains(UNKNOWN) => self.unknown_program(arguments, scope),
            _ => match Language::of_interpreter(name) {
                Some(language) => self.interpreter(name, language, arguments, feed, scope),
                None => self.stranger(name, arguments, scope),
            },
        }
    }

    /// Follows the likes of `dotenv -- node hook.js` and `hookwright hook context --command ./a.sh`.
    fn launcher(&mut self, arguments: &[String], feed: Option<Feed>, scope: &mut Scope) {
        let mut halves = arguments.splitn(2, |word| word == "--");
        let options = Arguments::read(halves.next().unwrap_or_default(), "command");
        options.values("command").for_each(|line| self.shell_text(line, &mut scope.clone()));
        self.program(halves.next().unwrap_or_default(), feed, scope);
    }

    /// A program such as `$PYTHON` is taken for an interpreter if it is given a script.
    fn unknown_program(&mut self, arguments: &[String], scope: &mut Scope) {
        let Some(file) = Arguments::leading(arguments, "").1.first() else { return };
        let name = "an interpreter";
        match Language::of_extension(Path::new(file)) {
            None => self.stranger(name, arguments, scope),
            language => self.add(file, Usage::Interpreted(name.into()), language, scope),
        }
    }
}
