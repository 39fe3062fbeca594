//! Expressions, which are much the same in both languages.

use hookwright_engine::config::Span;
use hookwright_script::{Form, Kind, Part, Token, Tokens, split, split_once, trim};
use hookwright_shell::lists;

use super::Reader;
use crate::code::facts::{Act, Condition, FieldRead, VariableRead};
use crate::code::secrets::is_secret_variable;
use crate::code::value::{HOLE, Taint, Value};
use crate::excerpt::json_string;

/// Operators whose right side may not be evaluated.
const SHORT_CIRCUITS: &str = "&& || ?? ? and or if else";
const KEYWORDS: &str = "and as await else for if in instanceof is lambda new not of or typeof void";
const DEFAULTS: &str = "|| ?? or";
/// The texts of the standard streams themselves.
pub const STDIN: &str = "\u{e000}stdin";
pub const STDOUT: &str = "\u{e000}stdout";

/// A name or value and the members, indexes and calls that have followed it so far.
pub struct Chain {
    /// The dotted name, such as `sys.stdout.write`.
    pub name: String,
    /// The value of all but a last member that is about to be called.
    pub value: Value,
    pub span: Span,
}

impl Reader {
    pub(super) fn expression(&mut self, tokens: Tokens<'_>) -> Value {
        let tokens = trim(tokens);
        let at = tokens.iter().position(|token| lists("= += := => function", token.word()));
        self.nested(|reader| {
            match at.map(|at| (&tokens[..at], tokens[at].word(), &tokens[at + 1..])) {
                Some((parameters, "=>", body)) => reader.lambda("", parameters, body),
                Some((_, "function", rest @ [.., _])) if !reader.is_python => {
                    reader.lambda("", &rest[..rest.len() - 1], &rest[rest.len() - 1..])
                }
                Some((target, operator @ ("=" | "+=" | ":="), value)) => {
                    reader.assign(target, operator, value)
                }
                _ => reader.operation(tokens),
            }
        })
    }

    fn lambda(&mut self, name: &str, parameters: Tokens<'_>, body: Tokens<'_>) -> Value {
        self.function(name, parameters, |reader| reader.lambda_body(body));
        Value::unknown()
    }

    pub(super) fn lambda_body(&mut self, body: Tokens<'_>) {
        match trim(body) {
            [Token { kind: Kind::Group('{', statements), .. }] => self.javascript(statements),
            expression => drop(self.expression(expression)),
        }
    }

