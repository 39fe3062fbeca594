//! One connection to an MCP server, made from its definition.

use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use hookwright_base::sys::child::Child;
use hookwright_base::sys::pipe::{self, Receiver, Sender, handle};
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{Peer, RequestContext, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, ErrorData, RoleClient, ServiceExt};
use serde_json::Value;

use crate::config::McpServer;
use crate::limits;
use crate::run::process::start_child;
use crate::run::web::{self, Web};
use crate::run::{Failure, ToolRequest};
use hookwright_base::text;

/// How long a server has to notice that its session has ended.
const CLOSING: Duration = Duration::from_millis(300);

pub(super) struct Connection {
    definition: Value,
    service: RunningService<RoleClient, McpClient>,
    process: Option<Child>,
}

/// Our side of a connection, which answers what a server may ask in turn.
struct McpClient {
    project: PathBuf,
}

#[expect(deprecated, reason = "the protocol is retiring roots, but Claude Code offers them")]
impl ClientHandler for McpClient {
    fn get_info(&self) -> ClientConfig {
        let mut config = ClientConfig::default();
        config.client_info = Implementation::new("hookwright", env!("CARGO_PKG_VERSION"));
        // Later revisions have no handshake, and let a server ask nothing.
        config.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        config.capabilities.roots = Some(Default::default());
        config
    }

    async fn list_roots(
        &self,
        _: RequestContext<RoleClient>,
    ) -> Result<rmcp::model::ListRootsResult, ErrorData> {
        let project = url::Url::from_file_path(&self.project).map(rmcp::model::Root::new);
        Ok(rmcp::model::ListRootsResult::new(Vec::from_iter(project)))
    }
}

impl Connection {
    pub async fn open(
        server: &McpServer,
        request: &ToolRequest<'_>,
        web: &Web,
    ) -> Result<Self, Failure> {
        let client = McpClient { project: request.project.to_owned() };
        let definition = server.definition.clone();
        let entry = ServerEntry { server, request };
        let (service, process) = match definition["type"].as_str() {
            None | Some("stdio") if definition["command"].is_string() => {
                let (process, stdout, stdin) =
                    entry.start().map_err(|error| entry.unusable(error))?;
                let transport = AsyncRwTransport::new_client(stdout, stdin)
                    .with_max_line_length(limits::OUTPUT_BYTES);
                (client.serve(transport).await, Some(process))
            }
            None | Some("http" | "streamable-http") if definition["url"].is_string() => {
                (client.serve(entry.http(web)?).await, None)
            }
            _ => {
                let why = "it needs a `command` for stdio, or a `url` for streamable HTTP";
                return Err(entry.unusable(why));
            }
        };
        let service = service.map_err(|error| {
            let summary = format!("cannot connect to the MCP server `{}`", server.name);
            Failure::remote(summary, without_urls(error))
        })?;
        Ok(Self { definition, service, process })
    }

    /// Whether it is still open, and to the server as that is defined now.
    pub fn serves(&self, server: &McpServer) -> bool {
        self.definition == server.definition && !self.service.is_transport_closed()
    }

    pub fn peer(&self) -> Peer<RoleClient> {
        self.service.peer().clone()
    }

    pub async fn close(mut self) {
        let _ = self.service.close_with_timeout(CLOSING).await;
        if let Some(process) = &mut self.process {
            process.terminate().await;
        }
    }
}

/// A transport's error names the URL with its variables filled in, which may be tokens.
pub(super) fn without_urls(error: impl fmt::Display) -> String {
    let text = error.to_string();
    Vec::from_iter(text.split(' ').map(|word| if word.contains("://") { "…" } else { word }))
        .join(" ")
}

/// A server's entry, with the request whose environment fills it in.
struct ServerEntry<'a> {
    server: &'a McpServer,
    request: &'a ToolRequest<'a>,
}

impl ServerEntry<'_> {
    fn start(&self) -> io::Result<(Child, Receiver, Sender)> {
        let definition = &self.server.definition;
        let args = definition["args"].as_array().into_iter().flatten();
        let argv: Vec<_> =
            [&definition["command"]].into_iter().chain(args).map(|word| self.fill(word)).collect();
        let mut env = self.request.env.clone();
        for (name, value) in self.pairs("env") {
            env.set(name, value);
        }
        let (stdin, its_stdin) = pipe::to_child()?;
        let (stdout, its_stdout) = pipe::from_child()?;
        let null = pipe::null()?;
        let files = [handle(&its_stdin), handle(&its_stdout), handle(&null)];
        let process = start_child(&argv, &env, self.request.project, &files)?;
        Ok((process, stdout, pipe::sender(stdin)?))
    }

    fn http(&self, web: &Web) -> Result<StreamableHttpClientTransport<reqwest::Client>, Failure> {
        let (client, url) =
            web.client(&self.fill(&self.server.definition["url"]), self.request.env)?;
        let headers = web::headers(self.pairs("headers"))?;
        let headers = headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let config =
            StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
        Ok(StreamableHttpClientTransport::with_client(client, config))
    }

    fn pairs(&self, key: &str) -> impl Iterator<Item = (&str, String)> {
        let pairs = self.server.definition[key].as_object().into_iter().flatten();
        pairs.map(|(name, value)| (name.as_str(), self.fill(value)))
    }

    /// Fills in `${VAR}`, `${VAR:-default}` and a plugin's `${user_config.KEY}`.
    fn fill(&self, value: &Value) -> String {
        let Some(template) = value.as_str() else { return value.to_string() };
        text::fill_placeholders(template, |placeholder| {
            let (name, default) = match placeholder.split_once(":-") {
                Some((name, default)) => (name, Some(default)),
                None => (placeholder, None),
            };
            let value = match name.strip_prefix("user_config.") {
                Some(key) => self.server.origin.plugin.as_ref()?.option(key),
                None => self.request.env.get(name),
            };
            value.or(default).map(str::to_owned)
        })
    }

    fn unusable(&self, why: impl fmt::Display) -> Failure {
        Failure::Start(format!("the MCP server `{}`: {why}", self.server.name))
    }
}
