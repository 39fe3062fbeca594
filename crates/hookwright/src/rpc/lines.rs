//! A stream as lines of bounded length.

use std::io;

use bstr::ByteVec;
use hookwright_base::text;
use hookwright_engine::limits;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

const BUFFER_BYTES: usize = 64 * 1024;

pub enum RpcLine {
    Text(String),
    /// Past the limit on input. The rest of it is skipped.
    TooLong,
}

pub struct RpcLines<R> {
    reader: BufReader<R>,
    /// The start of a line whose read was cancelled.
    partial: Vec<u8>,
    /// Whether the reader is in the middle of a line that is too long.
    is_skipping: bool,
}

impl<R: AsyncRead + Unpin> RpcLines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, reader),
            partial: Vec::new(),
            is_skipping: false,
        }
    }

    /// The next line that is not blank, or `None` at the end. Cancelling loses nothing.
    pub async fn next(&mut self) -> io::Result<Option<RpcLine>> {
        loop {
            let limit = if self.is_skipping { BUFFER_BYTES } else { limits::INPUT_BYTES + 1 };
            let room = limit.saturating_sub(self.partial.len()).max(1);
            (&mut self.reader).take(room as u64).read_until(b'\n', &mut self.partial).await?;
            let bytes = std::mem::take(&mut self.partial);
            if bytes.is_empty() {
                return Ok(None);
            }
            let is_cut = bytes.len() >= limit && !bytes.ends_with(b"\n");
            let was_skipping = std::mem::replace(&mut self.is_skipping, is_cut);
            if was_skipping {
                continue;
            }
            if is_cut {
                return Ok(Some(RpcLine::TooLong));
            }
            let line = bytes.into_string_lossy();
            if !text::trim(&line).is_empty() {
                return Ok(Some(RpcLine::Text(line)));
            }
        }
    }
}
