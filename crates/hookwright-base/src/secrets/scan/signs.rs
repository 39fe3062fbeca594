//! Whether one word is a secret.

use crate::secrets::forms::has_any_token_prefix;

/// How more tokens start. Other words do too, which is no harm where they are only hidden.
const LOOSE_PREFIXES: &[&str] = &["pypi-", "sk_", "rk_", "xox", "ya29"];

/// No token is shorter.
const SHORTEST_TOKEN: usize = 16;
/// From this length a word with a token's prefix is one, even with no digit or capital.
const SHORTEST_PLAIN_TOKEN: usize = 24;
/// From these lengths a word with a digit is random: in both letter cases, and in one.
const SHORTEST_MIXED: usize = 20;
const SHORTEST_UNMIXED: usize = 32;
const COMMIT_LENGTH: usize = 40;

/// Whether a word is a known kind of token, or long and random. Where the text `mentions_git`, a
/// commit's name is not.
pub fn is_token(word: &str, mentions_git: bool) -> bool {
    if word.len() < SHORTEST_TOKEN {
        return false;
    }
    let has_prefix =
        has_any_token_prefix(word) || LOOSE_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    let is_plain = !has(word, u8::is_ascii_digit) && !has(word, u8::is_ascii_uppercase);
    if has_prefix && (!is_plain || word.len() >= SHORTEST_PLAIN_TOKEN) {
        return true;
    }
    word.split(['-', '_']).any(|run| is_random(run, mentions_git))
}

fn is_random(run: &str, mentions_git: bool) -> bool {
    if !has(run, u8::is_ascii_digit) {
        return false;
    }
    if has(run, u8::is_ascii_uppercase) && has(run, u8::is_ascii_lowercase) {
        return run.len() >= SHORTEST_MIXED;
    }
    run.len() >= SHORTEST_UNMIXED && !(mentions_git && run.len() == COMMIT_LENGTH)
}

fn has(word: &str, class: fn(&u8) -> bool) -> bool {
    word.as_bytes().iter().any(class)
}

/// Whether `text` starts with a key that slashes break into short words. A path has few capitals.
pub fn starts_with_base64(text: &str) -> bool {
    const KEY_LENGTH: usize = 40;
    text.as_bytes().get(..KEY_LENGTH).is_some_and(|start| {
        start.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
            && start.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= KEY_LENGTH / 4
    })
}
