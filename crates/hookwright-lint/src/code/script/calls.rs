//! Calls: their arguments, their callbacks, and the methods of plain values.

use hookwright_code::script::{Kind, Token, Tokens, split};
use hookwright_engine::config::Span;

use super::expression::fill_template;
use super::members::Operand;
use super::{ScriptReader, span_of};
use crate::code::graph::Act;
use crate::code::question::Question;
use crate::code::value::{Form, Taint, Value};

/// A call's arguments.
#[derive(Default)]
pub struct CallArguments<'t> {
    pub positional: Vec<Value>,
    named: Vec<(&'t str, Value)>,
    /// Where each positional one is written.
    pub spans: Vec<Span>,
    /// The variables among them, which the callee may change.
    pub variables: Vec<&'t str>,
    /// Whether there may be more than these.
    pub is_open: bool,
}

impl CallArguments<'_> {
    pub fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// What a callback is given.
    fn given(value: Value) -> Self {
        Self { positional: vec![value], ..Self::unknown() }
    }

    pub fn get(&self, index: usize) -> Value {
        self.positional.get(index).cloned().unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn all_named(&self) -> &[(&str, Value)] {
        &self.named
    }

    /// An option: Python's named argument, or an entry of JavaScript's object of options.
    pub fn option(&self, name: &str) -> Option<&Value> {
        self.named(name).or_else(|| {
            self.positional.iter().find_map(|value| match &value.form {
                Form::Object(options) => options.get(name),
                _ => None,
            })
        })
    }

    pub fn taint(&self) -> Taint {
        Value::taint_of(self.positional.iter().chain(self.named.iter().map(|(_, value)| value)))
    }

    /// The last argument that is one of the script's functions.
    pub fn callback(&self) -> Option<usize> {
        self.positional.iter().rev().find_map(|value| match value.form {
            Form::Function(index) => Some(index),
            _ => None,
        })
    }
}

