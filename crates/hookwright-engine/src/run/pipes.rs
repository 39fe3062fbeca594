//! The engine's ends of a hook's standard streams.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::sync::Arc;

use bstr::ByteSlice;
use hookwright_base::sys::pipe::{self, Handle, Receiver, Sender, handle};
use hookwright_base::text;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::budget::{self, Share};
use crate::limits;

/// A pipe's usual capacity.
const CHUNK: usize = 64 * 1024;

/// Writes bytes to a process, and closes the pipe after the last.
pub(super) struct Feed {
    pipe: Option<Sender>,
    bytes: Arc<[u8]>,
    written: usize,
}

impl Feed {
    /// The feed and the process's end. What fits in the pipe is written at once, which is usually all.
    pub fn new(bytes: Arc<[u8]>) -> io::Result<(Self, PipeReader)> {
        let (writer, reader) = pipe::to_child()?;
        Ok((Self::resume(writer, bytes)?, reader))
    }

    pub fn resume(mut pipe: PipeWriter, bytes: Arc<[u8]>) -> io::Result<Self> {
        let written = pipe.write(&bytes).unwrap_or(0);
        let pipe = (written < bytes.len()).then(|| pipe::sender(pipe));
        Ok(Self { pipe: pipe.transpose()?, bytes, written })
    }

    pub fn closed() -> Self {
        Self { pipe: None, bytes: Arc::default(), written: 0 }
    }

    pub fn pipe(&self) -> Option<Handle<'_>> {
        self.pipe.as_ref().map(handle)
    }

    pub fn unwritten(&self) -> &[u8] {
        &self.bytes[self.written..]
    }

    /// Writes the rest. A process that closes its input just does not want it.
    pub async fn finish(&mut self) {
        while let Some(pipe) = &mut self.pipe {
            match pipe.write(&self.bytes[self.written..]).await {
                Ok(count) if count > 0 && self.written + count < self.bytes.len() => {
                    self.written += count
                }
                _ => self.pipe = None,
            }
        }
    }
}

/// Which of a process's streams is read. Only stdout can hold a reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

/// Reads one of a process's streams, keeping what the limit and the shared budget allow.
pub(super) struct Capture {
    stream: Stream,
    pipe: Receiver,
    open: bool,
    share: Share,
    pub bytes: Vec<u8>,
    /// Whether the rest of the stream is being dropped.
    pub cut: bool,
}

impl Capture {
    /// The capture and the process's end.
    pub fn new(stream: Stream) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = pipe::from_child()?;
        Ok((Self::resume(stream, reader, Vec::new()), writer))
    }

    pub fn resume(stream: Stream, pipe: Receiver, bytes: Vec<u8>) -> Self {
        Self { stream, pipe, open: true, share: Share::default(), bytes, cut: false }
    }

    pub fn pipe(&self) -> Handle<'_> {
        handle(&self.pipe)
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Waits for more output or its end. Cancelling loses nothing.
    pub async fn read_some(&mut self) {
        if self.bytes.len() >= budget::FREE_BYTES {
            // A hook that floods must not starve the others, nor the timers.
            tokio::task::yield_now().await;
            // A reply may be a refusal, so it waits for memory where other output would be cut.
            if self.may_be_reply() {
                self.share.hold_reply(self.bytes.len()).await;
            }
        }
        let before = self.bytes.len();
        self.bytes.reserve(before.clamp(256, CHUNK));
        self.open = self.pipe.read_buf(&mut self.bytes).await.is_ok_and(|count| count > 0);
        self.drop_excess(before);
    }

    /// Takes what is in the pipe now, without waiting for a child that may hold it for ever.
    pub fn drain(&mut self) {
        if self.open {
            let before = self.bytes.len();
            pipe::read_ready(&self.pipe, &mut self.bytes);
            self.drop_excess(before);
        }
    }

    /// Enforces the limits after a read. The capture held `before` bytes until then.
    fn drop_excess(&mut self, before: usize) {
        if self.cut {
            self.bytes.truncate(before);
            return;
        }
        let length = self.bytes.len();
        if length <= budget::FREE_BYTES {
            return;
        }
        if length <= limits::OUTPUT_BYTES
            && (self.may_be_reply() || self.share.try_hold_text(length))
        {
            return;
        }
        self.cut = true;
        if self.stream == Stream::Stdout {
            // Cut stdout fails the hook and only its start is shown, so others get the memory.
            self.bytes.truncate(budget::FREE_BYTES);
            self.share = Share::default();
        } else {
            self.bytes.truncate(limits::OUTPUT_BYTES);
        }
        self.bytes.shrink_to(self.bytes.len() + CHUNK);
    }

    /// Whether this is stdout, and nothing at its start rules out a JSON object.
    fn may_be_reply(&self) -> bool {
        const START_BYTES: usize = 64;
        if self.stream == Stream::Stderr || self.cut {
            return false;
        }
        let start = self.bytes[..self.bytes.len().min(START_BYTES)].to_str_lossy();
        text::trim(&start).chars().next().is_none_or(|first| first == '{')
    }

    pub fn text(&self) -> String {
        self.bytes.to_str_lossy().into_owned()
    }
}
