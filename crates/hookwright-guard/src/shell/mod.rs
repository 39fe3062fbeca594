//! Following a script as the shell would run it, without running anything.
//!
//! Every branch is taken and every loop is gone through, so a command is judged whether or not
//! its condition would hold.

mod braces;
mod builtins;
mod command;
mod control;
mod expand;
mod parameter;
mod redirect;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use hookwright_code::shell::{Problem, Statement};

pub use braces::expand_written as expand_braces;

use crate::budget::STEP;
use crate::judge::Judge;
use crate::text::{ITEM, SECRET, UNKNOWN};
use variables::{CWD, Changes, PARAMETERS, Variable, Variables};

/// The cost of parsing a byte.
const PARSING: usize = 4;

/// A test of whether a file exists.
struct FileTest {
    path: String,
    /// What success means.
    exists_on_success: bool,
}

/// What is known of a shell at one point of a script.
pub struct Shell<'a> {
    pub judge: Judge<'a>,
    pub variables: Variables<'a>,
    /// What the current command would read.
    pub stdin: Rc<str>,
    /// What has been printed, unless it goes to the agent.
    pub output: Option<String>,
    /// The text that the current statement's spans point into.
    source: Rc<str>,
    /// Whether the guard wrote that text itself.
    is_translated: bool,
    /// Each function's body, and the text it was parsed from.
    functions: HashMap<String, (Rc<Statement>, Rc<str>)>,
    aliases: HashMap<String, String>,
    /// What `local` has hidden, to be brought back when the function returns.
    hidden: Vec<(String, Variable)>,
    /// The scripts of `trap`, to be judged when all variables have their last values.
    traps: Vec<String>,
    /// Whether the last command cannot have failed.
    succeeded: bool,
    /// What the last command tested, if it was such as `[ -f path ]`.
    tested: Option<FileTest>,
    /// Where the shell still is if the last `cd` failed.
    before_cd: Option<String>,
    /// Whether `set -e` holds.
    exits_on_error: bool,
    /// Whether an outer command is already going through the possible values of variables.
    is_choosing: bool,
    /// Whether a descriptor may be a connection, opened through `/dev/tcp`.
    has_socket: bool,
    /// How many `<(…)` have been given a name.
    processes: usize,
}

impl<'a> Shell<'a> {
    pub fn new(judge: Judge<'a>) -> Self {
        let mut variables = Variables::new(&judge.guard.context.variables);
        variables.set_exported(CWD, &judge.start);
        Shell {
            judge,
            variables,
            stdin: UNKNOWN.to_string().into(),
            output: None,
            source: Rc::from(""),
            is_translated: false,
            functions: HashMap::new(),
            aliases: HashMap::new(),
            hidden: Vec::new(),
            traps: Vec::new(),
            succeeded: true,
            tested: None,
            before_cd: None,
            exits_on_error: false,
            is_choosing: false,
            has_socket: false,
            processes: 0,
        }
    }

    /// Follows a script and then its traps.
    pub fn whole_script(&mut self, text: &str) {
        let outer = std::mem::take(&mut self.traps);
        self.script(text);
        while let Some(trap) = self.traps.pop() {
            self.script(&trap);
        }
        self.traps = outer;
    }

    /// Follows a script in the current shell, as `eval` does.
    fn script(&mut self, text: &str) {
        if !self.judge.budget.spend(STEP + text.len() * PARSING) {
            return;
        }
        let script = hookwright_code::shell::parse(text);
        let outer = std::mem::replace(&mut self.source, text.into());
        self.sequence(&script.statements);
        if script.problem == Some(Problem::TooBig) {
            self.judge.budget.exhaust();
        }
        self.source = outer;
    }

    /// Follows a script in a new shell. `arguments` start with `$0`.
    pub fn child_script(&mut self, text: &str, arguments: &[String], cwd: &str) {
        self.isolated(|shell| {
            shell.variables.shell += 1;
            shell.exits_on_error = false;
            shell.variables.set_exported(CWD, cwd);
            if let Some((name, parameters)) = arguments.split_first() {
                shell.variables.set("0", name);
                shell.set_parameters(parameters);
            }
            shell.whole_script(text);
            shell.variables.shell -= 1;
        });
    }

    /// Follows a script that the guard made from one in another language. Reasons go on quoting
    /// the original.
    pub fn translated_script(&mut self, text: &str, cwd: &str) {
        let outer = std::mem::replace(&mut self.is_translated, true);
        self.child_script(text, &[], cwd);
        self.is_translated = outer;
    }

    fn set_parameters(&mut self, parameters: &[String]) {
        self.variables.set(PARAMETERS, &list(parameters));
    }

    /// Does something whose changes to the shell's state are lost, as a subshell's are.
    pub fn isolated<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.variables.checkpoint();
        let outer = (self.before_cd.take(), self.exits_on_error);
        let result = act(self);
        (self.before_cd, self.exits_on_error) = outer;
        self.variables.undo(checkpoint);
        result
    }

    /// Does something that may not happen, and returns its changes to be merged with other ways.
    fn branch(&mut self, act: impl FnOnce(&mut Self)) -> Changes {
        let checkpoint = self.variables.checkpoint();
        let outer = self.before_cd.take();
        act(self);
        self.settle_cd();
        self.before_cd = outer;
        let changes = self.variables.undo(checkpoint);
        self.judge.budget.spend(changes.len() * STEP);
        changes
    }

    /// Goes one level deeper, if the limits allow and there is anything left to decide.
    pub fn nested<T: Default>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        if !self.judge.budget.spend(STEP) || self.judge.is_done() {
            return T::default();
        }
        let budget = self.judge.budget;
        budget.deeper(|| act(self))
    }

    /// Does something, and returns what it prints.
    pub fn capture(&mut self, act: impl FnOnce(&mut Self)) -> String {
        let outer = self.output.replace(String::new());
        act(self);
        std::mem::replace(&mut self.output, outer).unwrap_or_default()
    }

    pub fn with_stdin(&mut self, stdin: &str, act: impl FnOnce(&mut Self)) {
        if self.judge.budget.spend(stdin.len()) {
            let outer = std::mem::replace(&mut self.stdin, stdin.into());
            act(self);
            self.stdin = outer;
        }
    }

    pub fn print(&mut self, text: &str) {
        match &mut self.output {
            Some(output) if self.judge.budget.spend(text.len()) => output.push_str(text),
            None if text.contains(SECRET) => self.judge.print_secret(),
            _ => {}
        }
    }

    /// The value of a variable, which is unknown if it is not set.
    pub fn value_of(&self, name: &str) -> String {
        self.variables.get(name).map_or_else(|| self.unset_value(), str::to_owned)
    }

    /// What stands for a variable that is not known to be set.
    pub fn unset_value(&self) -> String {
        if self.judge.history.loaded.is_some() { SECRET } else { UNKNOWN }.into()
    }

    fn cwd(&self) -> String {
        self.variables.get(CWD).unwrap_or_default().to_owned()
    }

    /// From here on, a `cd` that may have failed leaves two possible directories.
    fn settle_cd(&mut self) {
        if let Some(before) = self.before_cd.take().filter(|_| !self.exits_on_error) {
            self.variables.add(CWD, &before);
        }
    }
}

/// Some items as one value.
pub fn list(items: &[String]) -> String {
    items.join(&*ITEM.encode_utf8(&mut [0; 4]))
}
