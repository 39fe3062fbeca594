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

/// A response as one line of JSON.
pub struct Response(pub String);

impl Response {
    pub fn new(id: &Value, result: Result<impl Serialize, Error>) -> Self {
        #[derive(Serialize)]
        struct Envelope<'a, T> {
            jsonrpc: &'a str,
            id: &'a Value,
            #[serde(skip_serializing_if = "Option::is_none")]
            result: Option<&'a T>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a Error>,
        }
        let envelope = Envelope {
            jsonrpc: "2.0",
            id,
            result: result.as_ref().ok(),
            error: result.as_ref().err(),
        };
        serde_json::to_string(&envelope)
            .map_or_else(|error| Self::error(id, Error::new(-32603, error)), Self)
    }

    pub fn error(id: &Value, error: Error) -> Self {
        Self(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string())
    }
}

pub fn notification(method: &str, params: impl Serialize) -> String {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()
}

/// The messages of a batch, if the line is one.
pub fn batch(line: &str) -> Option<Vec<&RawValue>> {
    if !line.starts_with('[') {
        return None;
    }
    serde_json::from_str(line).ok().filter(|batch: &Vec<_>| !batch.is_empty())
}

/// A request, or the response that says why the text is none.
pub fn parse(text: &str) -> Result<Request, Response> {
    let invalid = match serde_json::from_str::<Request>(text) {
        _ if !text.starts_with('{') => "expected an object, or an array of some".into(),
        Ok(request) if request.jsonrpc == "2.0" => match &request.id {
            None | Some(Value::Null | Value::Number(_) | Value::String(_)) => return Ok(request),
            Some(_) => "`id` must be a string or a number".into(),
        },
        Ok(_) => "`jsonrpc` must be \"2.0\"".into(),
        Err(error) => error.to_string(),
    };
    Err(match serde_json::from_str::<Value>(text) {
        Ok(json) => {
            let id = json.get("id").filter(|id| id.is_string() || id.is_number());
            Response::error(id.unwrap_or(&Value::Null), Error::request(invalid))
        }
        Err(error) => {
            Response::error(&Value::Null, Error::new(-32700, format_args!("not JSON: {error}")))
        }
    })
}
