//! The values of names, strings, lists and objects.

use hookwright_code::script::{Form, Kind, Part, Token, Tokens, split, split_once};

use super::Reader;
use crate::code::value::{HOLE, Taint, Value};
use crate::excerpt::json_string;

impl Reader {
    pub(super) fn primary(&mut self, token: &Token<'_>) -> Value {
        match &token.kind {
            Kind::Name("True" | "true") => Value::json("true"),
            Kind::Name("False" | "false") => Value::json("false"),
            Kind::Name("None" | "null") => Value::json("null"),
            Kind::Name(number) if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                Value::json(*number)
            }
            Kind::Name(name) => {
                self.variables.get(name, self.block, &self.facts).unwrap_or_else(Value::unknown)
            }
            Kind::Text(form, parts) => {
                let values = Vec::from_iter(token.inner().map(|code| self.expression(code)));
                let text = if *form == Form::String { with_holes(parts) } else { HOLE.into() };
                Value { taint: Value::taint_of(&values), ..Value::text(text) }
            }
            Kind::Group('{', entries) => self.object(entries),
            Kind::Group('(', inner) if split_once(inner, ",").is_none() => self.expression(inner),
            Kind::Group(_, items) => {
                let items = Vec::from_iter(split(items, ",").map(|item| self.expression(item)));
                let json = format!("[{}]", Vec::from_iter(items.iter().map(as_json)).join(","));
                Value { taint: Value::taint_of(&items), ..Value::json(json) }
            }
            Kind::Regex | Kind::Symbol(_) | Kind::Line(_) => Value::unknown(),
        }
    }

    fn object(&mut self, entries: Tokens<'_>) -> Value {
        let (mut members, mut taint, mut is_known) = (Vec::new(), Taint::default(), true);
        for entry in split(entries, ",") {
            let (key, tokens) = split_once(entry, ":").unwrap_or((entry, entry));
            let value = self.expression(tokens);
            taint = taint | value.taint;
            match key {
                [Token { kind: Kind::Name(_), .. }] if self.is_python => is_known = false,
                [key @ Token { kind: Kind::Name(_) | Kind::Text(..), .. }] => {
                    members.extend(
                        key_of(key).map(|key| format!("{}:{}", json_string(&key), as_json(&value))),
                    );
                }
                _ => is_known = false,
            }
        }
        let value = if is_known {
            Value::json(format!("{{{}}}", members.join(",")))
        } else {
            Value::unknown()
        };
        Value { taint, ..value }
    }
}

/// The key that a name, a string or an index in brackets stands for.
pub fn key_of(token: &Token<'_>) -> Option<String> {
    match &token.kind {
        Kind::Name(name) => Some((*name).to_owned()),
        Kind::Text(_, parts) => Some(with_holes(parts)),
        Kind::Group('[', inner) => inner.first().and_then(key_of),
        _ => None,
    }
}

fn with_holes(parts: &[Part<'_>]) -> String {
    let texts = parts.iter().map(|part| match part {
        Part::Literal(text) => text,
        Part::Code(_) => HOLE,
    });
    texts.collect()
}

pub fn as_json(value: &Value) -> String {
    if value.is_json { value.text.clone() } else { json_string(&value.text) }
}
