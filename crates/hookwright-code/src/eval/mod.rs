//! Following a script as the shell would run it, without running anything.
//!
//! Every branch is taken and every loop is gone through, so the [`Observer`] sees a command whether
//! or not its condition would hold. Values are [partly known text](crate::text).

mod braces;
mod builtins;
mod command;
mod control;
mod expand;
mod functions;
mod launch;
mod observer;
mod parameter;
mod redirect;
mod utilities;
mod variables;

use std::cell::Cell;
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

pub use braces::expand_braces;
pub use launch::fill_in;
pub use observer::{Invocation, Observer, Opening};
pub use variables::{Checkpoint, Variables};

use crate::budget::{Budget, STEP};
use crate::shell::{self, Problem};
use crate::text::{SECRET, UNKNOWN, list};
use functions::{Frame, Functions};
use variables::{ANCHORED, CWD, Changes, PARAMETERS};

/// The cost of parsing a byte.
const PARSING: usize = 4;

/// What is known of a shell at one point of a script.
pub struct Shell<'a, O> {
    /// Who is told what the script does.
    pub observer: O,
    /// The variables, each with all the values that it may have.
    pub variables: Variables<'a>,
    /// What the current command would read.
    pub stdin: Rc<str>,
    /// What has been printed, if a pipe, a file or a substitution takes it.
    output: Option<CapturedOutput>,
    budget: &'a Budget,
    text: ScriptText,
    functions: Functions,
    /// The functions being followed, the innermost last.
    frames: Vec<Frame>,
    aliases: HashMap<String, String>,
    /// The scripts of `trap`, to be followed when all variables have their last values.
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
    /// Whether a function is being followed that nothing has called.
    is_speculating: bool,
    /// Whether a descriptor may be a connection, opened through `/dev/tcp`.
    has_socket: bool,
    /// Whether a script has looked at the arguments that it was started with.
    has_read_arguments: Cell<bool>,
    /// How many `<(…)` have been given a name.
    processes: usize,
}

/// The text that the current statement's spans point into.
#[derive(Clone, Default)]
struct ScriptText {
    source: Rc<str>,
    /// The file that it is from, or that holds the command which it was given to.
    file: Option<Rc<str>>,
    /// Whether it was made from another language, and so is nothing that the user wrote.
    is_translated: bool,
}

/// Text that is being captured.
#[derive(Default)]
struct CapturedOutput {
    text: String,
    /// The offsets at which a branch began or ended.
    cuts: Vec<usize>,
}

/// A test of whether a file exists.
struct FileTest {
    path: String,
    /// Whether success means that it does.
    exists_on_success: bool,
}

