//! Variables, each with all the values that it may have after branches.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::text::UNKNOWN;

/// The name under which the current directory is kept.
pub const CWD: &str = ".";
/// The name of the list of positional parameters.
pub const PARAMETERS: &str = "@";

/// With more possible values than this, the last is replaced by an unknown one.
const MAX_VALUES: usize = 8;

#[derive(Clone)]
pub struct Variable {
    values: Vec<Rc<str>>,
    /// The shell that set it, counted from the outermost; none if it is exported.
    owner: Option<usize>,
}

impl Variable {
    fn add(&mut self, values: &[Rc<str>]) {
        for value in values {
            if self.values.iter().any(|known| Rc::ptr_eq(known, value) || known == value) {
                continue;
            } else if self.values.len() < MAX_VALUES {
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
pub type Changes = HashMap<String, Variable>;

pub struct Variables<'a> {
    environment: &'a HashMap<String, String>,
    set: HashMap<String, Variable>,
    /// What each change replaced, so that a subshell or branch is undone at the cost of doing it.
    journal: Vec<(String, Option<Variable>)>,
    /// How many child shells deep the current command is.
    pub shell: usize,
    /// Which of its possible values a variable gives.
    pub choice: usize,
    /// The most possible values of any variable read since this was reset.
    pub choices: Cell<usize>,
}

impl<'a> Variables<'a> {
    pub fn new(environment: &'a HashMap<String, String>) -> Self {
        let (set, journal) = Default::default();
        Variables { environment, set, journal, shell: 0, choice: 0, choices: Cell::new(1) }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let Some(variable) = self.set.get(name) else {
            return self.environment.get(name).map(String::as_str);
        };
        let values = &variable.values;
        self.choices.set(self.choices.get().max(values.len()));
        let is_visible = variable.owner.is_none_or(|owner| owner == self.shell);
        values.get(self.choice).or(values.last()).filter(|_| is_visible).map(|value| &**value)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let owner = self.current(name).owner.map(|_| self.shell);
        self.replace(name, Variable { values: vec![value.into()], owner });
    }

    pub fn export(&mut self, name: &str) {
        self.replace(name, Variable { owner: None, ..self.current(name) });
    }

    pub fn set_exported(&mut self, name: &str, value: &str) {
        self.replace(name, Variable { values: vec![value.into()], owner: None });
    }

    /// Makes `value` one more possibility.
    pub fn add(&mut self, name: &str, value: &str) {
        let mut variable = self.current(name);
        variable.add(&[value.into()]);
        self.replace(name, variable);
    }

    pub fn current(&self, name: &str) -> Variable {
        self.set.get(name).cloned().unwrap_or_else(|| match self.environment.get(name) {
            Some(value) => Variable { values: vec![value.as_str().into()], owner: None },
            None => Variable { values: vec![unknown()], owner: Some(self.shell) },
        })
    }

    pub fn replace(&mut self, name: &str, variable: Variable) {
        let replaced = self.set.insert(name.to_owned(), variable);
        self.journal.push((name.to_owned(), replaced));
    }

    /// A point to [`undo`](Self::undo) to.
    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    pub fn undo(&mut self, checkpoint: usize) -> Changes {
        let mut changes = Changes::new();
        for (name, replaced) in self.journal.drain(checkpoint..).rev() {
            let latest = match replaced {
                Some(replaced) => self.set.insert(name.clone(), replaced),
                None => self.set.remove(&name),
            };
            if let Some(latest) = latest {
                changes.entry(name).or_insert(latest);
            }
        }
        changes
    }

    /// Goes on from any one of the branches.
    pub fn merge(&mut self, branches: Vec<Changes>) {
        let count = branches.len();
        let mut merged: HashMap<String, (Variable, usize)> = HashMap::new();
        for (name, variable) in branches.into_iter().flatten() {
            let (all, setters) = merged.entry(name).or_insert_with(|| (variable.clone(), 0));
            all.add(&variable.values);
            *setters += 1;
        }
        for (name, (mut variable, setters)) in merged {
            if setters < count {
                variable.add(&self.current(&name).values);
            }
            self.replace(&name, variable);
        }
    }
}
