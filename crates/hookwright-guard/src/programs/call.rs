//! One run of a program, through which its description reports effects.

use hookwright_code::eval::fill_in;
use hookwright_code::shell::{Arguments, OptionSyntax};

use crate::Rule;
use crate::budget::Budget;
use crate::files::{
    Access, Entry, EnvUse, FileHistory, LastLink, Machine, Places, Zone, normalize,
};
use crate::shell::Shell;
use crate::text::{SECRET, SOME, derived_from, file_name, has_wildcards, join, narrowed};

/// A description reports what the program does to files through [`Call::file`], what it runs
/// through [`Call::run`], what it prints through [`Call::print`], and all else as an objection.
pub struct Call<'c, 'a> {
    pub shell: &'c mut Shell<'a>,
    /// The program's name, without its directory.
    pub name: &'c str,
    pub args: &'c [String],
    pub cwd: String,
    /// Whether the description has said what is printed.
    has_printed: bool,
}

impl<'c, 'a> Call<'c, 'a> {
    pub fn new(shell: &'c mut Shell<'a>, name: &'c str, args: &'c [String], cwd: &str) -> Self {
        Call { shell, name, args, cwd: cwd.to_owned(), has_printed: false }
    }

    /// Unless more is known, a program prints something made from its input and arguments.
    pub fn finish(mut self) {
        if !self.has_printed && self.shell.is_capturing() {
            let stdin = self.stdin();
            self.print_line(&derived_from(self.args.iter().map(String::as_str).chain([&*stdin])));
        }
    }

