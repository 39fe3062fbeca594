//! The messages that the client has yet to read.

use std::io;
use std::sync::{Arc, Mutex};

use hookwright_base::sync::lock;
use serde::Serialize;
use serde_json::json;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;

/// With this many bytes unread, the server takes on no more work.
const FULL_BYTES: usize = 1 << 20;

/// A handle for sending messages. Sending never waits, so whoever makes work first asks for
/// [`room`](Self::room).
#[derive(Clone, Default)]
pub struct Outbox(Arc<SharedOutbox>);

#[derive(Default)]
struct SharedOutbox {
    state: Mutex<OutboxState>,
    filled: Notify,
    drained: Notify,
}

#[derive(Default)]
struct OutboxState {
    queued: String,
    /// The bytes that are queued or are being written.
    unread_bytes: usize,
    is_closed: bool,
}

impl Outbox {
    /// Sends a notification.
    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Waits until the client has caught up.
    pub async fn room(&self) {
        loop {
            let drained = self.0.drained.notified();
            if !self.is_full() {
                return;
            }
            drained.await;
        }
    }

    pub(super) fn send(&self, line: &str) {
        let mut state = lock(&self.0.state);
        state.queued.extend([line, "\n"]);
        state.unread_bytes += line.len() + 1;
        self.0.filled.notify_one();
    }

    pub(super) fn is_full(&self) -> bool {
        lock(&self.0.state).unread_bytes >= FULL_BYTES
    }

    /// Whether even the short answers to `cancel` and to bad lines have piled up unread.
    pub(super) fn is_overflowing(&self) -> bool {
        lock(&self.0.state).unread_bytes >= 16 * FULL_BYTES
    }

    /// Lets [`write_to`](Self::write_to) end once it has written everything.
    pub(super) fn close(&self) {
        lock(&self.0.state).is_closed = true;
        self.0.filled.notify_one();
    }

    pub(super) async fn write_to(&self, mut writer: impl AsyncWrite + Unpin) -> io::Result<()> {
        loop {
            let lines = std::mem::take(&mut lock(&self.0.state).queued);
            if !lines.is_empty() {
                writer.write_all(lines.as_bytes()).await?;
                writer.flush().await?;
                lock(&self.0.state).unread_bytes -= lines.len();
                self.0.drained.notify_waiters();
            } else if lock(&self.0.state).is_closed {
                return Ok(());
            } else {
                self.0.filled.notified().await;
            }
        }
    }
}