impl<'t> ScriptReader<'t> {
    pub(super) fn arguments(&mut self, tokens: Tokens<'t>) -> CallArguments<'t> {
        let mut arguments = CallArguments::default();
        // The commas of a generator or a lambda separate no arguments.
        let is_generator = self.is_python && tokens.iter().any(|token| token.word() == "for");
        for argument in split(tokens, if is_generator { ";" } else { "," }) {
            match argument {
                [name, sign, value @ ..] if self.is_python && sign.word() == "=" => {
                    let value = self.expression(value);
                    arguments.named.push((name.word(), value));
                    continue;
                }
                [Token { kind: Kind::Symbol("*" | "**" | "..."), .. }, ..] => {
                    arguments.is_open = true
                }
                [Token { kind: Kind::Name(name), .. }] => arguments.variables.push(name),
                _ => {}
            }
            arguments.positional.push(self.expression(argument));
            arguments.spans.push(span_of(argument));
        }
        arguments
    }

    pub(super) fn call(&mut self, callee: &Value, tokens: Tokens<'t>, span: &Span) -> Value {
        if let Some(
            "sys.exit" | "exit" | "quit" | "os._exit" | "SystemExit" | "process.exit" | "Deno.exit",
        ) = callee.dotted_name()
        {
            self.exit_with(tokens, span);
            return Value::unknown();
        }
        let arguments = self.arguments(tokens);
        match &callee.form {
            Form::Function(index) => self.call_own(*index, &arguments, span),
            Form::Name(name) => self.call_library(name, &arguments, span),
            Form::Resolver => {
                if let Some(resolved) = self.promises.last_mut() {
                    resolved.push(arguments.get(0));
                }
                Value::unknown()
            }
            _ => {
                self.record.graph.add(Act::Opaque, span);
                self.call_callbacks(&arguments, &Value::unknown(), span);
                self.forget_objects(&arguments);
                if matches!(callee.form, Form::Foreign) { callee.clone() } else { Value::unknown() }
            }
        }
    }

    fn call_own(&mut self, index: usize, arguments: &CallArguments<'t>, span: &Span) -> Value {
        let value = self.call_function(index, arguments, span);
        self.forget_objects(arguments);
        value
    }

    /// Notes that a callee may have added keys to the objects that it was given.
    fn forget_objects(&mut self, arguments: &CallArguments<'t>) {
        for name in &arguments.variables {
            match self.variables.get(name).map(|value| value.form) {
                Some(Form::Object(_)) => self.update(name, &Value::unknown()),
                Some(Form::List(_)) => self.change(name, &Value::unknown()),
                _ => {}
            }
        }
    }

    /// Reads a function that is given to one which is not known, and may or may not call it.
    pub(super) fn call_callbacks(
        &mut self,
        arguments: &CallArguments<'t>,
        given: &Value,
        span: &Span,
    ) -> Value {
        let mut result = Value::unknown();
        if let Some(index) = arguments.callback() {
            self.maybe(Question::Other, span, |reader| {
                result = reader.call_function(index, &CallArguments::given(given.clone()), span);
            });
        }
        result
    }

    /// Reads a function that is sure to be called with `given`, as if that happened in place.
    pub(super) fn call_listener(
        &mut self,
        arguments: &CallArguments<'t>,
        given: Value,
        span: &Span,
    ) -> Value {
        match (arguments.callback(), arguments.get(0).dotted_name()) {
            (Some(index), _) => self.call_function(index, &CallArguments::given(given), span),
            (None, Some("process.exit")) => {
                self.exit_with_value(&given, span);
                Value::unknown()
            }
            (None, Some(name)) => self.call_library(name, &CallArguments::given(given), span),
            (None, None) => Value::unknown(),
        }
    }

    /// Reads a function that is called only after an error.
    pub(super) fn call_handler(&mut self, arguments: &CallArguments<'t>, span: &Span) {
        if let Some(index) = arguments.callback() {
            self.maybe(Question::Throws, span, |reader| {
                reader.call_function(index, &CallArguments::unknown(), span);
            });
        }
    }

    pub(super) fn call_method(
        &mut self,
        operand: &Operand<'t>,
        method: &str,
        tokens: Tokens<'t>,
    ) -> Value {
        let Operand { value: receiver, span, .. } = operand;
        let is_own_object = match &receiver.form {
            Form::Name(name) => matches!(&**name, "self" | "this"),
            Form::Unknown | Form::Scalar(_) | Form::Function(_) => {
                !receiver.taint.has(Taint::INPUT)
            }
            _ => false,
        };
        if is_own_object && let Some(&index) = self.methods.get(method) {
            return self.call(&Value::new(Form::Function(index)), tokens, span);
        }
        match &receiver.form {
            _ if matches!(method, "then" | "catch" | "finally") => {}
            Form::Name(name) => {
                return self.call(&Value::name(&format!("{name}.{method}")), tokens, span);
            }
            Form::Foreign => return self.call(receiver, tokens, span),
            Form::Object(object) => {
                if let Some(callee) = object.get(method) {
                    return self.call(callee, tokens, span);
                }
            }
            _ => {}
        }
        let arguments = self.arguments(tokens);
        self.call_value_method(operand, method, &arguments)
    }

    /// Reads a method of a string, a list, an object or a promise.
    fn call_value_method(
        &mut self,
        operand: &Operand<'t>,
        method: &str,
        arguments: &CallArguments<'t>,
    ) -> Value {
        let Operand { value: receiver, span, variable } = operand;
        let first = arguments.get(0);
        let taint = receiver.taint | arguments.taint();
        match method {
            "get" => return self.get(receiver, arguments, span),
            "then" => return self.call_listener(arguments, receiver.clone(), span),
            "catch" => self.call_handler(arguments, span),
            "on" | "once" if first.known() == Some("error") => self.call_handler(arguments, span),
            "on" | "once" | "finally" => {
                // A child's listener for its end gets its status.
                let is_child =
                    matches!(receiver.form, Form::Status(_)) && first.known() != Some("data");
                let given =
                    if is_child { receiver.clone() } else { Value::tainted(receiver.taint) };
                self.call_listener(arguments, given, span);
            }
            "update" => {
                if let Some(name) = variable {
                    // It may be a part of the variable that is updated.
                    self.update(name, &Value::tainted(first.taint));
                }
            }
            "append" | "push" | "extend" | "add" | "unshift" | "setdefault" | "pop" => {
                if let Some(name) = variable {
                    self.change(name, &first);
                }
                return Value::tainted(taint);
            }
            "startswith" | "startsWith" | "includes" if !matches!(receiver.form, Form::List(_)) => {
                let subject = if receiver.taint == Taint::NONE { &first } else { receiver };
                return Value::test(self.record.pattern(subject, receiver.is_chosen_text()));
            }
            "includes" | "has" => {
                let test = match &receiver.form {
                    Form::List(items) => self.record.equality(&first, items, span),
                    _ => self.record.pattern(&first, false),
                };
                return Value::test(test);
            }
            "endswith" | "endsWith" => return Value::test(self.record.pattern(receiver, false)),
            "test" | "search" | "match" | "fullmatch" | "findall" | "exec" => {
                let (pattern, subject) =
                    if receiver.is_chosen_text() { (&first, receiver) } else { (receiver, &first) };
                return self.search(pattern, subject, method);
            }
            "some" | "find" | "every" | "filter" | "forEach" | "map" | "flatMap" => {
                let matches = self.record.matches;
                let result = self.call_callbacks(arguments, &Value::tainted(receiver.taint), span);
                return match result.form {
                    Form::Test(_) if matches!(method, "some" | "every") => result,
                    _ => self.marked_if_matched(Value::tainted(receiver.taint), matches),
                };
            }
            "json" if receiver.is_input() => return Value::field(Vec::new()),
            "read_text" | "read_bytes" => return self.contents(receiver),
            "format" => return fill_template(receiver, "{}", &arguments.positional),
            "join" if first.is_input() => return first,
            "replace" | "replaceAll" | "translate" => return Value::tainted(taint.transformed()),
            "strip" | "trim" | "toString" | "decode" | "encode" | "resolve" | "absolute"
            | "expanduser" | "copy" | "read" | "text" => {}
            "join" if receiver.is_input() => {}
            "lstrip" | "rstrip" | "lower" | "upper" | "toLowerCase" | "toUpperCase" | "join"
            | "concat" | "split" | "splitlines" | "slice" | "substring" | "items" | "values"
            | "group" => {
                return Value::tainted(taint);
            }
            _ => {
                self.call_callbacks(arguments, &Value::tainted(receiver.taint), span);
                return Value::tainted(
                    receiver.taint & (Taint::SELECTOR | Taint::CHECK | Taint::DOWNLOAD),
                );
            }
        }
        receiver.clone()
    }

    /// Reads Python's `mapping.get(key, default)`.
    fn get(&mut self, mapping: &Value, arguments: &CallArguments<'t>, call: &Span) -> Value {
        let key = arguments.get(0);
        let span = arguments.spans.first().unwrap_or(call);
        match key.known() {
            Some(key) => self.member(mapping, key, span),
            None => Value::tainted(mapping.taint | key.taint & Taint::SELECTOR),
        }
    }

    /// Reads a search for a regular expression.
    pub(super) fn search(&mut self, pattern: &Value, subject: &Value, method: &str) -> Value {
        let is_partial =
            method != "fullmatch" && pattern.known().is_some_and(|regex| !regex.ends_with('$'));
        Value::test(self.record.pattern(subject, is_partial))
    }
}
