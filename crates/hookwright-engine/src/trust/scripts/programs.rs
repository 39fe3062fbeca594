//! What a search makes of a program and its arguments.

use std::path::{Path, PathBuf};

use hookwright_base::git::other_worktree;
use hookwright_code::eval::Invocation;
use hookwright_code::launcher::{Code, Launch, Launcher, Source, Target};
use hookwright_code::shell::{Arguments, is_builtin};
use hookwright_code::text::{STAR, UNKNOWN, file_name, has_marks, has_wildcards, is_mark, parent};

use super::visit::{Run, Visit, is_pipe};
use super::{Language, Usage};

/// What stands for the name of an interpreter that is in an unknown variable.
const SOME_INTERPRETER: &str = "an interpreter";

impl Visit<'_, '_> {
    /// Follows a program and its arguments.
    pub fn program(&mut self, written: &str, arguments: &[String]) {
        // As in `eval "$(cat FILE)"`.
        if arguments.is_empty()
            && let Some(file) = self.search().file_in(written)
        {
            return self.source(&file, &[]);
        }
        let name = file_name(written).trim_end_matches(".exe");
        if has_marks(name) {
            return self.unknown_program(written, arguments);
        }
        let has_printed = self.locate(written, arguments);
        if self.launcher(name, arguments) || self.utility(name, arguments) {
            return;
        }
        match name {
            "find" => return self.find(arguments),
            "jq" | "sed" => {
                let options = Arguments::read(arguments, &["e", "f", "from-file"]);
                for file in options.values(&["f", "from-file"]) {
                    self.add_data_program(name, file);
                }
            }
            "dotnet" if arguments.first().is_some_and(|verb| verb == "run") => {
                self.dotnet_run(arguments);
            }
            "cargo" if arguments.first().is_some_and(|verb| verb == "run") => {
                self.cargo_run(arguments);
            }
            "run-parts" => {
                for directory in Arguments::read(arguments, &["a", "arg"]).operands {
                    let run = Run { usage: Usage::Executed, language: None, arguments: &[] };
                    self.add(&format!("{directory}/{STAR}"), &run);
                }
            }
            // What a script does with its arguments is learnt by following it.
            _ if has_printed || self.stranger(name, arguments) => {}
            _ => self.inner_command(name, arguments),
        }
        if !has_printed && !is_silent(name, arguments) {
            self.print_unknown();
        }
    }

    pub fn print_unknown(&mut self) {
        self.shell.print(&format!("{UNKNOWN}\n"));
    }

    /// Adds a program that is named by its path, or is found on a `PATH` that the project sets.
    /// Says whether it is a shell script, whose output the shell has worked out.
    fn locate(&mut self, program: &str, arguments: &[String]) -> bool {
        let is_powershell = self.search().is_in_powershell
            && Language::of_extension(Path::new(program)) == Some(Language::PowerShell);
        if is_powershell {
            self.add(program, &Run::of(Usage::Interpreted("pwsh".into()), Language::PowerShell));
            return true;
        }
        let run = Run { usage: Usage::Executed, language: None, arguments };
        if program.contains('/') {
            self.add(program, &run);
            let path = self.directory().join(program);
            let path = self.search().tidy(&path);
            let findings = &self.shell.observer.findings;
            let script = findings.indexes.get(&path).map(|index| &findings.found.scripts[*index]);
            return script.is_some_and(|found| found.language == Language::Shell && found.exists);
        }
        if !is_builtin(program) {
            let listed = self.listed_directories("PATH");
            let project = self.search().project();
            let own = listed.iter().filter(|directory| directory.starts_with(project));
            self.add_first(own.map(|directory| directory.join(program)), &run);
        }
        false
    }

    /// The known directories in a variable such as `PATH`.
    pub fn listed_directories(&self, variable: &str) -> Vec<PathBuf> {
        let listed =
            self.shell.variables.get(variable).into_iter().flat_map(|list| list.split(':'));
        listed.filter(|entry| !has_marks(entry)).map(|entry| self.directory().join(entry)).collect()
    }

    /// A program such as `$PYTHON` is taken for an interpreter if it is given a script.
    fn unknown_program(&mut self, written: &str, arguments: &[String]) {
        let (options, operands) = Arguments::leading(arguments, &[]);
        let is_bare = written.starts_with(is_mark) && !written.contains('/');
        match operands.split_first() {
            Some((file, arguments))
                if is_bare && Language::of_extension(Path::new(file)).is_some() =>
            {
                let language = Language::of_extension(Path::new(file));
                let usage = Usage::Interpreted(SOME_INTERPRETER.into());
                self.add(file, &Run { usage, language, arguments });
            }
            Some(_) if is_bare && options.has(&["m"]) => {
                self.program("python", arguments);
            }
            // A first word that may be empty, such as `$SUDO`, leaves the command to the next.
            Some((next, _)) if is_bare && Launcher::named(next).is_some() => {
                self.shell.run_program(operands, self.cwd);
            }
            _ if is_bare && self.stranger(SOME_INTERPRETER, arguments) => {}
            _ => self.add(written, &Run { usage: Usage::Executed, language: None, arguments }),
        }
        self.print_unknown();
    }

