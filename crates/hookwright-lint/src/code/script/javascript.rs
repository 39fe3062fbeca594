//! JavaScript's statements.

use hookwright_code::script::{Kind, Token, Tokens};

use super::Reader;
use crate::code::facts::Condition;

/// The longest label of a `case` that is stepped over.
const LABEL_TOKENS: usize = 16;

impl Reader {
    pub(super) fn javascript(&mut self, mut tokens: Tokens<'_>) {
        let outer = self.block;
        while !tokens.is_empty() {
            if matches!(tokens[0].word(), "case" | "default") {
                self.block = self.facts.open(outer, Condition::Other);
                let colon = tokens.iter().take(LABEL_TOKENS).position(|it| it.word() == ":");
                tokens = &tokens[colon.unwrap_or(0) + 1..];
            } else {
                tokens = self.statement(tokens);
            }
        }
        self.block = outer;
    }

    /// Reads the first statement, and returns what follows it.
    fn statement<'t>(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        let Some((first, rest)) = tokens.split_first() else { return tokens };
        let head = match rest.first().map(|token| &token.kind) {
            Some(Kind::Group('(', head)) => Some(head.as_slice()),
            _ => None,
        };
        match (&first.kind, first.word(), head) {
            (Kind::Line(_), ..)
            | (_, ";" | "export" | "try" | "finally", _)
            | (_, "async", None) => rest,
            (Kind::Group('{', body), ..) => {
                self.within(None, |reader| reader.javascript(body));
                rest
            }
            (_, "if" | "while" | "switch", Some(head)) => {
                let condition = self.condition(head);
                self.body(condition, &rest[1..])
            }
            (_, "for", Some(head)) => {
                let condition = self.iterate(head, "of");
                self.body(condition, &rest[1..])
            }
            (_, "for", None) => match rest {
                [_, Token { kind: Kind::Group('(', head), .. }, body @ ..] => {
                    let condition = self.iterate(head, "of");
                    self.body(condition, body)
                }
                _ => rest,
            },
            (_, "else" | "do", _) => self.body(Some(Condition::Other), rest),
            (_, "catch", _) => {
                self.body(Some(Condition::Failure), &rest[usize::from(head.is_some())..])
            }
            (_, "function" | "class", _) => self.declaration(rest),
            _ => {
                let (statement, rest) = tokens.split_at(statement_length(tokens));
                self.simple(statement);
                rest
            }
        }
    }

    fn body<'t>(&mut self, condition: Option<Condition>, tokens: Tokens<'t>) -> Tokens<'t> {
        let start = tokens.iter().take_while(|token| token.is_line()).count();
        let mut rest: Tokens<'t> = &[];
        self.within(condition, |reader| rest = reader.statement(&tokens[start..]));
        rest
    }

    /// Reads a function or a class from its name on, and returns what follows it.
    fn declaration<'t>(&mut self, tokens: Tokens<'t>) -> Tokens<'t> {
        let bodies = tokens.iter().enumerate().find_map(|(at, token)| match &token.kind {
            Kind::Group('{', body) => Some((at, body)),
            _ => None,
        });
        let Some((at, body)) = bodies else { return &[] };
        self.function(tokens[0].word(), tokens.get(1..at).unwrap_or_default(), |reader| {
            reader.javascript(body)
        });
        &tokens[at + 1..]
    }
}

/// How many tokens there are before a `;`, or a line break where the statement can end.
fn statement_length(tokens: Tokens<'_>) -> usize {
    let is_symbol = |token: Option<&Token<'_>>| {
        token.is_some_and(|it| matches!(it.kind, Kind::Symbol(symbol) if symbol != "!"))
    };
    let ends = |at: &usize| match tokens[*at].kind {
        Kind::Line(_) => !is_symbol(tokens.get(at - 1)) && !is_symbol(tokens.get(at + 1)),
        _ => tokens[*at].word() == ";",
    };
    (1..tokens.len()).find(ends).unwrap_or(tokens.len())
}
