//! Spellings that keep Claude Code from reading a line, wherever in it they are.
//!
//! They are those that Bash and zsh, or a parser, might read differently. Each test here may be
//! wider than the client's, which only makes a hook run.

use crate::shell::parse::is_keyword;
use crate::shell::{
    Command, Part, PartKind, Redirect, RedirectKind, Script, Statement, StatementKind, Word,
};

/// How the operators of `[ … ]` and `[[ … ]]` start.
const OPERATOR_STARTS: [char; 5] = ['-', '=', '!', '<', '>'];

/// Whether the text is odd, before it is parsed.
pub(super) fn has_odd_spelling(line: &str) -> bool {
    let is_blank = |byte: u8| byte.is_ascii_whitespace();
    let is_odd = |three: &[u8]| match *three {
        // An escaped blank, and zsh's `~[name]`.
        [_, b'\\', b' ' | b'\t'] | [_, b'~', b'['] => true,
        // A line continuation in the middle of a word.
        [before, b'\\', b'\n'] => !is_blank(before),
        // zsh's `=program`.
        [before, b'=', after] => is_blank(before) && after.is_ascii_alphabetic(),
        _ => false,
    };
    line.as_bytes().windows(3).any(is_odd)
        || line.starts_with("\\\n")
        || line.ends_with('\\')
        || line.contains(is_invisible)
        || has_quote_in_braces(line)
}

fn is_invisible(c: char) -> bool {
    let has_no_width = matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    has_no_width || ((c.is_control() || c.is_whitespace()) && !matches!(c, ' ' | '\t' | '\n'))
}

/// Whether a quote comes between braces. The client looks for that in comments and here-documents
/// too, so JSON in one of those is enough.
fn has_quote_in_braces(line: &str) -> bool {
    let mut quote = None;
    let mut in_braces = false;
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (None, b'\'' | b'"') if in_braces => return true,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{' | b'}') => in_braces = byte == b'{',
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    false
}

/// Whether any statement, redirection or word of the parsed text is odd.
pub(super) fn has_odd_syntax(script: &Script, source: &str) -> bool {
    let mut is_odd = false;
    script.walk(&mut |statement| {
        is_odd |= is_odd_statement(statement, source)
            || statement.redirects.iter().any(|redirect| is_odd_redirect(redirect, source))
            || statement.words().into_iter().any(|word| is_odd_word(word, source));
    });
    is_odd
}

fn is_odd_statement(statement: &Statement, source: &str) -> bool {
    let written = &source[statement.span.clone()];
    // The tree does not keep the keywords `time` and `coproc`.
    let before = source[..statement.span.start].trim_end_matches([' ', '\t', '!']);
    let is_prefixed = ["time", "time -p", "coproc"].iter().any(|prefix| before.ends_with(prefix));
    is_prefixed
        || written.starts_with('=')
        || written.starts_with("((")
        || match &statement.kind {
            StatementKind::Simple(command) => is_odd_command(command, source),
            StatementKind::Test(words) => {
                let mut tests = words.split(|word| matches!(word.bare(), Some("&&" | "||")));
                written.contains('\n') || !tests.all(is_plain_test)
            }
            _ => false,
        }
}

fn is_odd_command(command: &Command, source: &str) -> bool {
    let is_escaped = |word: &Word| source[word.span.clone()].starts_with('\\');
    match command.words.as_slice() {
        [] => command.assignments.len() > 1,
        [name, rest @ ..] if name.bare() == Some("[") => match rest {
            [test @ .., end] if end.bare() == Some("]") => {
                !is_plain_test(test) || test.iter().any(is_escaped)
            }
            _ => true,
        },
        [name, ..] => name.bare().is_some_and(|name| name != "time" && is_keyword(name)),
    }
}

/// Whether the words are one operand, or one operator with its operands.
fn is_plain_test(words: &[Word]) -> bool {
    let is_operator =
        |word: &Word| word.bare().is_some_and(|text| text.starts_with(OPERATOR_STARTS));
    let is_negated = words.first().and_then(Word::bare) == Some("!");
    match &words[usize::from(is_negated)..] {
        [_] => true,
        [operator, _] | [_, operator, _] => is_operator(operator),
        _ => false,
    }
}

fn is_odd_redirect(redirect: &Redirect, source: &str) -> bool {
    let written = &source[redirect.span.clone()];
    // In `{name}>file` Bash picks a descriptor, and stores it in the variable.
    let names_descriptor = source[..redirect.span.start].trim_end().ends_with('}');
    names_descriptor
        || match redirect.kind {
            RedirectKind::HereDocument { .. } => is_odd_document(written, &redirect.target, source),
            // `>!` is an operator of zsh.
            _ => redirect
                .target
                .parts
                .first()
                .and_then(Part::text)
                .is_some_and(|text| text.starts_with('!')),
        }
}

/// Whether a parser could find the end of a here-document in the wrong place.
fn is_odd_document(opening: &str, body: &Word, source: &str) -> bool {
    let written = opening.trim_start_matches(|c: char| c.is_ascii_digit() || "<- \t".contains(c));
    let delimiter = written.trim_matches(['\'', '"', '\\']);
    let is_partly_quoted =
        !written.starts_with(['\'', '"', '\\']) || delimiter.contains(['\'', '"', '\\']);
    let nearly_closes = |line: &str| {
        let rest = line.trim_start_matches('\t').strip_prefix(delimiter);
        rest.is_some_and(|rest| rest.contains([')', '`', '}']))
    };
    let text = &source[body.span.clone()];
    is_partly_quoted
        || text.lines().chain(source[body.span.end..].lines().next()).any(nearly_closes)
        || (text.contains("/proc/") && text.contains("/environ"))
}

fn is_odd_word(word: &Word, source: &str) -> bool {
    let is_odd = |part: &Part| {
        let before = &source[..part.span.start];
        let written = &source[part.span.clone()];
        let is_translated = before.ends_with("$\"") || written.contains("$\"");
        match &part.kind {
            _ if part.quoted && is_translated => true,
            // Old arithmetic, `$[1+1]`.
            PartKind::Text(_) => !written.starts_with('\'') && written.contains("$["),
            PartKind::Substitution(body) => {
                body.is_empty() || (written.starts_with('`') && written.contains('\\'))
            }
            _ => false,
        }
    };
    word.parts.iter().any(is_odd)
}

/// Whether the word has an unquoted `$` that starts nothing, an extended pattern, or what looks
/// like a brace expansion, even with some of it quoted.
pub(super) fn may_expand(word: &Word) -> bool {
    let unquoted = word.parts.iter().filter(|part| !part.quoted);
    let unquoted: String = unquoted.filter_map(Part::text).collect();
    let text: String = word.parts.iter().filter_map(Part::text).collect();
    let in_braces = text.split_once('{').map_or("", |(_, rest)| rest);
    let looks_like_braces = in_braces.contains(',') || in_braces.contains("..");
    unquoted.contains(['$', '(']) || (looks_like_braces && !unquoted.is_empty())
}
