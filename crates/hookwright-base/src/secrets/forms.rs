//! The secrets that are known by their form: services' tokens, private keys, and addresses.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::Found;
use super::values::{has_random_run, is_placeholder, is_real};

/// The tokens of one service.
struct TokenForm {
    label: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    /// How many characters follow the prefix, at least.
    shortest: usize,
}

/// What may follow a prefix, besides letters and digits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Alphabet {
    Plain,
    /// No small letters, and exactly the shortest length.
    Capitals,
    /// `-` and `_`.
    Dashed,
    /// Those and `.`.
    Dotted,
}

use Alphabet::{Capitals, Dashed, Dotted, Plain};

const fn form(
    label: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    shortest: usize,
) -> TokenForm {
    TokenForm { label, prefixes, alphabet, shortest }
}

/// Of two prefixes that start alike, the longer comes first.
const TOKEN_FORMS: &[TokenForm] = &[
    form("1password-token", &["ops_eyJ"], Dashed, 60),
    form("age-key", &["AGE-SECRET-KEY-1"], Plain, 58),
    form("anthropic-key", &["sk-ant-"], Dashed, 24),
    form("aws-key", &["AKIA", "ASIA"], Capitals, 16),
    form("digitalocean-token", &["dop_v1_", "doo_v1_"], Plain, 40),
    form("docker-token", &["dckr_pat_"], Dashed, 24),
    form("doppler-token", &["dp.pt.", "dp.st."], Dotted, 40),
    form("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Plain, 30),
    form("github-token", &["github_pat_"], Dashed, 40),
    form("gitlab-token", &["glpat-", "glrt-"], Dotted, 20),
    form("google-key", &["AIza"], Dashed, 35),
    form("google-secret", &["GOCSPX-"], Dashed, 24),
    form("google-token", &["ya29."], Dotted, 40),
    form("grafana-token", &["glsa_"], Dashed, 32),
    form("groq-key", &["gsk_"], Plain, 48),
    form("huggingface-token", &["hf_"], Plain, 34),
    form("linear-key", &["lin_api_"], Plain, 36),
    form("npm-token", &["npm_"], Plain, 36),
    form("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], Dashed, 32),
    form("openrouter-key", &["sk-or-v1-"], Plain, 48),
    form("api-key", &["sk-"], Plain, 32),
    form("pypi-token", &["pypi-AgE"], Dashed, 40),
    form("sendgrid-key", &["SG."], Dotted, 60),
    form("shopify-token", &["shpat_", "shpss_"], Plain, 32),
    form("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], Dashed, 24),
    form("stripe-key", &["sk_live_", "rk_live_"], Plain, 20),
    form("stripe-secret", &["whsec_"], Plain, 24),
    form("supabase-token", &["sbp_", "sb_secret_"], Dashed, 30),
    form("vault-token", &["hvs."], Dashed, 24),
    form("web-token", &["eyJ"], Dotted, 60),
];

/// No token is shorter, with its prefix.
const SHORTEST_TOKEN: usize = 20;
/// How far into an address the end of its password is looked for.
const ADDRESS_BYTES: usize = 512;

static SCHEME_END: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("://"));
static KEY_HEADER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(" PRIVATE KEY"));

/// How the addresses start whose path is all that it takes to post there.
pub(super) const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discord.com/api/v9/webhooks/",
    "discord.com/api/v10/webhooks/",
    "discordapp.com/api/webhooks/",
];

/// Whether a word starts as the tokens of a well-known service do, and as hardly any other word.
pub fn has_token_prefix(word: &str) -> bool {
    form_of(word).is_some_and(|(_, prefix)| prefix.len() > 3 && prefix != "ASIA")
}

/// Whether a word starts as any token does. Some other words do too.
pub(super) fn has_any_token_prefix(word: &str) -> bool {
    form_of(word).is_some()
}

fn form_of(text: &str) -> Option<(&'static TokenForm, &'static str)> {
    let first = text.as_bytes().first()?;
    TOKEN_FORMS.iter().find_map(|form| {
        let fits = |prefix: &&&str| prefix.as_bytes()[0] == *first && text.starts_with(**prefix);
        Some((form, *form.prefixes.iter().find(fits)?))
    })
}

