//! Finding the secrets in a text, word by word and in one pass.

use std::ops::Range;

use super::MASK;
use super::signs::{is_token, names_secret, starts_with_base64};

/// How far into an address the end of its password is looked for.
const ADDRESS_BYTES: usize = 2048;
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
}

/// `text` with each secret that gives itself away masked.
pub fn mask(text: &str) -> String {
    let (mut masked, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    let mut clues = Clues { options: Vec::new(), mentions_git: text.contains("git ") };
    while let Some(word) = next_word(text, at) {
        at = word.end;
        for (program, option) in PASSWORD_OPTIONS {
            if text[word.start..].starts_with(program) && !clues.options.contains(&option) {
                clues.options.push(option);
            }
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
    names_secret(name).then(|| named_value(text, name, rest))?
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

/// The value after a secret's name, as in `name=x`, `"name": "x"` or `--name x`.
fn named_value(text: &str, name: &str, rest: &str) -> Option<Range<usize>> {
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
        return Some(start..start + assigned.find(['"', '\'', '\n']).unwrap_or(assigned.len()));
    }
    Some(value(text, assigned))
}

/// `text` without the blanks and the shell's line continuations that it starts with.
fn after_blanks(mut text: &str) -> &str {
    while let Some(rest) = [" ", "\t", "\\\n", "\\\r\n"].iter().find_map(|it| text.strip_prefix(it))
    {
        text = rest;
    }
    text
}

/// The first quoted string or word of `rest`, which is the end of `text`.
fn value(text: &str, rest: &str) -> Range<usize> {
    let rest = after_blanks(rest);
    let quote = ["\"", "'", "\\\"", "$'"].into_iter().find(|quote| rest.starts_with(quote));
    let inside = &rest[quote.map_or(0, str::len)..];
    let length = match quote {
        Some(quote) => {
            let mut ends = inside.match_indices(quote.trim_start_matches('$')).map(|(at, _)| at);
            ends.find(|&at| !inside[..at].ends_with('\\'))
        }
        None => inside.find([' ', '\t', '\r', '\n', '"', '\'']),
    };
    let start = text.len() - inside.len();
    start..start + length.unwrap_or(inside.len())
}
