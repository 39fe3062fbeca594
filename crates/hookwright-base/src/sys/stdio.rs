//! The standard streams, however the parent has set them up.
//!
//! A parent such as Node.js may hand over a pipe in non-blocking mode. The mode is shared with the
//! parent, so it is left alone, and these types wait until the pipe is ready.

use std::io::{self, ErrorKind, Read, Write};

use super::poll::Poll;

/// Standard input. It is buffered, and shares its buffer with [`io::stdin`].
pub struct Stdin;

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut stdin = io::stdin();
        loop {
            match stdin.read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    let mut poll = Poll::default();
                    poll.readable(&stdin);
                    poll.wait(None)?;
                }
                result => return result,
            }
        }
    }
}

/// Standard output, with no buffer. Unlike [`io::stdout`], it fails if the descriptor is not open.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stdout = io::stdout();
        loop {
            match rustix::io::write(&stdout, bytes) {
                Err(rustix::io::Errno::AGAIN) => {
                    let mut poll = Poll::default();
                    poll.writable(&stdout);
                    poll.wait(None)?;
                }
                result => return Ok(result?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a write failed only because nobody reads: the reader has gone, or there never was one.
pub fn is_unheard(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EPIPE | libc::EBADF))
}