/// Adds each secret of a known form in `text` to `found`, in no particular order.
pub(super) fn find(text: &str, found: &mut Vec<Found<'_>>) {
    if text.len() < SHORTEST_TOKEN {
        return;
    }
    let mut from = 0;
    while let Some(run) = next_long_run(text.as_bytes(), from) {
        from = run.end;
        find_tokens(text, run, found);
    }
    find_private_keys(text, found);
    for at in SCHEME_END.find_iter(text.as_bytes()) {
        found.extend(secret_in_address(text, at + "://".len()));
    }
}

fn is_token_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The next stretch of token characters that is long enough to hold a token.
///
/// Each window is read from its end. One other character there rules out every start before it, so
/// most of an ordinary text is never looked at.
fn next_long_run(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    loop {
        let window = bytes.get(start..start + SHORTEST_TOKEN)?;
        match window.iter().rposition(|&byte| !is_token_byte(byte)) {
            Some(other) => start += other + 1,
            None => {
                let length = bytes[start..].iter().take_while(|&&byte| is_token_byte(byte)).count();
                return Some(start..start + length);
            }
        }
    }
}

fn find_tokens(text: &str, run: Range<usize>, found: &mut Vec<Found<'_>>) {
    let word = &text[run.clone()];
    if word.eq_ignore_ascii_case("aws_secret_access_key") {
        found.extend(aws_secret(text, run.end));
        return;
    }
    // Every real token has a digit or a capital, and most long names in code have neither.
    if !word.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
        return;
    }
    let mut at = run.start;
    while at + SHORTEST_TOKEN <= run.end {
        if is_word_start(&text.as_bytes()[..at])
            && let Some((form, prefix)) = form_of(&text[at..run.end])
        {
            let body_start = at + prefix.len();
            let body = form.body(&text[body_start..run.end]);
            let end = body_start + body.len();
            if form.is_real(body) {
                found.push(Found { range: at..end, label: form.label });
            }
            at = end;
        } else {
            at += 1;
        }
    }
}

/// Whether a word can start after `before`. Printed text has escapes and colours between words.
fn is_word_start(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => true,
        [.., b'[', b'm' | b'K'] | [.., b'[' | b';', _, b'm'] | [.., b'[' | b';', _, _, b'm'] => {
            true
        }
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

impl TokenForm {
    /// The start of `rest` that is in this form's alphabet.
    fn body<'t>(&self, rest: &'t str) -> &'t str {
        let end = match self.alphabet {
            Plain | Capitals => rest.find(['-', '_', '.']),
            Dashed => rest.find('.'),
            Dotted => None,
        };
        // A full stop at the end belongs to the sentence.
        rest[..end.unwrap_or(rest.len())].trim_end_matches('.')
    }

    fn is_real(&self, body: &str) -> bool {
        if body.len() < self.shortest || is_placeholder(body) {
            return false;
        }
        if self.alphabet == Capitals {
            return body.len() == self.shortest && !body.contains(|c: char| c.is_ascii_lowercase());
        }
        if self.label == "web-token" {
            return is_signed_web_token(body);
        }
        // Random text this long has capitals in a row or a digit, where a name has neither.
        let has_capitals =
            body.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
        self.alphabet == Plain && (has_capitals || body.contains(|c: char| c.is_ascii_digit()))
            || has_random_run(body, 10)
    }
}

/// Whether what follows `eyJ` is a JSON web token, and not just any JSON in Base64.
fn is_signed_web_token(body: &str) -> bool {
    /// How the claims start in the sample that manuals and tests copy: `{"sub":"1234567890"`.
    const SAMPLE_CLAIMS: &str = "eyJzdWIiOiIxMjM0NTY3ODkw";
    let mut parts = body.split('.').skip(1);
    parts
        .next()
        .is_some_and(|claims| claims.starts_with("eyJ") && !claims.starts_with(SAMPLE_CLAIMS))
        && parts.next().is_some_and(|signature| signature.len() >= 32)
}

