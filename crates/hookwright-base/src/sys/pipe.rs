//! Pipes that a runtime waits for: those to a child process, and this process's own streams.

#![expect(unsafe_code, reason = "an inherited descriptor is known only by its number")]

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};

use rustix::fs::{FileType, OFlags};
use tokio::io::{AsyncRead, AsyncWrite};
pub use tokio::net::unix::pipe::{Receiver, Sender};

use super::poll::set_nonblocking;

/// An open file or pipe that can be handed to a child process.
pub type Handle<'a> = BorrowedFd<'a>;

/// The handle of an open file or pipe.
pub fn handle(file: &impl AsFd) -> Handle<'_> {
    file.as_fd()
}

/// A file that discards what is written to it.
pub fn null() -> io::Result<File> {
    File::options().write(true).open("/dev/null")
}

/// A pipe for a child's input: our end, which never blocks, and the child's.
///
/// Most input fits in the pipe at once, so our end is a [`sender`] only if that is asked for.
pub fn to_child() -> io::Result<(PipeWriter, PipeReader)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(&writer)?;
    Ok((writer, reader))
}

/// A pipe for a child's output: our end, and the child's.
pub fn from_child() -> io::Result<(Receiver, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(&reader)?;
    Ok((Receiver::from_owned_fd_unchecked(reader.into())?, writer))
}

/// Hands our end of a [`to_child`] pipe to the runtime.
pub fn sender(writer: PipeWriter) -> io::Result<Sender> {
    Sender::from_owned_fd_unchecked(writer.into())
}

/// Appends what is in a pipe now, without waiting for more.
pub fn read_ready(pipe: &Receiver, bytes: &mut Vec<u8>) {
    let unread = rustix::io::ioctl_fionread(pipe).unwrap_or(0) as usize;
    if unread > 0 {
        let kept = bytes.len();
        bytes.resize(kept + unread, 0);
        let count = rustix::io::read(pipe, &mut bytes[kept..]).unwrap_or(0);
        bytes.truncate(kept + count);
    }
}

/// Takes over a [`from_child`] pipe that the parent passed as descriptor `number`. Call it once.
pub fn inherited_receiver(number: u8) -> io::Result<Receiver> {
    Receiver::from_owned_fd_unchecked(inherited(number)?)
}

/// Takes over a [`to_child`] pipe that the parent passed as descriptor `number`. Call it once.
pub fn inherited_writer(number: u8) -> io::Result<PipeWriter> {
    Ok(inherited(number)?.into())
}

fn inherited(number: u8) -> io::Result<OwnedFd> {
    let number = number.into();
    // SAFETY: `fcntl` only inspects the number. Every descriptor that this process opens closes on
    // exec, and so does one that was taken here before, so one that does not has no other owner.
    unsafe {
        if number <= libc::STDERR_FILENO || libc::fcntl(number, libc::F_GETFD) != 0 {
            return Err(io::Error::other(format!("descriptor {number} was not inherited")));
        }
        libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC);
        Ok(OwnedFd::from_raw_fd(number))
    }
}

/// This process's stdin and stdout, for a runtime.
///
/// A pipe or a socket, which is what Node.js gives its children, is polled directly. Anything else
/// goes through tokio's blocking threads, at the cost of two more wake-ups a message.
pub struct Streams {
    /// Standard input.
    pub input: Box<dyn AsyncRead + Unpin>,
    /// Standard output.
    pub output: Box<dyn AsyncWrite + Unpin>,
    /// Keep this for as long as the streams are used.
    pub modes: SavedModes,
}

impl Streams {
    /// Takes both streams. This must be called inside a runtime.
    pub fn open() -> io::Result<Self> {
        let mut modes = SavedModes(Vec::new());
        let input: Box<dyn AsyncRead + Unpin> = match modes.make_nonblocking(io::stdin())? {
            Some(stdin) => Box::new(Receiver::from_owned_fd_unchecked(stdin)?),
            None => Box::new(tokio::io::stdin()),
        };
        let output: Box<dyn AsyncWrite + Unpin> = match modes.make_nonblocking(io::stdout())? {
            Some(stdout) => Box::new(Sender::from_owned_fd_unchecked(stdout)?),
            None => Box::new(tokio::io::stdout()),
        };
        Ok(Self { input, output, modes })
    }
}

/// Puts the streams' modes back when it is dropped, since other programs may share the streams.
pub struct SavedModes(Vec<(OwnedFd, OFlags)>);

impl SavedModes {
    /// A copy of the stream that never blocks, if it is a pipe or a socket.
    fn make_nonblocking(&mut self, stream: impl AsFd) -> io::Result<Option<OwnedFd>> {
        let kind = FileType::from_raw_mode(rustix::fs::fstat(&stream)?.st_mode);
        if !matches!(kind, FileType::Fifo | FileType::Socket) {
            return Ok(None);
        }
        let flags = rustix::fs::fcntl_getfl(&stream)?;
        self.0.push((stream.as_fd().try_clone_to_owned()?, flags));
        rustix::fs::fcntl_setfl(&stream, flags | OFlags::NONBLOCK)?;
        stream.as_fd().try_clone_to_owned().map(Some)
    }
}

impl Drop for SavedModes {
    fn drop(&mut self) {
        // In reverse, because both streams may be one socket, whose first mode is the original.
        for (stream, flags) in self.0.iter().rev() {
            let _ = rustix::fs::fcntl_setfl(stream, *flags);
        }
    }
}
