//! The default MCP client: servers are started on first use and kept until their session ends.

mod connection;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::Peer;

use self::connection::{Connection, without_urls};
use super::web::Web;
use super::{BoxFuture, Failure, Mcp, ToolRequest};
use hookwright_base::sync::lock;

/// How many sessions keep their servers, for a host that never ends any.
const SESSIONS: usize = 64;

type Slot = Arc<tokio::sync::Mutex<Option<Connection>>>;
/// A session's servers, by name.
type Slots = HashMap<String, Slot>;

pub(super) struct Servers {
    web: Arc<Web>,
    /// Each session's id and its servers, the most recently used last.
    sessions: Mutex<Vec<(String, Slots)>>,
}

impl Mcp for Servers {
    fn call<'a>(&'a self, request: ToolRequest<'a>) -> BoxFuture<'a, Result<String, Failure>> {
        Box::pin(async move {
            let slot = self.slot(request.session_id, request.server);
            let peer = self.peer(&slot, &request).await?;
            let call = CallToolRequestParams::new(request.tool.to_owned())
                .with_arguments(request.arguments);
            let failed = |error| Failure::remote("the MCP call failed", without_urls(error));
            text_of(&peer.call_tool(call).await.map_err(failed)?)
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
        let connection = match slot.take().filter(|connection| connection.serves(server)) {
            Some(connection) => connection,
            None => Connection::open(server, request, &self.web).await?,
        };
        Ok(slot.insert(connection).peer())
    }

    fn slot(&self, session_id: &str, server: &str) -> Slot {
        let mut sessions = lock(&self.sessions);
        let mut servers = take_session(&mut sessions, session_id);
        let slot = servers.entry(server.into()).or_default().clone();
        sessions.push((session_id.into(), servers));
        // A server that is answering a call is spared, since ending it could lose a refusal.
        let is_idle = |servers: &Slots| servers.values().all(|slot| Arc::strong_count(slot) == 1);
        if sessions.len() > SESSIONS
            && let Some(oldest) = sessions.iter().position(|(_, servers)| is_idle(servers))
        {
            sessions.remove(oldest);
        }
        slot
    }
}

fn take_session(sessions: &mut Vec<(String, Slots)>, id: &str) -> Slots {
    let index = sessions.iter().position(|(known, _)| known == id);
    index.map(|index| sessions.remove(index).1).unwrap_or_default()
}

fn text_of(result: &CallToolResult) -> Result<String, Failure> {
    let texts: Vec<_> =
        result.content.iter().filter_map(|block| Some(&*block.as_text()?.text)).collect();
    let text = texts.join("\n");
    if result.is_error == Some(true) {
        Err(Failure::remote("the MCP tool answered with an error", text))
    } else if text.is_empty() && texts.len() < result.content.len() {
        Err(Failure::NotAReply)
    } else {
        Ok(text)
    }
}
