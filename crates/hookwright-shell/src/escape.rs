//! Quoting text for the shell, and reading backslash escapes.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use crate::parse::is_keyword;

/// One shell word that means exactly this text, in any position of a command.
///
/// ```
/// assert_eq!(hookwright_shell::quote("src/a.rs"), "src/a.rs");
/// assert_eq!(hookwright_shell::quote("it's"), r"'it'\''s'");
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

fn escaped(chars: &mut Peekable<Chars>) -> Option<char> {
    let (radix, digits) = match *chars.peek()? {
        '0'..='7' => return number(chars, 8, 3),
        'x' => (16, 2),
        'u' => (16, 4),
        'U' => (16, 8),
        letter => {
            let index = "abeEfnrtv\\'\"?".find(letter)?;
            chars.next();
            return "\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?".chars().nth(index);
        }
    };
    chars.next();
    number(chars, radix, digits)
}

fn number(chars: &mut Peekable<Chars>, radix: u32, digits: usize) -> Option<char> {
    std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix))
        .take(digits)
        .reduce(|value, digit| value * radix + digit)
        .and_then(char::from_u32)
}
