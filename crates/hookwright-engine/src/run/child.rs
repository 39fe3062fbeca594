//! A process group that ends when its owner is dropped.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::unix::AsyncFd;
use tokio::signal::unix::{SignalKind, signal};

use super::sys::{self, Pid, Signal};
use super::{Environment, Exit};

/// How long a process has to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(200);
/// Where `execvp` looks when there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The file that a program's name stands for, as a shell with this `PATH` would find it.
pub fn find_program(name: &str, path: Option<&std::ffi::OsStr>, cwd: &Path) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(cwd.join(name));
    }
    let directories = std::env::split_paths(path.unwrap_or(DEFAULT_PATH.as_ref()));
    directories
        .map(|directory| cwd.join(directory).join(name))
        .find(|path| sys::is_executable(path))
}

/// The leader of a session of its own.
#[derive(Debug)]
pub(crate) struct Child {
    pid: Pid,
    exited: Option<AsyncFd<OwnedFd>>,
    /// Whether another process started it, so that its status cannot be known.
    adopted: bool,
    /// Whether dropping this should end the group.
    owned: bool,
    exit: Option<Exit>,
}

impl Child {
    pub fn spawn(
        argv: &[String],
        env: &Environment,
        cwd: &Path,
        files: &[BorrowedFd<'_>],
    ) -> io::Result<Self> {
        let program = argv.first().and_then(|name| find_program(name, env.get_os("PATH"), cwd));
        let program =
            program.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "not found on PATH"))?;
        let pid = sys::spawn(&program, argv, env.entries(), cwd, files)?;
        Ok(Self::watch(pid, false))
    }

    /// Takes over a process that another has [released](Self::release).
    pub fn adopt(pid: i32) -> io::Result<Self> {
        let pid = (pid > 1).then(|| Pid::from_raw(pid)).flatten();
        pid.map(|pid| Self::watch(pid, true)).ok_or_else(|| io::ErrorKind::InvalidInput.into())
    }

    fn watch(pid: Pid, adopted: bool) -> Self {
        Self { pid, exited: sys::exit_descriptor(pid), adopted, owned: true, exit: None }
    }

    pub fn id(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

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
    pub async fn wait(&mut self) -> io::Result<Exit> {
        if let Some(exit) = self.exit {
            return Ok(exit);
        }
        let exit = match &self.exited {
            Some(exited) => {
                exited.readable().await?.retain_ready();
                let reaped = if self.adopted { Ok(None) } else { sys::reap(self.pid, true) };
                reaped.map(|exit| exit.unwrap_or(Exit::Code(0)))
            }
            None if self.adopted => std::future::pending().await,
            None => wait_by_signal(self.pid).await,
        };
        self.release();
        exit.inspect(|&exit| self.exit = Some(exit))
    }

    /// Asks the whole group to end, then ends it.
    pub async fn terminate(&mut self) {
        sys::signal_group(self.pid, Signal::TERM);
        let _ = tokio::time::timeout(GRACE, self.wait()).await;
        sys::signal_group(self.pid, Signal::KILL);
    }
}

async fn wait_by_signal(pid: Pid) -> io::Result<Exit> {
    let mut children = signal(SignalKind::child())?;
    loop {
        if let Some(exit) = sys::reap(pid, false)? {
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
        sys::signal_group(pid, Signal::KILL);
        if !self.adopted {
            // Dying can take long, and the runtime may be going away, so a thread collects it.
            let _ = std::thread::Builder::new()
                .stack_size(64 * 1024)
                .spawn(move || sys::reap(pid, true));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_exit_is_seen_without_an_exit_descriptor() {
        let argv = ["/bin/sh", "-c", "sleep 0.05; exit 7"].map(String::from);
        let mut child = Child::spawn(&argv, &Environment::default(), Path::new("/"), &[]).unwrap();
        child.exited = None;
        assert_eq!(child.wait().await.unwrap(), Exit::Code(7));
    }
}
