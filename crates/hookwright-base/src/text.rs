//! Small operations on text that several stages share.

use std::borrow::Cow;

/// The byte order mark, which Claude Code ignores at the start of a file or a reply.
pub const BOM: char = '\u{feff}';

/// The first `limit` characters of `text`, with an ellipsis if that is not all.
pub fn abridge(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `text` less the white space and byte order marks around it, as JavaScript's `trim` gives it.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == BOM)
}

/// A word in lower case and without punctuation.
pub fn fold(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The candidate nearest to `word`, whatever its case and punctuation, within that many `slips`.
pub fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    slips: usize,
) -> Option<&'a str> {
    let word = fold(word);
    let mut best = None;
    for candidate in candidates {
        let folded = fold(candidate);
        // The lengths alone rule most candidates out, and cheaply.
        if folded.len().abs_diff(word.len()) > slips {
            continue;
        }
        let distance = strsim::osa_distance(&word, &folded);
        if distance <= slips && best.is_none_or(|(least, _)| distance < least) {
            best = Some((distance, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// The first space in `text` that only looks like one, as those pasted from a web page do.
pub fn odd_space(text: &str) -> Option<char> {
    let is_odd = |&c: &char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | BOM);
    if text.is_ascii() { None } else { text.chars().find(is_odd) }
}

/// A clause that names the [`odd_space`] in `text`, or nothing.
pub fn note_odd_space(text: &str) -> String {
    let note = |odd| format!("; it holds U+{:04X}, which is not a plain space", u32::from(odd));
    odd_space(text).map(note).unwrap_or_default()
}

/// Whether all of `text` fits `pattern`, where `*` is any text and nothing else is special.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut left) = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail)) else {
        return false;
    };
    // The earliest place for each piece leaves the most room for those after it.
    for piece in middle.split('*') {
        let Some((_, after)) = left.split_once(piece) else { return false };
        left = after;
    }
    true
}

/// Replaces each `${name}` for which `value` has an answer, once, leaving the others as written.
pub fn fill_placeholders(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = template.split("${");
    let mut filled = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((value, rest)) => filled.extend([value.as_str(), rest]),
            None => filled.extend(["${", piece]),
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_the_whole_text() {
        assert!(wildcard_matches("http://*.test/*", "http://a.test/hook"));
        assert!(wildcard_matches("a*b*c", "abc"));
        assert!(!wildcard_matches("ab*bc", "abc"));
        assert!(!wildcard_matches("a*b*c", "acb"));
        assert!(!wildcard_matches("a?", "ab"));
    }

    #[test]
    fn a_filled_value_is_not_filled_again() {
        let value = |name: &str| (name == "A").then(|| "${A}".to_owned());
        assert_eq!(fill_placeholders("${A} ${B} ${A", value), "${A} ${B} ${A");
        assert_eq!(fill_placeholders("<${A}>", |_| Some("x".into())), "<x>");
    }
}
