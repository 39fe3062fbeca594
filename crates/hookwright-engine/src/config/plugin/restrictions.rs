//! An administrator's lists of allowed and blocked marketplaces.

use url::Url;

use crate::config::{Node, Source};
use crate::hook::regex_matches;

/// `strictKnownMarketplaces` and `blockedMarketplaces`, over the managed files.
#[derive(Clone, Debug, Default)]
pub(crate) struct MarketplaceRestrictions {
    /// `None` allows every marketplace, and an empty list none.
    allowed: Option<Vec<Node>>,
    blocked: Vec<Node>,
}

impl MarketplaceRestrictions {
    pub fn add(&mut self, managed: &Source) {
        let allowed = managed.get("strictKnownMarketplaces").or(managed.get("allowedMarketplaces"));
        if let Some(allowed) = allowed {
            self.allowed.get_or_insert_default().extend_from_slice(allowed.items());
        }
        if let Some(blocked) = managed.get("blockedMarketplaces") {
            self.blocked.extend_from_slice(blocked.items());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.allowed.is_none() && self.blocked.is_empty()
    }

    /// Whether plugins may come from the marketplace with this `source`.
    pub fn allow(&self, source: &Node) -> bool {
        let is_listed = |list: &Vec<Node>| list.iter().any(|entry| allows(entry, source));
        self.allowed.as_ref().is_none_or(is_listed)
            && !self.blocked.iter().any(|entry| blocks(entry, source))
    }

    /// Whether plugins may come from a folder under `skills/`.
    pub fn allow_skills_directories(&self) -> bool {
        let is_listed =
            |list: &Vec<Node>| list.iter().any(|entry| text(entry, "source") == Some("skills-dir"));
        self.allowed.as_ref().is_none_or(is_listed) && !is_listed(&self.blocked)
    }
}

/// An entry of the allowlist must spell the source as the marketplace does.
fn allows(entry: &Node, source: &Node) -> bool {
    let same = |key| text(entry, key) == text(source, key);
    if let Some(matches) = pattern_matches(entry, source) {
        return matches;
    }
    if let Some(owner) = text(entry, "repo").and_then(|repo| repo.strip_suffix("/*")) {
        let source_owner = text(source, "repo").and_then(|repo| Some(repo.split_once('/')?.0));
        return source_owner == Some(owner)
            && same("ref")
            && (text(entry, "path").is_none() || same("path"));
    }
    ["source", "repo", "url", "package", "ref", "path"].into_iter().all(same)
}

/// An entry of the blocklist takes in any spelling of a repository, and any `ref` or `path` that it
/// does not name.
fn blocks(entry: &Node, source: &Node) -> bool {
    let same = |key| text(entry, key) == text(source, key);
    if let Some(matches) = pattern_matches(entry, source) {
        return matches;
    }
    let is_same_place = match (github_repository(entry), github_repository(source)) {
        (Some(blocked), Some(repository)) => match blocked.strip_suffix('*') {
            Some(owner) if owner.ends_with('/') => repository.starts_with(owner),
            _ => blocked == repository,
        },
        _ => ["source", "repo", "url", "package"].into_iter().all(same),
    };
    is_same_place && ["ref", "path"].into_iter().all(|key| text(entry, key).is_none() || same(key))
}

/// Whether the source fits an entry that is a regular expression, or `None` for any other entry.
fn pattern_matches(entry: &Node, source: &Node) -> Option<bool> {
    let kind = text(entry, "source")?;
    let subject = match (kind, text(source, "source")) {
        ("hostPattern", Some("github")) => Some("github.com".to_owned()),
        ("hostPattern", _) => text(source, "url").and_then(host_and_path).map(|(host, _)| host),
        ("pathPattern", Some("file" | "directory")) => text(source, "path").map(str::to_owned),
        ("pathPattern", _) => None,
        _ => return None,
    };
    let pattern = text(entry, kind)?;
    Some(subject.is_some_and(|subject| regex_matches(pattern, &subject)))
}

/// `owner/name` in lower case, if the source is on GitHub.
fn github_repository(source: &Node) -> Option<String> {
    if let Some(repository) = text(source, "repo") {
        return Some(repository.to_lowercase());
    }
    let (host, path) = host_and_path(text(source, "url")?)?;
    let repository = path.trim_matches('/').trim_end_matches(".git");
    (host == "github.com").then(|| repository.to_lowercase())
}

/// The parts of a URL, or of git's `user@host:path`.
fn host_and_path(address: &str) -> Option<(String, String)> {
    if address.contains("://") {
        let url = Url::parse(address).ok()?;
        return Some((url.host_str()?.to_owned(), url.path().to_owned()));
    }
    let (host, path) = address.split_once('@')?.1.split_once(':')?;
    Some((host.to_owned(), path.to_owned()))
}

fn text<'a>(object: &'a Node, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}
