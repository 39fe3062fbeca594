//! The default MCP client: servers are started on first use and kept until their session ends.

use std::collections::HashMap;
use std::fs::File;
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io};

use futures_util::future::join_all;
use rmcp::model::{CallToolRequestParams, ClientConfig, Implementation};
use rmcp::service::{Peer, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::net::unix::pipe::{Receiver, Sender};

use super::child::Child;
use super::web::{self, Web};
use super::{BoxFuture, Failure, Mcp, ToolRequest};
use crate::config::McpServer;
use crate::sync::lock;
use crate::{limits, text};

/// How long a server has to notice that its session has ended.
const CLOSING: Duration = Duration::from_millis(300);

/// How many sessions keep their servers, for a host that never ends any.
const SESSIONS: usize = 64;

type Slot = Arc<tokio::sync::Mutex<Option<Connection>>>;

pub(super) struct Servers {
    web: Arc<Web>,
    /// Each session's id and its servers by name, the most recently used last.
    sessions: Mutex<Vec<(String, HashMap<String, Slot>)>>,
}

struct Connection {
    definition: Value,
    service: RunningService<RoleClient, ClientConfig>,
    process: Option<Child>,
}

impl Mcp for Servers {
    fn call<'a>(&'a self, request: ToolRequest<'a>) -> BoxFuture<'a, Result<String, Failure>> {
        Box::pin(async move {
            let slot = self.slot(request.session_id, request.server);
            let peer = self.peer(&slot, &request).await?;
            let call = CallToolRequestParams::new(request.tool.to_owned())
                .with_arguments(request.arguments);
            let result = peer
                .call_tool(call)
                .await
                .map_err(|error| Failure::remote("the MCP call failed", without_urls(error)))?;
            let texts =
                result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str()));
            let text = Vec::from_iter(texts).join("\n");
            match result.is_error {
                Some(true) => Err(Failure::remote("the MCP tool answered with an error", text)),
                _ if text.is_empty()
                    && result.content.iter().any(|block| block.as_text().is_none()) =>
                {
                    Err(Failure::NotAReply)
                }
                _ => Ok(text),
            }
        })
    }

    fn end_session<'a>(&'a self, session_id: &'a str) -> BoxFuture<'a, ()> {
        let slots = take_session(&mut lock(&self.sessions), session_id);
        // A slot that is locked is still connecting, and is dropped by the call that holds it.
        let connections = slots.into_values().filter_map(|slot| slot.try_lock().ok()?.take());
        Box::pin(async move { drop(join_all(connections.map(Connection::close)).await) })
    }
}

impl Servers {
    pub fn new(web: Arc<Web>) -> Self {
        Self { web, sessions: Mutex::default() }
    }

    /// The session's connection, made anew if it has died or the server's definition has changed.
    async fn peer(
        &self,
        slot: &Slot,
        request: &ToolRequest<'_>,
    ) -> Result<Peer<RoleClient>, Failure> {
        let unknown = || Failure::Start(format!("no MCP server is named `{}`", request.server));
        let server = request.definition.ok_or_else(unknown)?;

        let mut slot = slot.lock().await;
        let is_usable = |it: &Connection| {
            it.definition == server.definition && !it.service.is_transport_closed()
        };
        let connection = match slot.take().filter(is_usable) {
            Some(connection) => connection,
            None => self.connect(&Definition { server, request }).await?,
        };
        Ok(slot.insert(connection).service.peer().clone())
    }

    fn slot(&self, session_id: &str, server: &str) -> Slot {
        let mut sessions = lock(&self.sessions);
        let mut servers = take_session(&mut sessions, session_id);
        let slot = servers.entry(server.into()).or_default().clone();
        sessions.push((session_id.into(), servers));
        // A server that is answering a call is spared, since ending it could lose a refusal.
        let is_idle =
            |servers: &HashMap<_, Slot>| servers.values().all(|it| Arc::strong_count(it) == 1);
        let oldest = sessions.iter().position(|(_, servers)| is_idle(servers));
        oldest.filter(|_| sessions.len() > SESSIONS).map(|index| sessions.remove(index));
        slot
    }

