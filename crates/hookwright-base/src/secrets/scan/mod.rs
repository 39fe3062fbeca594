//! Finding the secrets in a text, word by word and in one pass.

mod programs;
mod signs;
mod value;

use std::ops::Range;

use self::programs::{PASSWORD_OPERANDS, PASSWORD_OPTIONS, PASSWORD_READERS, PasswordOption};
use self::signs::{is_token, starts_with_base64};
use self::value::{after_blanks, rest_of_command, value};
use super::forms::WEBHOOKS;
use super::values::{SHORTEST_VALUE, has_random_run, is_placeholder, is_real};
use super::{MASK, may_name_secret, names_secret};

/// How far into an address the end of its password is looked for.
const ADDRESS_BYTES: usize = 2048;
/// How far after `IDENTIFIED` or `PASSWORD FOR` the password of an SQL statement is looked for.
const CLAUSE_BYTES: usize = 128;
/// In a report, how far after a word its value is looked for.
const REPORT_VALUE_BYTES: usize = 512;
/// In a report, a shorter value is left alone.
const SHORTEST_REPORT_VALUE: usize = 6;

/// Something that may be a secret, and why.
struct Suspect {
    range: Range<usize>,
    sign: SecretSign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SecretSign {
    /// It only looks random, as a hash does too.
    Shape,
    /// It follows a word such as `token`, as ordinary code and prose do too.
    Name,
    /// It stands where a program or a protocol takes a password.
    Place,
    /// It is the rest of a command that takes a password as its last word, or on its input.
    Operands,
}

/// What the text around a word shows.
struct Clues {
    /// The options that take a password in the programs named so far.
    options: Vec<&'static PasswordOption>,
    has_options: bool,
    mentions_git: bool,
    /// Whether some command reads a password from its input.
    pipes_password: bool,
    /// Where the clause that the last `IDENTIFIED` began ends at the latest.
    clause_end: usize,
}

impl Clues {
    fn new(text: &str) -> Self {
        let has_input = text.contains('|') || text.contains("<<<");
        Self {
            options: Vec::new(),
            mentions_git: text.contains("git "),
            has_options: text.contains('-'),
            pipes_password: has_input && PASSWORD_READERS.iter().any(|sign| text.contains(sign)),
            clause_end: 0,
        }
    }

    fn note(&mut self, text: &str, word: &Range<usize>) {
        if text[word.clone()].eq_ignore_ascii_case("identified") {
            self.clause_end = word.end + CLAUSE_BYTES;
        }
        if !self.has_options {
            return;
        }
        let from_word = &text[word.start..];
        for row in PASSWORD_OPTIONS {
            let is_named = row.program.as_bytes()[0] == from_word.as_bytes()[0]
                && from_word.starts_with(row.program);
            if is_named
                && !self
                    .options
                    .iter()
                    .any(|noted| noted.option == row.option && noted.program == row.program)
            {
                self.options.push(row);
            }
        }
    }
}

/// `text` with everything that might be a secret masked.
pub fn mask(text: &str) -> String {
    let mut clues = Clues::new(text);
    mask_with(text, |word| {
        clues.note(text, &word);
        Some(suspect_at(text, word, &clues)?.range)
    })
}

/// `text` with each plain word masked that is announced as a secret.
pub fn mask_plain_words(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if !could_announce(line) {
            masked += line;
            continue;
        }
        let mut clues = Clues::new(line);
        masked += &mask_with(line, |word| {
            // An option belongs to the program of its own command.
            if line[..word.start].trim_end().ends_with([';', '|', '&']) {
                clues.options.clear();
            }
            clues.note(line, &word);
            // Most suspects are turned down, so each must take a bounded time.
            let near = &line[..line.floor_char_boundary(word.end + REPORT_VALUE_BYTES)];
            plain_word(near, suspect_at(near, word, &clues)?)
        });
    }
    masked
}

/// Whether a line is worth reading word by word. A plain word is masked only in the place of a
/// password, which takes punctuation or an option, or after another word and with a digit in it.
fn could_announce(line: &str) -> bool {
    let has_digit =
        |word: &str| word.len() >= SHORTEST_VALUE && word.bytes().any(|byte| byte.is_ascii_digit());
    line.bytes().any(|byte| matches!(byte, b'=' | b':' | b'\'' | b'"' | b'<'))
        || line.split([' ', '\t']).skip(1).any(|word| word.starts_with('-') || has_digit(word))
        || line.contains(".com/")
}

/// `text` with the range masked that `secret_at` gives for each word. That range must not start
/// before the word.
fn mask_with(
    text: &str,
    mut secret_at: impl FnMut(Range<usize>) -> Option<Range<usize>>,
) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    let mut at = 0;
    while let Some(word) = next_word(text, at) {
        at = word.end;
        if let Some(secret) = secret_at(word)
            && !secret.is_empty()
        {
            masked.extend([&text[copied..secret.start], MASK]);
            copied = secret.end;
            at = secret.end;
        }
    }
    masked + &text[copied..]
}

