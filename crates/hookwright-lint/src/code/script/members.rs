//! What follows an operand: members, indexes and calls.

use hookwright_base::secrets::is_service_variable;
use hookwright_code::script::{Kind, Token, Tokens};
use hookwright_engine::config::Span;

use super::ScriptReader;
use super::expression::generics_length;
use crate::code::facts::{Hazard, VariableRead};
use crate::code::text::Hole;
use crate::code::value::{Form, Taint, Value};

/// How long a dotted name may grow.
const LONGEST_NAME: usize = 64;

/// An operand, as far as it has been read.
pub struct Operand<'t> {
    pub value: Value,
    pub span: Span,
    /// The variable that it is, or is a part of.
    pub variable: Option<&'t str>,
}

impl<'t> Operand<'t> {
    pub fn new(value: Value, first: &Token<'t>) -> Self {
        let variable = if let Kind::Name(name) = first.kind { Some(name) } else { None };
        Self { value, span: first.span.clone(), variable }
    }
}

impl<'t> ScriptReader<'t> {
    /// Reads the members, indexes and calls at the start of `tokens`, and returns what they give.
    pub(super) fn suffixes(&mut self, mut operand: Operand<'t>, tokens: &mut Tokens<'t>) -> Value {
        loop {
            *tokens = match *tokens {
                [Token { kind: Kind::Line(_) | Kind::Symbol("!"), .. }, rest @ ..]
                    if rest.first().is_some_and(|next| matches!(next.word(), "." | "?.")) =>
                {
                    rest
                }
                [
                    Token { kind: Kind::Symbol("." | "?."), .. },
                    Token { kind: Kind::Name(key), span },
                    rest @ ..,
                ] => match &rest[generics_length(rest).unwrap_or(0)..] {
                    [Token { kind: Kind::Group('(', arguments), span }, after @ ..] => {
                        operand.span.end = span.end;
                        operand.value = self.call_method(&operand, key, arguments);
                        operand.variable = None;
                        after
                    }
                    _ => {
                        operand.span.end = span.end;
                        operand.value = self.part_of(&operand, key, span);
                        rest
                    }
                },
                [Token { kind: Kind::Symbol("?."), .. }, rest @ ..] => rest,
                [Token { kind: Kind::Group('[', inner), span }, rest @ ..] => {
                    operand.span.end = span.end;
                    operand.value = self.index(&operand, inner, span);
                    rest
                }
                [Token { kind: Kind::Group('(', arguments), span }, rest @ ..] => {
                    operand.span.end = span.end;
                    operand.value = self.call(&operand.value, arguments, &operand.span);
                    operand.variable = None;
                    rest
                }
                rest => match generics_length(rest) {
                    Some(length) => &rest[length..],
                    None => return operand.value,
                },
            };
        }
    }

    fn index(&mut self, operand: &Operand<'t>, index: Tokens<'t>, span: &Span) -> Value {
        // A slice, such as `text[:100]`.
        if index.iter().any(|token| token.word() == ":") {
            return Value::tainted(operand.value.taint);
        }
        let key = self.expression(index);
        match (&operand.value.form, key.known(), key.number()) {
            (_, Some(key), _) => self.part_of(operand, key, span),
            (Form::Name(name), _, Some(position)) if name.ends_with(".argv") => {
                // Node's list starts with the path of Node itself.
                let position = if self.is_python { position } else { position - 1 };
                match usize::try_from(position) {
                    Ok(0) | Err(_) => Value::hole(Hole::Script),
                    Ok(position) => self.record.argument(position, false, &operand.span),
                }
            }
            (Form::List(items), _, Some(position)) => usize::try_from(position)
                .ok()
                .and_then(|position| items.get(position))
                .cloned()
                .unwrap_or_default(),
            _ => {
                Value::tainted(operand.value.taint | key.taint.without(Taint::INPUT).transformed())
            }
        }
    }

    /// A member of an operand, which may be a variable of the environment or of the object.
    fn part_of(&mut self, operand: &Operand<'t>, key: &str, span: &Span) -> Value {
        match operand.value.dotted_name() {
            Some("os.environ" | "process.env" | "Bun.env") => {
                self.environment(key, &operand.span, false)
            }
            Some("self" | "this") => self.variables.get(&attribute_name(key)).unwrap_or_default(),
            _ => self.member(&operand.value, key, span),
        }
    }

    pub(super) fn member(&mut self, object: &Value, key: &str, span: &Span) -> Value {
        match &object.form {
            Form::Field(_) | Form::Input if key == "length" => Value::unknown(),
            Form::Field(path) => self.record.field([path, &[key.to_owned()][..]].concat(), span),
            Form::Input => {
                if matches!(key, "tool_input" | "tool_name" | "prompt" | "session_id" | "cwd") {
                    self.record.hazard(Hazard::UnparsedInput, span);
                }
                Value::tainted(object.taint)
            }
            Form::Object(entries) => entries.get(key).cloned().unwrap_or_default(),
            Form::Name(name) => match (&**name, key) {
                ("os.environ" | "process.env" | "Bun.env", _) => self.environment(key, span, false),
                ("import.meta", "url" | "filename" | "path") => Value::hole(Hole::Script),
                ("import.meta", "dirname" | "dir") => Value::hole(Hole::ScriptDirectory),
                ("sys", "executable") => Value::literal("python3"),
                ("process", "execPath") => Value::literal("node"),
                _ if name.len() > LONGEST_NAME => Value::unknown(),
                _ => {
                    self.record.facts.can_select |= key == "argv";
                    Value::name(&format!("{name}.{key}"))
                }
            },
            Form::Foreign => object.clone(),
            Form::Status(_) if matches!(key, "returncode" | "status" | "exitCode") => {
                object.clone()
            }
            _ if key == "parent" => object.parent(),
            _ => Value::tainted(object.taint),
        }
    }

    /// Notes a read of a variable of the environment, and returns its value.
    pub(super) fn environment(&mut self, name: &str, span: &Span, is_optional: bool) -> Value {
        let read = VariableRead { name: name.to_owned(), span: span.clone(), is_optional };
        self.record.facts.variables.push(read);
        match Hole::of_variable(name) {
            Some(directory) => Value::hole(directory),
            None if is_service_variable(name) => Value::tainted(Taint::SECRET | Taint::ENVIRONMENT),
            None => Value::tainted(Taint::ENVIRONMENT),
        }
    }
}

/// The name under which an attribute of `self` or `this` is kept, for all objects alike.
pub fn attribute_name(key: &str) -> String {
    format!("self.{key}")
}
