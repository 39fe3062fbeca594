//! Conditions and comparisons.

use hookwright_code::script::{Kind, Token, Tokens, trim};

use super::expression::generics_length;
use super::{ScriptReader, span_of};
use crate::code::graph::Path;
use crate::code::question::{Question, Test};
use crate::code::value::{Form, Taint, Value};

/// The parts of `a ? b : c`, or of `b if a else c`.
pub struct Ternary<'t> {
    pub condition: Tokens<'t>,
    pub if_true: Tokens<'t>,
    pub if_false: Tokens<'t>,
}

pub fn is_or(token: &Token<'_>) -> bool {
    matches!(token.word(), "or" | "||" | "??")
}

pub fn is_and(token: &Token<'_>) -> bool {
    matches!(token.word(), "and" | "&&")
}

impl<'t> ScriptReader<'t> {
    /// Takes a conditional expression apart.
    pub(super) fn choice(&self, tokens: Tokens<'t>) -> Option<Ternary<'t>> {
        let position = |word: &str| tokens.iter().position(|token| token.word() == word);
        if self.is_python {
            let start = position("if")?;
            let end = position("else").filter(|end| *end > start)?;
            let condition = &tokens[start + 1..end];
            return Some(Ternary {
                condition,
                if_true: &tokens[..start],
                if_false: &tokens[end + 1..],
            });
        }
        let start = position("?")?;
        let mut open = 0_usize;
        for (end, token) in tokens.iter().enumerate().skip(start) {
            match token.word() {
                "?" => open += 1,
                ":" if open > 1 => open -= 1,
                ":" => {
                    let if_true = &tokens[start + 1..end];
                    return Some(Ternary {
                        condition: &tokens[..start],
                        if_true,
                        if_false: &tokens[end + 1..],
                    });
                }
                _ => {}
            }
        }
        None
    }

    /// Reads a condition, and parts the paths into those where it holds and the others.
    pub(super) fn branch_on(&mut self, condition: Tokens<'t>) -> (Vec<Path>, Vec<Path>) {
        let condition = trim(condition);
        if condition.iter().any(|token| matches!(token.word(), "?" | "if" | ":=" | "=" | "=>")) {
            return self.branch_on_value(condition);
        }
        let mut holding = Vec::new();
        for alternative in condition.split(is_or) {
            let mut failing = Vec::new();
            for part in alternative.split(is_and) {
                let (holds, fails) = self.branch_on_part(trim(part));
                self.record.graph.resume(holds);
                failing.extend(fails);
            }
            holding.extend(self.record.graph.take());
            self.record.graph.resume(failing);
        }
        (holding, self.record.graph.take())
    }

    fn branch_on_part(&mut self, part: Tokens<'t>) -> (Vec<Path>, Vec<Path>) {
        let negations = part.iter().take_while(|token| matches!(token.word(), "not" | "!")).count();
        let (holds, fails) = match &part[negations..] {
            [Token { kind: Kind::Group('(', inner), .. }] => {
                self.nested(|reader| reader.branch_on(inner))
            }
            rest => self.branch_on_value(rest),
        };
        if negations % 2 == 1 { (fails, holds) } else { (holds, fails) }
    }

    fn branch_on_value(&mut self, tokens: Tokens<'t>) -> (Vec<Path>, Vec<Path>) {
        let value = self.expression(tokens);
        match self.fixed_answer(tokens, &value) {
            Some(true) => (self.record.graph.take(), Vec::new()),
            Some(false) => (Vec::new(), self.record.graph.take()),
            None => self.record.graph.fork(Test::truth(&value), &span_of(tokens)),
        }
    }

    /// The answer of a condition that is the same on every run.
    ///
    /// Only a function's parameters are trusted to keep their values. Any other variable may be
    /// changed further down a loop, or by a callback.
    fn fixed_answer(&self, tokens: Tokens<'t>, value: &Value) -> Option<bool> {
        let words: Vec<&str> = tokens.iter().take(3).map(Token::word).collect();
        if matches!(
            words[..],
            ["__name__", "==", ..] | ["require", ".", "main"] | ["import", ".", "meta"]
        ) {
            return Some(!tokens.iter().any(|token| token.word().starts_with("!=")));
        }
        let parameters = &self.frames.last()?.parameters;
        if !parameters.iter().any(|name| Some(&name.as_str()) == words.first()) {
            return None;
        }
        match &value.form {
            Form::Scalar(scalar) => Some(!scalar.is_null() && *scalar != false && *scalar != 0),
            Form::Text(text) => Some(!text.known()?.is_empty()),
            _ => None,
        }
    }

    /// Reads a comparison, if the tokens are one.
    pub(super) fn comparison(&mut self, tokens: Tokens<'t>) -> Option<Value> {
        let position = comparison_position(tokens)?;
        let left = &tokens[..position];
        let right = &tokens[position + 1..];
        let operator = tokens[position].word();
        // Python's `not in` and `is not`.
        let (left, right, is_negated) = match (left, right) {
            ([left @ .., last], _) if last.word() == "not" => (left, right, true),
            (_, [first, right @ ..]) if first.word() == "not" => (left, right, true),
            _ => (left, right, operator.starts_with('!')),
        };
        let left = self.expression(left);
        let right = self.expression(right);
        let span = span_of(tokens);
        let test = match (operator, &right.form) {
            ("in", Form::List(items)) => self.record.equality(&left, items, &span),
            ("in", _)
                if right.is_chosen_text()
                    || right.path().is_some_and(|path| path == ["tool_name"]) =>
            {
                self.record.pattern(&right, true)
            }
            ("in", Form::Field(_)) => Test::yes(Question::InputIsPresent),
            ("in", _) if left.is_chosen_text() => self.record.pattern(&left, false),
            ("==" | "===" | "!=" | "!==" | "is", _) => {
                if let (Some(left), Some(right)) = (left.known(), right.known()) {
                    return Some(Value::scalar((left == right) != is_negated));
                }
                let (subject, other) =
                    if left.known().is_some() { (&right, &left) } else { (&left, &right) };
                self.record.equality(subject, std::slice::from_ref(other), &span)
            }
            _ => Test::about(left.taint | right.taint),
        };
        Some(Value::test(if is_negated { test.negated() } else { test }))
    }

    /// Reads operands that are joined by `or` or by `and`, each of which may end the reading.
    pub(super) fn short_circuit(&mut self, tokens: Tokens<'t>, is_alternative: bool) -> Value {
        let mut values: Vec<Value> = Vec::new();
        let mut skipping = Vec::new();
        for operand in tokens.split(if is_alternative { is_or } else { is_and }) {
            let span = span_of(operand);
            if is_alternative && !values.is_empty() {
                self.note_default_before(span.start);
            }
            let has_call = operand.iter().any(|token| matches!(token.kind, Kind::Group('(', _)));
            if has_call && let Some(previous) = values.last() {
                let (holds, fails) = self.record.graph.fork(Test::truth(previous), &span);
                let (going_on, done) = if is_alternative { (fails, holds) } else { (holds, fails) };
                self.record.graph.resume(going_on);
                skipping.extend(done);
            }
            values.push(self.expression(operand));
        }
        self.record.graph.resume(skipping);
        combined(values, is_alternative)
    }

    /// Notes that the variable which was read just before an `or` has a default.
    fn note_default_before(&mut self, position: usize) {
        /// The most bytes that the operator and the space around it take.
        const GAP: usize = 6;
        if let Some(read) = self.record.facts.variables.last_mut()
            && read.span.end + GAP >= position
        {
            read.is_optional = true;
        }
    }
}

/// The value of operands that are joined by `or` or by `and`.
fn combined(mut values: Vec<Value>, is_alternative: bool) -> Value {
    let taint = Value::taint_of(&values);
    let is_match =
        |value: &Value| matches!(&value.form, Form::Test(test) if test.question.is_match());
    if let Some(position) = values.iter().position(is_match) {
        return values.swap_remove(position);
    }
    if values.iter().any(|value| matches!(value.form, Form::Test(_))) {
        return Value::tainted(taint.without(Taint::INPUT).transformed());
    }
    if !is_alternative {
        // As in `data.tool_input && data.tool_input.command`.
        return values.pop().filter(|last| last.path().is_some()).unwrap_or(Value::tainted(taint));
    }
    let is_usually_there = |value: &Value| {
        matches!(value.form, Form::Input | Form::Status(_))
            || value.path().is_some()
            || value.only_hole().is_some()
    };
    if values.first().is_some_and(is_usually_there)
        && values[1..].iter().all(|value| value.path().is_none())
    {
        return values.swap_remove(0);
    }
    Value::one_of(values)
}

/// Where the operator of a comparison is.
fn comparison_position(tokens: Tokens<'_>) -> Option<usize> {
    let mut index = 1;
    while let Some(token) = tokens.get(index) {
        if let Some(length) = generics_length(&tokens[index..]) {
            index += length;
        } else if matches!(
            token.word(),
            "==" | "===" | "!=" | "!==" | "<" | ">" | "<=" | ">=" | "in" | "is" | "instanceof"
        ) && !matches!(tokens[index - 1].word(), "." | "?.")
        {
            return Some(index);
        } else {
            index += 1;
        }
    }
    None
}
