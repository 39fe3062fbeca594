//! Waiting for one of several descriptors, without a runtime.

#![expect(unsafe_code, reason = "the standard library has no `poll`")]

use std::io;
use std::marker::PhantomData;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::time::Duration;

/// The descriptors to wait for.
#[derive(Default)]
pub(crate) struct Poll<'a> {
    entries: Vec<libc::pollfd>,
    borrowed: PhantomData<BorrowedFd<'a>>,
}

impl<'a> Poll<'a> {
    pub fn readable(&mut self, file: &'a impl AsFd) {
        self.add(file.as_fd(), libc::POLLIN);
    }

    pub fn writable(&mut self, file: &'a impl AsFd) {
        self.add(file.as_fd(), libc::POLLOUT);
    }

    fn add(&mut self, file: BorrowedFd<'a>, events: libc::c_short) {
        self.entries.push(libc::pollfd { fd: file.as_raw_fd(), events, revents: 0 });
    }

    /// Returns when a descriptor is ready, a signal arrives, or the time is up.
    pub fn wait(mut self, limit: Option<Duration>) -> io::Result<()> {
        let milliseconds = match limit {
            Some(limit) => limit.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX),
            None => -1,
        };
        let count = self.entries.len() as libc::nfds_t;
        // SAFETY: the pointer and the count describe one live array.
        if unsafe { libc::poll(self.entries.as_mut_ptr(), count, milliseconds) } >= 0 {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) }
    }
}

/// Makes reads and writes of a pipe fail with `WouldBlock` instead of waiting.
pub(crate) fn set_nonblocking(pipe: impl AsFd) -> io::Result<()> {
    Ok(rustix::fs::fcntl_setfl(pipe, rustix::fs::OFlags::NONBLOCK)?)
}

/// A descriptor that becomes readable when a process exits, where the system has such a thing.
#[cfg(target_os = "linux")]
pub(crate) fn exit_descriptor(pid: u32) -> Option<std::os::fd::OwnedFd> {
    use rustix::process::{Pid, PidfdFlags, pidfd_open};
    pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn exit_descriptor(_: u32) -> Option<std::os::fd::OwnedFd> {
    None
}
