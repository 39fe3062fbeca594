//! Variables, each with all the values that it may have after branches.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::text::UNKNOWN;

// The shell's other state is kept among the variables, so that branches and subshells treat it
// alike. No script can assign to these names.

/// The current directory.
pub(super) const CWD: &str = "current directory";
/// Set, and empty, once the shell has entered a directory by its absolute path.
pub(super) const ANCHORED: &str = "is anchored";
/// The list of positional parameters.
pub(super) const PARAMETERS: &str = "positional parameters";

/// With more possible values than this, the last is replaced by an unknown one.
pub(super) const MAX_VALUES: usize = 8;

#[derive(Clone)]
pub(super) struct Variable {
    values: Vec<Rc<str>>,
    /// The depth of the shell that set it, or none if it is exported.
    owner: Option<usize>,
}

impl Variable {
    fn add(&mut self, values: &[Rc<str>]) {
        for value in values {
            // Two handles to one text compare equal at once, however long it is.
            if self.values.contains(value) {
                continue;
            }
            if self.values.len() < MAX_VALUES {
                self.values.push(value.clone());
            } else {
                self.values[MAX_VALUES - 1] = unknown();
            }
        }
    }
}

fn unknown() -> Rc<str> {
    UNKNOWN.to_string().into()
}

/// The variables that one branch has set.
pub(super) type Changes = HashMap<String, Variable>;

/// A state of the variables to go back to.
#[derive(Debug, Clone, Copy)]
pub struct Checkpoint(usize);

/// How many combinations of values a survey tries for one command.
const MAX_COMBINATIONS: usize = 16;

/// Where a command is in going through the possible values of what it expands.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// How many times the command has been expanded before.
    pub index: usize,
    /// How many times it must be expanded, as far as is known.
    pub count: usize,
    /// The number of combinations of the values that this expansion has chosen among so far.
    combinations: usize,
}

impl Choice {
    pub const FIRST: Self = Self { index: 0, count: 1, combinations: 1 };

    pub fn next(self) -> Self {
        Self { index: self.index + 1, count: self.count, combinations: 1 }
    }
}

/// The variables of a [`Shell`](super::Shell).
pub struct Variables<'a> {
    environment: &'a HashMap<String, String>,
    set: HashMap<String, Variable>,
    /// What each change replaced, so that a subshell or branch is undone at the cost of doing it.
    journal: Vec<(String, Option<Variable>)>,
    /// How many child shells deep the current command is.
    pub(super) shell_depth: usize,
    pub(super) choice: Cell<Choice>,
    /// Whether the values of two variables are tried in every combination, and not side by side.
    combines: bool,
}

impl<'a> Variables<'a> {
    pub(super) fn new(environment: &'a HashMap<String, String>, combines: bool) -> Self {
        Variables {
            environment,
            set: HashMap::new(),
            journal: Vec::new(),
            shell_depth: 0,
            choice: Cell::new(Choice::FIRST),
            combines,
        }
    }

    /// One possible value of a variable, if the current shell is known to have it.
    pub fn get(&self, name: &str) -> Option<&str> {
        let Some(variable) = self.set.get(name) else {
            return self.environment.get(name).map(String::as_str);
        };
        let value = self.choose(&variable.values)?;
        let is_visible = variable.owner.is_none_or(|owner| owner == self.shell_depth);
        is_visible.then_some(value)
    }

    /// The possibility whose turn it is. The current command is followed again for each of the others.
    pub(super) fn choose<'v, T>(&self, possibilities: &'v [T]) -> Option<&'v T> {
        let mut choice = self.choice.get();
        let length = possibilities.len();
        let picked = if !self.combines || length < 2 {
            choice.index
        } else if choice.combinations * length <= MAX_COMBINATIONS {
            // The index is read as a number with one digit for each choice.
            let digit = choice.index / choice.combinations % length;
            choice.combinations *= length;
            digit
        } else {
            choice.index % length
        };
        choice.count = choice.count.max(length).max(choice.combinations);
        self.choice.set(choice);
        possibilities.get(picked).or(possibilities.last())
    }

    /// Sets the choice of an outer command aside.
    pub(super) fn suspend_choice(&mut self) -> Choice {
        self.choice.replace(Choice::FIRST)
    }

    pub(super) fn resume_choice(&mut self, choice: Choice) {
        self.choice.set(choice);
    }

    /// What a child process would get that the environment does not have already, with all the
    /// possible values.
    pub fn exports(&self) -> BTreeMap<String, Vec<String>> {
        let mut exports = BTreeMap::new();
        for (name, variable) in &self.set {
            if variable.owner.is_none() && name != CWD {
                let values = variable.values.iter().map(ToString::to_string).collect();
                exports.insert(name.clone(), values);
            }
        }
        exports
    }

    /// Sets a variable, which stays exported if it was.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let owner = self.current(name).owner.and(Some(self.shell_depth));
        self.replace(name, Variable { values: vec![value.into()], owner });
    }

    pub(super) fn export(&mut self, name: &str) {
        self.replace(name, Variable { owner: None, ..self.current(name) });
    }

    /// Sets a variable for this shell and its children.
    pub fn set_exported(&mut self, name: &str, value: &str) {
        self.replace(name, Variable { values: vec![value.into()], owner: None });
    }

    /// Makes `value` one more possibility.
    pub(super) fn add(&mut self, name: &str, value: &str) {
        let mut variable = self.current(name);
        variable.add(&[value.into()]);
        self.replace(name, variable);
    }

    pub(super) fn current(&self, name: &str) -> Variable {
        if let Some(variable) = self.set.get(name) {
            return variable.clone();
        }
        match self.environment.get(name) {
            Some(value) => Variable { values: vec![value.as_str().into()], owner: None },
            None => Variable { values: vec![unknown()], owner: Some(self.shell_depth) },
        }
    }

    pub(super) fn replace(&mut self, name: &str, variable: Variable) {
        let replaced = self.set.insert(name.to_owned(), variable);
        self.journal.push((name.to_owned(), replaced));
    }

    /// The present state, to [`restore`](Self::restore) later.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.journal.len())
    }

    /// Forgets all changes since the checkpoint.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        for (name, replaced) in self.journal.drain(checkpoint.0..).rev() {
            match replaced {
                Some(replaced) => self.set.insert(name, replaced),
                None => self.set.remove(&name),
            };
        }
    }

    /// Takes back all changes since the checkpoint, and returns them.
    pub(super) fn undo(&mut self, checkpoint: Checkpoint) -> Changes {
        let mut changes = Changes::new();
        for (name, _) in &self.journal[checkpoint.0..] {
            if !changes.contains_key(name) {
                changes.insert(name.clone(), self.current(name));
            }
        }
        self.restore(checkpoint);
        changes
    }

    /// Goes on from any one of the branches.
    pub(super) fn merge(&mut self, branches: Vec<Changes>) {
        let count = branches.len();
        let mut merged: HashMap<String, (Variable, usize)> = HashMap::new();
        for (name, variable) in branches.into_iter().flatten() {
            let (all, setters) = merged.entry(name).or_insert_with(|| (variable.clone(), 0));
            all.add(&variable.values);
            *setters += 1;
        }
        for (name, (mut variable, setters)) in merged {
            // On a branch that did not set it, it keeps the values that it had.
            if setters < count {
                variable.add(&self.current(&name).values);
            }
            self.replace(&name, variable);
        }
    }
}