    /// Follows a program that scripts find paths with, and says whether this is one.
    fn utility(&mut self, name: &str, arguments: &[String]) -> bool {
        if let Some(output) = self.shell.output_of(Invocation { name, arguments, cwd: self.cwd }) {
            self.shell.print(&output);
            return true;
        }
        let operands = Arguments::read(arguments, &["C", "n"]).operands;
        let cmdlet = name.to_ascii_lowercase();
        let output = match (cmdlet.as_str(), operands.as_slice()) {
            ("cat", []) => self.shell.contents("-", self.cwd),
            ("cat" | "get-content", files) if self.shell.is_capturing() => {
                files.iter().map(|file| self.shell.contents(file, self.cwd)).collect()
            }
            // These pass on some of their lines, each as it is.
            ("head" | "sort" | "tail" | "uniq", []) => self.shell.contents("-", self.cwd),
            ("ls", paths) if paths.iter().any(|path| has_wildcards(path)) => lines(paths),
            ("which" | "type", names) => lines(names),
            ("git", ["rev-parse"]) if arguments.iter().any(|word| word == "--show-toplevel") => {
                let start = Arguments::read(arguments, &["C"]).value(&["C"]).unwrap_or_default();
                let directory = self.directory().join(if has_marks(start) { "" } else { start });
                let root = directory.ancestors().find(|above| above.join(".git").exists());
                format!("{}\n", root.unwrap_or(self.search().project()).display())
            }
            ("set-location" | "push-location", _) => {
                let builtin = if cmdlet == "set-location" { "cd" } else { "pushd" };
                let words = [builtin.to_owned(), arguments.last().cloned().unwrap_or_default()];
                self.shell.run_program(&words, self.cwd);
                String::new()
            }
            ("pop-location", _) => {
                self.shell.run_program(&["popd".to_owned()], self.cwd);
                String::new()
            }
            ("get-location", _) => format!("{}\n", self.cwd),
            ("write-output", values) => lines(values),
            ("join-path", names) => names.join("/") + "\n",
            ("split-path", [.., path]) => format!("{}\n", parent(path)),
            ("resolve-path", paths) => lines(paths),
            _ => return false,
        };
        self.shell.print(&output);
        true
    }

    /// Follows what a launcher starts, and says whether this is a call of one.
    fn launcher(&mut self, name: &str, arguments: &[String]) -> bool {
        let is_own = name.starts_with("hookwright");
        let launcher = Launcher::named(if is_own { "hookwright" } else { name });
        let Some(launch) = launcher.and_then(|launcher| launcher.read(arguments)) else {
            return false;
        };
        let mut cwd = self.cwd.to_owned();
        if is_own {
            // A built-in runs what it is given at the root of the worktree that it is in.
            let project = self.search().project();
            let root = other_worktree(project, &self.directory());
            cwd = root.as_deref().unwrap_or(project).to_string_lossy().into_owned();
        }
        if name == "command" && launch.targets.is_empty() {
            self.shell.print(&lines(launch.operands));
        }
        self.shell.launch(&launch, &cwd, |shell, cwd| {
            let mut visit = Visit::new(shell, cwd);
            if launch.launcher.language() == Some(Language::JavaScript) {
                for module in launch.preloads() {
                    visit.javascript_module(module, &visit.directory());
                }
            }
            for target in &launch.targets {
                visit.target(name, &launch, target, arguments);
            }
        });
        true
    }

    pub fn target(
        &mut self,
        name: &str,
        launch: &Launch<'_>,
        target: &Target<'_>,
        arguments: &[String],
    ) {
        match target {
            Target::Command(program) => {
                if matches!(name, "hatch" | "pdm" | "pipx" | "poetry" | "rye" | "uv" | "uvx") {
                    self.python_command(launch, program.text);
                }
                self.shell.launch_command(launch, *program, arguments, self.cwd);
            }
            Target::Code(code) => self.code(name, launch, code, &arguments[code.arguments..]),
            Target::Task(task) => self.task(name, launch, task, arguments),
            Target::Recipes(recipes) => self.recipes(name, recipes),
        }
    }

