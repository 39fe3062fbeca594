//! The judge as the observer of the shell evaluator.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use hookwright_code::eval::{self, Invocation, Observer, Opening};
use hookwright_code::shell::Span;

use crate::budget::Budget;
use crate::files::{Access, Entry, EnvUse, LastLink};
use crate::judge::{Judge, Quoted};
use crate::programs;
use crate::text::{SECRET, UNKNOWN};

/// A shell whose every effect is judged.
pub type Shell<'a> = eval::Shell<'a, Judge<'a>>;

impl<'a> Observer<'a> for Judge<'a> {
    fn budget(&self) -> &'a Budget {
        self.budget
    }

    fn environment(&self) -> &'a HashMap<String, String> {
        &self.guard.context.variables
    }

    fn home(&self) -> &'a str {
        &self.guard.places.home.written
    }

    fn run_program(shell: &mut Shell<'a>, invocation: Invocation<'_>) {
        let command = shell.observer.command;
        let outer = mem::replace(&mut shell.observer.launcher, command);
        programs::run(shell, invocation.name, invocation.arguments, invocation.cwd);
        shell.observer.launcher = outer;
    }

    fn source(shell: &mut Shell<'a>, file: &str, arguments: &[String], cwd: &str) {
        shell.observer.file(Access::Load, file, cwd);
        shell.observer.history.has_acted = true;
        // What the call has appended to a file that was there already is still followed.
        let script = shell.contents(file, cwd);
        if script.starts_with(UNKNOWN) {
            programs::follow_uncommitted(shell, file, cwd, |shell, text| {
                shell.source(text, arguments)
            });
        }
        shell.source(script.trim_start_matches(UNKNOWN), arguments);
    }

    fn contents(&mut self, path: &str) -> String {
        let known = Judge::contents(self, path);
        if known.chars().eq([UNKNOWN])
            && self.may_feed_a_script(path)
            && let Some((_, text)) = self.uncommitted_script(path)
        {
            return text;
        }
        known
    }

    fn store(&mut self, path: &str, cwd: &str, text: &str, appends: bool) {
        if path.starts_with("/dev/fd/") {
            // The pipe of a `<(…)` is no file, and so no part of the call's effects.
            self.disk.write(path, text, appends);
        } else {
            Judge::store(self, path, cwd, text, appends);
        }
    }

    fn real_path(&mut self, path: &str) -> String {
        self.disk.resolve(path, LastLink::Follow)
    }

    fn is_done(&self) -> bool {
        Judge::is_done(self)
    }

    /// A reason quotes the innermost statement.
    fn within_statement(
        shell: &mut Shell<'a>,
        source: &Rc<str>,
        span: &Span,
        follow: impl FnOnce(&mut Shell<'a>),
    ) {
        let part = Quoted { source: source.clone(), span: span.clone() };
        let outer = mem::replace(&mut shell.observer.part, part);
        follow(shell);
        shell.observer.part = outer;
    }

    fn begin_command(&mut self, invocation: Invocation<'_>) {
        Judge::begin_command(self, invocation.name, invocation.arguments, invocation.cwd);
    }

    /// An exception for a command does not cover what the shell does around it.
    fn between_commands(&mut self) {
        self.command = None;
    }

    fn open(&mut self, opening: Opening, path: &str, cwd: &str) {
        match opening {
            // The command that follows may hide the values of a `.env` that is its input.
            Opening::Read => self.file_as(EnvUse::Piped, Access::Read, path, cwd),
            Opening::Truncate => self.file(Access::Overwrite, path, cwd),
            Opening::Append => self.file_as(EnvUse::Appends, Access::Edit, path, cwd),
        }
    }

    fn show(&mut self, text: &str) {
        if text.contains(SECRET) && !self.print_secret_variable(text) {
            self.print_secret();
        }
    }

    fn list_variables(&mut self) {
        self.expose_loaded("print");
    }

    fn is_secret(&self, name: &str, value: &str) -> bool {
        self.is_secret_variable(name, value)
    }

    fn assume_missing(&mut self, path: &str) {
        self.history.assumed_missing.insert(path.to_owned());
    }

    /// After other work, a directory that is not there now may well be.
    fn lacks_directory(&mut self, path: &str) -> bool {
        !self.history.has_acted && self.disk.look(path) != Entry::Directory
    }

    /// A script's recursion ends by tests that the guard does not make. Typed into a call, one that
    /// has no end is more likely a fork bomb.
    fn follows_recursion(&self) -> bool {
        !self.scripts.iter().any(|script| script.is_whole_file)
    }

    fn watches_program(&self, name: &str) -> bool {
        programs::is_known(name)
    }

    fn unset_value(&self) -> String {
        if self.history.loaded.is_some() { SECRET } else { UNKNOWN }.into()
    }
}
