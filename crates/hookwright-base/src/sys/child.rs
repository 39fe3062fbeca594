//! A process group that ends when its owner is dropped.

#![expect(unsafe_code, reason = "tokio asks for a promise that a descriptor stays open")]

use std::ffi::CStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::signal::unix::{SignalKind, signal};

use super::pipe::Handle;
use super::{poll, spawn};

/// How long a process has to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(200);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// With this exit code.
    Code(i32),
    /// By this signal.
    Signal(i32),
}

/// The leader of a session of its own.
#[derive(Debug)]
pub struct Child {
    pid: Pid,
    exited: Option<AsyncFd<OwnedFd>>,
    /// Whether another process started it, so that its status cannot be known.
    adopted: bool,
    /// Whether dropping this should end the group.
    owned: bool,
    exit: Option<Termination>,
}

impl Child {
    /// Starts `program` with `env`'s `NAME=value` entries, and `files` as its descriptors from 0 on.
    pub fn spawn<'a>(
        program: &Path,
        argv: &[String],
        env: impl Iterator<Item = &'a CStr>,
        cwd: &Path,
        files: &[Handle<'_>],
    ) -> io::Result<Self> {
        let pid = spawn::spawn(program, argv, env, cwd, files)?;
        Ok(Self::watch(pid, false))
    }

    /// Takes over a process that another has [released](Self::release).
    pub fn adopt(pid: i32) -> io::Result<Self> {
        // Signalling group 1 or below would reach processes that are not ours.
        if pid > 1
            && let Some(pid) = Pid::from_raw(pid)
        {
            return Ok(Self::watch(pid, true));
        }
        Err(io::ErrorKind::InvalidInput.into())
    }

    fn watch(pid: Pid, adopted: bool) -> Self {
        let exited = poll::exit_descriptor(pid.as_raw_nonzero().get().unsigned_abs()).and_then(
            |descriptor| {
                // SAFETY: an `OwnedFd` stays open, with one number, for as long as the `AsyncFd` owns it.
                unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }.ok()
            },
        );
        Self { pid, exited, adopted, owned: true, exit: None }
    }

    /// The leader's process id.
    pub fn id(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

    /// Whether [`wait`](Self::wait) has seen it exit.
    pub fn has_exited(&self) -> bool {
        self.exit.is_some()
    }

    /// Whether [`wait`](Self::wait) can tell when it exits.
    pub fn is_watchable(&self) -> bool {
        self.exited.is_some() || !self.adopted
    }

    /// Lets the group run on.
    pub fn release(&mut self) {
        self.owned = false;
    }

    /// Waits for the leader. What it leaves running is then no longer ours to end.
    pub async fn wait(&mut self) -> io::Result<Termination> {
        if let Some(exit) = self.exit {
            return Ok(exit);
        }
        let exit = match &self.exited {
            Some(exited) => {
                exited.readable().await?.retain_ready();
                let reaped =
                    if self.adopted { Ok(None) } else { reap(self.pid, WaitOptions::empty()) };
                reaped.map(|exit| exit.unwrap_or(Termination::Code(0)))
            }
            None if self.adopted => std::future::pending().await,
            None => wait_by_signal(self.pid).await,
        };
        self.release();
        exit.inspect(|&exit| self.exit = Some(exit))
    }

    /// Asks the whole group to end, then ends it.
    pub async fn terminate(&mut self) {
        signal_group(self.pid, Signal::TERM);
        let _ = tokio::time::timeout(GRACE, self.wait()).await;
        signal_group(self.pid, Signal::KILL);
    }
}

/// Collects a child's status, if it has one by the time that `options` allow.
fn reap(pid: Pid, options: WaitOptions) -> io::Result<Option<Termination>> {
    let reaped = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(pid), options))?;
    Ok(reaped.map(|(_, status)| match status.exit_status() {
        Some(code) => Termination::Code(code),
        None => Termination::Signal(status.terminating_signal().unwrap_or_default()),
    }))
}

/// Signals every process in the group that `leader` started. A group that is gone needs nothing.
fn signal_group(leader: Pid, signal: Signal) {
    let _ = rustix::process::kill_process_group(leader, signal);
}

async fn wait_by_signal(pid: Pid) -> io::Result<Termination> {
    let mut children = signal(SignalKind::child())?;
    loop {
        if let Some(exit) = reap(pid, WaitOptions::NOHANG)? {
            return Ok(exit);
        }
        children.recv().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.owned {
            return;
        }
        let pid = self.pid;
        signal_group(pid, Signal::KILL);
        if !self.adopted {
            // Dying can take long, and the runtime may be going away, so a thread collects it.
            let _ = std::thread::Builder::new()
                .stack_size(64 * 1024)
                .spawn(move || reap(pid, WaitOptions::empty()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_exit_is_seen_without_an_exit_descriptor() {
        let argv = ["/bin/sh", "-c", "sleep 0.05; exit 7"].map(String::from);
        let mut child =
            Child::spawn(Path::new("/bin/sh"), &argv, std::iter::empty(), Path::new("/"), &[])
                .unwrap();
        child.exited = None;
        assert_eq!(child.wait().await.unwrap(), Termination::Code(7));
    }
}
