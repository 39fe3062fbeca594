//! Which files hold credentials, and where credentials may go.

use std::net::IpAddr;

use hookwright_base::secrets::files::{
    holds_home_credentials, is_home_credential, is_secret_name, is_system_secret,
};

use super::facts::base_name;
use super::text::{Piece, Text};

/// The domains of the services whose keys are in well-known variables.
const SERVICE_DOMAINS: &[&str] = &[
    "amazonaws.com",
    "anthropic.com",
    "claude.ai",
    "claude.com",
    "github.com",
    "githubcopilot.com",
    "githubusercontent.com",
    "npmjs.com",
    "npmjs.org",
    "openai.com",
];

/// Whether a path names a file of credentials, or a directory that holds some.
pub fn is_secret_file(path: &Text) -> bool {
    // Whatever comes before the last known part is taken for a home directory.
    let Some(Piece::Known(end)) = path.pieces().pop() else { return false };
    let from_home = end.trim_start_matches('~').trim_matches('/');
    if from_home.is_empty() || from_home == "." || end.contains(char::is_whitespace) {
        return false;
    }
    is_secret_name(base_name(from_home))
        || is_home_credential(from_home)
        || holds_home_credentials(from_home)
        || is_system_secret(end)
}

/// Whether an address is surely neither this machine nor the service that a well-known key is for.
pub fn is_third_party(address: &Text) -> bool {
    // A host is known only if it is the same whatever fills the holes.
    let host_with = |filling: &str| {
        let filled = address.fill(|_| Some(filling.to_owned())).unwrap_or_default();
        host_of(&filled).to_ascii_lowercase()
    };
    let host = host_with("a");
    let is_under = |domain: &&str| format!(".{host}").ends_with(&format!(".{domain}"));
    let is_known = host.contains('.') && host == host_with("b");
    is_known && !is_loopback(&host) && !SERVICE_DOMAINS.iter().any(is_under)
}

/// The host in a URL or in `user@host:path`. Either may be incomplete, so this is no full parser.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let is_ipv6 = host.starts_with('[');
    let end = if is_ipv6 { host.find(']').map(|bracket| bracket + 1) } else { host.find(':') };
    &host[..end.unwrap_or(host.len())]
}

/// Whether a host is this machine, or the one that runs its container.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    let host = host.to_ascii_lowercase();
    address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || matches!(&*host, "localhost" | "host.docker.internal")
        || host.ends_with(".localhost")
}
