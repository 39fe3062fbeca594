//! Requests, responses and errors.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[derive(Debug, Deserialize)]
pub struct Request {
    jsonrpc: String,
    /// `None` makes it a notification, which gets no response. `null` is an id.
    #[serde(default, deserialize_with = "present")]
    pub id: Option<Value>,
    pub method: String,
    params: Option<Box<RawValue>>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Request {
    /// The parameters as they were written.
    pub fn take_params(&mut self) -> String {
        self.params.take().map(|raw| Box::<str>::from(raw).into()).unwrap_or_default()
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(self.params.as_ref().map_or("{}", |raw| raw.get()))
            .map_err(Error::params)
    }
}

#[derive(Debug, Serialize)]
pub struct Error {
    code: i32,
    message: String,
}

impl Error {
    fn new(code: i32, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn request(message: impl Display) -> Self {
        Self::new(-32600, message)
    }

    pub fn method(name: &str) -> Self {
        Self::new(-32601, format_args!("there is no method {name:?}"))
    }

    pub fn params(message: impl Display) -> Self {
        Self::new(-32602, message)
    }

    /// With the code that the Language Server Protocol uses.
    pub fn cancelled() -> Self {
        Self::new(-32800, "cancelled")
    }
}

/// The result of a request, as JSON text.
pub struct Answer(String);

impl Answer {
    pub fn new(result: impl Serialize) -> Result<Self, Error> {
        serde_json::to_string(&result).map(Self).map_err(|error| Error::new(-32603, error))
    }
}

/// A response as one line of JSON.
pub struct RpcResponse(pub String);

impl RpcResponse {
    pub fn new(id: &Value, result: Result<Answer, Error>) -> Self {
        match result {
            Ok(Answer(json)) => Self(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{json}}}"#)),
            Err(error) => Self::error(id, error),
        }
    }

    pub fn error(id: &Value, error: Error) -> Self {
        Self(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string())
    }
}

/// The messages of a batch, if the line is one.
pub fn batch(line: &str) -> Option<Vec<&RawValue>> {
    if !line.starts_with('[') {
        return None;
    }
    serde_json::from_str(line).ok().filter(|batch: &Vec<_>| !batch.is_empty())
}

/// A request, or the response that says why the text is none.
pub fn parse(text: &str) -> Result<Request, RpcResponse> {
    let problem = match read_request(text) {
        Ok(request) => return Ok(request),
        Err(problem) => problem,
    };
    // Reading it again tells bad JSON from a bad request, and finds the id to answer to.
    Err(match serde_json::from_str::<Value>(text) {
        Ok(json) => {
            let id = json.get("id").filter(|id| id.is_string() || id.is_number());
            RpcResponse::error(id.unwrap_or(&Value::Null), problem)
        }
        Err(error) => {
            RpcResponse::error(&Value::Null, Error::new(-32700, format_args!("not JSON: {error}")))
        }
    })
}

fn read_request(text: &str) -> Result<Request, Error> {
    // Serde would also take an array of the fields' values.
    if !text.starts_with('{') {
        return Err(Error::request("expected an object, or an array of some"));
    }
    let request: Request = serde_json::from_str(text).map_err(Error::request)?;
    if request.jsonrpc != "2.0" {
        return Err(Error::request("`jsonrpc` must be \"2.0\""));
    }
    match request.id {
        None | Some(Value::Null | Value::Number(_) | Value::String(_)) => Ok(request),
        Some(_) => Err(Error::request("`id` must be a string or a number")),
    }
}
