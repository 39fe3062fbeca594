//! JavaScript's statements.

use hookwright_code::script::{Kind, Token, Tokens};

use super::functions::Body;
use super::{ScriptReader, span_of};
use crate::code::graph::Enclosure;
use crate::code::value::{Form, Value};

/// How many tokens may come between the start of a definition or of a `case`, and its body.
const LONGEST_HEAD: usize = 32;

impl<'t> ScriptReader<'t> {
    pub(super) fn block(&mut self, mut tokens: Tokens<'t>) {
        // A function can be called above its declaration.
        for (index, token) in tokens.iter().enumerate() {
            if token.word() == "function"
                && let Some(name @ Token { kind: Kind::Name(_), .. }) = tokens.get(index + 1)
                && let Some((function, _)) = self.javascript_function(&tokens[index..])
            {
                self.variables.set_local(name.word(), function);
            }
        }
        while !tokens.is_empty() {
            tokens = self.statement(tokens);
        }
    }

    /// Reads a function or a method from its first word on. Returns it, and what follows it.
    pub(super) fn javascript_function(
        &mut self,
        tokens: Tokens<'t>,
    ) -> Option<(Value, Tokens<'t>)> {
        let mut parameters = None;
        for (index, token) in tokens.iter().enumerate().take(LONGEST_HEAD) {
            match (&token.kind, parameters) {
                (Kind::Group('(', listed), None) => parameters = Some(listed),
                // In TypeScript, braces after a colon are the type of the result.
                (Kind::Group('{', body), Some(parameters))
                    if !matches!(tokens[index - 1].word(), ":" | "<" | "|") =>
                {
                    let function = self.define(token.span.start, parameters, Body::Block(body));
                    return Some((function, &tokens[index + 1..]));
                }
                (Kind::Symbol(";" | "="), _) => break,
                _ => {}
            }
        }
        None
    }

    /// Reads the first statement, and returns what follows it.
    fn statement(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        let Some((first, rest)) = tokens.split_first() else { return tokens };
        let head = match rest.first().map(|token| &token.kind) {
            Some(Kind::Group('(', head)) => Some(head.as_slice()),
            _ => None,
        };
        match (&first.kind, first.word(), head) {
            (Kind::Line(_), ..) | (_, ";" | "export" | "default", _) => rest,
            (_, "async", None) if rest.first().is_some_and(|next| next.word() == "function") => {
                rest
            }
            (Kind::Group('{', body), ..) => {
                self.nested(|reader| reader.block(body));
                rest
            }
            (_, "if", Some(_)) => self.javascript_if(tokens),
            (_, "switch", Some(subject)) => self.switch(subject, &rest[1..]),
            (_, "for" | "while", Some(head)) => self.javascript_loop(head, &rest[1..]),
            // As in `for await (…)`.
            (_, "for", None) => match rest {
                [_, Token { kind: Kind::Group('(', head), .. }, body @ ..] => {
                    self.javascript_loop(head, body)
                }
                _ => rest,
            },
            (_, "do", _) => self.javascript_loop(&[], rest),
            (_, "try", None) => self.javascript_try(rest),
            (_, "function", _) => self.javascript_function(tokens).map_or(rest, |(_, after)| after),
            (_, "class" | "interface", None) => self.class(rest),
            _ => {
                let (statement, rest) = tokens.split_at(statement_length(tokens));
                self.simple(statement);
                rest
            }
        }
    }

    /// Reads the statement that is the body of another, and returns what follows it.
    fn body(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        self.nested(|reader| reader.statement(skip_lines(tokens)))
    }

    fn javascript_if(&mut self, mut tokens: Tokens<'t>) -> Tokens<'t> {
        let mut finished = Vec::new();
        while let [_, head @ Token { kind: Kind::Group('(', condition), .. }, body @ ..] = tokens {
            let (holds, fails) = self.branch_on(condition);
            tokens = &[];
            finished.extend(self.arm(holds, &head.span, |reader| tokens = reader.body(body)));
            self.record.graph.enter(fails, &head.span);
            let Some(otherwise) = after_keyword(tokens, "else") else { break };
            tokens = skip_lines(otherwise);
            if tokens.first().is_none_or(|next| next.word() != "if") {
                let paths = self.record.graph.take();
                let body = std::mem::take(&mut tokens);
                finished.extend(self.arm(paths, &head.span, |reader| tokens = reader.body(body)));
                break;
            }
        }
        self.record.graph.resume(finished);
        tokens
    }

    fn javascript_loop(&mut self, head: Tokens<'t>, body: Tokens<'t>) -> Tokens<'t> {
        self.iterate(head);
        let mut rest: Tokens<'t> = &[];
        self.repeat(&span_of(head), |reader| rest = reader.body(body));
        rest
    }

