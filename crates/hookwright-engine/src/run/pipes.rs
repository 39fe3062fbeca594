//! The engine's ends of a hook's standard streams.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use bstr::ByteSlice;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe::{Receiver, Sender};

use super::sys;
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
        let (reader, writer) = io::pipe()?;
        sys::set_nonblocking(&writer)?;
        Ok((Self::resume(writer, bytes)?, reader))
    }

    pub fn resume(mut pipe: PipeWriter, bytes: Arc<[u8]>) -> io::Result<Self> {
        let written = pipe.write(&bytes).unwrap_or(0);
        let pipe = (written < bytes.len()).then(|| Sender::from_owned_fd_unchecked(pipe.into()));
        Ok(Self { pipe: pipe.transpose()?, bytes, written })
    }

    pub fn closed() -> Self {
        Self { pipe: None, bytes: Arc::default(), written: 0 }
    }

    pub fn pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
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

/// Reads one of a process's streams, keeping up to the limit.
pub(super) struct Capture {
    pipe: Receiver,
    open: bool,
    pub bytes: Vec<u8>,
    pub cut: bool,
}

impl Capture {
    /// The capture and the process's end.
    pub fn new() -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        sys::set_nonblocking(&reader)?;
        Ok((Self::resume(reader.into(), Vec::new())?, writer))
    }

    pub fn resume(pipe: OwnedFd, bytes: Vec<u8>) -> io::Result<Self> {
        Ok(Self { pipe: Receiver::from_owned_fd_unchecked(pipe)?, open: true, bytes, cut: false })
    }

    pub fn pipe(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Waits for more output or its end. Cancelling loses nothing.
    pub async fn read_some(&mut self) {
        if self.bytes.len() >= CHUNK {
            // A hook that floods must not starve the others, nor the timers.
            tokio::task::yield_now().await;
        }
        self.bytes.reserve(self.bytes.len().clamp(256, CHUNK));
        self.open = self.pipe.read_buf(&mut self.bytes).await.is_ok_and(|count| count > 0);
        self.enforce_limit();
    }

    /// Takes what is in the pipe now, without waiting for a child that may hold it for ever.
    pub fn drain(&mut self) {
        let unread = if self.open { sys::unread_bytes(self.pipe.as_fd()) } else { 0 };
        if unread > 0 {
            let kept = self.bytes.len();
            self.bytes.resize(kept + unread, 0);
            let count = rustix::io::read(&self.pipe, &mut self.bytes[kept..]).unwrap_or(0);
            self.bytes.truncate(kept + count);
            self.enforce_limit();
        }
    }

    fn enforce_limit(&mut self) {
        self.cut |= self.bytes.len() > limits::OUTPUT_BYTES;
        self.bytes.truncate(limits::OUTPUT_BYTES);
    }

    pub fn text(&self) -> String {
        self.bytes.to_str_lossy().into_owned()
    }
}