    fn code(&mut self, name: &str, launch: &Launch<'_>, code: &Code<'_>, arguments: &[String]) {
        let usage = Usage::Interpreted(name.into());
        let run = Run { usage, language: Some(code.language), arguments };
        match &code.source {
            Source::File(file) if is_pipe(file.text) => {
                let text = self.shell.contents(file.text, self.cwd);
                self.inline_code(launch, &text, &run);
            }
            Source::File(file) if code.language == Language::Awk => {
                self.add_data_program(name, file.text);
            }
            Source::File(file) if name == "go" => self.go_run(file.text, &run),
            Source::File(file) => self.entry_point(file.text, &run),
            Source::Module(module) => self.python_main(module.text, &self.directory()),
            Source::Text { text, .. } => self.inline_code(launch, text, &run),
            Source::Stdin => {
                let text = self.shell.take_stdin();
                let arguments = [&[name.to_owned()], arguments].concat();
                self.inline_code(launch, &text, &Run { arguments: &arguments, ..run });
            }
            Source::Encoded => self.cannot_follow(),
        }
        if !matches!(code.language, Language::Shell | Language::PowerShell) {
            self.print_unknown();
        }
    }

    /// Follows code that is in no file, unless it turns out to have been printed from one.
    fn inline_code(&mut self, launch: &Launch<'_>, text: &str, run: &Run<'_>) {
        if let Some(file) = self.search().file_in(text) {
            let arguments = run.arguments.get(1..).unwrap_or_default();
            return self.add(&file, &Run { arguments, ..run.clone() });
        }
        self.preloads_of_environment(run.language.unwrap_or(Language::Other));
        match run.language {
            Some(Language::Shell) => self.shell.launch_line(launch, text, run.arguments, self.cwd),
            Some(Language::Awk) | None => {}
            Some(_) if text.trim().starts_with(is_mark) => {
                self.cannot_follow();
            }
            Some(Language::PowerShell) => self.powershell(text),
            Some(language) => self.inline_imports(text, language),
        }
    }

    /// Adds what `BASH_ENV` or `NODE_OPTIONS` has each new interpreter load first.
    pub fn preloads_of_environment(&mut self, language: Language) {
        let variable = match language {
            Language::Shell => "BASH_ENV",
            Language::JavaScript => "NODE_OPTIONS",
            _ => return,
        };
        let Some(value) = self.shell.variables.get(variable).map(str::to_owned) else { return };
        if language == Language::Shell {
            if !has_marks(&value) {
                self.source(&value, &[]);
            }
            return;
        }
        let words: Vec<_> = value.split_whitespace().collect();
        if let Some(launch) = Launcher::named("node").and_then(|node| node.read(&words)) {
            for module in launch.preloads() {
                self.javascript_module(module, &self.directory());
            }
        }
    }

    /// Adds a program for `awk`, `jq` or `sed`. These only filter data, so it is not followed.
    fn add_data_program(&mut self, name: &str, file: &str) {
        self.add(file, &Run::of(Usage::Interpreted(name.into()), Language::Awk));
    }

    /// Adds the file given to an interpreter. Python and Node also take a directory for one.
    pub fn entry_point(&mut self, file: &str, run: &Run<'_>) {
        if file.contains("://") {
            return;
        }
        let file = &if run.language == Some(Language::PowerShell) {
            file.replace('\\', "/")
        } else {
            file.to_owned()
        };
        let path = self.directory().join(file);
        let stand_ins = match run.language {
            _ if has_marks(file) || path.is_file() => Vec::new(),
            Some(Language::Python) => vec![path.join("__main__.py")],
            Some(Language::JavaScript) => super::imports::javascript_files(&path),
            _ => Vec::new(),
        };
        if !self.add_first(stand_ins, run) {
            self.add(file, run);
        }
        // A launcher is given the hook that it runs. Other files that it is given are data.
        for argument in run.arguments.iter().map(Path::new) {
            let is_hook = argument.iter().any(|part| part == "hooks");
            if is_hook && Language::of_extension(argument) == run.language {
                let plugin = self.shell.variables.get("CLAUDE_PLUGIN_ROOT").map(PathBuf::from);
                let roots = plugin.into_iter().chain([self.directory()]);
                self.add_first(roots.map(|root| root.join(argument)), run);
            }
        }
    }
}

fn lines(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| format!("{}\n", word.as_ref())).collect()
}

/// Whether a command prints nothing, and so leaves the value of a substitution to the others in it.
fn is_silent(name: &str, arguments: &[String]) -> bool {
    match name {
        "chmod" | "cp" | "ln" | "mkdir" | "mv" | "rm" | "sleep" | "touch" => true,
        "grep" => Arguments::read(arguments, &[]).has(&["q", "quiet"]),
        _ => is_builtin(name),
    }
}
