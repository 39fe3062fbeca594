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
    let has = |part: &str| {
        name.as_bytes()
            .windows(part.len())
            .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    };
    LOOSE_ENDS.iter().any(|end| ends_with(name, end)) || LOOSE_PARTS.iter().any(|part| has(part))
}

/// Whether a variable holds the key of a well-known service.
pub fn is_service_variable(name: &str) -> bool {
    SERVICE_VARIABLES.contains(&name)
}

/// Whether `name` ends with `end` in any letter case.
pub(super) fn ends_with(name: &str, end: &str) -> bool {
    let Some(start) = name.len().checked_sub(end.len()) else { return false };
    name.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes())
}
