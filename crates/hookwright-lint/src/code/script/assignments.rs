//! Giving names their values.

use hookwright_code::script::{Kind, Token, Tokens, split, split_once, trim};
use hookwright_engine::config::Span;

use super::literals::merge;
use super::members::attribute_name;
use super::{ScriptReader, span_of};
use crate::code::graph::Act;
use crate::code::value::{Form, Object, Value};

impl<'t> ScriptReader<'t> {
    /// Reads what follows `const`, `let` or `var`.
    pub(super) fn declare(&mut self, declarations: Tokens<'t>) {
        // A type such as `Record<string, string>` has commas of its own.
        let has_type = declarations.get(1).is_some_and(|second| second.word() == ":");
        let separator = if has_type { ";" } else { "," };
        for declaration in split(declarations, separator) {
            let (target, tokens) = split_once(declaration, "=").unwrap_or((declaration, &[]));
            let value = if tokens.is_empty() { Value::scalar(()) } else { self.expression(tokens) };
            self.declare_target(&target[..target.len().min(1)], value);
        }
    }

    /// Gives a name, or the names of a pattern, to the function that is being read.
    pub(super) fn declare_target(&mut self, target: Tokens<'t>, value: Value) {
        match target {
            [Token { kind: Kind::Name(name), .. }] => self.variables.set_local(name, value),
            [Token { kind: Kind::Group('{', pattern), .. }] => self.destructure(pattern, &value),
            names => self.bind(names, &Value::tainted(value.taint)),
        }
    }

    /// Gives every name in a pattern this value.
    pub(super) fn bind(&mut self, names: Tokens<'t>, value: &Value) {
        for token in names {
            match &token.kind {
                Kind::Name("const" | "let" | "var") => {}
                Kind::Name(name) => self.variables.set_local(name, value.clone()),
                Kind::Group(_, inner) => self.bind(inner, &Value::tainted(value.taint)),
                _ => {}
            }
        }
    }

    fn destructure(&mut self, pattern: Tokens<'t>, value: &Value) {
        for entry in split(pattern, ",") {
            let entry = split_once(entry, "=").map_or(entry, |(entry, _default)| entry);
            let Some(key) = entry.first() else { continue };
            let field = match key.word() {
                "..." => Value::tainted(value.taint),
                name => self.member(value, name, &key.span),
            };
            self.declare_target(&entry[entry.len() - 1..], field);
        }
    }

    pub(super) fn assign(
        &mut self,
        target: Tokens<'t>,
        operator: &str,
        tokens: Tokens<'t>,
    ) -> Value {
        let target = trim(target);
        if let [process, _, field] = target
            && (process.word(), field.word()) == ("process", "exitCode")
        {
            self.set_exit_code(
                tokens,
                &(process.span.start..span_of(tokens).end.max(field.span.end)),
            );
            return Value::unknown();
        }
        let value = self.expression(tokens);
        let target = split_once(target, ":").map_or(target, |(name, _type)| name);
        match target {
            [Token { kind: Kind::Name(name), .. }] if operator == "+=" => self.append(name, &value),
            [Token { kind: Kind::Name(name), .. }] => self.set(name, value.clone()),
            // As in `count -= 1`.
            [Token { kind: Kind::Name(name), .. }, Token { kind: Kind::Symbol(_), .. }] => {
                self.change(name, &value);
            }
            [owner, _, key] if matches!(owner.word(), "self" | "this") => {
                self.variables.set(&attribute_name(key.word()), value.clone());
            }
            [Token { kind: Kind::Name(name), .. }, path @ ..] if path[0].word() != "," => {
                let value =
                    if operator == "+=" { Value::tainted(value.taint) } else { value.clone() };
                self.set_member(name, path, value);
            }
            _ => self.declare_target(target, value.clone()),
        }
        value
    }

    /// The script goes on after `process.exitCode` is set, so this is one way for it to end.
    fn set_exit_code(&mut self, code: Tokens<'t>, span: &Span) {
        if matches!(trim(code), [zero] if zero.word() == "0") {
            return;
        }
        let paths = self.record.graph.take();
        self.record.graph.resume(paths.clone());
        self.exit_with(code, span);
        self.record.graph.resume(paths);
        self.record.graph.add(Act::Opaque, span);
    }

    fn set(&mut self, name: &str, value: Value) {
        let is_declared_outer = |names: &[String]| names.iter().any(|outer| outer == name);
        let is_outer =
            self.frames.last().is_some_and(|frame| is_declared_outer(&frame.outer_names));
        if let Some(frame) = self.frames.last_mut() {
            frame.parameters.retain(|parameter| parameter != name);
        }
        if self.is_python && !is_outer {
            self.variables.set_local(name, value);
        } else {
            self.variables.set(name, value);
        }
    }

    fn append(&mut self, name: &str, added: &Value) {
        match self.variables.get(name) {
            Some(old) if matches!(old.form, Form::Text(_)) && !added.is_input() => {
                self.variables.set(name, Value::join([&old, added], ""));
            }
            _ => self.change(name, added),
        }
    }

    /// Notes that something is added to a variable, in a way that is not followed further.
    pub(super) fn change(&mut self, name: &str, added: &Value) {
        let Some(old) = self.variables.get(name) else { return };
        let new = match &old.form {
            // As when the chunks of stdin are gathered.
            _ if added.is_input() && (old.is_blank() || old.is_input()) => added.clone(),
            Form::Field(_) | Form::Name(_) | Form::Foreign => return,
            _ => Value::tainted(old.taint | added.taint),
        };
        self.variables.set(name, new);
    }

    /// Notes that the entries of another object are copied into a variable.
    pub(super) fn update(&mut self, name: &str, other: &Value) {
        let Some(Value { form: Form::Object(old), .. }) = self.variables.get(name) else {
            return self.change(name, other);
        };
        let mut new = Object::clone(&old);
        merge(&mut new, other);
        self.variables.set(name, Value::object(new));
    }

    /// Reads an assignment to `name.a["b"]`, of which `path` is what follows the name.
    fn set_member(&mut self, name: &str, path: Tokens<'t>, value: Value) {
        const MOST_KEYS: usize = 8;
        let mut keys = Vec::new();
        for token in path.iter().take(2 * MOST_KEYS) {
            match &token.kind {
                Kind::Name(key) => keys.push(Some((*key).to_owned())),
                Kind::Group('[', index) => {
                    keys.push(self.expression(index).known().map(str::to_owned))
                }
                _ => {}
            }
        }
        // It may be a variable of the environment, or a key that is added to the input.
        self.record.facts.defined.extend(keys.last().cloned().flatten());
        let Some(old) = self.variables.get(name) else { return };
        if old.alternatives().iter().all(|old| matches!(old.form, Form::Object(_))) {
            let changed = old.alternatives().iter().map(|old| with_member(old, &keys, &value));
            self.variables.set(name, Value::one_of(changed));
        } else {
            self.change(name, &Value::tainted(value.taint));
        }
    }
}

/// A copy of an object in which these keys lead to `value`. A key that is not known is `None`.
fn with_member(object: &Value, keys: &[Option<String>], value: &Value) -> Value {
    let Some((key, deeper)) = keys.split_first() else { return value.clone() };
    let Form::Object(old) = &object.form else { return Value::tainted(object.taint | value.taint) };
    let mut new = Object::clone(old);
    match key {
        Some(key) => {
            new.set(key, with_member(&old.get(key).cloned().unwrap_or_default(), deeper, value))
        }
        None => new.is_open = true,
    }
    Value::object(new)
}
