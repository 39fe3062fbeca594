//! Finding the secrets in a text, word by word and in one pass.

mod signs;
mod value;

use std::ops::Range;

use self::signs::{is_token, starts_with_base64};
use self::value::{after_blanks, value};
use super::{MASK, may_name_secret};

/// How far into an address the end of its password is looked for.
const ADDRESS_BYTES: usize = 2048;
/// How far after `IDENTIFIED` or `PASSWORD FOR` the password of an SQL statement is looked for.
const CLAUSE_BYTES: usize = 128;
/// How the addresses start whose path is all that it takes to post there.
const WEBHOOKS: [&str; 5] = [
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discord.com/api/v9/webhooks/",
    "discord.com/api/v10/webhooks/",
    "discordapp.com/api/webhooks/",
];
/// Programs, and the option with which each takes a password.
const PASSWORD_OPTIONS: [(&str, &str); 11] = [
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("curl", "-u"),
    ("curl", "--user"),
    ("secret set", "-b"),
    ("secret set", "--body"),
];

/// What the text around a word shows.
struct Clues {
    /// The options that take a password in the programs named so far.
    options: Vec<&'static str>,
    mentions_git: bool,
    /// Where the clause that the last `IDENTIFIED` began ends at the latest.
    clause_end: usize,
}

/// `text` with each secret that gives itself away masked.
pub fn mask(text: &str) -> String {
    let (mut masked, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    let mut clues =
        Clues { options: Vec::new(), mentions_git: text.contains("git "), clause_end: 0 };
    while let Some(word) = next_word(text, at) {
        at = word.end;
        for (program, option) in PASSWORD_OPTIONS {
            if text[word.start..].starts_with(program) && !clues.options.contains(&option) {
                clues.options.push(option);
            }
        }
        if text[word.clone()].eq_ignore_ascii_case("identified") {
            clues.clause_end = word.end + CLAUSE_BYTES;
        }
        let secret = secret_at(text, word, &clues).filter(|secret| !secret.is_empty());
        if let Some(secret) = secret {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, at) = (secret.end, secret.end);
        }
    }
    masked + &text[copied..]
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+');
    let start = from + text.as_bytes()[from..].iter().position(is_word)?;
    Some(start..start + text.as_bytes()[start..].iter().take_while(|it| is_word(it)).count())
}

/// The secret that this word is or announces.
fn secret_at(text: &str, word: Range<usize>, clues: &Clues) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if name == "-----BEGIN" {
        return Some(word.end..word.end + rest.find("-----END").unwrap_or(rest.len()));
    }
    if let Some(address) = rest.strip_prefix("://") {
        let start = text.len() - address.len();
        return Some(start..start + user_information(address)?);
    }
    if let Some(path) = WEBHOOKS.iter().find_map(|start| text[word.start..].strip_prefix(start)) {
        return Some(value(text, path));
    }
    if is_token(name, clues.mentions_git) || starts_with_base64(&text[word.start..]) {
        // A JSON web token and some others go on after a dot, and Base64 after a slash.
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_-+./=".contains(c);
        return Some(word.start..text.len() - rest.trim_start_matches(is_part).len());
    }
    if let Some(option) = clues.options.iter().find(|option| name.starts_with(**option)) {
        return Some(value(text, text[word.start + option.len()..].trim_start_matches([' ', '='])));
    }
    if name.eq_ignore_ascii_case("bearer") {
        return Some(value(text, rest.strip_prefix(' ')?));
    }
    if word.start < clues.clause_end {
        let next = rest.trim_start();
        if is_link(name) {
            // In `BY PASSWORD 'x'` it is the next word that announces it.
            let is_announced = ["password ", "password("].iter().any(|it| starts_with(next, it));
            return (!is_announced).then(|| value(text, next));
        }
        // So it is in `WITH sha256_password BY 'x'`.
        if next.get(..3).is_some_and(|it| is_link(it.trim_end_matches([' ', '\n', '\'']))) {
            return None;
        }
    }
    may_name_secret(name).then(|| named_value(text, name, rest))?
}

/// Whether a word of an `IDENTIFIED` clause comes before a password.
fn is_link(word: &str) -> bool {
    ["by", "as", "using", "replace"].iter().any(|link| word.eq_ignore_ascii_case(link))
}

/// Whether `text` starts with `start` in any letter case.
fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}

/// The length of the `user:password` at the start of an address.
fn user_information(address: &str) -> Option<usize> {
    let address = &address[..address.floor_char_boundary(ADDRESS_BYTES)];
    let address = address.split([' ', '\n', '"', '\'']).next()?;
    let user = address.find([':', '@', '/'])?;
    // A password may hold a slash, but after a port one starts the path.
    let after_port = address[user + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
    match address.as_bytes()[user] {
        b'@' => Some(user),
        b':' if !after_port.starts_with('/') => address.rfind('@'),
        _ => None,
    }
}

/// The value after a secret's name, as in `name=x`, `"name": "x"`, `--name x` or `name('x')`.
fn named_value(text: &str, name: &str, mut rest: &str) -> Option<Range<usize>> {
    if rest.starts_with("('") || rest.starts_with("(\"") {
        return Some(value(text, &rest[1..]));
    }
    // As in `SET PASSWORD FOR ada = 'x'`.
    if name.eq_ignore_ascii_case("password") && starts_with(rest, " for ") {
        rest = &rest[rest.bytes().take(CLAUSE_BYTES).position(|it| it == b'=').unwrap_or(0)..];
    }
    let after_name = rest.trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let Some(assigned) = after_name.strip_prefix(['=', ':']) else {
        let argument = Some(after_blanks(rest)).filter(|it| it.len() < rest.len())?;
        let is_setting = name.contains(['-', '_']) || name.eq_ignore_ascii_case("password");
        return (is_setting && !argument.starts_with('-')).then(|| value(text, argument));
    };
    let assigned = assigned.trim_start_matches([' ', '=', '>']);
    let is_header = ["authorization", "cookie"].iter().any(|it| name.to_lowercase().ends_with(it));
    if is_header && !assigned.starts_with(['"', '\'', '\\']) {
        let start = text.len() - assigned.len();
        let end = start + assigned.find(['"', '\'', '\n']).unwrap_or(assigned.len());
        return Some(start..end.max(value(text, assigned).end));
    }
    Some(value(text, assigned))
}
