//! Spellings that keep Claude Code from reading a line, wherever in it they are.

use crate::{Part, Word};

/// Whether the text holds something that Bash and zsh, or a parser, might read differently.
pub(super) fn has_odd_spelling(line: &str) -> bool {
    let is_blank = |byte: u8| byte.is_ascii_whitespace();
    let is_odd = |three: &[u8]| match *three {
        [_, b'\\', b' ' | b'\t'] | [_, b'~', b'['] => true,
        [before, b'\\', b'\n'] => !is_blank(before),
        [before, b'=', after] => is_blank(before) && after.is_ascii_alphabetic(),
        _ => false,
    };
    line.as_bytes().windows(3).any(is_odd) || has_quote_in_braces(line)
}

/// Comments and here-documents count as if they were code, so JSON in one is enough.
fn has_quote_in_braces(line: &str) -> bool {
    let (mut quote, mut in_braces) = (None, false);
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

/// Whether the word has an unquoted `$` that starts nothing, an extended pattern, or what looks like a brace expansion.
pub(super) fn may_expand(word: &Word) -> bool {
    let unquoted = word.parts.iter().filter(|part| !part.quoted);
    let text: String = unquoted.filter_map(Part::text).collect();
    let in_braces = text.split_once('{').map_or("", |(_, rest)| rest);
    text.contains(['$', '(']) || in_braces.contains(',') || in_braces.contains("..")
}
