//! Whether a setting or a line of code has a secret written out in it. These err towards no, since
//! their answer is reported as a fault.

use super::has_token_prefix;
use super::values::is_placeholder;
use crate::text::fold;

/// How the names of secrets end, without case or punctuation.
const NAME_ENDS: &[&str] = &["authorization", "token", "secret", "password", "apikey", "accesskey"];
const SHORTEST_KEY: usize = 16;

/// Whether `text`, which is the value of `name`, has a secret written out in it.
pub fn holds_secret(name: &str, text: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if text.split(|c| !is_in_token(c)).any(|word| has_token_prefix(word) && looks_random(word)) {
        return true;
    }
    for after_bearer in text.split("Bearer ").skip(1) {
        if after_bearer.split([' ', '"', '\'', '\\']).next().is_some_and(looks_random) {
            return true;
        }
    }
    // The last word, because a header's value starts with its scheme.
    let name = fold(name);
    NAME_ENDS.iter().any(|end| name.ends_with(end))
        && text.rsplit(' ').next().is_some_and(looks_random)
}

/// Whether a line in any language has a secret written out in it.
pub fn shows_secret(line: &str) -> bool {
    let is_between =
        |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '.' | '+' | '/');
    let words: Vec<_> = line.split(is_between).filter(|word| !word.is_empty()).collect();
    let is_named_secret = |pair: &[&str]| looks_random(pair[1]) && holds_secret(pair[0], pair[1]);
    holds_secret("", line) || words.windows(2).any(is_named_secret)
}

fn looks_random(word: &str) -> bool {
    word.len() >= SHORTEST_KEY
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+/=".contains(c))
        && word.contains(|c: char| c.is_ascii_digit())
        && !word.starts_with(['/', '.'])
        && !is_placeholder(word)
}
