//! Python's statements.

use hookwright_code::script::{Kind, Token, Tokens, split, split_once};

use super::functions::Body;
use super::{ScriptReader, span_of};
use crate::code::question::{Question, Test};
use crate::code::value::{Form, Value};

/// A logical line.
#[derive(Clone, Copy)]
pub struct LogicalLine<'t> {
    pub indentation: usize,
    pub tokens: Tokens<'t>,
}

/// A line that ends its head with a colon, and what belongs to it.
#[derive(Clone, Copy)]
struct Clause<'t> {
    keyword: &'t str,
    /// What is between the keyword and the colon.
    head: Tokens<'t>,
    /// What follows the colon on the same line.
    tail: Tokens<'t>,
    body: &'t [LogicalLine<'t>],
    line: Tokens<'t>,
}

/// The lines that are not empty.
pub fn lines<'t>(tokens: Tokens<'t>) -> Vec<LogicalLine<'t>> {
    let mut lines = Vec::new();
    for chunk in tokens.chunk_by(|_, next| !next.is_line()) {
        let line = match chunk[0].kind {
            Kind::Line(indentation) => LogicalLine { indentation, tokens: &chunk[1..] },
            _ => LogicalLine { indentation: 0, tokens: chunk },
        };
        if !line.tokens.is_empty() {
            lines.push(line);
        }
    }
    lines
}

/// The words that start a compound statement.
pub const BLOCK_KEYWORDS: &[&str] =
    &["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"];

