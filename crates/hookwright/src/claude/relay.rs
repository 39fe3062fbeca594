//! The loopback HTTP endpoint through which the client sends events to the server.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use hookwright_engine::{Event, Input, limits};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

const TOKEN_HEADER: &str = "x-hookwright-token";
/// Each hook has its own timeout in the server, so the client's must never be the first to pass.
const TIMEOUT_SECONDS: u32 = 24 * 60 * 60;
/// How long to wait after a failure to accept, such as for lack of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Where the relay is, and the secret that keeps other users and web pages from running hooks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    port: u16,
    token: String,
}

impl Address {
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/hookwright", self.port)
    }

    /// The handler that sends `event` here.
    pub fn handler(&self, event: &str, status_message: Option<&str>) -> Value {
        let mut handler = json!({
            "type": "http",
            "url": self.url(),
            "headers": {TOKEN_HEADER: self.token},
            "timeout": TIMEOUT_SECONDS,
        });
        // If the server dies under one of these, what its hooks might have refused must not happen.
        let refusable = [Event::PreToolUse, Event::UserPromptSubmit, Event::UserPromptExpansion];
        if refusable.iter().any(|known| known.name() == event) {
            handler["onFailure"] = "block".into();
        }
        if let Some(message) = status_message {
            handler["statusMessage"] = message.into();
        }
        handler
    }
}

pub struct Relay {
    listener: TcpListener,
    pub address: Address,
}

impl Relay {
    /// Listens where an earlier server did, if that is free, so that the client need not be told.
    pub async fn open(earlier: Option<&Address>) -> io::Result<Self> {
        if let Some(address) = earlier
            && let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, address.port)).await
        {
            return Ok(Self { listener, address: address.clone() });
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        Ok(Self { listener, address: Address { port, token: uuid::Uuid::new_v4().to_string() } })
    }

    /// Answers events for ever. If the client hangs up on one, its future is dropped.
    pub async fn serve(&self, answer: impl AsyncFn(Input) -> Option<Value>) {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((stream, _)) => connections.push(self.converse(stream, &answer)),
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                },
                Some(()) = connections.next() => {}
            }
        }
    }

    async fn converse(&self, stream: TcpStream, answer: &impl AsyncFn(Input) -> Option<Value>) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| async move {
            let (status, body) = match self.read_event(request).await {
                Ok(input) => {
                    let reply = answer(input).await;
                    (StatusCode::OK, reply.map(|json| json.to_string()).unwrap_or_default())
                }
                Err(status) => (status, String::new()),
            };
            let mut response = Response::new(body);
            *response.status_mut() = status;
            Ok::<_, Infallible>(response)
        });
        let mut builder = http1::Builder::new();
        let connection =
            builder.auto_date_header(false).serve_connection(TokioIo::new(stream), service);
        if let Err(error) = connection.await {
            tracing::debug!(%error, "the client hung up");
        }
    }

    async fn read_event(&self, request: Request<Incoming>) -> Result<Input, StatusCode> {
        if request.headers().get(TOKEN_HEADER).is_none_or(|token| *token != *self.address.token) {
            return Err(StatusCode::FORBIDDEN);
        }
        let body = Limited::new(request.into_body(), limits::INPUT_BYTES).collect().await;
        let bytes = body.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?.to_bytes();
        Input::parse(String::from_utf8_lossy(&bytes)).map_err(|_| StatusCode::BAD_REQUEST)
    }
}
