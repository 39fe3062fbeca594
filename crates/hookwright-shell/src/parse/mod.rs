//! From text to a tree, in two steps.
//!
//! tree-sitter-bash knows how statements nest, but it misreads words and here-documents without
//! reporting an error: it splits `$a/x/$b.c`, joins a line that starts with a backslash to the line
//! before, takes the words after `>file` for more files, and misses substitutions in here-documents.
//! So the text is first cut into tokens, each simple command being one, and the grammar is given an
//! outline such as `if x ; then x | x ; fi`.

mod expansion;
mod grammar;
mod redirect;
mod token;
mod words;

use crate::{Problem, Script, Span};

pub(crate) use token::is_keyword;

/// How deep statements and expansions may nest. No tree is deeper than a small multiple of this,
/// so it is safe to recurse over one.
pub const MAX_DEPTH: usize = 48;

/// How many commands, keywords and operators are read. Each costs far more than a byte of a word.
const MAX_TOKENS: usize = 1 << 17;

/// Parses a command line or script. What is wrong with it is in [`Script::problem`].
pub fn parse(source: &str) -> Script {
    let mut scanner = Scanner::new(source, 0);
    let statements = scanner.statements(false);
    Script { statements, problem: scanner.problem }
}

/// A position in the text, and what has gone wrong so far.
struct Scanner<'a> {
    source: &'a str,
    position: usize,
    depth: usize,
    /// How many tokens have been read, at any depth.
    tokens: usize,
    problem: Option<Problem>,
    /// The span of everything, where the source is a rewritten copy of part of the real one.
    fixed_span: Option<Span>,
    /// Made on first use: a single simple command needs none.
    grammar: Option<tree_sitter::Parser>,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str, depth: usize) -> Self {
        Self {
            source,
            position: 0,
            depth,
            tokens: 0,
            problem: None,
            fixed_span: None,
            grammar: None,
        }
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

    /// Takes the text before the first byte that `stops`, which must not split a character.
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
