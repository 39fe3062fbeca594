//! The HTTP clients that `http` handlers, the model and MCP servers share.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, NoProxy, Proxy, Response, Url, redirect};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::budget::Share;
use super::{Environment, Failure};
use crate::limits;
use hookwright_base::sync::lock;

/// Keeps a client, and so its connections, for each route. None is built until needed.
#[derive(Default)]
pub(crate) struct Web {
    clients: Mutex<HashMap<NetworkRoute, Client>>,
}

/// What a client is built from. It comes from the hook's environment, never the process's.
#[derive(Clone, PartialEq, Eq, Hash)]
struct NetworkRoute {
    /// Loading the system's certificates takes longer than a whole plain request.
    tls: bool,
    extra_certificates: Option<String>,
    proxy: Option<String>,
    no_proxy: Option<String>,
}

impl Web {
    /// A client for `url` that follows no redirects, and the URL parsed.
    pub fn client(&self, url: &str, env: &Environment) -> Result<(Client, Url), Failure> {
        let url = Url::parse(url).map_err(|error| Failure::Start(format!("bad URL: {error}")))?;
        let route = NetworkRoute::to(&url, env);
        let mut clients = lock(&self.clients);
        if let Some(client) = clients.get(&route) {
            return Ok((client.clone(), url));
        }
        let client = route.build().map_err(|error| Failure::Start(causes(&*error)))?;
        clients.insert(route, client.clone());
        Ok((client, url))
    }
}

impl NetworkRoute {
    fn to(url: &Url, env: &Environment) -> Self {
        let first_set = |names: &[&str]| {
            let mut values = names.iter().filter_map(|name| env.get(name));
            values.find(|value| !value.is_empty()).map(str::to_owned)
        };
        let proxy = match url.host_str() {
            Some("localhost" | "127.0.0.1" | "[::1]") => None,
            _ => first_set(&["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"]),
        };
        let is_tls_proxy = proxy.as_ref().is_some_and(|proxy| proxy.starts_with("https:"));
        Self {
            tls: url.scheme() == "https" || is_tls_proxy,
            extra_certificates: first_set(&["NODE_EXTRA_CA_CERTS"]),
            no_proxy: first_set(&["no_proxy", "NO_PROXY"]),
            proxy,
        }
    }

    fn build(&self) -> Result<Client, Box<dyn Error>> {
        let mut builder = Client::builder()
            .user_agent(concat!("hookwright/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .tls_backend_preconfigured(self.tls_config()?)
            .no_proxy();
        if let Some(proxy) = &self.proxy {
            let exceptions = self
                .no_proxy
                .as_ref()
                .and_then(|list| NoProxy::from_string(&list.replace(' ', ",")));
            builder = builder.proxy(
                Proxy::all(proxy).map_err(reqwest::Error::without_url)?.no_proxy(exceptions),
            );
        }
        Ok(builder.build()?)
    }

    fn tls_config(&self) -> Result<rustls::ClientConfig, Box<dyn Error>> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = rustls::ClientConfig::builder_with_provider(provider.clone());
        let builder = builder.with_safe_default_protocol_versions()?;
        if !self.tls {
            return Ok(builder
                .with_root_certificates(rustls::RootCertStore::empty())
                .with_no_client_auth());
        }
        // As in Node, a file that cannot be read adds nothing.
        let files = self.extra_certificates.iter().flat_map(CertificateDer::pem_file_iter);
        let verifier = rustls_platform_verifier::Verifier::new_with_extra_roots(
            files.flatten().flatten(),
            provider,
        )?;
        Ok(builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth())
    }
}

/// Headers from a configuration. Line breaks are taken out, so a value cannot add a header.
pub(super) fn headers<'a>(
    pairs: impl IntoIterator<Item = (&'a str, String)>,
) -> Result<HeaderMap, Failure> {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        let invalid =
            || Failure::Start(format!("the header `{name}` has characters that HTTP forbids"));
        let value = HeaderValue::from_bytes(value.replace(['\r', '\n', '\0'], "").as_bytes());
        let mut value = value.map_err(|_| invalid())?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    }
    // The client frames the body itself, and a wrong length would corrupt the connection.
    headers.remove("content-length");
    headers.remove("transfer-encoding");
    Ok(headers)
}

/// A response's body, up to the limit on output.
pub(super) async fn body(mut response: Response) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let mut share = Share::default();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limits::OUTPUT_BYTES {
            return Err(Failure::TooMuchOutput);
        }
        share.hold_reply(bytes.len()).await;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A request that got no whole answer. The URL is left out, since it may hold a token.
pub(super) fn unreachable(error: reqwest::Error) -> Failure {
    Failure::remote("the request failed", causes(&error.without_url()))
}

fn causes(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