    fn assign(&mut self, target: Tokens<'_>, operator: &str, tokens: Tokens<'_>) -> Value {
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

    /// Reads operands and the operators between them.
    fn operation(&mut self, mut tokens: Tokens<'_>) -> Value {
        let (outer, matches) = (self.block, self.matches);
        let (mut operands, mut operators) = (Vec::new(), Vec::new());
        while let Some((first, rest)) = tokens.split_first() {
            let word = first.word();
            if matches!(first.kind, Kind::Symbol(_) | Kind::Line(_)) || lists(KEYWORDS, word) {
                if lists(SHORT_CIRCUITS, word) {
                    let condition = if self.matches > matches {
                        Condition::InputMatches
                    } else {
                        Condition::Other
                    };
                    self.block = self.facts.open(outer, condition);
                }
                if let Some(read) = self
                    .facts
                    .variables
                    .last_mut()
                    .filter(|it| lists(DEFAULTS, word) && it.span.end + 2 >= first.span.start)
                {
                    read.is_optional = true;
                }
                operators.extend((!lists("await new", word) && !word.is_empty()).then_some(word));
                tokens = rest;
            } else {
                operands.push(self.chain(&mut tokens));
            }
        }
        self.block = outer;
        self.combine(operands, &operators)
    }

    fn combine(&mut self, mut operands: Vec<Value>, operators: &[&str]) -> Value {
        let taint = Value::taint_of(&operands);
        let is_any = |names| operators.iter().any(|operator| lists(names, operator));
        let is_all = |names| operators.iter().all(|operator| lists(names, operator));
        let count = |word| operators.iter().filter(|operator| **operator == word).count();
        let is_comparison = is_any("== ===") || count("in") > count("for") && !is_any("not");
        let has_pattern =
            operands.iter().any(|it| it.path.is_none() && !matches!(&*it.text, "" | "null"));
        let tests_text = operands.iter().any(Value::is_chosen_text);
        self.matches += usize::from(is_comparison && has_pattern && tests_text);
        match operands.len() {
            1 if operators.is_empty() => operands.swap_remove(0),
            2.. if is_all("+")
                && !operands.iter().any(|it| it.is_json && !it.text.starts_with('{')) =>
            {
                Value::join(&operands, "")
            }
            2.. if is_all("/") => Value::join(&operands, "/"),
            2 if is_all(DEFAULTS) && operands[1].path.is_none() => {
                Value { text: HOLE.into(), is_json: false, taint, ..operands.swap_remove(0) }
            }
            _ if is_any("if ?")
                && let Some(code) = only_failure(&operands) =>
            {
                Value::text(format!("{code}{HOLE}"))
            }
            _ if is_comparison => Value::unknown(),
            _ => Value::tainted(taint),
        }
    }

    /// Reads one operand from the start of `tokens`.
    fn chain(&mut self, tokens: &mut Tokens<'_>) -> Value {
        let first = &tokens[0];
        let mut chain = Chain {
            name: first.word().into(),
            value: self.primary(first),
            span: first.span.clone(),
        };
        *tokens = &tokens[1..];
        loop {
            let is_called = |rest: Tokens<'_>| {
                matches!(rest.first(), Some(Token { kind: Kind::Group('(', _), .. }))
            };
            *tokens = match *tokens {
                [Token { kind: Kind::Line(_), .. }, rest @ ..]
                    if rest.first().is_some_and(|it| it.word() == ".") =>
                {
                    rest
                }
                [
                    Token { kind: Kind::Symbol("." | "?."), .. },
                    Token { kind: Kind::Name(key), span },
                    rest @ ..,
                ] => {
                    if !is_called(rest) {
                        chain.value = self.index(&chain, key, span, false);
                    }
                    chain.name.extend([".", key]);
                    chain.span.end = span.end;
                    rest
                }
                [Token { kind: Kind::Symbol("?."), .. }, rest @ ..] => rest,
                [Token { kind: Kind::Group('[', inner), span }, rest @ ..] => {
                    let key = self.expression(inner);
                    chain.value = if key.is_json {
                        Value::tainted(chain.value.taint)
                    } else {
                        self.index(&chain, &key.text, span, false)
                    };
                    rest
                }
                [Token { kind: Kind::Group('(', arguments), span }, rest @ ..] => {
                    chain.span.end = span.end;
                    chain.value = self.call(&chain, arguments);
                    rest
                }
                _ => break,
            };
            match chain.name.as_str() {
                "sys.stdin" | "sys.stdin.buffer" | "process.stdin" | "Bun.stdin" => {
                    chain.value = Value { text: STDIN.into(), ..Value::input() };
                }
                "sys.stdout" => chain.value = Value::text(STDOUT),
                _ => {}
            }
        }
        if lists("os.environ process.env", &chain.name) && self.is_whole_environment(&chain) {
            return Value::tainted(Taint::SECRET);
        }
        chain.value
    }

    /// Whether a chain that names the environment has not gone on to one variable.
    fn is_whole_environment(&self, chain: &Chain) -> bool {
        self.facts.variables.last().is_none_or(|read| read.span.start < chain.span.start)
    }

    /// The value of a chain's member, which may be a variable of the environment.
    pub(super) fn index(
        &mut self,
        chain: &Chain,
        key: &str,
        span: &Span,
        is_optional: bool,
    ) -> Value {
        let object = chain.name.strip_suffix(".get").unwrap_or(&chain.name);
        if !lists("os.environ environ os.getenv getenv process.env Bun.env Deno.env", object) {
            return self.member(&chain.value, key, span);
        }
        self.facts.variables.push(VariableRead {
            name: key.into(),
            span: chain.span.start..span.end,
            is_optional,
        });
        if is_secret_variable(key) { Value::tainted(Taint::SECRET) } else { Value::unknown() }
    }

    fn member(&mut self, object: &Value, key: &str, span: &Span) -> Value {
        let Some(path) = object.path.as_ref().filter(|path| path.len() < 3 && !key.contains(HOLE))
        else {
            return Value::tainted(object.taint);
        };
        let path = [path, &[key.to_owned()][..]].concat();
        self.facts.fields.push(FieldRead { path: path.clone(), span: span.clone() });
        Value { path: Some(path.clone()), ..Value::tainted(Taint::of_field(&path[0])) }
    }

    fn primary(&mut self, token: &Token<'_>) -> Value {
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

/// The one exit code among a conditional's operands that is not 0, as in `2 if found else 0`.
fn only_failure(operands: &[Value]) -> Option<&str> {
    let mut numbers = Vec::from_iter(
        operands.iter().filter(|it| it.is_json && it.text.len() == 1).map(|it| it.text.as_str()),
    );
    numbers.sort_unstable();
    if let ["0", code] = numbers[..] { Some(code) } else { None }
}

/// The key that a name, a string or an index in brackets stands for.
fn key_of(token: &Token<'_>) -> Option<String> {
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
