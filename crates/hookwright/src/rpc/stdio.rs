//! Standard input and output as streams of lines.
//!
//! A pipe is polled directly. Anything else goes through tokio's blocking threads, at the cost of
//! two more wake-ups a message.

use std::io;
use std::os::fd::AsFd;

use bstr::ByteVec;
use hookwright_base::text;
use hookwright_engine::limits;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::sync::mpsc::UnboundedReceiver;

const BUFFER: usize = 64 * 1024;

fn stdin_pipe() -> io::Result<Receiver> {
    Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)
}

fn stdout_pipe() -> io::Result<Sender> {
    Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)
}

/// Leaves the pipes as other programs that share them expect.
pub fn restore_blocking() {
    let _ = stdin_pipe().and_then(Receiver::into_blocking_fd);
    let _ = stdout_pipe().and_then(Sender::into_blocking_fd);
}

pub enum Line {
    Text(String),
    /// Past the limit on input. The rest of it is skipped.
    TooLong,
}

pub struct Lines {
    reader: BufReader<Box<dyn AsyncRead + Unpin>>,
    partial: Vec<u8>,
    skipping: bool,
}

impl Lines {
    pub fn stdin() -> Self {
        let reader: Box<dyn AsyncRead + Unpin> = match stdin_pipe() {
            Ok(pipe) => Box::new(pipe),
            Err(_) => Box::new(tokio::io::stdin()),
        };
        Self {
            reader: BufReader::with_capacity(BUFFER, reader),
            partial: Vec::new(),
            skipping: false,
        }
    }

    /// The next line that is not blank, or `None` at the end. Cancelling loses nothing.
    pub async fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            let limit = if self.skipping { BUFFER } else { limits::INPUT_BYTES + 1 };
            let room = limit.saturating_sub(self.partial.len()).max(1);
            (&mut self.reader).take(room as u64).read_until(b'\n', &mut self.partial).await?;
            let bytes = std::mem::take(&mut self.partial);
            let is_cut = bytes.len() >= limit && !bytes.ends_with(b"\n");
            let was_skipping = std::mem::replace(&mut self.skipping, is_cut);
            if bytes.is_empty() {
                return Ok(None);
            } else if was_skipping {
                continue;
            } else if is_cut {
                return Ok(Some(Line::TooLong));
            }
            let line = bytes.into_string_lossy();
            if !text::trim(&line).is_empty() {
                return Ok(Some(Line::Text(line)));
            }
        }
    }
}

/// Writes each message as a line, until the channel closes.
pub async fn write_lines(mut messages: UnboundedReceiver<String>) -> io::Result<()> {
    let mut writer: Box<dyn AsyncWrite + Unpin> = match stdout_pipe() {
        Ok(pipe) => Box::new(pipe),
        Err(_) => Box::new(tokio::io::stdout()),
    };
    while let Some(mut message) = messages.recv().await {
        message.push('\n');
        writer.write_all(message.as_bytes()).await?;
        writer.flush().await?;
    }
    Ok(())
}
