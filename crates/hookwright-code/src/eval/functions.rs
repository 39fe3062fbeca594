//! The functions that a script defines, and calls of them.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use super::variables::{Changes, PARAMETERS, Variable};
use super::{Observer, PARSING, ScriptText, Shell};
use crate::shell::Statement;
use crate::text::UNKNOWN;

/// How many replaced definitions of a function a survey follows too.
const MAX_OTHER_DEFINITIONS: usize = 2;

struct ShellFunction {
    name: String,
    body: Statement,
    /// The text that its body was parsed from.
    text: ScriptText,
    /// How many child shells deep it was defined.
    shell_depth: usize,
    was_called: Cell<bool>,
    is_running: Cell<bool>,
}

/// Every definition so far.
#[derive(Default)]
pub(super) struct Functions {
    in_order: Vec<Rc<ShellFunction>>,
    /// The definitions of each name. The last is the one in force.
    by_name: HashMap<String, Vec<Rc<ShellFunction>>>,
}

impl Functions {
    pub fn count(&self) -> usize {
        self.in_order.len()
    }

    /// The definition of a name that is in force, and before it up to `others` that it has replaced
    /// in the same shell.
    fn latest(&self, name: &str, others: usize) -> Vec<Rc<ShellFunction>> {
        let all = self.by_name.get(name).map(Vec::as_slice).unwrap_or_default();
        let Some(last) = all.last() else { return Vec::new() };
        let recent = &all[all.len().saturating_sub(others + 1)..];
        recent.iter().filter(|function| function.shell_depth == last.shell_depth).cloned().collect()
    }

    /// Forgets all definitions but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for function in self.in_order.drain(count..) {
            self.by_name.get_mut(&function.name).and_then(Vec::pop);
        }
    }
}

/// One call of a function.
#[derive(Default)]
pub(super) struct Frame {
    /// What `local` has hidden, to be brought back when the function returns.
    pub hidden: Vec<(String, Variable)>,
    /// What each branch that ends in `return` has set.
    pub returns: Vec<Changes>,
}

impl<'a, O: Observer<'a>> Shell<'a, O> {
    pub(super) fn define(&mut self, name: &str, body: &Statement) {
        self.budget.spend(body.span.len() * PARSING);
        let function = Rc::new(ShellFunction {
            name: name.to_owned(),
            body: body.clone(),
            text: self.text.clone(),
            shell_depth: self.variables.shell_depth,
            was_called: Cell::new(false),
            is_running: Cell::new(false),
        });
        self.functions.in_order.push(function.clone());
        self.functions.by_name.entry(name.to_owned()).or_default().push(function.clone());
        if O::SURVEYS {
            self.speculate(&function);
        }
    }

    /// Follows a call of a function, and says whether there is one of this name.
    pub(super) fn call_function(&mut self, name: &str, arguments: &[String]) -> bool {
        // A script may define a function in one way on each of several branches.
        let others = if O::SURVEYS { MAX_OTHER_DEFINITIONS } else { 0 };
        match self.functions.latest(name, others).as_slice() {
            [] => return false,
            [only] => self.call(only, arguments),
            several => {
                let ways =
                    several.iter().map(|each| self.branch(|shell| shell.call(each, arguments)));
                let ways = ways.collect();
                self.variables.merge(ways);
            }
        }
        true
    }

    fn call(&mut self, function: &ShellFunction, arguments: &[String]) {
        let is_circular = function.is_running.get() && !self.observer.follows_recursion();
        // While speculating, each function's body is come by through its own definition.
        if is_circular || self.is_speculating {
            return self.print(&format!("{UNKNOWN}\n"));
        }
        function.was_called.set(true);
        let was_running = function.is_running.replace(true);
        let parameters = self.variables.current(PARAMETERS);
        self.set_parameters(arguments);
        self.follow_body(function);
        self.variables.replace(PARAMETERS, parameters);
        function.is_running.set(was_running);
    }

    fn follow_body(&mut self, function: &ShellFunction) {
        let outer = mem::replace(&mut self.text, function.text.clone());
        self.frames.push(Frame::default());
        self.statement(&function.body);
        let Frame { hidden, mut returns } = self.frames.pop().unwrap_or_default();
        if !returns.is_empty() {
            returns.push(Changes::new());
            self.variables.merge(returns);
        }
        for (name, variable) in hidden.into_iter().rev() {
            self.variables.replace(&name, variable);
        }
        self.text = outer;
    }

    /// Follows again each function after the first `inherited` that nothing has called, since it may
    /// use variables that were set after its definition.
    pub(super) fn follow_uncalled_functions(&mut self, inherited: usize) {
        let own = self.functions.in_order[inherited..].to_vec();
        for function in own.iter().filter(|function| !function.was_called.get()) {
            self.speculate(function);
        }
    }

    fn speculate(&mut self, function: &ShellFunction) {
        let outer = mem::replace(&mut self.is_speculating, true);
        let defined = self.functions.count();
        self.capture(|shell| shell.isolated(|shell| shell.follow_body(function)));
        self.functions.truncate(defined);
        self.is_speculating = outer;
    }
}
