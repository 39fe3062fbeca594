//! The values of names, strings, lists and objects.

use hookwright_code::script::{Form as Quoting, Kind, Part, Token, Tokens, split, split_once};
use hookwright_engine::config::Span;

use super::ScriptReader;
use crate::code::text::Hole;
use crate::code::value::{Form, Object, Value};

impl<'t> ScriptReader<'t> {
    pub(super) fn primary(&mut self, token: &'t Token<'t>) -> Value {
        match &token.kind {
            Kind::Name(name) => self.named(name),
            Kind::Text(quoting, parts) => {
                let mut values = Vec::new();
                for part in parts {
                    values.push(match part {
                        Part::Literal(text) => Value::literal(text),
                        Part::Code(code) => self.expression(code),
                    });
                }
                let joined = Value::join(&values, "");
                match (quoting, &joined.form) {
                    (Quoting::String, Form::Json(_) | Form::Input | Form::Field(_)) => joined,
                    (Quoting::String, _) => Value::text(joined.to_text(), joined.taint),
                    _ => Value::tainted(joined.taint),
                }
            }
            Kind::Group(bracket, inner)
                if self.is_python && inner.iter().any(|token| token.word() == "for") =>
            {
                let value = self.expression(inner);
                if *bracket == '{' { Value::tainted(value.taint) } else { value }
            }
            Kind::Group('{', entries) if !self.is_python || is_dictionary(entries) => {
                self.object(entries, &token.span)
            }
            Kind::Group('(', inner) if split_once(inner, ",").is_none() => self.expression(inner),
            Kind::Group(_, items) => {
                let items = split(items, ",").map(|item| self.expression(item)).collect();
                Value::list(items)
            }
            Kind::Regex => {
                let written = self.text.get(token.span.clone()).unwrap_or_default();
                Value::literal(written.trim_end_matches(char::is_alphabetic).trim_matches('/'))
            }
            Kind::Symbol(_) | Kind::Line(_) => Value::unknown(),
        }
    }

    fn named(&self, name: &str) -> Value {
        if let Some(value) = self.variables.get(name) {
            return value;
        }
        match name {
            "True" | "true" => Value::scalar(true),
            "False" | "false" => Value::scalar(false),
            "None" | "null" | "undefined" => Value::scalar(()),
            "__file__" | "__filename" => Value::hole(Hole::Script),
            "__dirname" => Value::hole(Hole::ScriptDirectory),
            _ => name.parse::<u32>().map_or_else(|_| Value::name(name), Value::scalar),
        }
    }

    pub(super) fn object(&mut self, entries: Tokens<'t>, span: &Span) -> Value {
        let mut object = Object { span: span.clone(), ..Object::default() };
        let mut spread = Vec::new();
        for entry in split(entries, ",") {
            if let [operator, rest @ ..] = entry
                && matches!(operator.word(), "..." | "**")
            {
                let other = self.expression(rest);
                merge(&mut object, &other);
                spread.push(other);
                continue;
            }
            let (key, tokens) = split_once(entry, ":").unwrap_or((entry, entry));
            let value = self.expression(tokens);
            let key = match key {
                [Token { kind: Kind::Name(name), .. }] if !self.is_python => {
                    Value::literal(name.trim_start_matches('$'))
                }
                _ if key.len() == entry.len() => Value::unknown(),
                _ => self.expression(key),
            };
            match key.known() {
                Some(key) => object.set(key, value),
                None => object.is_open = true,
            }
        }
        let mut value = Value::object(object);
        value.taint |= Value::taint_of(&spread);
        value
    }
}

/// Whether Python's braces hold a dictionary, and not a set.
fn is_dictionary(entries: Tokens<'_>) -> bool {
    entries.is_empty() || entries.iter().any(|token| matches!(token.word(), ":" | "**"))
}

/// Copies the entries of `other` into an object.
pub fn merge(object: &mut Object, other: &Value) {
    let Form::Object(other) = &other.form else {
        object.is_open = true;
        return;
    };
    object.is_open |= other.is_open;
    for (key, value) in &other.entries {
        object.set(key, value.clone());
    }
}
