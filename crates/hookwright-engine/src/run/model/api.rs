//! One call of the Anthropic Messages API, retried as its client libraries do.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Response, Url};
use serde_json::Value;

use crate::json;
use crate::run::web::{self, Web};
use crate::run::{Environment, Failure};

const DEFAULT_URL: &str = "https://api.anthropic.com";
const VERSION: &str = "2023-06-01";
const RETRIES: u32 = 2;
const FIRST_DELAY: Duration = Duration::from_millis(500);

/// The aliases that settings may use, with the variable that overrides each and its default.
const ALIASES: [(&str, &str, &str); 3] = [
    ("haiku", "ANTHROPIC_DEFAULT_HAIKU_MODEL", "claude-haiku-5-5"),
    ("sonnet", "ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-5-6"),
    ("opus", "ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-5-6"),
];

/// The id of the model that a handler names, or of the fast one.
pub(super) fn model_id<'a>(named: Option<&'a str>, env: &'a Environment) -> &'a str {
    let named = named.filter(|name| !name.is_empty()).unwrap_or("haiku");
    let alias = ALIASES.iter().find(|(alias, ..)| alias.eq_ignore_ascii_case(named));
    alias.map_or(named, |(_, variable, default)| setting(env, variable).unwrap_or(default))
}

fn setting<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).map(str::trim).filter(|value| !value.is_empty())
}

pub(super) struct Api {
    client: Client,
    url: Url,
    headers: HeaderMap,
}

impl Api {
    pub fn new(web: &Web, env: &Environment) -> Result<Self, Failure> {
        let token = setting(env, "ANTHROPIC_AUTH_TOKEN")
            .map(|token| ("authorization", format!("Bearer {token}")));
        let key = setting(env, "ANTHROPIC_API_KEY").map(|key| ("x-api-key", key.to_owned()));
        let no_key = || {
            Failure::Start(
                "there is no API key; set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN".into(),
            )
        };
        let credential = token.or(key).ok_or_else(no_key)?;
        let custom = setting(env, "ANTHROPIC_CUSTOM_HEADERS").into_iter().flat_map(str::lines);
        let custom = custom
            .filter_map(|line| line.split_once(':'))
            .map(|(name, value)| (name.trim(), value.trim().to_owned()));
        let fixed = [
            credential,
            ("anthropic-version", VERSION.into()),
            ("content-type", "application/json".into()),
        ];
        let base = setting(env, "ANTHROPIC_BASE_URL").unwrap_or(DEFAULT_URL);
        let (client, url) =
            web.client(&format!("{}/v1/messages", base.trim_end_matches('/')), env)?;
        Ok(Self { client, url, headers: web::headers(fixed.into_iter().chain(custom))? })
    }

    /// The content blocks of the model's answer. The handler's timeout bounds the waiting.
    pub async fn send(&self, request: &Value) -> Result<Vec<Value>, Failure> {
        let response = self.post(request.to_string()).await.map_err(web::unreachable)?;
        let status = response.status();
        let text = web::body(response).await?;
        let mut message = json::parse(&text).unwrap_or_default();
        match message.get_mut("content").map(Value::take) {
            Some(Value::Array(blocks)) if status.is_success() => Ok(blocks),
            _ if status.is_success() => {
                Err(Failure::remote("the API's answer is not a message", text))
            }
            _ => Err(Failure::remote(
                format!("the API answered {status}"),
                message["error"]["message"].as_str().unwrap_or(&text),
            )),
        }
    }

    async fn post(&self, body: String) -> reqwest::Result<Response> {
        let send = || {
            let request = self.client.post(self.url.clone());
            request.headers(self.headers.clone()).body(body.clone()).send()
        };
        for retry in 0..RETRIES {
            let told = match send().await {
                Ok(response) if !should_retry(&response) => return Ok(response),
                Ok(response) => retry_after(&response),
                Err(_) => None,
            };
            let jitter = 1.0 - fastrand::f64() / 4.0;
            let backoff = (FIRST_DELAY * 2_u32.pow(retry)).mul_f64(jitter);
            tokio::time::sleep(told.unwrap_or(backoff)).await;
        }
        send().await
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn should_retry(response: &Response) -> bool {
    let told = header(response, "x-should-retry").and_then(|told| told.parse().ok());
    !response.status().is_success()
        && told.unwrap_or(matches!(response.status().as_u16(), 408 | 409 | 429 | 500..))
}

fn retry_after(response: &Response) -> Option<Duration> {
    let number = |name| header(response, name)?.parse::<f64>().ok();
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or(number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}
