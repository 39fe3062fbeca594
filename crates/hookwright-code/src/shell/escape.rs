//! Quoting text for the shell, and reading backslash escapes.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use crate::shell::parse::is_keyword;

/// The escapes that take a hexadecimal number, and the most digits that it may have.
const HEXADECIMAL: [(char, usize); 3] = [('x', 2), ('u', 4), ('U', 8)];

/// One shell word that means exactly this text, in any position of a command.
///
/// ```
/// assert_eq!(hookwright_code::shell::quote("src/a.rs"), "src/a.rs");
/// assert_eq!(hookwright_code::shell::quote("it's"), r"'it'\''s'");
/// ```
pub fn quote(text: &str) -> Cow<'_, str> {
    let safe = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:,+@=".contains(&byte);
    // A leading `=` expands in zsh, and `NAME=value` would be an assignment.
    let assigns = text.contains('=') && !text.starts_with('-');
    if !text.is_empty() && text.bytes().all(safe) && !assigns && !is_keyword(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
    }
}

/// Decodes the backslash escapes of `$'…'` and `printf`. Unknown escapes stay as they are.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        decoded.push(if c == '\\' { escaped(&mut chars).unwrap_or(c) } else { c });
    }
    decoded
}

/// The character that an escape stands for, read from after its backslash.
fn escaped(chars: &mut Peekable<Chars>) -> Option<char> {
    let letter = *chars.peek()?;
    if letter.is_digit(8) {
        return number(chars, 8, 3);
    }
    if let Some((_, digits)) = HEXADECIMAL.iter().find(|(name, _)| *name == letter) {
        chars.next();
        return number(chars, 16, *digits);
    }
    let meant = match letter {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\\' | '\'' | '"' | '?' => letter,
        _ => return None,
    };
    chars.next();
    Some(meant)
}

/// The character whose code is the next few digits.
fn number(chars: &mut Peekable<Chars>, radix: u32, digits: usize) -> Option<char> {
    std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix))
        .take(digits)
        .reduce(|value, digit| value * radix + digit)
        .and_then(char::from_u32)
}
