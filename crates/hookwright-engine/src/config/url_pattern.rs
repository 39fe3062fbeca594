//! The patterns of `allowedHttpHookUrls`.

use url::{Position, Url};

use hookwright_base::text::wildcard_matches;

/// A wildcard in the host stays in the host: `https://*.a.test/*` is not `https://b.test/.a.test/`.
///
/// The URL is taken as it will be requested, without `..` or a fragment. A pattern with no path allows any.
pub(super) fn url_matches(pattern: &str, url: &str) -> bool {
    let (Some((scheme, rest)), Ok(url)) = (pattern.split_once("://"), Url::parse(url)) else {
        return pattern == "*";
    };
    let (site_pattern, path_pattern) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let site = &url[Position::BeforeUsername..Position::BeforePath];
    let host = &url[Position::BeforeUsername..Position::AfterHost];
    let with_port = url.port_or_known_default().map(|port| format!("{host}:{port}"));
    let fits =
        |pattern: &str, text: &str| wildcard_matches(&pattern.to_lowercase(), &text.to_lowercase());
    // In `http://localhost:1@b.test`, all before the `@` is a user name.
    let hides_host = site.contains('@') && !site_pattern.contains('@');
    !hides_host
        && fits(scheme, url.scheme())
        && (fits(site_pattern, site) || with_port.is_some_and(|site| fits(site_pattern, &site)))
        && (path_pattern.is_empty()
            || wildcard_matches(path_pattern, &url[Position::BeforePath..Position::AfterQuery]))
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn a_wildcard_cannot_move_the_host() {
        assert!(url_matches("https://*.a.test/*", "https://hooks.A.test/x"));
        assert!(url_matches("http://localhost:*", "http://localhost:8080/x"));
        assert!(url_matches("*", "http://b.test/"));
        assert!(url_matches("https://a.test:443", "https://a.test/x#y"));
        assert!(!url_matches("https://a.test/x/*", "https://a.test/x/%2e%2e/y"));
        assert!(!url_matches("https://*.a.test/*", "https://b.test/.a.test/"));
        assert!(!url_matches("http://localhost:*", "http://localhost:1@b.test/"));
    }
}
