//! What the evaluator tells, and asks, whoever drives it.

use std::collections::HashMap;
use std::rc::Rc;

use super::Shell;
use crate::budget::Budget;
use crate::shell::Span;
use crate::text::UNKNOWN;

/// A builtin or a program that a script runs, after expansion.
#[derive(Debug, Clone, Copy)]
pub struct Invocation<'c> {
    /// Its name as written, with any directory.
    pub name: &'c str,
    /// The words after its name.
    pub arguments: &'c [String],
    /// The directory in which it runs.
    pub cwd: &'c str,
}

/// How a redirection opens a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// `<`.
    Read,
    /// `>`.
    Truncate,
    /// `>>` or `<>`.
    Append,
}

/// The one who drives a [`Shell`]: the guard, which judges effects, or approvals, which collect
/// scripts.
///
/// The shell knows the language and the observer knows the world. Paths and texts may be
/// [partly unknown](crate::text). The functions that take the shell may have it follow more code.
pub trait Observer<'a>: Sized {
    /// Whether the aim is to come by all the code once, and not to see each effect of a run.
    ///
    /// A survey follows a function even if nothing calls it, but not into recursion. It also tries
    /// more values: combinations of those of several variables, each item of an array for an
    /// unknown index, and each line that `$(a || b)` may print. A wrong guess costs a survey
    /// nothing, where it would make the guard stop a harmless call.
    const SURVEYS: bool = false;

    /// The limits on the work.
    fn budget(&self) -> &'a Budget;

    /// The variables that the outermost shell starts with.
    fn environment(&self) -> &'a HashMap<String, String>;

    /// The user's home directory.
    fn home(&self) -> &'a str;

    /// Follows a command that is no function, alias or builtin of the shell's.
    fn run_program(shell: &mut Shell<'a, Self>, invocation: Invocation<'_>);

    /// Follows `source FILE ARGUMENTS`, most often with [`Shell::source`].
    fn source(shell: &mut Shell<'a, Self>, file: &str, arguments: &[String], cwd: &str);

    /// What is known to be in the file at an absolute path.
    fn contents(&mut self, path: &str) -> String;

    /// Notes the text that is written to a file.
    fn store(&mut self, path: &str, cwd: &str, text: &str, appends: bool);

    /// An absolute path without its links.
    fn real_path(&mut self, path: &str) -> String;

    /// Whether following more code could change nothing.
    fn is_done(&self) -> bool {
        self.budget().is_exhausted()
    }

    /// Has the shell `follow` the statement at `span` of `source`. An inner statement follows inside.
    fn within_statement(
        shell: &mut Shell<'a, Self>,
        _source: &Rc<str>,
        _span: &Span,
        follow: impl FnOnce(&mut Shell<'a, Self>),
    ) {
        follow(shell);
    }

    /// Notes a builtin or a program, before its effects.
    fn begin_command(&mut self, _invocation: Invocation<'_>) {}

    /// Notes that the effects which follow are the shell's own, and no command's.
    fn between_commands(&mut self) {}

    /// Notes that a redirection opens a file.
    fn open(&mut self, _opening: Opening, _path: &str, _cwd: &str) {}

    /// Notes text that is printed, and that no pipe, file or substitution takes.
    fn show(&mut self, _text: &str) {}

    /// Notes that a builtin such as `set` prints all variables.
    fn list_variables(&mut self) {}

    /// Whether a variable's value is to be followed by the mark [`SECRET`](crate::text::SECRET).
    fn is_secret(&self, _name: &str, _value: &str) -> bool {
        false
    }

    /// Notes that the code which follows runs only if nothing is at `path`.
    fn assume_missing(&mut self, _path: &str) {}

    /// Whether `cd` would fail to enter this directory.
    fn lacks_directory(&mut self, _path: &str) -> bool {
        false
    }

    /// Whether to follow a program even though a function or alias has its name. That definition
    /// may have been on a branch that is not taken.
    fn watches_program(&self, _name: &str) -> bool {
        false
    }

    /// Whether to follow a function that calls itself, until a limit is reached.
    fn follows_recursion(&self) -> bool {
        !Self::SURVEYS
    }

    /// What stands for a variable that is not known to be set.
    fn unset_value(&self) -> String {
        UNKNOWN.into()
    }
}
