//! `http` handlers.

use super::{Call, Failure, Finished, web};
use crate::hook::Http;

/// Never put into a header: the credentials of the model's provider and of npm, and what only a
/// command gets.
const WITHHELD: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "NPM_TOKEN",
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
];

/// Posts the input, and gives the body of a successful response.
pub(super) async fn post(call: &Call<'_>, http: &Http) -> Result<Finished, Failure> {
    if !call.config.policy.allows_url(&http.url) {
        return Err(Failure::Start("its URL is not in `allowedHttpHookUrls`".into()));
    }
    let narrowed_to = call.config.policy.header_variables.as_ref();
    let variable = |name: &str| {
        let is_listed = |list: &Vec<String>| list.iter().any(|allowed| allowed == name);
        let is_allowed = is_listed(&http.allowed_env_vars)
            && narrowed_to.is_none_or(is_listed)
            && !WITHHELD.contains(&name);
        if is_allowed { call.env.get(name).unwrap_or_default() } else { "" }
    };
    let own =
        http.headers.iter().map(|(name, value)| (name.as_str(), fill_variables(value, variable)));
    let headers =
        web::headers([("content-type", "application/json".into())].into_iter().chain(own))?;
    let (client, url) = call.services.web.client(&http.url, &call.env)?;
    let request =
        client.post(url).headers(headers).body(call.input.line().trim_ascii_end().to_vec());
    let response = request.send().await.map_err(web::unreachable)?;
    let status = response.status();
    let body = web::body(response).await;
    if status.is_success() {
        return body.map(Finished::Responded);
    }
    let note = if status.is_redirection() { ", and redirects are not followed" } else { "" };
    Err(Failure::remote(format!("the server answered {status}{note}"), body.unwrap_or_default()))
}

/// Replaces each `$NAME` and `${NAME}`, and trims the result. A name has no lower-case letters.
fn fill_variables<'a>(template: &str, value: impl Fn(&str) -> &'a str) -> String {
    let ends_name = |c: char| !matches!(c, 'A'..='Z' | '0'..='9' | '_');
    let is_name = |name: &str| hookwright_code::shell::is_name(name) && !name.contains(ends_name);
    let mut pieces = template.split('$');
    let mut filled = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let bare = piece.find(ends_name).unwrap_or(piece.len());
        let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        match braced.unwrap_or(piece.split_at(bare)) {
            (name, rest) if is_name(name) => filled.extend([value(name), rest]),
            _ => filled.extend(["$", piece]),
        }
    }
    filled.trim().into()
}