    fn switch(&mut self, subject: Tokens<'t>, tokens: Tokens<'t>) -> Tokens<'t> {
        let [Token { kind: Kind::Group('{', body), .. }, rest @ ..] = skip_lines(tokens) else {
            return tokens;
        };
        let subject = self.expression(subject);
        // `break` leaves a `switch` as it does a loop.
        self.record.graph.open(Enclosure::Loop);
        let mut falling = Vec::new();
        for arm in body.chunk_by(|_, next| !matches!(next.word(), "case" | "default")) {
            let colon = arm.iter().take(LONGEST_HEAD).position(|token| token.word() == ":");
            let Some((label, statements)) = colon.map(|colon| arm.split_at(colon)) else {
                continue;
            };
            let span = span_of(label);
            let (mut entered, unmatched) = match label {
                [_, value @ ..] if !value.is_empty() => {
                    let value = self.expression(value);
                    let test = self.record.equality(&subject, &[value], &span);
                    self.record.graph.fork(test, &span)
                }
                _ => (self.record.graph.take(), Vec::new()),
            };
            entered.append(&mut falling);
            falling = self.arm(entered, &span, |reader| reader.block(&statements[1..]));
            self.record.graph.resume(unmatched);
        }
        self.record.graph.resume(falling);
        self.record.graph.close_and_resume();
        rest
    }

    fn javascript_try(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        let mut rest: Tokens<'t> = &[];
        let thrown = self.attempt(|reader| rest = reader.body(tokens));
        if let Some(mut handler) = after_keyword(rest, "catch") {
            if let [Token { kind: Kind::Group('(', name), .. }, body @ ..] = handler {
                self.bind(name, &Value::unknown());
                handler = body;
            }
            rest = &[];
            let span = span_of(&handler[..handler.len().min(1)]);
            self.handle(thrown, &span, |reader| rest = reader.body(handler));
        }
        after_keyword(rest, "finally").map_or(rest, |last| self.body(last))
    }

    /// Reads a class from its name on, and returns what follows it.
    fn class(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        let is_body = |token: &Token<'_>| matches!(token.kind, Kind::Group('{', _));
        let Some(position) = tokens.iter().take(LONGEST_HEAD).position(is_body) else {
            return tokens;
        };
        let mut value = Value::name("this");
        let mut members = tokens[position].inner().next().unwrap_or_default();
        while let [name, rest @ ..] = members {
            members = rest;
            if matches!(rest.first(), Some(Token { kind: Kind::Group('(', _), .. }))
                && let Some((function, after)) = self.javascript_function(rest)
                && let Form::Function(index) = function.form
            {
                self.methods.insert(name.word(), index);
                if name.word() == "constructor" {
                    value = function;
                }
                members = after;
            }
        }
        self.variables.set_local(tokens[0].word(), value);
        &tokens[position + 1..]
    }
}

fn skip_lines(tokens: Tokens<'_>) -> Tokens<'_> {
    &tokens[tokens.iter().take_while(|token| token.is_line()).count()..]
}

/// What follows a keyword, if that is the next word after the end of a statement.
fn after_keyword<'t>(tokens: Tokens<'t>, keyword: &str) -> Option<Tokens<'t>> {
    let gap = tokens.iter().take_while(|token| token.is_line() || token.word() == ";").count();
    let (first, rest) = tokens[gap..].split_first()?;
    (first.word() == keyword).then_some(rest)
}

/// How many tokens there are before a `;`, or a line break where the statement can end.
fn statement_length(tokens: Tokens<'_>) -> usize {
    let continues = |token: Option<&Token<'_>>| {
        token.is_some_and(|token| matches!(token.kind, Kind::Symbol(symbol) if !matches!(symbol, "!" | "++" | "--")))
    };
    let ends = |index: &usize| match tokens[*index].kind {
        Kind::Line(_) => !continues(tokens.get(index - 1)) && !continues(tokens.get(index + 1)),
        _ => tokens[*index].word() == ";",
    };
    (1..tokens.len()).find(ends).unwrap_or(tokens.len())
}
