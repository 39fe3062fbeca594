//! Posting a notification to ntfy, Slack or Discord.
//!
//! Whoever has a webhook's address can post to it, so the address never goes into settings, which
//! get shared, listed and logged. They name a variable, or an address that `add` has saved.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_code::shell::is_name;
use hookwright_engine::{Context, limits, run};
use serde_json::json;

use crate::runtime;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const SAVED_PREFIX: &str = "saved:";

/// The value of `--url`.
#[derive(Clone, Debug)]
pub enum WebhookAddress {
    Url(String),
    Variable(String),
    /// A line of the file of saved addresses, from 1.
    Saved(usize),
}

impl WebhookAddress {
    /// Reads the value. Clap would repeat a wrong one in its error, so only `add` checks a URL.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.is_empty() {
            return Err("it is empty; to name a variable, keep it from the shell, as in '$NAME'");
        }
        if let Some(Ok(line @ 1..)) = text.strip_prefix(SAVED_PREFIX).map(str::parse) {
            return Ok(Self::Saved(line));
        }
        let name = text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        match name {
            Some(name) if is_name(name) => Ok(Self::Variable(name.into())),
            Some(_) => Err("expected '$NAME', with only letters, digits and _ in the name"),
            // In lower case it is more likely a topic's name than a variable's.
            None if is_name(text) && text == text.to_uppercase() => Ok(Self::Variable(text.into())),
            None => Ok(Self::Url(text.into())),
        }
    }

    /// The URL that it stands for.
    pub fn resolve(&self, context: &Context) -> Result<String> {
        let url = match self {
            Self::Url(url) => url.clone(),
            Self::Variable(name) => {
                context.var(name).with_context(|| format!("${name} is not set"))?.trim().to_owned()
            }
            Self::Saved(line) => (saved(context)?.into_iter().nth(line - 1)).context(
                "its address is not saved here; run `hookwright add notify --url` again",
            )?,
        };
        let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
        ensure!(
            rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace)),
            "the address is not a URL such as https://ntfy.sh/TOPIC"
        );
        Ok(url)
    }

    /// Saves a URL in a private file, and gives what stands for it from then on.
    pub fn save(url: &str, context: &Context) -> Result<Self> {
        files::create_private_dir(&context.data_dir)?;
        let _lock = files::lock(&saved_file(context).with_extension("lock"))?;
        let mut urls = saved(context)?;
        if let Some(index) = urls.iter().position(|known| known == url) {
            return Ok(Self::Saved(index + 1));
        }
        urls.push(url.into());
        files::replace(&saved_file(context), (urls.join("\n") + "\n").as_bytes())?;
        Ok(Self::Saved(urls.len()))
    }
}

impl fmt::Display for WebhookAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => f.write_str(url),
            Self::Variable(name) => write!(f, "${name}"),
            Self::Saved(line) => write!(f, "{SAVED_PREFIX}{line}"),
        }
    }
}

fn saved_file(context: &Context) -> PathBuf {
    context.data_dir.join("webhooks")
}

fn saved(context: &Context) -> Result<Vec<String>> {
    match files::read(&saved_file(context), limits::FILE_BYTES) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()),
        Err(error) if files::is_absent(&error) => Ok(Vec::new()),
        Err(error) => Err(error).context("cannot read the saved addresses"),
    }
}

enum NotificationService {
    Ntfy,
    Slack,
    Discord,
}

impl NotificationService {
    /// Told by the path as well as the host, so that a relay or a self-hosted server works too.
    fn at(url: &str) -> Self {
        let address = url.split(['?', '#']).next().unwrap_or(url);
        let parts = Vec::from_iter(address.split('/').skip(2).filter(|part| !part.is_empty()));
        // An ntfy topic is always the last part, so its name cannot mislead.
        let before_last = parts.split_last().map(|(_, before)| before).unwrap_or_default();
        let has = |names: &[&str]| before_last.iter().any(|part| names.contains(part));
        if has(&["webhooks"]) {
            // Discord takes Slack's form at this address.
            return if parts.ends_with(&["slack"]) { Self::Slack } else { Self::Discord };
        }
        // The last is Mattermost's, which takes Slack's form.
        if has(&["hooks.slack.com", "services", "hooks"]) { Self::Slack } else { Self::Ntfy }
    }
}

/// Posts a notification. The error never has the URL.
pub fn post(address: &WebhookAddress, title: &str, body: &str, context: &Context) -> Result<()> {
    let url = address.resolve(context)?;
    let json = vec![("content-type", "application/json")];
    let (headers, body) = match NotificationService::at(&url) {
        NotificationService::Ntfy => {
            (vec![("content-type", "text/plain; charset=utf-8"), ("title", title)], body.to_owned())
        }
        NotificationService::Slack => {
            // Unescaped, `<!channel>` in a message would call everyone.
            let text = format!("{title}: {body}");
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            (json, json!({"text": text, "mrkdwn": false}).to_string())
        }
        NotificationService::Discord => {
            let content = without_markdown(&format!("{title}: {body}"));
            (json, json!({"content": content, "allowed_mentions": {"parse": []}}).to_string())
        }
    };
    let request =
        async { tokio::time::timeout(TIME_LIMIT, run::post(&url, &headers, body, context)).await };
    let posted = runtime::block_on(request)?.ok().context("the server did not answer in time")?;
    Ok(posted?)
}

fn without_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if matches!(character, '\\' | '*' | '_' | '~' | '`' | '|' | '[' | '<') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
