//! Words, and the parts they are made of.

use std::borrow::Cow;

use crate::shell::{Assignment, Span, Statement};

/// One shell word, before expansion.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// Its parts, in order. Neighbouring text with the same quoting is one part.
    pub parts: Vec<Part>,
    /// Where it is, quotes included.
    pub span: Span,
}

/// A piece of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// What it is.
    pub kind: PartKind,
    /// Whether quotes, a backslash or a here-document keep it from being split or globbed.
    pub quoted: bool,
    /// Where it is.
    pub span: Span,
}

/// The kinds of part.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PartKind {
    /// Text, less its quotes and escapes. Unquoted, it may hold globs and braces.
    Text(String),
    /// `$'…'`, decoded.
    AnsiC(String),
    /// `~` or `~user`, as what follows the tilde.
    Tilde(String),
    /// `$NAME` or `${…}`.
    Parameter(Box<Parameter>),
    /// `$(…)` or backticks.
    Substitution(Vec<Statement>),
    /// `<(…)` or `>(…)`.
    Process(Vec<Statement>),
    /// `$((…))`.
    Arithmetic(Word),
    /// The `(…)` of `NAME=(…)`.
    Array(Vec<Word>),
}

/// The expansion of a variable or special parameter.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, such as `HOME`, `1` or `@`.
    pub name: String,
    /// Whether it is written in braces.
    pub braced: bool,
    /// The `#` of `${#NAME}` or the `!` of `${!NAME}`.
    pub prefix: Option<char>,
    /// The index of `${NAME[index]}`.
    pub index: Option<Word>,
    /// The operator after the name, such as `:-` or `%%`; empty if there is none.
    pub operator: &'static str,
    /// What follows the operator.
    pub operand: Word,
}

impl Parameter {
    /// Whether this is just `$NAME` or `${NAME}`.
    pub fn is_plain(&self) -> bool {
        self.prefix.is_none()
            && self.index.is_none()
            && self.operator.is_empty()
            && self.operand.parts.is_empty()
    }
}

impl Part {
    /// The part's text, if it is no expansion.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => Some(text),
            _ => None,
        }
    }

    fn unquoted_text(&self) -> Option<&str> {
        if self.quoted { None } else { self.text() }
    }
}

impl Word {
    /// The word without its quotes, if it is all text. Globs and braces stay as written.
    pub fn literal(&self) -> Option<Cow<'_, str>> {
        match self.parts.as_slice() {
            [only] => only.text().map(Cow::Borrowed),
            parts => parts.iter().map(Part::text).collect::<Option<String>>().map(Cow::Owned),
        }
    }

    /// The word's text, if it has neither quoting nor expansions.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [only] => only.unquoted_text(),
            _ => None,
        }
    }

    /// Whether it holds an unquoted `*`, `?`, `[…]` or extended pattern.
    pub fn has_glob(&self) -> bool {
        let mut bracket = false;
        self.unquoted_bytes().any(|byte| {
            bracket |= byte == b'[';
            matches!(byte, b'*' | b'?' | b'(') || (bracket && byte == b']')
        })
    }

    /// Whether it may hold a brace expansion: `{a,b}` or `{1..3}`.
    pub fn has_braces(&self) -> bool {
        let mut open = false;
        let mut separated = false;
        let mut previous = 0;
        self.unquoted_bytes().any(|byte| {
            open |= byte == b'{';
            separated |= open && (byte == b',' || (byte == b'.' && previous == b'.'));
            previous = byte;
            separated && byte == b'}'
        })
    }

    fn unquoted_bytes(&self) -> impl Iterator<Item = u8> {
        self.parts.iter().filter_map(Part::unquoted_text).flat_map(str::bytes)
    }

    /// Reads the word as `NAME=value`, as `export` and `local` do with their arguments.
    pub fn to_assignment(&self) -> Option<Assignment> {
        let (first, rest) = self.parts.split_first()?;
        let text = first.unquoted_text()?;
        let name = &text[..name_length(text)];
        let indexed = text[name.len()..].starts_with('[');
        if !is_name(name) {
            return None;
        }
        let (target, value) = match text.split_once('=') {
            Some(halves) => halves,
            // An index with expansions in it stays in the value, where its commands are still seen.
            None if indexed
                && rest.iter().filter_map(Part::text).any(|text| text.contains("]=")) =>
            {
                (text, "")
            }
            None => return None,
        };
        if !indexed && target.strip_suffix('+').unwrap_or(target) != name {
            return None;
        }
        // Offsets in the text are offsets in the source only if no line continuation was dropped.
        let value_offset = text.len() - value.len();
        let is_as_written = first.span.len() == text.len() && text.contains('=');
        let start = first.span.start + if is_as_written { value_offset } else { 0 };
        let lead = (!value.is_empty()).then(|| Part {
            kind: PartKind::Text(value.to_owned()),
            quoted: false,
            span: start..first.span.end,
        });
        let parts = lead.into_iter().chain(rest.iter().cloned()).collect();
        Some(Assignment {
            name: name.to_owned(),
            appends: target != name,
            value: Word { parts, span: start..self.span.end },
            span: self.span.clone(),
        })
    }
}

/// Whether the text can name a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && name_length(text) == text.len()
}

/// How many leading bytes are letters, digits or underscores.
pub(crate) fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
