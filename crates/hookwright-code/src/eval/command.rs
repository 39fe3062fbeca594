//! Simple commands: their words and assignments, and finding what they run.

use super::redirect::Redirection;
use super::variables::Choice;
use super::{Invocation, Observer, Shell};
use crate::budget::COPIED_BYTES;
use crate::shell::{Assignment, Command, Redirect, is_declaration, quote};
use crate::text::ITEM;

/// A command after expansion, for one choice among the possible values of its variables.
#[derive(PartialEq)]
struct Expanded {
    cwd: String,
    words: Vec<String>,
    assignments: Vec<(String, String)>,
    redirections: Vec<Redirection>,
}

impl<'a, O: Observer<'a>> Shell<'a, O> {
    pub(super) fn simple(&mut self, command: &Command, redirects: &[Redirect]) {
        let variants = self.each_choice(|shell| Expanded {
            cwd: shell.cwd(),
            words: shell.command_words(command),
            assignments: shell.assignments(&command.assignments),
            redirections: shell.redirections(redirects),
        });
        if let [only] = variants.as_slice() {
            return self.execute(only);
        }
        let mut ways = Vec::new();
        for variant in &variants {
            ways.push(self.branch(|shell| shell.execute(variant)));
        }
        self.variables.merge(ways);
    }

    /// Expands something as often as it takes for each variable to give each of its values.
    pub(super) fn each_choice<T: PartialEq>(
        &mut self,
        mut expand: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        if self.is_choosing {
            return vec![expand(self)];
        }
        self.is_choosing = true;
        let mut variants = Vec::with_capacity(1);
        let mut choice = Choice::FIRST;
        while choice.index < choice.count {
            self.variables.choice.set(choice);
            let variant = expand(self);
            if !variants.contains(&variant) {
                variants.push(variant);
            }
            choice = self.variables.choice.get().next();
        }
        self.variables.choice.set(Choice::FIRST);
        self.is_choosing = false;
        variants
    }

    fn command_words(&mut self, command: &Command) -> Vec<String> {
        if !command.name().is_some_and(|name| is_declaration(&name)) {
            return self.fields(&command.words);
        }
        // The `NAME=value` arguments of `export` and its like are assignments, and are not split.
        let mut words = Vec::new();
        for word in &command.words {
            match word.to_assignment() {
                Some(assignment) => {
                    let value = self.assigned_value(&assignment);
                    words.push(format!("{}={value}", assignment.name));
                }
                None => words.extend(self.fields(std::slice::from_ref(word))),
            }
        }
        words
    }

    /// Each assignment sees those before it, but the command's words see none.
    fn assignments(&mut self, assignments: &[Assignment]) -> Vec<(String, String)> {
        self.isolated(|shell| {
            let mut assigned = Vec::new();
            for assignment in assignments {
                let value = shell.assigned_value(assignment);
                shell.variables.set(&assignment.name, &value);
                assigned.push((assignment.name.clone(), value));
            }
            assigned
        })
    }

    fn assigned_value(&mut self, assignment: &Assignment) -> String {
        let value = self.text(&assignment.value);
        if !assignment.appends {
            return value;
        }
        let Some(old) = self.variables.get(&assignment.name) else { return value };
        if !self.budget.spend(old.len()) {
            return value;
        }
        let written = self.text.source.get(assignment.span.clone()).unwrap_or_default();
        let adds_item = written.contains("+=(") || written.contains("]=");
        if adds_item { format!("{old}{ITEM}{value}") } else { format!("{old}{value}") }
    }

    fn execute(&mut self, Expanded { cwd, words, assignments, redirections }: &Expanded) {
        self.redirected(redirections, cwd, |shell| {
            if !words.is_empty() {
                return shell.with_environment(assignments, |shell| shell.run(words, cwd));
            }
            for (name, value) in assignments {
                shell.variables.set(name, value);
            }
            shell.succeeded = true;
            // `$(< file)` prints the file.
            if redirections.iter().any(Redirection::is_input) {
                shell.print(&shell.stdin.clone());
            }
        });
    }

    /// Does something with these variables exported, and then gives them their old values.
    pub fn with_environment<S: AsRef<str>>(
        &mut self,
        variables: &[(S, S)],
        act: impl FnOnce(&mut Self),
    ) {
        let outer: Vec<_> =
            variables.iter().map(|(name, _)| self.variables.current(name.as_ref())).collect();
        for (name, value) in variables {
            self.variables.set_exported(name.as_ref(), value.as_ref());
        }
        act(self);
        for ((name, _), variable) in variables.iter().zip(outer) {
            self.variables.replace(name.as_ref(), variable);
        }
    }

    /// Follows a command: an alias, a function, a builtin or a program.
    pub(super) fn run(&mut self, words: &[String], cwd: &str) {
        let Some((name, arguments)) = words.split_first() else { return };
        // An alias is not expanded inside its own text, so it is taken out meanwhile.
        if let Some(alias) = self.aliases.remove(name) {
            let arguments: Vec<_> = arguments.iter().map(|argument| quote(argument)).collect();
            self.script(&format!("{alias} {}", arguments.join(" ")));
            self.aliases.insert(name.clone(), alias);
        } else if !self.call_function(name, arguments) {
            return self.run_program(words, cwd);
        }
        if self.observer.watches_program(name) {
            self.isolated(|shell| shell.capture(|shell| shell.run_program(words, cwd)));
        }
    }

    /// Follows a builtin or a program.
    pub fn run_program(&mut self, words: &[String], cwd: &str) {
        let Some((name, arguments)) = words.split_first() else { return };
        let size: usize = words.iter().map(|word| word.len() + 1).sum();
        self.budget.spend(size + cwd.len() / COPIED_BYTES);
        self.nested(|shell| {
            let invocation = Invocation { name, arguments, cwd };
            shell.observer.begin_command(invocation);
            shell.succeeded = true;
            if !shell.builtin(invocation) {
                O::run_program(shell, invocation);
                // These are taken never to fail, so that what follows their `&&` surely runs.
                shell.succeeded = matches!(name.as_str(), "echo" | "mkdir" | "printf" | "true");
            }
        });
    }
}
