//! JSON as JavaScript writes and reads it.

use std::borrow::Cow;

use serde_json::Value;

/// Parses `text` as `JSON.parse` would, with U+FFFD for half a surrogate pair.
///
/// A JavaScript string cut in the middle of an emoji is written that way, and rejecting it would
/// lose the event or the refusal that holds it.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&mend_surrogates(text))
}

/// `text` with each unpaired surrogate escape replaced by `\ufffd`, which is as long.
pub fn mend_surrogates(text: &str) -> Cow<'_, str> {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |at: usize| {
        let digits = text.get(at..at + ESCAPE)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), r"\u") {
        let backslashes = text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
        // Pass over the second half of a pair, and a `u` after an escaped backslash.
        if at < next || backslashes % 2 == 1 {
            continue;
        }
        match (unit(at), unit(at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => mended.to_mut().replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

/// Valid JSON without the white space between its tokens, every token left as written.
pub fn compact(json: &str) -> Vec<u8> {
    let mut line = Vec::with_capacity(json.len() + 1);
    let mut rest = json.as_bytes();
    while let Some((&byte, after)) = rest.split_first() {
        let length = if byte == b'"' { 1 + string_length(after) } else { 1 };
        let (token, after) = rest.split_at(length);
        if !byte.is_ascii_whitespace() {
            line.extend_from_slice(token);
        }
        rest = after;
    }
    line
}

/// The length of a string's contents and closing quote.
fn string_length(contents: &[u8]) -> usize {
    // A quote is escaped if an odd number of backslashes comes before it.
    let closes = |&quote: &usize| {
        contents[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
    };
    memchr::memchr_iter(b'"', contents).find(closes).map_or(contents.len(), |quote| quote + 1)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_replaced() {
        let parsed = parse(r#"["\ud83d", "\ud83d\ude00", "\\ud83d", "\ude00\ud83dx"]"#).unwrap();
        assert_eq!(parsed, json!(["\u{fffd}", "😀", r"\ud83d", "\u{fffd}\u{fffd}x"]));
    }

    #[test]
    fn compacting_keeps_every_token_as_written() {
        let line = compact("{\r\n \"a b\": [1.10, 1e2, \"\\\\\", \" \\\" \\u00e9\"]\t}");
        assert_eq!(line, br#"{"a b":[1.10,1e2,"\\"," \" \u00e9"]}"#);
    }
}
