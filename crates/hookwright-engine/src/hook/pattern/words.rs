//! Rules a subject out by the plain words of a pattern, which costs far less than compiling it.

use super::tokens::{PatternToken, tokens};

/// Whether `subject` lacks words that every match of `pattern` would hold.
pub fn surely_misses(pattern: &str, subject: &str) -> bool {
    has_plain_words(pattern) && could_match(pattern, subject) == Some(false)
}

/// Whether each letter and digit stands for itself, as it does not in `\x41`, `{2}` or `(?!a)`.
fn has_plain_words(pattern: &str) -> bool {
    let bytes = pattern.as_bytes();
    (0..bytes.len()).all(|at| match &bytes[at..] {
        [b'{', ..] => false,
        [b'\\', next, ..] => !next.is_ascii_alphanumeric() || b"bdswBDSW".contains(next),
        [b'(', b'?', rest @ ..] => rest.starts_with(b":"),
        _ => true,
    })
}

/// What is known of a group, or of the whole pattern, as far as it has been read.
#[derive(Clone, Copy)]
struct PatternGroup {
    /// Whether one of its finished alternatives has all its words in the subject.
    earlier: bool,
    /// Whether the alternative being read has, so far.
    current: bool,
}

/// Whether some alternative has all its words in `subject`, or `None` if the pattern is plainly invalid.
fn could_match(pattern: &str, subject: &str) -> Option<bool> {
    const OPENED: PatternGroup = PatternGroup { earlier: false, current: true };
    let is_atom =
        |token| matches!(token, PatternToken::Letter | PatternToken::Atom | PatternToken::Close);
    let is_quantifier = |token| matches!(token, PatternToken::Optional | PatternToken::Repeat(_));
    let is_in_subject = |word| subject.contains(pattern.get(word).unwrap_or_default());

    let mut group = OPENED;
    let mut outer = Vec::new();
    // The run of plain letters that is being read.
    let mut word = 0..0;
    let mut previous = PatternToken::Open;
    let mut tokens = tokens(pattern).peekable();
    while let Some((end, token)) = tokens.next() {
        if is_quantifier(token) && !is_atom(previous) {
            return None;
        }
        previous = token;
        let may_be_absent = tokens.peek().is_some_and(|&(_, next)| is_quantifier(next));
        if token == PatternToken::Letter && !may_be_absent {
            word.end = end;
            continue;
        }
        group.current = group.current && is_in_subject(word);
        word = end..end;
        match token {
            PatternToken::Or => {
                group = PatternGroup { earlier: group.earlier || group.current, current: true }
            }
            PatternToken::Open => outer.push(std::mem::replace(&mut group, OPENED)),
            PatternToken::Close => {
                let inner = std::mem::replace(&mut group, outer.pop()?);
                group.current &= inner.earlier || inner.current || may_be_absent;
            }
            _ => {}
        }
    }
    outer.is_empty().then(|| group.earlier || group.current && is_in_subject(word))
}
