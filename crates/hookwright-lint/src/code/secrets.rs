//! What counts as a credential, and where it may go.

use hookwright_code::shell::lists;
use hookwright_guard::has_token_prefix;

use super::value::HOLE;
use crate::spelling::{fold, mentions};

/// The variables that hold the keys of well-known services.
const VARIABLES: &str = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN \
    AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN GITHUB_TOKEN GH_TOKEN NPM_TOKEN OPENAI_API_KEY";
/// The domains of those services.
const DOMAINS: &str = "anthropic.com claude.ai claude.com amazonaws.com github.com \
    githubusercontent.com githubcopilot.com npmjs.com npmjs.org openai.com";
/// How the names of secrets end, without case or punctuation.
const NAMES: &str = "authorization token secret password apikey accesskey";
const PLACEHOLDERS: &str = "example|your|xxxx|placeholder|changeme|dummy|redacted";
const SHORTEST_KEY: usize = 16;

/// Whether `text`, which is the value of `name`, has a secret written out in it.
pub fn holds_secret(name: &str, text: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let known =
        text.split(|c| !is_in_token(c)).filter(|word| looks_random(word) && has_token_prefix(word));
    let bearer =
        text.split("Bearer ").skip(1).filter_map(|rest| rest.split([' ', '"', '\'', '\\']).next());
    let name = fold(name);
    let is_named = NAMES.split(' ').any(|end| name.ends_with(end));
    known.chain(bearer).chain(text.rsplit(' ').next().filter(|_| is_named)).any(looks_random)
}

/// Whether a line in any language has a secret written out in it.
pub fn shows_secret(line: &str) -> bool {
    let is_between =
        |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '.' | '+' | '/');
    let words = Vec::from_iter(line.split(is_between).filter(|word| !word.is_empty()));
    let is_named_secret = |pair: &[&str]| looks_random(pair[1]) && holds_secret(pair[0], pair[1]);
    holds_secret("", line) || words.windows(2).any(is_named_secret)
}

fn looks_random(word: &str) -> bool {
    word.len() >= SHORTEST_KEY
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+/=".contains(c))
        && word.contains(|c: char| c.is_ascii_digit())
        && !word.starts_with(['/', '.'])
        && !mentions(word, PLACEHOLDERS)
}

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
    lists(VARIABLES, name)
}

/// Whether an address is surely neither this machine nor the service that a well-known key is for.
pub fn is_third_party(address: &str) -> bool {
    let host = host_of(address).to_ascii_lowercase();
    let is_under = |domain| format!(".{host}").ends_with(&format!(".{domain}"));
    let is_known = host.contains('.') && !host.contains(HOLE);
    is_known && !is_loopback(&host) && !DOMAINS.split(' ').any(is_under)
}

/// The host in a URL or in `user@host:path`. Either may have holes, so this is no full parser.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let end = match host.starts_with('[') {
        true => host.find(']').map(|bracket| bracket + 1),
        false => host.find(':'),
    };
    &host[..end.unwrap_or(host.len())]
}

/// Whether a host is this machine, or the one that runs its container.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    let host = host.to_ascii_lowercase();
    address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || lists("localhost host.docker.internal", &host)
        || host.ends_with(".localhost")
}
