//! Cuts Python or JavaScript into tokens, grouped by their brackets.

use hookwright_engine::config::Span;
use hookwright_shell::unescape;

use crate::code::HOLE;

/// Brackets that nest deeper are not followed.
const DEPTH: usize = 40;
const OPERATORS: &str = "=== !== ... == != <= >= => && || ?? ?. += ** :=";

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind<'a> {
    /// A name, keyword or number.
    Name(&'a str),
    /// A string with a hole for each expression in it, and those expressions.
    Text(String, Vec<Vec<Token<'a>>>),
    Symbol(&'a str),
    /// What is between a pair of brackets, with the opening one.
    Group(char, Vec<Token<'a>>),
    /// The start of a line, with its indentation. Python has these only outside brackets.
    Line(usize),
}

impl Token<'_> {
    /// The token's text if it is a name or a symbol, else nothing.
    pub fn word(&self) -> &str {
        match self.kind {
            Kind::Name(word) | Kind::Symbol(word) => word,
            _ => "",
        }
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    is_python: bool,
}

pub fn tokens(text: &str, is_python: bool) -> Vec<Token<'_>> {
    let at = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
    Lexer { text, at, is_python }.until(None, 0)
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !is_taken(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn until(&mut self, closer: Option<char>, depth: usize) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        if depth > DEPTH {
            self.at = self.text.len();
        }
        while let Some(c) = self.rest().chars().next() {
            let start = self.at;
            if Some(c) == closer {
                self.at += 1;
                break;
            }
            let has_lines =
                if self.is_python { closer.is_none() } else { matches!(closer, None | Some('}')) };
            let kind = self
                .token(c, tokens.last(), depth)
                .filter(|it| has_lines || !matches!(it, Kind::Line(_)));
            tokens.extend(kind.map(|kind| Token { kind, span: start..self.at }));
        }
        tokens
    }

    fn token(&mut self, c: char, previous: Option<&Token<'a>>, depth: usize) -> Option<Kind<'a>> {
        let rest = self.rest();
        if rest.starts_with(if self.is_python { "#" } else { "//" }) {
            self.take_while(|c| c != '\n');
            return None;
        }
        match c {
            '/' if !self.is_python && rest.starts_with("/*") => {
                self.at += rest.find("*/").map_or(rest.len(), |end| end + 2);
                None
            }
            '/' if !self.is_python && starts_value(previous) => Some(self.regex()),
            '"' | '\'' | '`' => Some(self.string("", depth)),
            '(' | '[' | '{' => {
                self.at += 1;
                let closer = match c {
                    '(' => ')',
                    '[' => ']',
                    _ => '}',
                };
                Some(Kind::Group(c, self.until(Some(closer), depth + 1)))
            }
            '\\' => {
                self.at += 1;
                self.take_while(char::is_whitespace);
                None
            }
            _ if c.is_whitespace() || c == '\u{feff}' => {
                let space = self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
                space.rsplit_once('\n').map(|(_, indentation)| Kind::Line(indentation.len()))
            }
            _ if is_in_name(c) => Some(self.name(depth)),
            _ => {
                let length = OPERATORS
                    .split(' ')
                    .find(|it| rest.starts_with(it))
                    .map_or(c.len_utf8(), str::len);
                self.at += length;
                Some(Kind::Symbol(&rest[..length]))
            }
        }
    }

    fn name(&mut self, depth: usize) -> Kind<'a> {
        let name = self.take_while(is_in_name);
        let is_prefix =
            self.is_python && name.len() < 3 && name.chars().all(|c| "bfruBFRU".contains(c));
        if is_prefix && self.rest().starts_with(['"', '\'']) {
            self.string(name, depth)
        } else {
            Kind::Name(name)
        }
    }

    fn regex(&mut self) -> Kind<'a> {
        self.at += 1;
        let mut in_class = false;
        while let Some(c) = self.next_char().filter(|c| *c != '\n' && (*c != '/' || in_class)) {
            in_class = c == '[' || in_class && c != ']';
            if c == '\\' {
                self.next_char();
            }
        }
        self.take_while(is_in_name);
        Kind::Text(HOLE.into(), Vec::new())
    }

    fn string(&mut self, prefix: &str, depth: usize) -> Kind<'a> {
        let rest = self.rest();
        let is_triple = self.is_python && (rest.starts_with("'''") || rest.starts_with("\"\"\""));
        let quote = &rest[..if is_triple { 3 } else { 1 }];
        let is_formatted = prefix.contains(['f', 'F']);
        let (mut text, mut expressions) = (String::new(), Vec::new());
        self.at += quote.len();
        while !self.rest().starts_with(quote) {
            let Some(c) = self.next_char().filter(|c| *c != '\n' || is_triple || quote == "`")
            else {
                return Kind::Text(HOLE.into(), expressions);
            };
            match c {
                '\\' => text.extend([c].into_iter().chain(self.next_char())),
                '{' | '}' if is_formatted && self.rest().starts_with(c) => {
                    text.extend(self.next_char())
                }
                '{' if is_formatted || quote == "`" && text.ends_with('$') => {
                    text.truncate(text.len() - usize::from(!is_formatted));
                    text.push_str(HOLE);
                    expressions.push(self.until(Some('}'), depth + 1));
                }
                _ => text.push(c),
            }
        }
        self.at += quote.len();
        Kind::Text(if prefix.contains(['r', 'R']) { text } else { unescape(&text) }, expressions)
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether a `/` after this token starts a regular expression, and is no division.
fn starts_value(previous: Option<&Token<'_>>) -> bool {
    previous.is_none_or(|token| {
        matches!(token.kind, Kind::Symbol(_) | Kind::Line(_) | Kind::Name("return" | "case"))
    })
}
