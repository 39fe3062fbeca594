//! One call of the Anthropic Messages API, retried as its client libraries do.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;

use super::key_helper::KeyCache;
use crate::run::web::{self, Web};
use crate::run::{Environment, Failure, Question};
use hookwright_base::json;

const DEFAULT_URL: &str = "https://api.anthropic.com";
const VERSION: &str = "2023-06-01";
const RETRIES: u32 = 2;
const FIRST_DELAY: Duration = Duration::from_millis(500);

/// A short name for a model, which settings may use.
struct Alias {
    name: &'static str,
    /// The variable that says which model it stands for.
    variable: &'static str,
    default: &'static str,
}

const HAIKU: Alias =
    Alias { name: "haiku", variable: "ANTHROPIC_DEFAULT_HAIKU_MODEL", default: "claude-haiku-5-5" };
const ALIASES: [Alias; 3] = [
    HAIKU,
    Alias {
        name: "sonnet",
        variable: "ANTHROPIC_DEFAULT_SONNET_MODEL",
        default: "claude-sonnet-5-6",
    },
    Alias { name: "opus", variable: "ANTHROPIC_DEFAULT_OPUS_MODEL", default: "claude-opus-5-6" },
];

/// The id to request: that of the model which the handler names, or else of the fast one.
pub(super) fn model_id<'a>(question: &Question<'a>) -> &'a str {
    let named = question.model.filter(|name| !name.is_empty());
    let name = named.or(setting(question.env, "ANTHROPIC_SMALL_FAST_MODEL")).unwrap_or(HAIKU.name);
    let id = match ALIASES.iter().find(|alias| alias.name.eq_ignore_ascii_case(name)) {
        Some(alias) => setting(question.env, alias.variable).unwrap_or(alias.default),
        None => name,
    };
    question.model_overrides.get(id).copied().unwrap_or(id)
}

fn setting<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).map(str::trim).filter(|value| !value.is_empty())
}

/// The model's answer to one request.
pub(super) struct Message {
    pub blocks: Vec<Value>,
    pub stop_reason: String,
}

/// Where the credential comes from, in Claude Code's order of precedence.
#[derive(Clone, Copy)]
enum Credential<'a> {
    Token(&'a str),
    Key(&'a str),
    /// The command of `apiKeyHelper`.
    Helper(&'a str),
}

pub(super) struct Api<'a> {
    client: Client,
    url: Url,
    credential: Credential<'a>,
    keys: &'a KeyCache,
    question: &'a Question<'a>,
}

impl<'a> Api<'a> {
    pub fn new(web: &Web, keys: &'a KeyCache, question: &'a Question<'a>) -> Result<Self, Failure> {
        let env = question.env;
        let token = setting(env, "ANTHROPIC_AUTH_TOKEN").map(Credential::Token);
        let key = setting(env, "ANTHROPIC_API_KEY").map(Credential::Key);
        let Some(credential) = token.or(key).or(question.key_helper.map(Credential::Helper)) else {
            return Err(Failure::Start(
                "there is no API key; set ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN or \
                 `apiKeyHelper`, which in a project's settings needs `hookwright trust`"
                    .into(),
            ));
        };
        let base = setting(env, "ANTHROPIC_BASE_URL").unwrap_or(DEFAULT_URL);
        let (client, url) =
            web.client(&format!("{}/v1/messages", base.trim_end_matches('/')), env)?;
        Ok(Self { client, url, credential, keys, question })
    }

    /// Sends one request. The handler's timeout bounds the waiting.
    pub async fn send(&self, request: &Value) -> Result<Message, Failure> {
        let response = self.post_with_credential(&request.to_string()).await?;
        let status = response.status();
        let text = web::body(response).await?;
        let mut message = json::parse(&text).unwrap_or_default();
        if !status.is_success() {
            let detail = message["error"]["message"].as_str().unwrap_or(&text);
            return Err(Failure::remote(format!("the API answered {status}"), detail));
        }
        let Some(Value::Array(blocks)) = message.get_mut("content").map(Value::take) else {
            return Err(Failure::remote("the API's answer is not a message", text));
        };
        Ok(Message {
            blocks,
            stop_reason: message["stop_reason"].as_str().unwrap_or_default().into(),
        })
    }

    async fn post_with_credential(&self, body: &str) -> Result<Response, Failure> {
        let command = match self.credential {
            Credential::Token(token) => return self.post(body, Some(token), None).await,
            Credential::Key(key) => return self.post(body, None, Some(key)).await,
            Credential::Helper(command) => command,
        };
        // A helper's key goes in both headers, since a gateway may read either.
        let key = self.keys.get(command, self.question, None).await?;
        let response = self.post(body, Some(&key), Some(&key)).await?;
        if response.status() != StatusCode::UNAUTHORIZED {
            return Ok(response);
        }
        // The key may have been rotated before its time.
        let fresh = self.keys.get(command, self.question, Some(&key)).await?;
        self.post(body, Some(&fresh), Some(&fresh)).await
    }

    fn headers(&self, token: Option<&str>, key: Option<&str>) -> Result<HeaderMap, Failure> {
        let mut headers = vec![
            ("anthropic-version", VERSION.into()),
            ("content-type", "application/json".into()),
        ];
        headers.extend(token.map(|token| ("authorization", format!("Bearer {token}"))));
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        let custom = setting(self.question.env, "ANTHROPIC_CUSTOM_HEADERS").unwrap_or_default();
        for (name, value) in custom.lines().filter_map(|line| line.split_once(':')) {
            headers.push((name.trim(), value.trim().to_owned()));
        }
        web::headers(headers)
    }

    async fn post(
        &self,
        body: &str,
        token: Option<&str>,
        key: Option<&str>,
    ) -> Result<Response, Failure> {
        let headers = self.headers(token, key)?;
        let send = || {
            let request = self.client.post(self.url.clone());
            request.headers(headers.clone()).body(body.to_owned()).send()
        };
        for retry in 0..RETRIES {
            let told = match send().await {
                Ok(response) if !should_retry(&response) => return Ok(response),
                Ok(response) => retry_after(&response),
                Err(_) => None,
            };
            // Chance keeps the hooks of one event from all trying again at once.
            let jitter = 1.0 - fastrand::f64() / 4.0;
            let backoff = (FIRST_DELAY * 2_u32.pow(retry)).mul_f64(jitter);
            tokio::time::sleep(told.unwrap_or(backoff)).await;
        }
        send().await.map_err(web::unreachable)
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
