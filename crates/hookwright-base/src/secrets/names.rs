//! Which names of variables, options and fields announce a secret.

/// A name that has one of these in it may name a secret.
const LOOSE_PARTS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "authorization",
    "cookie",
    "signature",
];
/// So may one that ends in one of these.
const LOOSE_ENDS: &[&str] = &["key", "pass", "pwd", "_pw", "auth", "_pat", "dsn", "sig"];

/// A word that ends in one of these makes a name a secret's, as in `PGPASSWORD` or `authToken`.
const SECRET_ENDS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
];
/// So do these as the last word.
const SECRET_LAST_WORDS: &[&str] =
    &["auth", "authorization", "cookie", "credential", "credentials", "pass", "pat", "pw", "pwd"];
/// So do these beside `key`.
const SECRET_KEY_WORDS: &[&str] =
    &["access", "admin", "api", "auth", "encryption", "license", "master", "private", "signing"];
/// Beside `key`, these name something that is no secret.
const PLAIN_KEY_WORDS: &[&str] =
    &["cache", "gpg", "idempotency", "partition", "primary", "project", "site", "sort"];
/// As the last word, these say that the value is only about a secret, as in `TOKEN_FILE`.
const DESCRIBING_WORDS: &[&str] = &[
    "address",
    "algorithm",
    "arn",
    "cmd",
    "command",
    "descriptor",
    "dir",
    "enabled",
    "endpoint",
    "env",
    "expiration",
    "expiry",
    "file",
    "header",
    "helper",
    "host",
    "id",
    "issuer",
    "length",
    "method",
    "mode",
    "name",
    "path",
    "pattern",
    "prefix",
    "provider",
    "regex",
    "region",
    "scope",
    "sock",
    "store",
    "ttl",
    "type",
    "uri",
    "url",
    "user",
    "username",
    "var",
    "version",
];
const PUBLIC_WORDS: &[&str] = &["anon", "pub", "public", "publishable"];

/// The variables that hold the keys of well-known services.
const SERVICE_VARIABLES: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "NPM_TOKEN",
    "OPENAI_API_KEY",
];

/// Whether a value with this name could be a secret. It errs towards yes, so it suits hiding a
/// value in a report, and does not suit refusing anything.
pub fn may_name_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    LOOSE_ENDS.iter().any(|end| name.ends_with(end))
        || LOOSE_PARTS.iter().any(|part| name.len() >= part.len() && name.contains(part))
}

/// Whether a variable, option or field with this name surely holds a secret.
pub fn names_secret(name: &str) -> bool {
    kind_of_name(name) == NameKind::Secret
}

/// What a name says about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameKind {
    Secret,
    /// A key, which may be for a service or only for a table.
    Key,
    /// It is made to be published, whatever it looks like.
    Public,
    Other,
}

pub(super) fn kind_of_name(name: &str) -> NameKind {
    // A number tells several apart, as in `API_KEY_2`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let words = || name.split(['_', '-', '.']).filter(|word| !word.is_empty());
    let is_any =
        |word: &str, list: &[&str]| list.iter().any(|known| word.eq_ignore_ascii_case(known));
    let has_word = |list: &[&str]| words().any(|word| is_any(word, list));
    let last = words().next_back().unwrap_or_default();
    if has_word(PUBLIC_WORDS) && !has_word(&["password", "secret"]) {
        NameKind::Public
    } else if is_any(last, DESCRIBING_WORDS) || name == "PWD" {
        NameKind::Other
    } else if is_any(last, SECRET_LAST_WORDS)
        || words().any(|word| SECRET_ENDS.iter().any(|end| ends_with(word, end)))
        || has_word(&["key"]) && has_word(SECRET_KEY_WORDS)
    {
        NameKind::Secret
    } else if ends_with(last, "key") && !has_word(PLAIN_KEY_WORDS)
        || is_any(last, &["salt", "pepper"])
    {
        NameKind::Key
    } else {
        NameKind::Other
    }
}

/// Whether a variable holds the key of a well-known service.
pub fn is_service_variable(name: &str) -> bool {
    SERVICE_VARIABLES.contains(&name)
}

/// Whether `name` ends with `end` in any letter case.
fn ends_with(name: &str, end: &str) -> bool {
    let Some(start) = name.len().checked_sub(end.len()) else { return false };
    name.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes())
}