/// An AWS secret key has no prefix, so it is known only after its name, which ends at `name_end`.
fn aws_secret(text: &str, name_end: usize) -> Option<Found<'static>> {
    const LENGTH: usize = 40;
    let rest = text[name_end..].trim_start_matches([' ', '=', ':', '"', '\'']);
    let length = rest.bytes().take(LENGTH + 1).take_while(|&byte| is_base64(byte)).count();
    let start = text.len() - rest.len();
    (length == LENGTH && !is_placeholder(&rest[..LENGTH]))
        .then_some(Found { range: start..start + LENGTH, label: "aws-secret" })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Finds the lines of each private key. Only they are secret, so code that merely names the header
/// stays whole, and a file that is shown with line numbers keeps them.
fn find_private_keys(text: &str, found: &mut Vec<Found<'_>>) {
    /// A key's lines are longer than any word, bar the last line.
    const SHORTEST_LINE: usize = 32;
    /// How much may stand between two lines: a header field, or a search's file name and number.
    const LONGEST_GAP: usize = 160;
    let bytes = text.as_bytes();
    let mut at = 0;
    for header in KEY_HEADER.find_iter(bytes) {
        let rest = &text[header + " PRIVATE KEY".len()..];
        let rest = rest.strip_prefix(" BLOCK").unwrap_or(rest);
        let Some(body) = rest.strip_prefix("-----") else { continue };
        let label_start = header.saturating_sub("-----BEGIN ENCRYPTED".len());
        if header < at || memmem::find(&bytes[label_start..header], b"-----BEGIN").is_none() {
            continue;
        }
        at = text.len() - body.len();
        let mut has_lines = false;
        let mut gap_start = at;
        while at < bytes.len() && at - gap_start < LONGEST_GAP && !bytes[at..].starts_with(b"-----")
        {
            let length = bytes[at..].iter().take_while(|&&byte| is_base64(byte)).count();
            if length == 0 {
                // In JSON, the line break is written as an escape.
                at += if bytes[at..].starts_with(b"\\n") { 2 } else { 1 };
                continue;
            }
            let line = &text[at..at + length];
            let is_full =
                length >= SHORTEST_LINE && has_random_run(line, 12) && !is_placeholder(line);
            let is_last = has_lines && is_before_end_marker(&bytes[at + length..]);
            if is_full || is_last {
                found.push(Found { range: at..at + length, label: "private-key" });
                gap_start = at + length;
                has_lines = true;
            }
            at += length;
        }
    }
}

fn is_before_end_marker(rest: &[u8]) -> bool {
    rest.strip_prefix(b"\\n").unwrap_or(rest).trim_ascii_start().starts_with(b"-----END")
}

/// The password or webhook path of the address whose `://` ends at `start`.
fn secret_in_address(text: &str, start: usize) -> Option<Found<'static>> {
    let rest = &text[start..];
    let rest = &rest[..rest.floor_char_boundary(ADDRESS_BYTES)];
    if let Some(path) = WEBHOOKS.iter().find_map(|site| rest.strip_prefix(site)) {
        let length = path.bytes().take_while(|&byte| is_token_byte(byte) || byte == b'/').count();
        let last = path[..length].rsplit('/').next()?;
        let end = start + rest.len() - path.len() + length;
        let is_secret =
            last.len() >= SHORTEST_TOKEN && has_random_run(last, 10) && !is_placeholder(last);
        return is_secret.then_some(Found { range: end - last.len()..end, label: "webhook" });
    }
    let (range, host) = password_in_address(rest)?;
    // A password for this machine or a container, or in a manual, is not worth a mask.
    let is_remote = host.contains('.') && !host.starts_with("127.") && !host.contains("example");
    (is_remote && is_real(&rest[range.clone()]))
        .then_some(Found { range: start + range.start..start + range.end, label: "password" })
}

/// Where the password is in what follows an address's `://`, and the host.
pub(super) fn password_in_address(rest: &str) -> Option<(Range<usize>, &str)> {
    let authority = rest.split(['/', ' ', '\t', '\r', '\n', '"', '\'', '`', '\\']).next()?;
    let (user_and_password, host) = authority.rsplit_once('@')?;
    let (user, _) = user_and_password.split_once(':')?;
    Some((user.len() + 1..user_and_password.len(), host))
}
