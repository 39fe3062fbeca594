//! Gets the API key from the command in the `apiKeyHelper` setting.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::run::process::{Process, ProcessLaunch};
use crate::run::{Exit, Failure, Finished, Question};

/// How long a key is used, unless `CLAUDE_CODE_API_KEY_HELPER_TTL_MS` says otherwise.
const LIFETIME: Duration = Duration::from_secs(5 * 60);
/// The handler's own timeout usually ends the wait first.
const TIMEOUT: Duration = Duration::from_secs(600);
/// The longest key that Claude Code accepts.
const KEY_BYTES: usize = 16_384;

/// The last key that a helper gave. It is never written to disk.
#[derive(Default)]
pub(super) struct KeyCache(Mutex<Option<Cached>>);

struct Cached {
    command: String,
    key: String,
    fetched: Instant,
}

impl KeyCache {
    /// The key that `command` prints. It is run again for a key that is old, or was `rejected`.
    pub async fn get(
        &self,
        command: &str,
        question: &Question<'_>,
        rejected: Option<&str>,
    ) -> Result<String, Failure> {
        let configured = question.env.get("CLAUDE_CODE_API_KEY_HELPER_TTL_MS");
        let lifetime = configured
            .and_then(|ms| ms.trim().parse().ok())
            .map_or(LIFETIME, Duration::from_millis);
        // The lock is held while the helper runs, so that the hooks of one event share that run.
        let mut cached = self.0.lock().await;
        if let Some(known) = &*cached
            && known.command == command
            && known.fetched.elapsed() < lifetime
            && rejected != Some(&known.key)
        {
            return Ok(known.key.clone());
        }
        let key = fetch(command, question).await?;
        *cached =
            Some(Cached { command: command.into(), key: key.clone(), fetched: Instant::now() });
        Ok(key)
    }
}

/// No failure quotes the helper's stdout, which may hold the key.
async fn fetch(command: &str, question: &Question<'_>) -> Result<String, Failure> {
    let env = question.env.without_owner();
    let mut process =
        Process::start(&ProcessLaunch::shell(command), &env, question.project, Arc::default())?;
    let output = match process.finish(Instant::now(), TIMEOUT).await {
        Finished::Exited(output) => output,
        Finished::Failed(failure) => return Err(Failure::remote("apiKeyHelper failed", failure)),
        _ => return Err(Failure::remote("apiKeyHelper failed", "")),
    };
    if output.exit != Exit::Code(0) {
        return Err(Failure::remote(
            format!("apiKeyHelper ended with {}", output.exit),
            output.stderr,
        ));
    }
    let key = hookwright_base::text::trim(&output.stdout);
    if key.is_empty() {
        return Err(Failure::remote("apiKeyHelper printed no key", output.stderr));
    }
    if key.len() > KEY_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Failure::remote("apiKeyHelper must print the key and nothing else", ""));
    }
    Ok(key.into())
}
