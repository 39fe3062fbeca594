//! Where a secret value ends. It is one word of the shell, which may stand inside a quoted string.

use std::ops::Range;

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What opens and closes each part of a word that may hold blanks.
const PAIRS: [(&str, &str); 7] =
    [("\"", "\""), ("'", "'"), ("$'", "'"), ("\\\"", "\\\""), ("`", "`"), ("$(", ")"), ("${", "}")];

/// `text` without the blanks and the shell's line continuations that it starts with.
pub fn after_blanks(mut text: &str) -> &str {
    while let Some(rest) =
        [" ", "\t", "\\\n", "\\\r\n"].iter().find_map(|blank| text.strip_prefix(blank))
    {
        text = rest;
    }
    text
}

/// The first word of `rest`, which is the end of `text`, without the quotes around it.
pub fn value(text: &str, rest: &str) -> Range<usize> {
    let start = text.len() - after_blanks(rest).len();
    let word = &text[start..word_end(text, start)];
    let unquoted = PAIRS.iter().find_map(|(open, close)| {
        let inside = word.strip_prefix(open)?.strip_suffix(close)?;
        Some(start + open.len()..start + open.len() + inside.len())
    });
    unquoted.unwrap_or(start..start + word.len())
}

/// The words of the command that `rest`, which is the end of `text`, is in the middle of.
pub fn rest_of_command(text: &str, rest: &str) -> Range<usize> {
    let start = text.len() - after_blanks(rest).len();
    let mut quote = None;
    let mut is_escaped = false;
    for (at, c) in text[start..].char_indices() {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' if quote != Some('\'') => is_escaped = true,
            _ if quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(c),
            ';' | '|' | '&' | '\n' if quote.is_none() => {
                return start..start + text[start..start + at].trim_end().len();
            }
            _ => {}
        }
    }
    start..text.len()
}

fn word_end(text: &str, start: usize) -> usize {
    let mut at = start;
    while let Some(next) = text[at..].chars().next().filter(|c| !BLANKS.contains(c)) {
        let rest = &text[at..];
        // Further on, `\"` is only an escaped quote.
        let pair =
            PAIRS.iter().find(|(open, _)| rest.starts_with(open) && (at == start || next != '\\'));
        match pair {
            Some(_) if at > start && closes_outer_string(text, start, at, next) => break,
            Some((open, close)) => {
                at += open.len();
                at += length_through(&text[at..], close);
                if is_boundary(&text[at..]) {
                    break;
                }
            }
            None => {
                let escaped = rest.strip_prefix('\\').and_then(|after| after.chars().next());
                at += next.len_utf8() + escaped.map_or(0, char::len_utf8);
            }
        }
    }
    at
}

/// The length of `inside` up to and with the first `close` that is not escaped.
fn length_through(inside: &str, close: &str) -> usize {
    let is_escaped = |at: usize| {
        let backslashes = at - inside[..at].trim_end_matches('\\').len();
        match close {
            "\\\"" => backslashes > 0,
            // The shell has no escapes in single quotes, but SQL and Python do.
            "'" if inside[at..].starts_with("''") => false,
            _ => backslashes % 2 == 1,
        }
    };
    let end = inside.match_indices(close).find(|(at, _)| !is_escaped(*at));
    end.map_or(inside.len(), |(at, _)| at + close.len())
}

/// Whether `quote`, which is at `at`, ends a string that began before the value's `start`.
fn closes_outer_string(text: &str, start: usize, at: usize, quote: char) -> bool {
    let opens = |earlier: usize| earlier < start && !is_boundary(&text[earlier + 1..]);
    QUOTES.contains(&quote)
        && is_boundary(&text[at + 1..])
        && text[..at].rfind(quote).is_some_and(opens)
}

/// Whether a word ends before `rest`, in the shell or in a list of fields such as JSON.
fn is_boundary(rest: &str) -> bool {
    let after = rest.trim_start_matches([',', '}', ']']);
    let is_field = || {
        let after_name = after.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        after.starts_with(['"', '\'', '\\', '{', '['])
            || after_blanks(after_name).starts_with(['=', ':'])
    };
    after.chars().next().is_none_or(|c| BLANKS.contains(&c) || ";&|)<>".contains(c))
        || after.len() < rest.len() && is_field()
}
