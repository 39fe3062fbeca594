//! The script's own functions: their definitions, and calls of them.

use hookwright_code::script::{Kind, Token, Tokens, split, split_once, trim};
use hookwright_engine::config::Span;

use super::ScriptReader;
use super::calls::CallArguments;
use super::python::LogicalLine;
use crate::code::graph::{Act, Enclosure, Status};
use crate::code::question::{Question, Test};
use crate::code::value::{Form, Value};

#[derive(Clone, Copy)]
pub struct ScriptFunction<'t> {
    parameters: Tokens<'t>,
    body: Body<'t>,
    is_called: bool,
}

#[derive(Clone, Copy)]
pub enum Body<'t> {
    /// What follows a Python definition's colon, and the lines below it.
    Suite(Tokens<'t>, &'t [LogicalLine<'t>]),
    /// JavaScript's statements.
    Block(Tokens<'t>),
    Expression(Tokens<'t>),
}

/// A call that is being read.
pub struct FunctionFrame {
    function: usize,
    returned: Vec<Value>,
    /// Whether what it returns is the script's exit code, as in `sys.exit(main())`.
    ends_script: bool,
    /// The parameters, whose values are those of this one call.
    pub parameters: Vec<String>,
    /// The names that Python's `global` and `nonlocal` have declared.
    pub outer_names: Vec<String>,
}

impl<'t> ScriptReader<'t> {
    /// The function that is defined at `position`, as a value.
    pub(super) fn define(
        &mut self,
        position: usize,
        parameters: Tokens<'t>,
        body: Body<'t>,
    ) -> Value {
        let next = self.functions.len();
        let index = *self.function_at.entry(position).or_insert(next);
        if index == next {
            self.functions.push(ScriptFunction { parameters, body, is_called: false });
        }
        Value::new(Form::Function(index))
    }

    /// Reads the parameters and the body of an arrow function.
    pub(super) fn arrow(&mut self, head: Tokens<'t>, arrow: &Token<'t>, body: Tokens<'t>) -> Value {
        let listed = head.iter().find_map(|token| match &token.kind {
            Kind::Group('(', parameters) => Some(parameters.as_slice()),
            _ => None,
        });
        let parameters = listed.unwrap_or(&head[head.len().saturating_sub(1)..]);
        let body = match trim(body) {
            [Token { kind: Kind::Group('{', statements), .. }] => Body::Block(statements),
            expression => Body::Expression(expression),
        };
        self.define(arrow.span.start, parameters, body)
    }

    pub(super) fn call_function(
        &mut self,
        index: usize,
        arguments: &CallArguments<'t>,
        span: &Span,
    ) -> Value {
        self.enter_function(index, arguments, false, span)
    }

    /// Reads `code` if it is one call of the script's own function, whose returns are then exits.
    pub(super) fn exit_with_call(&mut self, code: Tokens<'t>, span: &Span) -> bool {
        let code = match code {
            [keyword, rest @ ..] if keyword.word() == "await" => rest,
            _ => code,
        };
        let [name, Token { kind: Kind::Group('(', arguments), .. }] = code else { return false };
        let Some(Value { form: Form::Function(index), .. }) = self.variables.get(name.word())
        else {
            return false;
        };
        let arguments = self.arguments(arguments);
        self.enter_function(index, &arguments, true, span);
        self.record.graph.set_status(Status::Unknown);
        self.record.graph.exit(span);
        true
    }

    fn enter_function(
        &mut self,
        index: usize,
        arguments: &CallArguments<'t>,
        ends_script: bool,
        span: &Span,
    ) -> Value {
        let is_recursive = self.frames.iter().any(|frame| frame.function == index);
        if is_recursive || self.fuel == 0 && self.functions[index].is_called {
            self.record.graph.add(Act::Opaque, span);
            return Value::tainted(arguments.taint().transformed());
        }
        self.functions[index].is_called = true;
        let ScriptFunction { parameters, body, .. } = self.functions[index];
        let matches = self.record.matches;
        self.variables.enter_function();
        self.frames.push(FunctionFrame {
            function: index,
            returned: Vec::new(),
            ends_script,
            parameters: Vec::new(),
            outer_names: Vec::new(),
        });
        self.bind_parameters(parameters, arguments);
        self.record.graph.open(Enclosure::Function);
        self.nested(|reader| match body {
            Body::Suite(tail, lines) => reader.python_body(tail, lines),
            Body::Block(statements) => reader.block(statements),
            Body::Expression(expression) => reader.give_back(expression, span),
        });
        if self.record.graph.is_reachable() {
            self.give_back(&[], span);
        }
        self.record.graph.close_and_resume();
        self.variables.leave_function();
        let returned = self.frames.pop().map(|frame| frame.returned).unwrap_or_default();
        // As in `if is_dangerous(command)`.
        self.marked_if_matched(Value::one_of(returned), matches)
    }

    fn bind_parameters(&mut self, parameters: Tokens<'t>, arguments: &CallArguments<'t>) {
        let mut positional = arguments.positional.iter();
        for parameter in split(parameters, ",") {
            let (target, default) = split_once(parameter, "=").unwrap_or((parameter, &[]));
            let Some(first) = target.first() else { continue };
            let name = first.word();
            if matches!(name, "self" | "cls" | "this") {
                continue;
            }
            if matches!(first.kind, Kind::Symbol(_)) {
                // It takes all the arguments that are left.
                let rest: Vec<Value> = positional.by_ref().cloned().collect();
                self.bind(&target[1..target.len().min(2)], &Value::made_from(&rest));
                continue;
            }
            let value = match positional.next().or(arguments.named(name)) {
                Some(value) => value.clone(),
                None if arguments.is_open => Value::unknown(),
                None if default.is_empty() => Value::scalar(()),
                None => self.expression(default),
            };
            if let Some(frame) = self.frames.last_mut() {
                frame.parameters.push(name.to_owned());
            }
            self.declare_target(&target[..1], value);
        }
    }

    /// Reads a `return`.
    pub(super) fn give_back(&mut self, expression: Tokens<'t>, span: &Span) {
        if self.frames.last().is_none_or(|frame| frame.ends_script) {
            return self.exit_with(expression, span);
        }
        let is_reached = self.record.graph.is_reachable();
        let value =
            if expression.is_empty() { Value::scalar(()) } else { self.expression(expression) };
        if is_reached && let Some(frame) = self.frames.last_mut() {
            frame.returned.push(value);
        }
        self.record.graph.leave(Enclosure::Function);
    }

    /// Reads the functions that a table, a library or another file may call.
    pub(super) fn read_uncalled_functions(&mut self) {
        // Reading one may define more.
        let mut index = 0;
        while let Some(function) = self.functions.get(index) {
            if !function.is_called {
                self.record.graph.start(Act::Branch(Test::yes(Question::IsCalled)));
                self.variables.enter_arm();
                self.call_function(index, &CallArguments::unknown(), &(0..0));
                self.variables.leave_arm();
                self.record.graph.set_status(Status::Unknown);
                self.record.graph.exit(&(0..0));
            }
            index += 1;
        }
    }
}
