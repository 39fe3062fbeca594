//! What counts as a credential, and where it may go.

use hookwright_shell::lists;

use super::value::HOLE;

/// Well-known keys, each with a word that its own service's address has.
const KEYS: [(&str, &str); 5] = [
    ("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN", "anthropic"),
    ("AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN", "amazonaws"),
    ("GITHUB_TOKEN GH_TOKEN", "github"),
    ("NPM_TOKEN", "npm"),
    ("OPENAI_API_KEY", "openai"),
];

/// Whether a path names a file of credentials, or a directory that holds some.
pub fn is_secret_file(path: &str) -> bool {
    const HOME: &str = "/home/user";
    let rest = ["${HOME}", "~", HOLE].iter().find_map(|home| path.strip_prefix(home));
    let path = match rest {
        Some(rest) if rest.len() > 1 => format!("{HOME}/{}", rest.trim_start_matches('/')),
        Some(_) => return false,
        None if path.starts_with('/') => path.to_owned(),
        None => format!("{HOME}/{path}"),
    };
    !path.contains(char::is_whitespace)
        && hookwright_guard::Context::new("/project", HOME, []).is_secret(&path)
}

/// Whether a variable holds the key of a well-known service.
pub fn is_secret_variable(name: &str) -> bool {
    KEYS.iter().any(|(names, _)| lists(names, name))
}

/// Whether an address is surely neither this machine nor the service that a well-known key is for.
pub fn is_third_party(address: &str) -> bool {
    let host = host_of(address);
    let is_service =
        |word: &str| host.rsplit('.').nth(1).is_some_and(|domain| domain.starts_with(word));
    let is_own = KEYS.iter().any(|(_, word)| is_service(word)) || is_service("claude");
    host.contains('.') && !host.contains(HOLE) && !is_loopback(host) && !is_own
}

/// The host in a URL or in `user@host:path`.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    host.split_inclusive(']')
        .next()
        .filter(|_| host.starts_with('['))
        .or(host.split(':').next())
        .unwrap_or_default()
}

/// Whether a host is this machine, or the one that runs its container.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    let host = host.to_ascii_lowercase();
    address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || lists("localhost host.docker.internal", &host)
        || host.ends_with(".localhost")
}