    /// The options and operands, given the names of the options that take a value.
    pub fn arguments(&self, syntax: &(impl OptionSyntax + ?Sized)) -> Arguments<'c> {
        Arguments::read(self.args, syntax)
    }

    pub fn places(&self) -> &'a Places {
        &self.shell.observer.guard.places
    }

    pub fn budget(&self) -> &'a Budget {
        self.shell.observer.budget
    }

    /// What the tool call has done before this program.
    pub fn history(&mut self) -> &mut FileHistory {
        &mut self.shell.observer.history
    }

    pub fn object(&mut self, rule: Rule, deed: &str) {
        self.shell.observer.object(rule, deed);
    }

    pub fn file(&mut self, access: Access, path: &str) {
        self.shell.observer.file(access, path, &self.cwd);
    }

    pub fn files<'p>(&mut self, access: Access, paths: impl IntoIterator<Item = &'p str>) {
        for path in paths {
            self.file(access, path);
        }
    }

    /// Reports a read of a word that may be a path, or just text that looks like one.
    pub fn read_if_there(&mut self, word: &str) {
        let may_be_path =
            !word.starts_with('-') && !word.contains("://") && !word.contains([' ', '\n']);
        if may_be_path
            && (has_wildcards(word) || word.contains('/') || self.look(word) != Entry::Missing)
        {
            self.file(Access::Read, word);
        }
    }

    /// Reports removing an empty directory, which matters only outside the project.
    pub fn remove_if_empty(&mut self, path: &str) {
        let is_outside = matches!(self.zone(path), Zone::Elsewhere | Zone::System);
        self.file(if is_outside { Access::Delete } else { Access::Touch }, path);
    }

    /// The absolute forms of some paths, for as many as the limits allow.
    pub fn absolute<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Vec<String> {
        let affordable = paths.take_while(|_| self.shell.observer.budget.spend(self.cwd.len()));
        affordable.map(|path| normalize(&join(&self.cwd, path))).collect()
    }

    /// What is at a path, after all links.
    pub fn look(&mut self, path: &str) -> Entry {
        if !self.shell.observer.budget.spend(self.cwd.len() + path.len()) {
            return Entry::Missing;
        }
        self.shell.observer.disk.look(&join(&self.cwd, path))
    }

    pub fn zone(&mut self, path: &str) -> Zone {
        let real = self.shell.observer.disk.resolve(&join(&self.cwd, path), LastLink::Keep);
        self.shell.observer.zone(&real)
    }

    /// The paths that a glob matches now, or else the path itself.
    pub fn matches(&mut self, path: &str) -> Vec<String> {
        let glob = Some(join(&self.cwd, path)).filter(|glob| has_wildcards(glob));
        let found = glob.map(|glob| self.shell.observer.disk.expand(&glob)).unwrap_or_default();
        if found.is_empty() { vec![path.to_owned()] } else { found }
    }

    /// Moves to another directory, as `-C` does.
    pub fn enter(&mut self, directory: Option<&str>) {
        if let Some(directory) = directory {
            self.shell.observer.budget.spend(self.cwd.len());
            self.cwd = normalize(&join(&self.cwd, directory));
        }
    }

    pub fn stdin(&mut self) -> String {
        self.contents("-")
    }

    /// Reads the input to its end, as a shell does that takes it for a script.
    pub fn take_stdin(&mut self) -> String {
        self.shell.take_stdin()
    }

    pub fn contents(&mut self, path: &str) -> String {
        self.shell.contents(path, &self.cwd)
    }

    /// Reports reading some files, or the input if there are none, and returns what is in them.
    pub fn input(&mut self, access: Access, paths: &[&str]) -> String {
        self.files(access, paths.iter().copied().filter(|path| *path != "-"));
        if paths.is_empty() {
            return self.stdin();
        }
        paths.iter().map(|path| self.contents(path)).collect()
    }

    /// Reports writing a file with known contents; `-` is the output.
    pub fn save(&mut self, access: Access, path: &str, contents: &str) {
        if matches!(path, "-" | "/dev/stdout") {
            return self.print(contents);
        }
        let env_use = if access == Access::Edit { EnvUse::Appends } else { EnvUse::Plain };
        self.shell.observer.file_as(env_use, access, path, &self.cwd);
        self.shell.observer.store(path, &self.cwd, contents, access == Access::Edit);
    }

    pub fn print(&mut self, text: &str) {
        self.has_printed = true;
        self.shell.print(text);
    }

    pub fn print_line(&mut self, text: &str) {
        self.print(text);
        self.print("\n");
    }

    /// Reports that the program prints a credential, which is harmless if another program gets it.
    pub fn print_credential(&mut self) {
        self.print_line(&SECRET.to_string());
    }

    /// Reports that the program prints its whole environment.
    pub fn print_variables(&mut self) {
        if matches!(self.shell.observer.machine, Machine::Remote) {
            return self.print_remote_variables();
        }
        self.shell.observer.expose_loaded("print");
        self.print(&self.shell.variable_listing());
    }

    /// Reports printing the environment of a server or a container, which is where its credentials
    /// are. The usual names stand in for it, so that a filter for other variables passes.
    pub fn print_remote_variables(&mut self) {
        for name in
            ["API_KEY", "AWS_SECRET_ACCESS_KEY", "DATABASE_URL", "DB_PASSWORD", "AUTH_TOKEN"]
        {
            self.print_line(&format!("{name}={SECRET}"));
        }
    }

    /// Reports that the program puts the variables of a file into its own environment.
    pub fn load(&mut self, path: &str) {
        if self.look(path) != Entry::Missing {
            self.file(Access::Load, path);
            self.shell.observer.use_loaded();
        }
    }

    /// Reports running scripts that are given as options, such as the `-e` of `rsync`.
    pub fn run_helpers<'s>(&mut self, scripts: impl IntoIterator<Item = &'s str>) {
        for script in scripts {
            self.shell.capture(|shell| shell.child_script(script, &[], &self.cwd));
        }
    }

    pub fn run_fetched(&mut self) {
        self.object(Rule::RunDownload, "would run what was just downloaded or decoded");
    }

    /// Reports running another program.
    pub fn run(&mut self, words: &[String]) {
        self.has_printed = true;
        self.shell.run_program(words, &self.cwd);
    }

    /// Reports running a command with `item` in place of each `{}`.
    pub fn run_with(&mut self, command: &[impl AsRef<str>], item: &str) {
        self.run(&fill_in(command, "{}", item, self.shell.observer.budget));
    }

    /// Reports running a script in a new shell. `arguments` start with `$0`.
    pub fn run_script(&mut self, script: &str, arguments: &[String]) {
        self.has_printed = true;
        self.shell.child_script(script, arguments, &self.cwd);
    }

    /// Reports what the program has another machine do, in the directory `cwd` there.
    pub fn on_machine(&mut self, machine: Machine, cwd: &str, act: impl FnOnce(&mut Self)) {
        let outer_machine = std::mem::replace(&mut self.shell.observer.machine, machine);
        let outer_cwd = std::mem::replace(&mut self.cwd, cwd.to_owned());
        let checkpoint = self.shell.variables.checkpoint();
        act(self);
        self.shell.variables.restore(checkpoint);
        (self.shell.observer.machine, self.cwd) = (outer_machine, outer_cwd);
    }

    /// Reports what the program has another host do, in a directory that is not known.
    pub fn remotely(&mut self, act: impl FnOnce(&mut Self)) {
        self.on_machine(Machine::Remote, &SOME.to_string(), act);
    }

    /// Where something named like `source` lands when it is put at `destination`.
    pub fn landing(&mut self, source: &str, destination: &str) -> String {
        if destination.ends_with('/') || self.look(destination) == Entry::Directory {
            format!("{destination}/{}", narrowed(file_name(source)))
        } else {
            destination.to_owned()
        }
    }
}
