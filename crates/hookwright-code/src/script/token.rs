//! Tokens, and ways to take a run of them apart.

use crate::shell::Span;

/// A run of tokens.
pub type Tokens<'t> = &'t [Token<'t>];

/// A piece of code.
#[derive(Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// What it is.
    pub kind: Kind<'a>,
    /// Where it is in the code, with any quotes or brackets.
    pub span: Span,
}

/// What a [`Token`] is.
#[derive(Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A name, keyword or number, without a sigil such as Perl's `$`.
    Name(&'a str),
    /// An operator, or any other character that is no space.
    Symbol(&'a str),
    /// Something in quotes. No two parts in a row are literal, and no literal one is empty.
    Text(Form, Vec<Part<'a>>),
    /// A regular expression between slashes, or one of Perl's operators such as `s/a/b/`.
    Regex,
    /// An opening bracket, and what is between it and the closing one.
    Group(char, Vec<Token<'a>>),
    /// The start of a line, with its indentation in bytes.
    ///
    /// It is found only where a statement can be: outside brackets and, but for Python, in braces.
    Line(usize),
}

/// What quoted text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A string.
    String,
    /// The output of a shell command, as with Perl's backticks.
    Command,
    /// A list of words, as with Ruby's `%w[…]`.
    Words,
    /// The files that a pattern matches, as in Perl's `unlink <*.o>`.
    Glob,
}

/// A part of quoted text.
#[derive(Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// Text, with its escapes decoded.
    Literal(String),
    /// An expression whose value goes there.
    Code(Vec<Token<'a>>),
}

impl<'a> Token<'a> {
    /// Its text if it is a name or a symbol, else nothing.
    pub fn word(&self) -> &'a str {
        match self.kind {
            Kind::Name(word) | Kind::Symbol(word) => word,
            _ => "",
        }
    }

    /// Its text if it is a string with no expression in it.
    pub fn literal(&self) -> Option<&str> {
        let Kind::Text(Form::String, parts) = &self.kind else { return None };
        match parts.as_slice() {
            [] => Some(""),
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// Whether it is the start of a line.
    pub fn is_line(&self) -> bool {
        matches!(self.kind, Kind::Line(_))
    }

    /// The runs of tokens directly inside it: a group's contents, or the expressions of a text.
    pub fn inner(&self) -> impl Iterator<Item = Tokens<'_>> {
        let (contents, parts) = match &self.kind {
            Kind::Group(_, contents) => (Some(contents), &[][..]),
            Kind::Text(_, parts) => (None, parts.as_slice()),
            _ => (None, &[][..]),
        };
        let expressions = parts.iter().filter_map(|part| match part {
            Part::Code(code) => Some(code),
            Part::Literal(_) => None,
        });
        contents.into_iter().chain(expressions).map(Vec::as_slice)
    }
}

/// The kinds of the first tokens, to match a pattern with. Past the end there are only lines.
pub fn ahead<'t, const N: usize>(tokens: Tokens<'t>) -> [&'t Kind<'t>; N] {
    std::array::from_fn(|at| tokens.get(at).map_or(&Kind::Line(0), |token| &token.kind))
}

/// The runs between the tokens with this text, [trimmed](trim), and without the empty ones.
pub fn split<'t>(tokens: Tokens<'t>, separator: &'t str) -> impl Iterator<Item = Tokens<'t>> {
    tokens.split(move |token| token.word() == separator).map(trim).filter(|part| !part.is_empty())
}

/// The runs on either side of the first token with this text, [trimmed](trim).
pub fn split_once<'t>(tokens: Tokens<'t>, word: &str) -> Option<(Tokens<'t>, Tokens<'t>)> {
    let at = tokens.iter().position(|token| token.word() == word)?;
    Some((trim(&tokens[..at]), trim(&tokens[at + 1..])))
}

/// A run without a line's start at either end.
pub fn trim(tokens: Tokens<'_>) -> Tokens<'_> {
    let start = tokens.iter().position(|token| !token.is_line()).unwrap_or(tokens.len());
    let end = tokens.iter().rposition(|token| !token.is_line()).map_or(start, |last| last + 1);
    &tokens[start..end]
}
