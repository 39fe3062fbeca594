//! Simple commands: their words and assignments, and finding what they run.

use std::rc::Rc;

use hookwright_code::shell::{Assignment, Command, Redirect, Statement, lists, quote};

use super::Shell;
use super::redirect::Redirection;
use super::variables::PARAMETERS;
use crate::budget::COPIED_BYTES;
use crate::programs;
use crate::text::ITEM;

/// The builtins whose `NAME=value` arguments are assignments, and so are not split.
pub const DECLARATIONS: &str = "export local declare typeset readonly";

/// The programs that are taken never to fail, so that what follows `&&` surely runs.
const INFALLIBLE: &str = "echo mkdir printf true";

/// A command after expansion, for one choice among the possible values of its variables.
#[derive(PartialEq)]
struct Expanded {
    cwd: String,
    words: Vec<String>,
    assignments: Vec<(String, String)>,
    redirections: Vec<Redirection>,
}

impl Shell<'_> {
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
        let ways = variants.iter().map(|it| self.branch(|shell| shell.execute(it))).collect();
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
        self.variables.choices.set(1);
        let mut variants = Vec::with_capacity(1);
        while self.variables.choice < self.variables.choices.get() {
            let variant = expand(self);
            if !variants.contains(&variant) {
                variants.push(variant);
            }
            self.variables.choice += 1;
        }
        self.variables.choice = 0;
        self.is_choosing = false;
        variants
    }

    fn command_words(&mut self, command: &Command) -> Vec<String> {
        if !command.name().is_some_and(|name| lists(DECLARATIONS, &name)) {
            return self.fields(&command.words);
        }
        let mut words = Vec::new();
        for word in &command.words {
            match word.to_assignment() {
                Some(it) => words.push(format!("{}={}", it.name, self.assigned_value(&it))),
                None => words.extend(self.fields(std::slice::from_ref(word))),
            }
        }
        words
    }

    /// Each assignment sees those before it, but the command's words see none.
    fn assignments(&mut self, assignments: &[Assignment]) -> Vec<(String, String)> {
        self.isolated(|shell| {
            let assign = |assignment: &Assignment| {
                let value = shell.assigned_value(assignment);
                shell.variables.set(&assignment.name, &value);
                (assignment.name.clone(), value)
            };
            assignments.iter().map(assign).collect()
        })
    }

    fn assigned_value(&mut self, assignment: &Assignment) -> String {
        let value = self.text(&assignment.value);
        let old = self.variables.get(&assignment.name).filter(|_| assignment.appends);
        let Some(old) = old.filter(|old| self.judge.budget.spend(old.len())) else { return value };
        let written = self.source.get(assignment.span.clone()).unwrap_or_default();
        let adds_item = written.contains("+=(") || written.contains("]=");
        if adds_item { format!("{old}{ITEM}{value}") } else { format!("{old}{value}") }
    }

    fn execute(&mut self, Expanded { cwd, words, assignments, redirections }: &Expanded) {
        self.redirected(redirections, cwd, |shell| {
            if words.is_empty() {
                assignments.iter().for_each(|(name, value)| shell.variables.set(name, value));
                shell.succeeded = true;
                // `$(< file)` prints the file.
                if redirections.iter().any(Redirection::is_input) {
                    shell.print(&shell.stdin.clone());
                }
            } else {
                shell.with_environment(assignments, |shell| shell.run(words, cwd));
            }
        });
    }

    pub fn with_environment(
        &mut self,
        variables: &[(String, String)],
        act: impl FnOnce(&mut Self),
    ) {
        let outer: Vec<_> =
            variables.iter().map(|(name, _)| self.variables.current(name)).collect();
        variables.iter().for_each(|(name, value)| self.variables.set_exported(name, value));
        act(self);
        for ((name, _), variable) in variables.iter().zip(outer) {
            self.variables.replace(name, variable);
        }
    }

    /// Follows a command: an alias, a function, a builtin or a program.
    fn run(&mut self, words: &[String], cwd: &str) {
        let Some((name, arguments)) = words.split_first() else { return };
        if let Some(alias) = self.aliases.remove(name) {
            let arguments: Vec<_> = arguments.iter().map(|argument| quote(argument)).collect();
            self.script(&format!("{alias} {}", arguments.join(" ")));
            self.aliases.insert(name.clone(), alias);
        } else if let Some((body, source)) = self.functions.get(name).cloned() {
            self.call_function(&body, source, arguments);
        } else {
            return self.run_program(words, cwd);
        }
        // The definition may have been in a branch or a subshell, and the program be run after all.
        if programs::is_known(name) {
            self.isolated(|shell| shell.capture(|shell| shell.run_program(words, cwd)));
        }
    }

    fn call_function(&mut self, body: &Statement, source: Rc<str>, arguments: &[String]) {
        let outer_source = std::mem::replace(&mut self.source, source);
        let parameters = (PARAMETERS.to_owned(), self.variables.current(PARAMETERS));
        let outer_hidden = std::mem::replace(&mut self.hidden, vec![parameters]);
        self.set_parameters(arguments);
        self.statement(body);
        for (name, variable) in std::mem::replace(&mut self.hidden, outer_hidden).into_iter().rev()
        {
            self.variables.replace(&name, variable);
        }
        self.source = outer_source;
    }

    /// Follows a builtin or a program.
    pub fn run_program(&mut self, words: &[String], cwd: &str) {
        let Some((name, arguments)) = words.split_first() else { return };
        let size: usize = words.iter().map(|word| word.len() + 1).sum();
        self.judge.budget.spend(size + cwd.len() / COPIED_BYTES);
        self.nested(|shell| {
            shell.judge.begin_command(name, arguments, cwd);
            shell.succeeded = true;
            if !shell.builtin(name, arguments, cwd) {
                programs::run(shell, name, arguments, cwd);
                shell.succeeded = lists(INFALLIBLE, name);
            }
        });
    }
}
