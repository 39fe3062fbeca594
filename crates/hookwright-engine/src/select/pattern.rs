//! JavaScript regular expressions that cannot hang.
//!
//! `regress` has JavaScript's exact meaning but backtracks without bound. It gets the searches
//! whose worst case is small, which is all that people write; the rest go to an engine with a
//! limit on its steps.

use std::sync::OnceLock;

use crate::limits;

/// The most paths that a search without a limit may have to try.
const PATHS: f64 = 5e6;
const BACKTRACKS: usize = 100_000;
/// Deeper groups could overflow the compiler's stack.
const DEPTH: usize = 64;

/// Why a matcher gives no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// It is no JavaScript regular expression, and so matches nothing.
    #[error("it is not a valid regular expression ({0})")]
    Invalid(String),
    /// It is past [`limits::MATCHER_BYTES`].
    #[error("it is over the limit of {} KiB", limits::MATCHER_BYTES >> 10)]
    TooLong,
    /// Matching it would take too long.
    #[error("it is past the limit on the work that a regular expression may take")]
    TooCostly,
}

#[derive(Debug)]
pub(super) struct Pattern {
    text: String,
    exact: regress::Regex,
    bounded: OnceLock<Option<fancy_regex::Regex>>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, PatternError> {
        worst_case(text, 0).ok_or(PatternError::TooCostly)?;
        let exact = regress::Regex::new(text).map_err(|error| PatternError::Invalid(error.text))?;
        Ok(Self { text: text.into(), exact, bounded: OnceLock::new() })
    }

    pub fn test(&self, subject: &str) -> Result<bool, PatternError> {
        if worst_case(&self.text, subject.len()).is_some_and(|paths| paths <= PATHS) {
            return Ok(self.exact.find(subject).is_some());
        }
        let build =
            || fancy_regex::RegexBuilder::new(&self.text).backtrack_limit(BACKTRACKS).build().ok();
        let bounded = self.bounded.get_or_init(build).as_ref();
        bounded.and_then(|regex| regex.is_match(subject).ok()).ok_or(PatternError::TooCostly)
    }

    /// Whether `subject` lacks words that every match would hold, which saves compiling.
    pub fn surely_misses(text: &str, subject: &str) -> bool {
        // Past these, a letter or digit may be something other than itself.
        let escapes_word = |rest: &str| {
            rest.starts_with(|c: char| c.is_ascii_alphanumeric() && !"bdswBDSW".contains(c))
        };
        let is_plain = !text.contains('{')
            && !text.split('\\').skip(1).any(escapes_word)
            && text.split("(?").skip(1).all(|rest| rest.starts_with(':'));
        is_plain && could_match(text, subject) == Some(false)
    }
}

/// Whether some alternative has all its words in `subject`, or `None` if the pattern is plainly invalid.
fn could_match(text: &str, subject: &str) -> Option<bool> {
    let (mut earlier, mut current, mut outer) = (false, true, Vec::new());
    let (mut word, mut tokens) = (0..0, tokens(text).peekable());
    let mut previous = Token::Open;
    while let Some((end, token)) = tokens.next() {
        let is_atom = |token| matches!(token, Token::Letter | Token::Atom | Token::Close);
        let is_quantifier = |token| matches!(token, Token::Optional | Token::Repeat(_));
        if !is_atom(std::mem::replace(&mut previous, token)) && is_quantifier(token) {
            return None;
        }
        let may_be_absent = tokens.peek().is_some_and(|&(_, next)| is_quantifier(next));
        if token == Token::Letter && !may_be_absent {
            word.end = end;
            continue;
        }
        let finished = std::mem::replace(&mut word, end..end);
        current = current && subject.contains(text.get(finished).unwrap_or_default());
        match token {
            Token::Or => (earlier, current) = (earlier || current, true),
            Token::Open => {
                outer.push((earlier, current));
                (earlier, current) = (false, true);
            }
            Token::Close => {
                let group = earlier || current || may_be_absent;
                (earlier, current) = outer.pop()?;
                current &= group;
            }
            _ => {}
        }
    }
    outer
        .is_empty()
        .then(|| earlier || current && subject.contains(text.get(word).unwrap_or_default()))
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// A character of a name, which stands for itself.
    Letter,
    Atom,
    Open,
    Close,
    Or,
    Optional,
    /// A quantifier, with the least count that it demands.
    Repeat(f64),
}

/// The structure of a pattern, each token with the offset of its end.
fn tokens(text: &str) -> impl Iterator<Item = (usize, Token)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let byte = *bytes.get(at)?;
        at += 1;
        let token = match byte {
            b'\\' => {
                at += 1;
                Token::Atom
            }
            b'[' => {
                while let Some(&inner) = bytes.get(at).filter(|&&inner| inner != b']') {
                    at += 1 + usize::from(inner == b'\\');
                }
                at += 1;
                if at > bytes.len() { Token::Open } else { Token::Atom }
            }
            b'(' => Token::Open,
            b')' => Token::Close,
            b'|' => Token::Or,
            b'?' => Token::Optional,
            b'*' | b'+' => Token::Repeat(1.0),
            b'{' => {
                let digits = bytes[at..].iter().take_while(|it| it.is_ascii_digit()).count();
                let least = text[at..at + digits].parse().ok();
                at += digits;
                least.map_or(Token::Atom, Token::Repeat)
            }
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') => Token::Letter,
            _ => Token::Atom,
        };
        let takes_mark = matches!(token, Token::Open | Token::Optional | Token::Repeat(_));
        at += usize::from(takes_mark && byte != b'{' && bytes.get(at) == Some(&b'?'));
        Some((at, token))
    })
}

/// A bound on the paths that a search of `length` bytes tries, or `None` if groups nest too deep.
fn worst_case(text: &str, length: usize) -> Option<f64> {
    /// The paths through a group: its finished alternatives, then the current one and its last atom.
    #[derive(Clone, Copy)]
    struct Paths {
        finished: f64,
        earlier: f64,
        last: f64,
    }
    const START: Paths = Paths { finished: 0.0, earlier: 1.0, last: 1.0 };
    let total = |paths: Paths| paths.finished + paths.earlier * paths.last;
    let then = |paths: Paths, last| Paths { earlier: paths.earlier * paths.last, last, ..paths };
    let positions = length as f64 + 1.0;
    let (mut paths, mut outer) = (START, Vec::new());
    for (_, token) in tokens(text) {
        match token {
            Token::Letter | Token::Atom => paths = then(paths, 1.0),
            Token::Open if outer.len() == DEPTH => return None,
            Token::Open => outer.push(std::mem::replace(&mut paths, START)),
            Token::Close => paths = then(outer.pop().unwrap_or(START), total(paths)),
            Token::Or => paths = Paths { finished: total(paths), ..START },
            Token::Optional => paths.last += 1.0,
            Token::Repeat(least) => {
                let rounds = positions.max(least);
                // Not `powf`, which would have every start load the maths library.
                paths.last = rounds * paths.last.powi(rounds as i32);
            }
        }
    }
    Some(total(paths) * positions)
}