/// Takes the first line and its body off `lines`, if it starts a compound statement.
fn take_clause<'t>(lines: &mut &'t [LogicalLine<'t>]) -> Option<Clause<'t>> {
    let (first, rest) = lines.split_first()?;
    let line = match first.tokens {
        [keyword, rest @ ..] if keyword.word() == "async" => rest,
        tokens => tokens,
    };
    let length = rest.iter().take_while(|line| line.indentation > first.indentation).count();
    let ([keyword, head @ ..], tail) = split_once(line, ":")? else { return None };
    let keyword = keyword.word();
    let is_compound = BLOCK_KEYWORDS.contains(&keyword);
    if !is_compound && length == 0 {
        return None;
    }
    *lines = &rest[length..];
    Some(Clause { keyword, head, tail, body: &rest[..length], line })
}

/// The same, if the line starts with one of these keywords.
fn take_clause_of<'t>(lines: &mut &'t [LogicalLine<'t>], keywords: &[&str]) -> Option<Clause<'t>> {
    if keywords.contains(&lines.first()?.tokens[0].word()) { take_clause(lines) } else { None }
}

impl<'t> ScriptReader<'t> {
    pub(super) fn suite(&mut self, mut lines: &'t [LogicalLine<'t>]) {
        while let Some((first, rest)) = lines.split_first() {
            match take_clause(&mut lines) {
                Some(clause) => self.compound(clause, &mut lines),
                None => {
                    self.python_body(first.tokens, &[]);
                    lines = rest;
                }
            }
        }
    }

    pub(super) fn python_body(&mut self, tail: Tokens<'t>, lines: &'t [LogicalLine<'t>]) {
        for statement in split(tail, ";") {
            self.simple(statement);
        }
        self.suite(lines);
    }

    fn clause_body(&mut self, clause: Clause<'t>) {
        self.nested(|reader| reader.python_body(clause.tail, clause.body));
    }

    /// Reads a compound statement, and takes its later clauses off `rest`.
    fn compound(&mut self, clause: Clause<'t>, rest: &mut &'t [LogicalLine<'t>]) {
        let span = span_of(clause.line);
        match clause.keyword {
            "if" => self.python_if(clause, rest),
            "try" => self.python_try(clause, rest),
            "def" => {
                if let Some((name, function)) = self.python_function(clause) {
                    self.variables.set_local(name, function);
                }
            }
            "class" => self.python_class(clause),
            "with" => {
                for item in split(clause.head, ",") {
                    let (resource, name) = split_once(item, "as").unwrap_or((item, &[]));
                    let value = self.expression(resource);
                    self.bind(name, &value);
                }
                self.clause_body(clause);
            }
            "for" | "while" => {
                if clause.keyword == "for" {
                    self.iterate(clause.head);
                } else {
                    self.expression(clause.head);
                }
                self.repeat(&span, |reader| reader.clause_body(clause));
            }
            "match" => {
                let subject = self.expression(clause.head);
                let question = Test::about(subject.taint).question;
                self.maybe(question, &span, |reader| reader.clause_body(clause));
            }
            _ => self.maybe(Question::Other, &span, |reader| reader.clause_body(clause)),
        }
    }

    fn python_if(&mut self, first: Clause<'t>, rest: &mut &'t [LogicalLine<'t>]) {
        let mut finished = Vec::new();
        let mut next = Some(first);
        while let Some(clause) = next {
            let span = span_of(clause.line);
            let (holds, fails) = match clause.keyword {
                "else" => (self.record.graph.take(), Vec::new()),
                _ => self.branch_on(clause.head),
            };
            if fails.is_empty() && finished.is_empty() {
                // It always runs, as under `if __name__ == "__main__"`.
                self.record.graph.resume(holds);
                self.clause_body(clause);
                finished = self.record.graph.take();
            } else {
                finished.extend(self.arm(holds, &span, |reader| reader.clause_body(clause)));
            }
            self.record.graph.enter(fails, &span);
            next = take_clause_of(rest, &["elif", "else"]);
        }
        self.record.graph.resume(finished);
    }

    fn python_try(&mut self, body: Clause<'t>, rest: &mut &'t [LogicalLine<'t>]) {
        let mut handlers = Vec::new();
        while let Some(handler) = take_clause_of(rest, &["except"]) {
            handlers.push(handler);
        }
        let catchers = usize::from(swallows_exit(&handlers));
        self.exit_catchers += catchers;
        let thrown = self.attempt(|reader| reader.clause_body(body));
        self.exit_catchers -= catchers;
        if let Some(otherwise) = take_clause_of(rest, &["else"]) {
            self.clause_body(otherwise);
        }
        for handler in handlers {
            self.handle(thrown.clone(), &span_of(handler.line), |reader| {
                if let Some((_, name)) = split_once(handler.head, "as") {
                    reader.bind(name, &Value::unknown());
                }
                reader.clause_body(handler);
            });
        }
        if let Some(last) = take_clause_of(rest, &["finally"]) {
            self.clause_body(last);
        }
    }

    fn python_function(&mut self, clause: Clause<'t>) -> Option<(&'t str, Value)> {
        let [name, Token { kind: Kind::Group('(', parameters), .. }, ..] = clause.head else {
            return None;
        };
        let body = Body::Suite(clause.tail, clause.body);
        Some((name.word(), self.define(name.span.start, parameters, body)))
    }

    fn python_class(&mut self, class: Clause<'t>) {
        let Some((name, bases)) = class.head.split_first() else { return };
        let mut value = Value::name("self");
        let mut lines = class.body;
        while !lines.is_empty() {
            let Some(member) = take_clause(&mut lines) else {
                lines = &lines[1..];
                continue;
            };
            if member.keyword == "def"
                && let Some((method, function)) = self.python_function(member)
                && let Form::Function(index) = function.form
            {
                self.methods.insert(method, index);
                if method == "__init__" {
                    value = function;
                }
            }
        }
        // What a class inherits from another module may do anything.
        let base = bases.first().and_then(|bases| bases.inner().next()?.first());
        let base = base.and_then(|base| self.variables.get(base.word()));
        if let Some(foreign @ Value { form: Form::Foreign, .. }) = base {
            value = foreign;
        }
        self.variables.set_local(name.word(), value);
    }
}

/// Whether the handler that gets `SystemExit` goes on as if nothing had happened.
fn swallows_exit(handlers: &[Clause<'_>]) -> bool {
    let names = |tokens: Tokens<'_>, words: &[&str]| {
        tokens.iter().any(|token| words.contains(&token.word()))
    };
    let catches = |handler: &&Clause<'_>| {
        handler.head.is_empty() || names(handler.head, &["BaseException", "SystemExit"])
    };
    let Some(handler) = handlers.iter().find(catches) else { return false };
    let mut lines = handler.body.iter().map(|line| line.tokens).chain([handler.tail]);
    let passes_on = |line: Tokens<'_>| {
        names(line, &["raise"])
            || line.iter().flat_map(Token::inner).any(|inner| names(inner, &["2", "code"]))
    };
    !lines.any(passes_on)
}