impl<'a, O: Observer<'a>> Shell<'a, O> {
    /// A shell in the directory `cwd`, of whose input nothing is known.
    pub fn new(observer: O, cwd: &str) -> Self {
        let mut variables = Variables::new(observer.environment(), O::SURVEYS);
        variables.set_exported(CWD, cwd);
        Shell {
            budget: observer.budget(),
            observer,
            variables,
            stdin: UNKNOWN.to_string().into(),
            output: None,
            text: ScriptText::default(),
            functions: Functions::default(),
            frames: Vec::new(),
            aliases: HashMap::new(),
            traps: Vec::new(),
            succeeded: true,
            tested: None,
            before_cd: None,
            exits_on_error: false,
            is_choosing: false,
            is_speculating: false,
            has_socket: false,
            has_read_arguments: Cell::new(false),
            processes: 0,
        }
    }

    /// Follows a script and then its traps.
    pub fn whole_script(&mut self, text: &str) {
        let outer_traps = mem::take(&mut self.traps);
        let inherited = self.functions.count();
        self.script(text);
        while let Some(trap) = self.traps.pop() {
            self.script(&trap);
        }
        self.traps = outer_traps;
        if O::SURVEYS {
            self.follow_uncalled_functions(inherited);
        }
    }

    /// Follows a script in the current shell, as `eval` does.
    pub fn script(&mut self, text: &str) {
        if !self.budget.spend(STEP + text.len() * PARSING) {
            return;
        }
        let script = shell::parse(text);
        let outer = mem::replace(&mut self.text.source, text.into());
        self.sequence(&script.statements);
        if script.problem == Some(Problem::TooBig) {
            self.budget.exhaust();
        }
        self.text.source = outer;
    }

    /// Follows a script in the current shell, as `source` does. Any `arguments` hold only inside it.
    pub fn source(&mut self, text: &str, arguments: &[String]) {
        if arguments.is_empty() {
            return self.script(text);
        }
        let outer = self.variables.current(PARAMETERS);
        self.set_parameters(arguments);
        self.script(text);
        self.variables.replace(PARAMETERS, outer);
    }

    /// Follows a script in a new shell. `arguments` start with `$0`.
    pub fn child_script(&mut self, text: &str, arguments: &[String], cwd: &str) {
        // The child may inherit functions through `export -f`, but its own end with it.
        let inherited = self.functions.count();
        let outer_frames = mem::take(&mut self.frames);
        // The child goes through the values of its own variables, whatever its parent is doing.
        let was_choosing = mem::take(&mut self.is_choosing);
        let outer_choice = self.variables.suspend_choice();
        self.isolated(|shell| {
            shell.variables.shell_depth += 1;
            shell.exits_on_error = false;
            shell.variables.set_exported(CWD, cwd);
            if let Some((name, parameters)) = arguments.split_first() {
                shell.variables.set("0", name);
                shell.set_parameters(parameters);
            }
            shell.whole_script(text);
            shell.variables.shell_depth -= 1;
        });
        self.variables.resume_choice(outer_choice);
        self.is_choosing = was_choosing;
        self.frames = outer_frames;
        self.functions.truncate(inherited);
    }

    /// Follows a script in a new PowerShell, whose cmdlets the observer sees as programs.
    pub fn powershell_script(&mut self, text: &str, cwd: &str) {
        let translated = crate::powershell::to_bash(text, self.budget);
        let outer = mem::replace(&mut self.text.is_translated, true);
        self.child_script(&translated, &[], cwd);
        self.text.is_translated = outer;
    }

    /// Follows code that is in this file, which it then finds in `$BASH_SOURCE`.
    pub fn in_file(&mut self, file: &str, follow: impl FnOnce(&mut Self)) {
        let outer = self.text.file.replace(file.into());
        follow(self);
        self.text.file = outer;
    }

    /// The file that the current command is in, if [`in_file`](Self::in_file) has named one.
    pub fn file(&self) -> Option<&str> {
        self.text.file.as_deref()
    }

    /// Whether the current directory is the same wherever the outermost shell started.
    pub fn is_anchored(&self) -> bool {
        self.variables.get(ANCHORED).is_some_and(|flag| flag.is_empty())
    }

    /// Whether the current command is in a function that is followed without having been called.
    /// Its arguments, and the variables that it uses, may then be missing for no good reason.
    pub fn is_speculating(&self) -> bool {
        self.is_speculating
    }

    /// Whether any script so far has looked at the arguments that it was started with.
    pub fn has_read_arguments(&self) -> bool {
        self.has_read_arguments.get()
    }

    /// Does something whose changes to the shell's state are lost, as a subshell's are.
    pub fn isolated<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.variables.checkpoint();
        let before_cd = self.before_cd.take();
        let exits_on_error = self.exits_on_error;
        let returns = self.frames.last().map(|frame| frame.returns.len());
        let result = act(self);
        if let (Some(frame), Some(count)) = (self.frames.last_mut(), returns) {
            frame.returns.truncate(count);
        }
        self.before_cd = before_cd;
        self.exits_on_error = exits_on_error;
        self.variables.restore(checkpoint);
        result
    }

    /// Does something that may not happen, and returns its changes to be merged with other ways.
    fn branch(&mut self, act: impl FnOnce(&mut Self)) -> Changes {
        let checkpoint = self.variables.checkpoint();
        let before_cd = self.before_cd.take();
        self.cut_output();
        act(self);
        self.cut_output();
        self.settle_cd();
        self.before_cd = before_cd;
        let changes = self.variables.undo(checkpoint);
        self.budget.spend(changes.len() * STEP);
        changes
    }

    /// Goes one level deeper, if the limits allow and the observer wants more.
    pub fn nested<T: Default>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        if !self.budget.spend(STEP) || self.observer.is_done() {
            return T::default();
        }
        self.budget.deeper(|| act(self))
    }

    /// Does something, and returns what it prints.
    pub fn capture(&mut self, act: impl FnOnce(&mut Self)) -> String {
        self.capture_output(act).text
    }

    fn capture_output(&mut self, act: impl FnOnce(&mut Self)) -> CapturedOutput {
        let outer = self.output.replace(CapturedOutput::default());
        act(self);
        mem::replace(&mut self.output, outer).unwrap_or_default()
    }

    fn cut_output(&mut self) {
        if let Some(output) = &mut self.output
            && output.cuts.last() != Some(&output.text.len())
        {
            output.cuts.push(output.text.len());
        }
    }

    /// Whether a pipe, a file or a substitution takes what is printed now.
    pub fn is_capturing(&self) -> bool {
        self.output.is_some()
    }

    /// Prints text for the current command.
    pub fn print(&mut self, text: &str) {
        match &mut self.output {
            Some(output) if self.budget.spend(text.len()) => output.text.push_str(text),
            Some(_) => {}
            None => self.observer.show(text),
        }
    }

    /// Does something with this text as its input.
    pub fn with_stdin(&mut self, stdin: &str, act: impl FnOnce(&mut Self)) {
        if self.budget.spend(stdin.len()) {
            let outer = mem::replace(&mut self.stdin, stdin.into());
            act(self);
            self.stdin = outer;
        }
    }

    /// Reads the input to its end, as an interpreter does that takes it for a script.
    pub fn take_stdin(&mut self) -> String {
        let text = self.contents("-", "/");
        self.stdin = UNKNOWN.to_string().into();
        text
    }

    /// The value of a variable, which is unknown if it is not set.
    pub fn value_of(&self, name: &str) -> String {
        match self.variables.get(name) {
            Some(value) => self.marked_if_secret(name, value),
            None => self.observer.unset_value(),
        }
    }

    fn marked_if_secret(&self, name: &str, value: &str) -> String {
        if self.observer.is_secret(name, value) {
            format!("{value}{SECRET}")
        } else {
            value.to_owned()
        }
    }

    /// What `env` prints: a line for each secret, and unknown text for all other variables.
    pub fn variable_listing(&self) -> String {
        let mut lines = Vec::new();
        for name in self.observer.environment().keys() {
            if let Some(value) = self.variables.get(name)
                && self.budget.spend(name.len() + value.len())
                && self.observer.is_secret(name, value)
            {
                lines.push(format!("{name}={value}{SECRET}\n"));
            }
        }
        lines.sort();
        format!("{}{UNKNOWN}\n", lines.concat())
    }

    /// Follows a builtin that prints all variables.
    fn list_variables(&mut self) {
        self.observer.list_variables();
        self.print(&self.variable_listing());
    }

    fn set_parameters(&mut self, parameters: &[String]) {
        self.variables.set(PARAMETERS, &list(parameters));
    }

    fn cwd(&self) -> String {
        self.variables.get(CWD).unwrap_or_default().to_owned()
    }

    /// From here on, a `cd` that may have failed leaves two possible directories.
    fn settle_cd(&mut self) {
        if let Some(before) = self.before_cd.take()
            && !self.exits_on_error
        {
            self.variables.add(CWD, &before);
        }
    }
}
