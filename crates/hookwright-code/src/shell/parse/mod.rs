//! From text to a tree, in two steps that each go through their input once.
//!
//! 1. The [`Scanner`] cuts the text into tokens ([`token`]). A whole simple command is one token,
//!    with its [`words`], their [`expansion`]s and its [`redirect`]ions.
//! 2. [`grammar`] nests the tokens into lists, pipelines and compound commands.
//!
//! The commands inside `$(…)` go through both steps while the word that holds them is read.

mod expansion;
mod grammar;
mod heads;
mod redirect;
mod token;
mod words;

use crate::shell::{Problem, Script, Span};

pub(crate) use token::is_keyword;

/// How deep statements and expansions may nest. No tree is deeper than a small multiple of this,
/// so it is safe to recurse over one.
pub const MAX_DEPTH: usize = 48;

/// How many commands, keywords and operators are read. This bounds the memory for a tree, as each
/// takes a few hundred bytes however short its text is.
const MAX_TOKENS: usize = 1 << 17;

/// Parses a command line or script. What is wrong with it is in [`Script::problem`].
pub fn parse(source: &str) -> Script {
    let mut scanner = Scanner::new(source, 0);
    let statements = scanner.statements(Until::End);
    Script { statements, problem: scanner.problem }
}

/// What ends some statements.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    /// The end of the text.
    End,
    /// The `)` of a substitution.
    Parenthesis,
}

/// A position in the text, and what has gone wrong so far.
struct Scanner<'a> {
    source: &'a str,
    position: usize,
    depth: usize,
    /// How many tokens have been read, at any depth.
    tokens: usize,
    problem: Option<Problem>,
    /// The span to give everything, if `source` is a rewritten copy of a part of the real source.
    fixed_span: Option<Span>,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str, depth: usize) -> Self {
        Self { source, position: 0, depth, tokens: 0, problem: None, fixed_span: None }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.position).copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.position += text.len();
        }
        found
    }

    fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.report(Problem::Syntax);
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let text = &self.rest()[..length];
        self.position += length;
        text
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    /// Takes the text before the first byte for which `stops` holds. It may hold only for ASCII.
    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().take_while(|byte| !stops(*byte)).count())
    }

    /// Skips spaces, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        } else if self.rest().starts_with("\r\n") {
            self.position += 1;
        }
    }

    fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    fn span_from(&self, start: usize) -> Span {
        self.fixed_span.clone().unwrap_or(start..self.position)
    }

    fn report(&mut self, problem: Problem) {
        self.problem = self.problem.max(Some(problem));
    }

    /// Goes one level down, or gives up on the rest of the text if that is too deep.
    fn descend(&mut self) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.give_up();
        }
    }

    fn count_token(&mut self) {
        self.tokens += 1;
        if self.tokens > MAX_TOKENS {
            self.give_up();
        }
    }

    fn give_up(&mut self) {
        self.report(Problem::TooBig);
        self.position = self.source.len();
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth;
        self.descend();
        let result = read(self);
        self.depth = depth;
        result
    }

    /// Reads the text up to `end` as if nothing followed it.
    fn within<T>(&mut self, end: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let whole = self.source;
        self.source = &whole[..end];
        let result = self.nested(read);
        self.source = whole;
        result
    }
}

/// Whether the text starts with something that ends an unquoted word.
fn ends_word(text: &str) -> bool {
    match text.as_bytes() {
        [] | [b'\r', b'\n', ..] => true,
        [b'<' | b'>', b'(', ..] => false,
        [byte, ..] => b" \t\n;&|()<>".contains(byte),
    }
}
