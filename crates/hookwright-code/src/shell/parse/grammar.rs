//! Nesting tokens into statements, by recursive descent.
//!
//! A token that is missing or out of place is a syntax error, but the reading goes on: a shell runs
//! the lines before an error, so a caller must still see every command.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::token::{ShellToken, ShellTokenKind};
use crate::shell::{Branch, CaseArm, Connector, Problem, Script, Statement, StatementKind, Word};

pub(super) fn nest(tokens: Vec<ShellToken>) -> Script {
    let mut grammar = Grammar { tokens: tokens.into_iter().peekable(), end: 0, problem: None };
    let mut statements = grammar.sequence();
    while let Some(stray) = grammar.next_if(|_| true) {
        grammar.fail();
        statements.extend(salvage(stray));
        statements.extend(grammar.sequence());
    }
    Script { statements, problem: grammar.problem }
}

/// The words and redirections of a token that is out of place.
fn salvage(token: ShellToken) -> Option<Statement> {
    let kind = match token.kind {
        ShellTokenKind::Patterns(words) => StatementKind::Test(words),
        _ if token.redirects.is_empty() => return None,
        _ => StatementKind::Group(Vec::new()),
    };
    Some(Statement { redirects: token.redirects, ..Statement::new(kind, token.span) })
}

struct Grammar {
    tokens: Peekable<IntoIter<ShellToken>>,
    /// Where the last token that was taken ends.
    end: usize,
    problem: Option<Problem>,
}

impl Grammar {
    fn next_if(&mut self, is_wanted: impl FnOnce(&ShellTokenKind) -> bool) -> Option<ShellToken> {
        let token = self.tokens.next_if(|token| is_wanted(&token.kind))?;
        self.end = token.span.end;
        Some(token)
    }

    fn take(&mut self, wanted: &str) -> Option<ShellToken> {
        self.next_if(|kind| matches!(kind, ShellTokenKind::Symbol(symbol) if *symbol == wanted))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.take(symbol).is_some()
    }

    fn fail(&mut self) {
        self.problem = Some(Problem::Syntax);
    }

    /// Notes an error if something that the syntax requires is missing.
    fn required<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let found = read(self);
        if found.is_none() {
            self.fail();
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Option<ShellToken> {
        self.required(|grammar| grammar.take(symbol))
    }

    /// `a; b & c`, up to a token that starts no command.
    fn sequence(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        while let Some(mut statement) = self.and_or() {
            statement.background = self.eat("&");
            let is_separated = statement.background || self.eat(";");
            if !is_separated && self.tokens.peek().is_some_and(|next| starts_command(&next.kind)) {
                self.fail();
            }
            statements.push(statement);
        }
        statements
    }

    /// A sequence that may not be empty.
    fn body(&mut self) -> Vec<Statement> {
        let statements = self.sequence();
        if statements.is_empty() {
            self.fail();
        }
        statements
    }

    fn body_after(&mut self, keyword: &str) -> Vec<Statement> {
        self.expect(keyword);
        self.body()
    }

    /// `a && b || c`.
    fn and_or(&mut self) -> Option<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(connector) = self.connector() {
            rest.extend(self.required(Self::pipeline).map(|member| (connector, member)));
        }
        if rest.is_empty() {
            return Some(first);
        }
        let span = first.span.start..self.end;
        Some(Statement::new(StatementKind::AndOr { first: Box::new(first), rest }, span))
    }

    fn connector(&mut self) -> Option<Connector> {
        if self.eat("&&") { Some(Connector::And) } else { self.eat("||").then_some(Connector::Or) }
    }

    /// `a | b`.
    fn pipeline(&mut self) -> Option<Statement> {
        let mut first = self.command()?;
        let mut stages = Vec::new();
        while self.eat("|") {
            stages.extend(self.required(Self::command));
        }
        if stages.is_empty() {
            return Some(first);
        }
        // A leading `!` belongs to the whole pipeline.
        let negated = std::mem::take(&mut first.negated);
        let span = first.span.start..self.end;
        stages.insert(0, first);
        Some(Statement { negated, ..Statement::new(StatementKind::Pipeline(stages), span) })
    }

    /// A simple or compound command, or the definition of a function.
    fn command(&mut self) -> Option<Statement> {
        let ShellToken { kind, mut redirects, negated, span } = self.next_if(starts_command)?;
        let closer = kind.closer();
        let kind = match kind {
            ShellTokenKind::Command(command) => command,
            ShellTokenKind::Function(name) => self.function(&name),
            ShellTokenKind::Case(subject) => StatementKind::Case { subject, arms: self.arms() },
            ShellTokenKind::For { variable, words } => {
                self.eat(";");
                StatementKind::For { variable, words, body: self.body_after("do") }
            }
            ShellTokenKind::Symbol("while" | "until") => StatementKind::While(self.branch("do")),
            ShellTokenKind::Symbol("if") => self.conditional(),
            ShellTokenKind::Symbol("(") => StatementKind::Subshell(self.body()),
            ShellTokenKind::Symbol(_) | ShellTokenKind::Patterns(_) => {
                StatementKind::Group(self.body())
            }
        };
        // The redirections of a compound command come after the token that closes it.
        if let Some(last) = closer.and_then(|closer| self.expect(closer)) {
            redirects = last.redirects;
        }
        Some(Statement { kind, redirects, negated, background: false, span: span.start..self.end })
    }

    /// A condition, a keyword such as `then`, and a body.
    fn branch(&mut self, keyword: &str) -> Branch {
        Branch { condition: self.body(), body: self.body_after(keyword) }
    }

    fn conditional(&mut self) -> StatementKind {
        let mut branches = vec![self.branch("then")];
        while self.eat("elif") {
            branches.push(self.branch("then"));
        }
        let otherwise = if self.eat("else") { self.body() } else { Vec::new() };
        StatementKind::If { branches, otherwise }
    }

    fn arms(&mut self) -> Vec<CaseArm> {
        let mut arms = Vec::new();
        while let Some(ShellToken { kind: ShellTokenKind::Patterns(patterns), .. }) =
            self.next_if(|kind| matches!(kind, ShellTokenKind::Patterns(_)))
        {
            arms.push(CaseArm { patterns, body: self.sequence() });
            self.eat(";;");
        }
        arms
    }

    fn function(&mut self, name: &Word) -> StatementKind {
        let has_body = self.tokens.peek().is_some_and(|next| is_compound(&next.kind));
        let body = self.required(|grammar| if has_body { grammar.command() } else { None });
        let empty = || Statement::new(StatementKind::Group(Vec::new()), name.span.clone());
        let body = Box::new(body.unwrap_or_else(empty));
        StatementKind::Function { name: name.literal().unwrap_or_default().into_owned(), body }
    }
}

fn starts_command(kind: &ShellTokenKind) -> bool {
    matches!(kind, ShellTokenKind::Command(_) | ShellTokenKind::Function(_))
        || kind.closer().is_some()
}

fn is_compound(kind: &ShellTokenKind) -> bool {
    matches!(kind, ShellTokenKind::Command(StatementKind::Test(_) | StatementKind::Arithmetic(_)))
        || kind.closer().is_some()
}