/// The part of a suspect to hide in a report: one word that can be no code, path or address.
fn plain_word(text: &str, suspect: Suspect) -> Option<Range<usize>> {
    let Range { mut start, mut end } = suspect.range;
    // Of a command's operands, and of a header such as `Authorization: Basic …`, it is the last.
    if suspect.sign != SecretSign::Place {
        start += text[start..end].rfind(' ').map_or(0, |space| space + 1);
    }
    // A shell word goes on through the punctuation of a sentence, of code or of an address.
    let whole = &text[start..end];
    let unquoted = whole.trim_start_matches(['"', '\'']);
    start += whole.len() - unquoted.len();
    let word = unquoted.split(['"', '\'', '`', ';', '&', '|', ',', ')', '…']).next()?.trim_end();
    end = start + word.len();

    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-+=:@!#%^*~?./".contains(c));
    let could_be_place =
        word.contains(['.', '/']) && !has_random_run(word, 16) || word.contains("//");
    if !is_plain
        || could_be_place
        || word.starts_with(['-', '.', '/', '~'])
        || word.len() < SHORTEST_REPORT_VALUE
        || !word.contains(char::is_alphabetic)
        || is_placeholder(word)
    {
        return None;
    }
    let is_likely = match suspect.sign {
        SecretSign::Shape => false,
        SecretSign::Name | SecretSign::Operands => {
            is_real(word) && word.contains(|c: char| c.is_ascii_digit())
        }
        SecretSign::Place => true,
    };
    is_likely.then_some(start..end)
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+');
    let start = from + text.as_bytes()[from..].iter().position(is_word)?;
    Some(start..start + text.as_bytes()[start..].iter().take_while(|byte| is_word(byte)).count())
}

/// What this word is or announces, if that may be a secret.
fn suspect_at(text: &str, word: Range<usize>, clues: &Clues) -> Option<Suspect> {
    let name = &text[word.clone()];
    let from_word = &text[word.start..];
    let rest = &text[word.end..];
    let suspect = |range, sign| Some(Suspect { range, sign });
    if name == "-----BEGIN" {
        return suspect(
            word.end..word.end + rest.find("-----END").unwrap_or(rest.len()),
            SecretSign::Shape,
        );
    }
    if let Some(address) = rest.strip_prefix("://") {
        let start = text.len() - address.len();
        let user = &address[..user_information(address)?];
        // Alone it may be a token, or just a user's name.
        return suspect(
            start..start + user.len(),
            if user.contains(':') { SecretSign::Place } else { SecretSign::Name },
        );
    }
    if let Some(path) = WEBHOOKS.iter().find_map(|site| from_word.strip_prefix(site)) {
        return suspect(value(text, path), SecretSign::Place);
    }
    if is_token(name, clues.mentions_git) || starts_with_base64(from_word) {
        // A JSON web token and some others go on after a dot, and Base64 after a slash.
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_-+./=".contains(c);
        return suspect(
            word.start..text.len() - rest.trim_start_matches(is_part).len(),
            SecretSign::Shape,
        );
    }
    let takes_password = |row: &&&PasswordOption| {
        name == row.option || row.is_attached && name.starts_with(row.option)
    };
    if let Some(row) = clues.options.iter().find(takes_password) {
        return suspect(
            value(text, from_word[row.option.len()..].trim_start_matches([' ', '='])),
            SecretSign::Place,
        );
    }
    if let Some(operands) =
        PASSWORD_OPERANDS.iter().find_map(|command| from_word.strip_prefix(command))
    {
        // The command's name may end inside a word, as in `htpasswd -bc`.
        let operands = operands.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        return suspect(rest_of_command(text, operands), SecretSign::Operands);
    }
    if clues.pipes_password {
        if matches!(name, "echo" | "printf") {
            return suspect(rest_of_command(text, rest), SecretSign::Operands);
        }
        if text[..word.start].trim_end_matches([' ', '"', '\'']).ends_with("<<<") {
            let line_end = from_word.find('\n').map_or(text.len(), |end| word.start + end);
            return suspect(word.start..line_end, SecretSign::Name);
        }
    }
    if name.eq_ignore_ascii_case("bearer") {
        return suspect(value(text, rest.strip_prefix(' ')?), SecretSign::Name);
    }
    if word.start < clues.clause_end {
        let next = rest.trim_start();
        if is_link(name) {
            // In `BY PASSWORD 'x'` it is the next word that announces it.
            if starts_with(next, "password ") || starts_with(next, "password(") {
                return None;
            }
            return suspect(value(text, next), SecretSign::Place);
        }
        // So it is in `WITH sha256_password BY 'x'`.
        if next.get(..3).is_some_and(|start| is_link(start.trim_end_matches([' ', '\n', '\'']))) {
            return None;
        }
    }
    if !may_name_secret(name) {
        return None;
    }
    let range = named_value(text, name, rest)?;
    let is_variable = rest.starts_with('=') && !name.contains(char::is_lowercase);
    let is_option = name.starts_with("--") && rest.starts_with('=') || name == "--password";
    if !names_secret(name) {
        return suspect(range, SecretSign::Shape);
    }
    suspect(range, if is_variable || is_option { SecretSign::Place } else { SecretSign::Name })
}

/// Whether a word of an `IDENTIFIED` clause comes before a password.
fn is_link(word: &str) -> bool {
    ["by", "as", "using", "replace"].iter().any(|link| word.eq_ignore_ascii_case(link))
}

/// Whether `text` starts with `start` in any letter case.
fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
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
        rest = &rest[rest.bytes().take(CLAUSE_BYTES).position(|byte| byte == b'=').unwrap_or(0)..];
    }
    let after_name = rest.trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let Some(assigned) = after_name.strip_prefix(['=', ':']) else {
        let argument = after_blanks(rest);
        if argument.len() == rest.len() {
            return None;
        }
        let is_setting = name.contains(['-', '_']) || name.eq_ignore_ascii_case("password");
        return (is_setting && !argument.starts_with('-')).then(|| value(text, argument));
    };
    let assigned = assigned.trim_start_matches([' ', '=', '>']);
    let is_header =
        ["authorization", "cookie"].iter().any(|header| name.to_lowercase().ends_with(header));
    if is_header && !assigned.starts_with(['"', '\'', '\\']) {
        let start = text.len() - assigned.len();
        let end = start + assigned.find(['"', '\'', '\n']).unwrap_or(assigned.len());
        return Some(start..end.max(value(text, assigned).end));
    }
    Some(value(text, assigned))
}
