//! A scripted HTTP server on loopback.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// Counts the connections that the server has accepted.
    pub connection: usize,
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Response {
    pub status: u64,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Response {
    pub fn new(status: u64, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn with(mut self, header: &str, value: &str) -> Self {
        self.headers.push((header.into(), value.into()));
        self
    }

    /// An answer of the Messages API with one content block.
    pub fn message(block: Value) -> Self {
        Self::new(200, json!({"type": "message", "role": "assistant", "content": [block]}))
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `script` is given each request and how many came before it.
    pub fn start(script: impl Fn(&Request, usize) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(None, script)
    }

    /// The same over TLS, with the PEM of a new self-signed certificate for `name`.
    pub fn start_with_tls(name: &str, script: fn(&Request, usize) -> Response) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[allow(deprecated, reason = "it takes the one provider that the engine is built with")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
        (Self::listen(Some(Arc::new(config)), script), made.cert.pem())
    }

    fn listen(
        tls: Option<Arc<ServerConfig>>,
        script: impl Fn(&Request, usize) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let requests = server.requests.clone();
        let answer = Arc::new(move |request: Request| {
            let mut requests = requests.lock().unwrap();
            requests.push(request.clone());
            let earlier = requests.len() - 1;
            drop(requests);
            script(&request, earlier)
        });
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let answer = answer.clone();
                let session = tls.clone().map(|config| ServerConnection::new(config).unwrap());
                std::thread::spawn(move || match session {
                    Some(session) => {
                        converse(StreamOwned::new(session, stream), connection, &*answer)
                    }
                    None => converse(stream, connection, &*answer),
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn converse(
    stream: impl Read + Write,
    connection: usize,
    answer: &dyn Fn(Request) -> Response,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<_> = (&mut reader)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(());
        };
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> =
            headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        let Response { status, headers, body } =
            answer(Request { connection, path: path.into(), headers, body });
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let response = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        reader.get_mut().write_all(response.as_bytes())?;
    }
}
