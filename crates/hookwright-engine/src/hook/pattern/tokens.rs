//! As much of a regular expression's structure as can be told without compiling it.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PatternToken {
    /// A character of a name, which stands for itself.
    Letter,
    /// Anything else that a quantifier can follow: an escape, a set, a dot, a sign.
    Atom,
    Open,
    Close,
    Or,
    Optional,
    /// A quantifier, with the least count that it demands.
    Repeat(f64),
}

/// The structure of a pattern, each token with the offset of its end.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, PatternToken)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let byte = *bytes.get(at)?;
        at += 1;
        let token = match byte {
            b'\\' => {
                at += 1;
                PatternToken::Atom
            }
            b'[' => {
                while let Some(&inner) = bytes.get(at).filter(|&&inner| inner != b']') {
                    at += if inner == b'\\' { 2 } else { 1 };
                }
                at += 1;
                // A set that never closes is invalid. As an open group, it makes callers see that.
                if at > bytes.len() { PatternToken::Open } else { PatternToken::Atom }
            }
            b'(' => PatternToken::Open,
            b')' => PatternToken::Close,
            b'|' => PatternToken::Or,
            b'?' => PatternToken::Optional,
            b'*' | b'+' => PatternToken::Repeat(1.0),
            b'{' => {
                let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                let least = text[at..at + digits].parse().ok();
                at += digits;
                least.map_or(PatternToken::Atom, PatternToken::Repeat)
            }
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') => {
                PatternToken::Letter
            }
            _ => PatternToken::Atom,
        };
        // The `?` of `(?:` and of a lazy quantifier is no quantifier itself.
        let takes_mark =
            matches!(token, PatternToken::Open | PatternToken::Optional | PatternToken::Repeat(_));
        if takes_mark && byte != b'{' && bytes.get(at) == Some(&b'?') {
            at += 1;
        }
        Some((at, token))
    })
}
