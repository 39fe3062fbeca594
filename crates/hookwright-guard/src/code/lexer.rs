//! Cutting code into names, strings and symbols, which is much the same in all the languages.

use hookwright_shell::{lists, unescape};

use super::Language;
use crate::text::{ITEM, as_glob, is_mark};

/// What may come before the opening quote in Python.
const PREFIXES: &str = "b f r u br fr rb rf";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name or number, without Perl's and PHP's `$`.
    Name(&'a str),
    /// A string.
    Text(String),
    /// A string with expressions in it.
    Template(String),
    /// Backticks that run a shell.
    Command(String),
    /// Any other character but a space, newlines included.
    Symbol(char),
}

pub fn tokens(mut code: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(c) = code.chars().next() {
        let after = &code[c.len_utf8()..];
        code = if let Some(closer) = comment_closer(code, language) {
            code.find(closer).map_or("", |end| &code[end..])
        } else if let Some((token, rest)) = delimited(code, language, tokens.last()) {
            tokens.push(token);
            rest
        } else if matches!(c, '"' | '\'' | '`') {
            string(code, language, &mut tokens)
        } else if is_in_name(c) {
            let (name, rest) = code.split_at(code.find(|c| !is_in_name(c)).unwrap_or(code.len()));
            tokens.push(Token::Name(name));
            rest
        } else {
            let is_sigil = matches!(c, '$' | '@') && after.starts_with(is_in_name);
            if c == '\n' || !(c.is_whitespace() || is_sigil) {
                tokens.push(Token::Symbol(c));
            }
            after
        };
    }
    tokens
}

pub fn is_in_name(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !is_mark(c)
}

fn comment_closer(code: &str, language: Language) -> Option<&'static str> {
    let has_slashes = matches!(language, Language::JavaScript | Language::Php);
    match code.as_bytes() {
        [b'/', b'/', ..] if has_slashes => Some("\n"),
        [b'/', b'*', ..] if has_slashes => Some("*/"),
        [b'#', ..] if language != Language::JavaScript => Some("\n"),
        _ => None,
    }
}

/// Reads the forms of quoting that start with a word or sign, such as `qx(…)` and `%q[…]`.
fn delimited<'a>(
    code: &'a str,
    language: Language,
    previous: Option<&Token>,
) -> Option<(Token<'a>, &'a str)> {
    type Make<'a> = fn(String) -> Token<'a>;
    let glob: Make = |text| Token::Text(as_glob(&text));
    let words: Make = |text| Token::Text(text.trim().replace(' ', &ITEM.to_string()));
    let forms: &[(&str, Make)] = match language {
        Language::Perl if previous == Some(&Token::Name("unlink")) && code.starts_with('<') => {
            &[("", glob)]
        }
        Language::Perl => {
            &[("qx", Token::Command), ("qq", Token::Template), ("qw", words), ("q", Token::Text)]
        }
        Language::Ruby => {
            &[("%x", Token::Command), ("%Q", Token::Template), ("%w", words), ("%q", Token::Text)]
        }
        Language::JavaScript if code.starts_with("$`") => &[("$", Token::Command)],
        _ => return None,
    };
    forms.iter().find_map(|(prefix, make)| {
        let mut rest = code.strip_prefix(prefix)?.chars();
        let index = "([{</|!`".find(rest.next()?)?;
        let (text, after) =
            rest.as_str().split_once(&")]}>/|!`"[index..=index]).unwrap_or((rest.as_str(), ""));
        Some((make(text.to_owned()), after))
    })
}

/// Reads the string that `code` starts with, and returns what follows it.
fn string<'a>(code: &'a str, language: Language, tokens: &mut Vec<Token<'a>>) -> &'a str {
    let is_triple =
        language == Language::Python && (code.starts_with("'''") || code.starts_with(r#"""""#));
    let (quote, inside) = code.split_at(if is_triple { 3 } else { 1 });
    // A quote in a regular expression opens no string, so give up at the end of the line.
    let is_one_line = !is_triple && quote != "`";
    let mut is_escaped = false;
    let end = inside.char_indices().find(|&(at, c)| {
        let ends = !is_escaped && (inside[at..].starts_with(quote) || (is_one_line && c == '\n'));
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    let (text, rest) = inside.split_at(end.map_or(inside.len(), |(at, _)| at));
    let is_prefix = |token: &mut Token| matches!(token, Token::Name(it) if lists(PREFIXES, it));
    let prefix = tokens.pop_if(|token| language == Language::Python && is_prefix(token));
    let is_formatted = matches!(prefix, Some(Token::Name(prefix)) if prefix.contains('f'));
    tokens.push(match (language, quote) {
        (Language::Python, _) if is_formatted => Token::Template(unescape(text)),
        (Language::JavaScript, "`") | (Language::Perl | Language::Php | Language::Ruby, "\"") => {
            Token::Template(unescape(text))
        }
        (Language::Perl | Language::Php | Language::Ruby, "`") => Token::Command(unescape(text)),
        _ => Token::Text(unescape(text)),
    });
    rest.strip_prefix(quote).unwrap_or(rest)
}
