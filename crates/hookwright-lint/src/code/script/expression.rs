//! Expressions, which are much the same in both languages.

use hookwright_code::script::{Kind, Token, Tokens, split_once, trim};

use super::conditions::{Ternary, is_and, is_or};
use super::functions::Body;
use super::members::Operand;
use super::{ScriptReader, span_of};
use crate::code::question::Test;
use crate::code::value::{Form, Taint, Value};

impl<'t> ScriptReader<'t> {
    pub(super) fn expression(&mut self, tokens: Tokens<'t>) -> Value {
        self.nested(|reader| match trim(tokens) {
            [] => Value::unknown(),
            [only] => reader.primary(only),
            tokens => reader.by_loosest_operator(tokens),
        })
    }

    fn by_loosest_operator(&mut self, tokens: Tokens<'t>) -> Value {
        let is_loosest = |token: &Token<'_>| {
            matches!(token.word(), "=" | "+=" | ":=" | "=>" | "lambda" | "?" | "for")
        };
        if let Some(position) = tokens.iter().position(is_loosest) {
            let operator = &tokens[position];
            let before = &tokens[..position];
            let after = &tokens[position + 1..];
            match operator.word() {
                "=" | "+=" | ":=" => return self.assign(before, operator.word(), after),
                "=>" => return self.arrow(before, operator, after),
                "lambda" if self.is_python => {
                    let (parameters, body) = split_once(after, ":").unwrap_or_default();
                    return self.define(operator.span.start, parameters, Body::Expression(body));
                }
                "for" if self.is_python => return self.comprehension(before, after),
                _ => {}
            }
        }
        if let Some(choice) = self.choice(tokens) {
            return self.conditional(&choice);
        }
        if tokens.iter().any(is_or) {
            return self.short_circuit(tokens, true);
        }
        if tokens.iter().any(is_and) {
            return self.short_circuit(tokens, false);
        }
        if tokens[0].word() == "not" && self.is_python {
            return Value::test(Test::truth(&self.expression(&tokens[1..])).negated());
        }
        // TypeScript's `value as Type`.
        let is_cast = |token: &Token<'_>| matches!(token.word(), "as" | "satisfies");
        let tokens = &tokens
            [..tokens.iter().skip(1).position(is_cast).map_or(tokens.len(), |before| before + 1)];
        self.comparison(tokens).unwrap_or_else(|| self.arithmetic(tokens))
    }

    fn conditional(&mut self, choice: &Ternary<'t>) -> Value {
        let span = span_of(choice.condition);
        let matches = self.record.matches;
        let (holds, fails) = self.branch_on(choice.condition);
        let is_dead_code = holds.is_empty() && fails.is_empty();
        let mut values = Vec::new();
        let mut finished = Vec::new();
        for (paths, operand) in [(holds, choice.if_true), (fails, choice.if_false)] {
            if is_dead_code || !paths.is_empty() {
                finished.extend(
                    self.arm(paths, &span, |reader| values.push(reader.expression(operand))),
                );
            }
        }
        self.record.graph.resume(finished);
        self.marked_if_matched(Value::one_of(values), matches)
    }

    /// Marks a value that depends on a pattern, if one has been tried since there were `matches`.
    pub(super) fn marked_if_matched(&self, mut value: Value, matches: usize) -> Value {
        if self.record.matches > matches && value.path().is_none() {
            value.taint |= Taint::MATCH;
        }
        value
    }

    /// Reads Python's `element for names in collection if condition`.
    fn comprehension(&mut self, element: Tokens<'t>, clauses: Tokens<'t>) -> Value {
        let matches = self.record.matches;
        self.variables.enter_function();
        for clause in clauses.split(|token| token.word() == "for") {
            let (head, condition) = split_once(clause, "if").unwrap_or((clause, &[]));
            self.iterate(head);
            self.expression(condition);
        }
        let element = self.expression(element);
        self.variables.leave_function();
        match element.form {
            // It is kept for `any(…)`.
            Form::Test(_) => element,
            _ => self.marked_if_matched(Value::tainted(element.taint), matches),
        }
    }

    /// Reads operands and the operators between them.
    fn arithmetic(&mut self, mut tokens: Tokens<'t>) -> Value {
        let mut operands = Vec::new();
        let mut operators = Vec::new();
        while let Some((first, rest)) = tokens.split_first() {
            match first.kind {
                Kind::Line(_) | Kind::Name("await" | "new" | "async" | "void") => tokens = rest,
                Kind::Symbol(operator) | Kind::Name(operator @ "typeof") => {
                    operators.push(operator);
                    tokens = rest;
                }
                _ => operands.push(self.operand(&mut tokens)),
            }
        }
        let is_all = |wanted: &str| operators.iter().all(|operator| *operator == wanted);
        match &operands[..] {
            [only] if operators.is_empty() => only.clone(),
            [only] if is_all("!") => {
                let test = Test::truth(only);
                Value::test(if operators.len() % 2 == 1 { test.negated() } else { test })
            }
            [first, _, ..] if matches!(first.form, Form::Scalar(_) | Form::List(_)) => {
                Value::made_from(&operands)
            }
            [_, _, ..] if is_all("+") => Value::join(&operands, ""),
            [_, _, ..] if is_all("/") => Value::join(&operands, "/"),
            [template, values] if is_all("%") => fill_template(template, "%s", values.items()),
            _ if operators.contains(&"typeof") => Value::unknown(),
            _ => Value::made_from(&operands),
        }
    }

    /// Reads one operand, with its members and calls, from the start of `tokens`.
    fn operand(&mut self, tokens: &mut Tokens<'t>) -> Value {
        let first = &tokens[0];
        if first.word() == "function"
            && let Some((function, rest)) = self.javascript_function(tokens)
        {
            *tokens = rest;
            return self.suffixes(Operand::new(function, first), tokens);
        }
        let value = self.primary(first);
        *tokens = &tokens[1..];
        self.suffixes(Operand::new(value, first), tokens)
    }
}

/// A template with each `marker` replaced by the next of the `values`.
pub fn fill_template(template: &Value, marker: &str, values: &[Value]) -> Value {
    let Some(text) = template.known().filter(|text| text.matches(marker).count() == values.len())
    else {
        // The values go into it in a way that is not followed.
        return Value::join([template, &Value::made_from(values)], "");
    };
    let mut parts = Vec::new();
    for (index, piece) in text.split(marker).enumerate() {
        parts.push(Value::literal(piece));
        parts.extend(values.get(index).cloned());
    }
    Value::join(&parts, "")
}

/// How many tokens TypeScript's `<…>` takes, if the tokens start with one that a call follows.
pub fn generics_length(tokens: Tokens<'_>) -> Option<usize> {
    const LONGEST: usize = 16;
    if tokens.first()?.word() != "<" {
        return None;
    }
    let is_end =
        |pair: &[Token<'_>]| pair[0].word() == ">" && matches!(pair[1].kind, Kind::Group('(', _));
    Some(tokens.windows(2).take(LONGEST).position(is_end)? + 1)
}