    async fn connect(&self, server: &Definition<'_>) -> Result<Connection, Failure> {
        let mut client = ClientConfig::default();
        client.client_info = Implementation::new("hookwright", env!("CARGO_PKG_VERSION"));
        let definition = server.server.definition.clone();
        let (service, process) = match definition["type"].as_str() {
            None | Some("stdio") if definition["command"].is_string() => {
                let (process, stdout, stdin) =
                    server.start().map_err(|error| server.unusable(error))?;
                let transport = AsyncRwTransport::new_client(stdout, stdin)
                    .with_max_line_length(limits::OUTPUT_BYTES);
                (client.serve(transport).await, Some(process))
            }
            None | Some("http" | "streamable-http") if definition["url"].is_string() => {
                let (http, url) =
                    self.web.client(&server.fill(&definition["url"]), server.request.env)?;
                let headers = web::headers(server.pairs("headers"))?;
                let headers =
                    headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers);
                (client.serve(StreamableHttpClientTransport::with_client(http, config)).await, None)
            }
            _ => {
                return Err(server
                    .unusable("it needs a `command` for stdio, or a `url` for streamable HTTP"));
            }
        };
        let name = &server.server.name;
        let service = service.map_err(|error| {
            Failure::remote(
                format!("cannot connect to the MCP server `{name}`"),
                without_urls(error),
            )
        })?;
        Ok(Connection { definition, service, process })
    }
}

/// A transport's error names the URL with its variables filled in, which may be tokens.
fn without_urls(error: impl fmt::Display) -> String {
    let text = error.to_string();
    Vec::from_iter(text.split(' ').map(|word| if word.contains("://") { "…" } else { word }))
        .join(" ")
}

fn take_session(
    sessions: &mut Vec<(String, HashMap<String, Slot>)>,
    id: &str,
) -> HashMap<String, Slot> {
    sessions
        .extract_if(.., |(known, _)| known == id)
        .next()
        .map(|(_, servers)| servers)
        .unwrap_or_default()
}

impl Connection {
    async fn close(mut self) {
        let _ = self.service.close_with_timeout(CLOSING).await;
        if let Some(process) = &mut self.process {
            process.terminate().await;
        }
    }
}

/// A server's entry, with the request whose environment fills it in.
struct Definition<'a> {
    server: &'a McpServer,
    request: &'a ToolRequest<'a>,
}

impl Definition<'_> {
    fn start(&self) -> io::Result<(Child, Receiver, Sender)> {
        let definition = &self.server.definition;
        let args = definition["args"].as_array().into_iter().flatten();
        let argv: Vec<_> =
            [&definition["command"]].into_iter().chain(args).map(|word| self.fill(word)).collect();
        let mut env = self.request.env.clone();
        self.pairs("env").for_each(|(name, value)| env.set(name, value));
        let ((its_stdin, stdin), (stdout, its_stdout)) = (io::pipe()?, io::pipe()?);
        let null = File::options().write(true).open("/dev/null")?;
        let files = [its_stdin.as_fd(), its_stdout.as_fd(), null.as_fd()];
        let process = Child::spawn(&argv, &env, self.request.project, &files)?;
        Ok((process, Receiver::from_owned_fd(stdout.into())?, Sender::from_owned_fd(stdin.into())?))
    }

    fn pairs(&self, key: &str) -> impl Iterator<Item = (&str, String)> {
        let pairs = self.server.definition[key].as_object().into_iter().flatten();
        pairs.map(|(name, value)| (name.as_str(), self.fill(value)))
    }

    /// Fills in `${VAR}`, `${VAR:-default}` and a plugin's `${user_config.KEY}`.
    fn fill(&self, value: &Value) -> String {
        let Some(template) = value.as_str() else { return value.to_string() };
        text::fill_placeholders(template, |placeholder| {
            let (name, default) = placeholder
                .split_once(":-")
                .map_or((placeholder, None), |(name, it)| (name, Some(it)));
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
