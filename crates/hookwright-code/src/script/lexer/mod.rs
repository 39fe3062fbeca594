//! Cuts code into tokens, which is much the same in all the languages.

mod quotes;
mod regex;
mod text;

use hookwright_base::text::BOM;

use crate::script::{Kind, Language, Token};

/// How deep tokens nest. Further down a bracket is a symbol, and a string has no expressions.
pub const MAX_DEPTH: usize = 100;

/// The symbols of several characters, the longest first.
const OPERATORS: [&str; 19] = [
    "===", "!==", "...", "==", "!=", "<=", ">=", "=>", "&&", "||", "??", "?.", "+=", "**", ":=",
    "::", "->", "++", "--",
];

/// Reads code. Comments are left out, and what is never closed ends with its line or with the code.
pub fn tokens(code: &str, language: Language) -> Vec<Token<'_>> {
    let mut lexer = Lexer { code, language, at: 0, depth: 0, no_regex_before: 0 };
    lexer.take_while(|c| c == BOM);
    if lexer.eat("#!") {
        lexer.take_while(|c| !ends_line(c));
    }
    lexer.until(|_| false, Lines::Kept)
}

struct Lexer<'a> {
    code: &'a str,
    language: Language,
    at: usize,
    depth: usize,
    /// The end of a line where a regular expression did not end, so that no line is searched twice.
    no_regex_before: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lines {
    Kept,
    Dropped,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.code[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn next_if(&mut self, is_taken: impl Fn(char) -> bool) -> Option<char> {
        let next = self.peek().filter(|c| is_taken(*c))?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !is_taken(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Whether `text` is next. Mostly its first byte says no, which costs less than a `memcmp`.
    fn sees(&self, text: &str) -> bool {
        self.code.as_bytes().get(self.at) == text.as_bytes().first()
            && self.rest().starts_with(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    /// Reads up to a character that `ends` the run, and leaves that.
    fn until(&mut self, ends: impl Fn(char) -> bool, lines: Lines) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        while let Some(first) = self.peek().filter(|c| !ends(*c)) {
            let start = self.at;
            let Some(kind) = self.token(first, tokens.last()) else { continue };
            let token = Token { kind, span: start..self.at };
            if token.is_line() {
                // A line that holds only a comment does not count as a line.
                tokens.pop_if(|last| last.is_line());
            }
            if lines == Lines::Kept || !token.is_line() {
                tokens.push(token);
            }
        }
        tokens
    }

    /// The same, one level further down.
    fn nested(&mut self, ends: impl Fn(char) -> bool, lines: Lines) -> Vec<Token<'a>> {
        self.depth += 1;
        let tokens = self.until(ends, lines);
        self.depth -= 1;
        tokens
    }

    /// Reads a token, or else a comment or some space.
    fn token(&mut self, first: char, previous: Option<&Token<'a>>) -> Option<Kind<'a>> {
        if first.is_whitespace() {
            let space = self.take_while(char::is_whitespace);
            return space.rsplit_once(ends_line).map(|(_, indent)| Kind::Line(indent.len()));
        }
        if self.comment() || self.continuation() {
            return None;
        }
        if let Some(quotes) = self.opening_quotes(previous) {
            return Some(self.text(&quotes));
        }
        Some(match first {
            '(' | '[' | '{' if self.depth < MAX_DEPTH => self.group(first),
            _ if self.regex(previous) => Kind::Regex,
            _ => self.name().unwrap_or_else(|| self.symbol(first)),
        })
    }

    fn comment(&mut self) -> bool {
        let has_slashes = matches!(self.language, Language::JavaScript | Language::Php);
        if has_slashes && self.eat("/*") {
            self.at += self.rest().find("*/").map_or(self.rest().len(), |end| end + 2);
            return true;
        }
        let has_hash = self.language != Language::JavaScript;
        let is_comment = (has_slashes && self.eat("//")) || (has_hash && self.eat("#"));
        if is_comment {
            self.take_while(|c| !ends_line(c));
        }
        is_comment
    }

    /// Steps over a backslash that joins two lines.
    fn continuation(&mut self) -> bool {
        self.eat("\\\n") || self.eat("\\\r\n")
    }

    /// Any closing bracket ends a group, so that a stray one upsets little.
    fn group(&mut self, opener: char) -> Kind<'a> {
        self.at += 1;
        let is_block = opener == '{' && self.language != Language::Python;
        let contents = self.nested(is_closer, if is_block { Lines::Kept } else { Lines::Dropped });
        self.next_if(is_closer);
        Kind::Group(opener, contents)
    }

    fn name(&mut self) -> Option<Kind<'a>> {
        let rest = self.rest();
        let language = self.language;
        let sigils: &[&str] = match language {
            Language::Python | Language::JavaScript => &[],
            _ => &["$#", "$", "@"],
        };
        let is_part = |c| is_in_name(c) || (c == '$' && language == Language::JavaScript);
        let bare = sigils.iter().find_map(|sigil| rest.strip_prefix(sigil)).unwrap_or(rest);
        if !bare.starts_with(is_part) {
            return None;
        }
        self.at += rest.len() - bare.len();
        Some(Kind::Name(self.take_while(is_part)))
    }

    fn symbol(&mut self, first: char) -> Kind<'a> {
        let rest = self.rest();
        let operator = OPERATORS.into_iter().find(|operator| self.sees(operator));
        let length = operator.map_or(first.len_utf8(), str::len);
        self.at += length;
        Kind::Symbol(&rest[..length])
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_closer(c: char) -> bool {
    matches!(c, ')' | ']' | '}')
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r')
}
