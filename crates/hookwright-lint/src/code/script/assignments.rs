//! Giving names their values.

use hookwright_code::script::{Kind, Token, Tokens, split, split_once};

use super::Reader;
use super::literals::key_of;
use crate::code::facts::Act;
use crate::code::value::Value;

impl Reader {
    pub(super) fn assign(
        &mut self,
        target: Tokens<'_>,
        operator: &str,
        tokens: Tokens<'_>,
    ) -> Value {
        if let (Some((parameters, body)), [name]) = (split_once(tokens, "=>"), target) {
            return self.lambda(name.word(), parameters, body);
        }
        let value = self.expression(tokens);
        let target = split_once(target, ":").map_or(target, |(name, _type)| name);
        match target {
            [Token { kind: Kind::Group('{', pattern), .. }] => self.destructure(pattern, &value),
            [Token { kind: Kind::Name(name), .. }] if operator == "+=" => self.change(name, &value),
            // As in `except: data = {}`, which does not stop it being the input.
            [Token { kind: Kind::Name(name), .. }]
                if value.text == "{}" && self.is_part_of_input(name) => {}
            [Token { kind: Kind::Name(name), .. }] => {
                self.variables.set(name, value.clone(), self.block)
            }
            [first, _, last] if first.word() == "process" && last.word() == "exitCode" => {
                let span = first.span.start..tokens.last().unwrap_or(last).span.end;
                self.facts.step(Act::Exit(value.text.parse().ok()), &span, self.block);
            }
            [first, second, ..] if second.word() != "," => {
                self.facts.defined.extend(target.last().and_then(key_of));
                self.change(first.word(), &value);
            }
            names => self.bind(names, &Value::tainted(value.taint)),
        }
        value
    }

    fn is_part_of_input(&self, name: &str) -> bool {
        self.variables.get(name, self.block, &self.facts).is_some_and(|value| value.path.is_some())
    }

    /// Notes that something is added to a variable.
    pub(super) fn change(&mut self, name: &str, added: &Value) {
        let Some(old) = self.variables.get(name, self.block, &self.facts) else { return };
        let new = Value { is_input: added.is_input, ..Value::tainted(old.taint | added.taint) };
        self.variables.set(name, new, self.block);
    }

    fn destructure(&mut self, pattern: Tokens<'_>, value: &Value) {
        for entry in split(pattern, ",") {
            let entry = split_once(entry, "=").map_or(entry, |(entry, _default)| entry);
            let Some(key) = entry.first() else { continue };
            let field = if key.word() == "..." {
                Value::tainted(value.taint)
            } else {
                self.member(value, key.word(), &key.span)
            };
            match entry.last().map(|target| &target.kind) {
                Some(Kind::Group('{', inner)) => self.destructure(inner, &field),
                _ => self.bind(&entry[entry.len() - 1..], &field),
            }
        }
    }
}
