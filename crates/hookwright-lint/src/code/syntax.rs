//! The syntax errors that can be told from a script's tokens.
//!
//! The full parsers of Python and JavaScript are large, and would need a newer compiler than this
//! crate does. Most scripts that do not start have one of the few slips that are found here.

use hookwright_code::script::{Kind, Language, MAX_DEPTH, Token, Tokens, tokens};
use hookwright_code::shell::{Problem, Script, Statement, parse};
use hookwright_engine::config::Span;

use super::script::{BLOCK_KEYWORDS, lines};

pub struct SyntaxError {
    pub span: Span,
    pub cause: &'static str,
}

fn error(span: &Span, cause: &'static str) -> Option<SyntaxError> {
    Some(SyntaxError { span: span.clone(), cause })
}

/// The first error in Python or JavaScript.
pub fn first_error(text: &str, language: Language) -> Option<SyntaxError> {
    let tokens = tokens(text, language);
    let unpaired = unpaired(&tokens, text, 0);
    if language == Language::Python {
        unpaired.or_else(|| in_python_lines(&tokens))
    } else {
        unpaired
    }
}

/// A quote or a bracket that has no partner.
fn unpaired(tokens: Tokens<'_>, text: &str, depth: usize) -> Option<SyntaxError> {
    // The lexer pairs no brackets further down.
    if depth + 1 >= MAX_DEPTH {
        return None;
    }
    for token in tokens {
        let written = text.get(token.span.clone()).unwrap_or_default();
        match &token.kind {
            Kind::Symbol(")" | "]" | "}") => {
                return error(&token.span, "this bracket closes nothing");
            }
            Kind::Symbol("“" | "”" | "‘" | "’") => {
                return error(&token.span, "this is a typographic quote, not a plain one");
            }
            Kind::Text(..) => {
                let quoted = written.trim_start_matches(char::is_alphabetic);
                if quoted.len() < 2 || quoted.chars().next() != quoted.chars().next_back() {
                    return error(&token.span, "this string is never closed");
                }
            }
            Kind::Group(opener, inner) => {
                if let Some(error) = unpaired(inner, text, depth + 1) {
                    return Some(error);
                }
                let closer = match opener {
                    '(' => ')',
                    '[' => ']',
                    _ => '}',
                };
                let is_last_ones = inner.last().is_some_and(|last| last.span.end == token.span.end);
                if !written.ends_with(closer) || is_last_ones {
                    return error(
                        &(token.span.start..token.span.start + 1),
                        "this bracket is never closed",
                    );
                }
            }
            _ => {}
        }
    }
    None
}

fn in_python_lines(tokens: Tokens<'_>) -> Option<SyntaxError> {
    let mut levels = vec![0];
    let mut expects_body = false;
    for line in lines(tokens) {
        let first = &line.tokens[0];
        let level = levels.last().copied().unwrap_or_default();
        if expects_body && line.indentation <= level {
            return error(&first.span, "the line above needs an indented body");
        } else if expects_body {
            levels.push(line.indentation);
        } else if line.indentation > level {
            return error(&first.span, "this line is indented, though no block starts above it");
        } else {
            levels.retain(|level| *level <= line.indentation);
            if levels.last() != Some(&line.indentation) {
                return error(&first.span, "this line's indentation matches no block above it");
            }
        }
        let needs_colon = BLOCK_KEYWORDS.contains(&first.word());
        if needs_colon && !line.tokens.iter().any(|token| token.word().starts_with(':')) {
            return error(&first.span, "this line needs a colon at its end");
        }
        if let [name, Token { kind: Kind::Text(..), .. }, ..] = line.tokens
            && name.word() == "print"
        {
            return error(&first.span, "`print` needs parentheses in Python 3");
        }
        // As in `import sys; if x: …`, which people write after `python -c`.
        for pair in line.tokens.windows(2) {
            if pair[0].word() == ";"
                && matches!(pair[1].word(), "if" | "for" | "while" | "try" | "with" | "def")
            {
                return error(&pair[1].span, "a block cannot start after a semicolon");
            }
        }
        expects_body = line.tokens.last().is_some_and(|last| last.word() == ":");
    }
    None
}

/// The smallest statement of an invalid shell script that is not valid by itself.
pub fn invalid_statement(script: &Script, text: &str) -> Span {
    let is_invalid = |statement: &&Statement| {
        let written = text.get(statement.span.clone()).unwrap_or_default();
        // The body of a here-document is outside its statement.
        !written.contains("<<") && parse(written).problem == Some(Problem::Syntax)
    };
    let Some(mut statement) = script.statements.iter().find(is_invalid) else {
        return script.statements.last().map_or(0..0, |last| last.span.clone());
    };
    while let Some(inner) = statement.children().into_iter().find(is_invalid) {
        statement = inner;
    }
    statement.span.clone()
}
