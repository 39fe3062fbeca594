//! Requests that destroy something through the HTTP interface of a cloud, cluster or database.
//!
//! A `DELETE` sent anywhere else is taken to be an application's own business.

use super::{Call, judge_query};
use crate::Rule;

/// The domains under which providers have their interfaces.
#[rustfmt::skip]
const PROVIDERS: &[&str] = &[
    "amazonaws.com", "api.bitbucket.org", "api.cloudflare.com", "api.digitalocean.com",
    "api.github.com", "api.heroku.com", "api.hetzner.cloud", "api.linode.com", "api.machines.dev",
    "api.netlify.com", "api.render.com", "api.supabase.com", "api.vercel.com", "api.vultr.com",
    "azure.com", "firebaseio.com", "gitlab.com", "googleapis.com", "windows.net",
];
/// How the paths of Kubernetes start.
const CLUSTER_PATHS: [&str; 3] = ["api/v1/namespaces", "api/v1/nodes", "apis/"];
/// The ports of CouchDB, Qdrant and Elasticsearch.
const DATABASE_PORTS: &[&str] = &["5984", "6333", "9200", "9243"];
/// The ports of ClickHouse and InfluxDB, which take SQL as the body.
const SQL_PORTS: &[&str] = &["8086", "8123"];
/// What it costs to look through a body, which is done again for each address.
const COST_PER_BYTE: usize = 4;

pub fn judge_request(call: &mut Call, method: &str, url: &str, body: &str) {
    if !call.budget().spend(COST_PER_BYTE * body.len()) {
        return;
    }
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let server = authority.rsplit('@').next().unwrap_or(authority);
    let (host, port) = server.rsplit_once(':').unwrap_or((server, ""));
    let deletes = method.eq_ignore_ascii_case("DELETE");
    let is_provider = host.match_indices('.').any(|(dot, _)| PROVIDERS.contains(&&host[dot + 1..]))
        || PROVIDERS.contains(&host);
    // Below an index, a collection or a database there are only single documents.
    let is_whole = !path.trim_start_matches("collections/").trim_end_matches('/').contains('/');
    let is_own_server =
        matches!(host, "localhost" | "127.0.0.1" | "0.0.0.0" | "[::1]") || !host.contains('.');
    if !is_own_server && (is_provider || url.contains("graphql")) {
        judge_graphql(call, body);
    }
    if deletes
        && !names_a_remark(path)
        && (is_provider || CLUSTER_PATHS.iter().any(|start| path.starts_with(start)))
    {
        call.object(Rule::Infrastructure, &format!("would delete a resource at {host}"));
    } else if (deletes && is_whole && DATABASE_PORTS.contains(&port))
        || (path.contains("_delete_by_query") && body.contains("match_all"))
    {
        call.object(Rule::Database, "would delete an index, a collection or a database");
    } else if SQL_PORTS.contains(&port) {
        judge_query(call, body.strip_prefix("q=").unwrap_or(body));
    }
}

/// Whether the path of a request ends in one comment, label or reaction, which is little to lose.
pub fn names_a_remark(path: &str) -> bool {
    let mut names = path.trim_end_matches('/').rsplit('/');
    let is_of_repository = path.contains("repos/") || path.contains("projects/");
    is_of_repository && matches!(names.nth(1), Some("comments" | "labels" | "notes" | "reactions"))
}

/// Judges text that may hold a GraphQL request. Its mutations are known by their names.
pub fn judge_graphql(call: &mut Call, text: &str) {
    let Some((_, mutation)) = text.split_once("mutation") else { return };
    // The name of a mutation is followed by its arguments.
    let before_arguments =
        mutation.split_inclusive('(').filter_map(|piece| piece.strip_suffix('('));
    let mut names = before_arguments.filter_map(|piece| {
        piece.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()
    });
    let deletes = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["delete", "destroy", "purge", "terminate", "wipe"].iter().any(|verb| name.contains(verb))
            && !["comment", "label", "reaction"].iter().any(|remark| name.contains(remark))
    };
    if let Some(name) = names.find(|name| deletes(name)) {
        call.object(
            Rule::Infrastructure,
            &format!("would delete a resource with the mutation {name}"),
        );
    }
}
