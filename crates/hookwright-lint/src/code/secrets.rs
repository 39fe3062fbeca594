//! What counts as a credential, and where it may go.

pub use hookwright_base::secrets::{
    holds_secret, is_service_variable as is_secret_variable, shows_secret,
};
use hookwright_code::shell::lists;

use super::value::HOLE;

/// The domains of the services whose keys are in well-known variables.
const DOMAINS: &str = "anthropic.com claude.ai claude.com amazonaws.com github.com \
    githubusercontent.com githubcopilot.com npmjs.com npmjs.org openai.com";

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
