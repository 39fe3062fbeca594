//! Whether a value is a real secret, or a stand-in or an ordinary setting.

use super::forms;
use super::names::{NameKind, kind_of_name};

/// A shorter value would also be found where it is no secret.
pub(super) const SHORTEST_VALUE: usize = 8;
/// From this length, a value needs no digit to be told from ordinary words.
const SHORTEST_PHRASE: usize = 16;

/// Text that no real secret has, however random the rest of it is.
const PLACEHOLDER_TEXT: &[&str] = &[
    "example",
    "placeholder",
    "changeme",
    "change-me",
    "change_me",
    "redacted",
    "dummy",
    "replace",
    "xxxx",
    "your-",
    "your_",
    "yourapi",
    "yourkey",
    "yourpass",
    "yoursecret",
    "yourtoken",
    "...",
    "***",
];
/// Words that make a value a stand-in, unless it also has a random part.
const PLACEHOLDER_WORDS: &[&str] = &[
    "change",
    "default",
    "demo",
    "dev",
    "development",
    "here",
    "insecure",
    "local",
    "mock",
    "password",
    "sample",
    "test",
    "testing",
    "todo",
    "your",
];

/// Whether a variable or setting holds a real secret: by its name and value, or by the value's form.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    if secret_part(name, value).is_some() {
        return true;
    }
    let mut found = Vec::new();
    forms::find(value, &mut found);
    !found.is_empty() && kind_of_name(name) != NameKind::Public
}

/// The part of a variable's value that its name, or its place in an address, shows to be a secret.
pub(super) fn secret_part<'v>(name: &str, value: &'v str) -> Option<&'v str> {
    let value = value.trim();
    if value.len() < SHORTEST_VALUE {
        return None;
    }
    if let Some((_, rest)) = value.split_once("://") {
        let (range, _) = forms::password_in_address(rest)?;
        return Some(&rest[range]).filter(|password| is_real(password));
    }
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let is_secret = match kind_of_name(name) {
        NameKind::Secret => is_real(value),
        NameKind::Key => is_real(value) && has_random_run(value, 12),
        NameKind::Public | NameKind::Other => false,
    };
    is_secret.then_some(value)
}

/// Whether a value that is said to be a secret looks like a real one.
pub(super) fn is_real(value: &str) -> bool {
    if value.len() < SHORTEST_VALUE || is_placeholder(value) || is_reference(value) {
        return false;
    }
    if has_random_run(value, SHORTEST_PHRASE) {
        return true;
    }
    let is_stand_in =
        |word: &str| PLACEHOLDER_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    if value.split(|c: char| !c.is_ascii_alphabetic()).any(is_stand_in) {
        return false;
    }
    // A password such as `postgres` is also an ordinary word, and a number is an ordinary setting.
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    value.contains(char::is_alphabetic)
        && (has_digit || value.split_whitespace().any(|word| word.len() >= SHORTEST_PHRASE))
}

/// Whether `text` has anything in it that a real secret needs. It is quick, and so spares a caller
/// the search for what the secrets are.
pub fn could_hold_secret(text: &str) -> bool {
    text.len() >= SHORTEST_VALUE
        && (text.contains(|c: char| c.is_ascii_digit())
            || text.split_whitespace().any(|word| word.len() >= SHORTEST_PHRASE))
}

/// Whether a value only says where the secret is: in a file, a variable or a template's hole.
fn is_reference(value: &str) -> bool {
    // Base64 may start with a slash too.
    let is_path =
        value.starts_with(['/', '~', '.']) && value.contains('/') && !is_base64_key(value);
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    });
    let has_hole = ["${", "$(", "{{"].iter().any(|open| value.contains(open));
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_file = [".json", ".pem", ".key", ".txt", ".p12"].iter().any(|end| value.ends_with(end));
    is_path || is_variable || has_hole || is_enclosed || is_file
}

fn is_base64_key(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && value.bytes().filter(u8::is_ascii_uppercase).count() >= value.len() / 4
}

/// Whether a value only stands in for a secret, as in a manual or an example file.
pub(super) fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    if PLACEHOLDER_TEXT.iter().any(|text| value.contains(text)) {
        return true;
    }
    // Padding, as in `ghp_0000…`. Real keys have runs of zero bytes too, but never mostly that.
    let repeats = value.as_bytes().windows(2).filter(|pair| pair[0] == pair[1]).count();
    repeats > value.len() / 2
}

/// Whether a value has a stretch of at least `length` characters that no one would type as a word.
pub(super) fn has_random_run(value: &str, length: usize) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let count = |class: fn(&u8) -> bool| run.bytes().filter(class).count();
        if run.len() < length {
            return false;
        }
        let capitals = count(u8::is_ascii_uppercase);
        let digits = count(u8::is_ascii_digit);
        let is_mixed = capitals > run.len() / 4 && capitals < run.len();
        digits > 0 && digits < run.len() || is_mixed
    })
}
