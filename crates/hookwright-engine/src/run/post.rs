//! One POST outside of any hook, with the proxy and certificates that `http` handlers use.

use super::{Environment, Failure, web};
use crate::Context;

/// Posts `body` to `url`, and fails unless the status is a success. No error has the URL.
pub async fn post(
    url: &str,
    headers: &[(&str, &str)],
    body: String,
    context: &Context,
) -> Result<(), Failure> {
    let headers = web::headers(headers.iter().map(|&(name, value)| (name, value.to_owned())))?;
    let (client, url) = web::Web::default().client(url, &Environment::from_iter(&context.env))?;
    let request = client.post(url).headers(headers).body(body);
    let status = request.send().await.map_err(web::unreachable)?.status();
    if !status.is_success() {
        return Err(Failure::remote(format!("the server answered {status}"), String::new()));
    }
    Ok(())
}
