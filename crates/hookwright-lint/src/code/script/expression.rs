//! Expressions, which are much the same in both languages.

use hookwright_code::script::{Kind, Token, Tokens, trim};
use hookwright_code::shell::lists;
use hookwright_engine::config::Span;

use super::Reader;
use crate::code::facts::{Condition, FieldRead, VariableRead};
use crate::code::secrets::is_secret_variable;
use crate::code::value::{HOLE, Taint, Value};

/// Operators whose right side may not be evaluated.
const SHORT_CIRCUITS: &str = "&& || ?? ? and or if else";
const KEYWORDS: &str = "and as await else for if in instanceof is lambda new not of or typeof void";
const DEFAULTS: &str = "|| ?? or";
/// How many bytes may be between a variable's name and the operator that gives it a default.
const DEFAULT_GAP: usize = 2;
/// How far into the input fields are followed.
const PATH_KEYS: usize = 3;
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

    pub(super) fn lambda(&mut self, name: &str, parameters: Tokens<'_>, body: Tokens<'_>) -> Value {
        self.function(name, parameters, |reader| reader.lambda_body(body));
        Value::unknown()
    }

    pub(super) fn lambda_body(&mut self, body: Tokens<'_>) {
        match trim(body) {
            [Token { kind: Kind::Group('{', statements), .. }] => self.javascript(statements),
            expression => drop(self.expression(expression)),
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
                if let Some(read) = self.facts.variables.last_mut().filter(|it| {
                    lists(DEFAULTS, word) && it.span.end + DEFAULT_GAP >= first.span.start
                }) {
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
            _ => match is_any("if ?").then(|| only_failure(&operands)).flatten() {
                Some(code) => Value::text(format!("{code}{HOLE}")),
                None if is_comparison => Value::unknown(),
                None => Value::tainted(taint),
            },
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

    pub(super) fn member(&mut self, object: &Value, key: &str, span: &Span) -> Value {
        let Some(path) =
            object.path.as_ref().filter(|path| path.len() < PATH_KEYS && !key.contains(HOLE))
        else {
            return Value::tainted(object.taint);
        };
        let path = [path, &[key.to_owned()][..]].concat();
        self.facts.fields.push(FieldRead { path: path.clone(), span: span.clone() });
        Value { path: Some(path.clone()), ..Value::tainted(Taint::of_field(&path[0])) }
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
