//! A process group that ends when this process does, even by SIGKILL.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// The group's leader is a shell that waits on a pipe which only this process holds. When the pipe
/// closes, the shell kills the group. Dropping this ends only the leader, and so spares the rest.
pub(crate) struct Group {
    leader: Child,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { leader })
    }

    /// Makes `command` start in this group.
    pub fn admit(&self, command: &mut Command) {
        command.process_group(Pid::from_child(&self.leader).as_raw_nonzero().get());
    }

    /// Ends every process in the group.
    pub fn kill(&self) {
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}
