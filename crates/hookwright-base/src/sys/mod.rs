//! Every system call, and every fact that only Unix has. A port to another system replaces this
//! folder.

pub mod changes;
#[cfg(feature = "runtime")]
pub mod child;
pub mod file;
pub(crate) mod group;
pub mod limits;
pub mod overlay;
#[cfg(feature = "runtime")]
pub mod pipe;
pub(crate) mod poll;
pub mod signals;
#[cfg(feature = "runtime")]
mod spawn;
pub mod stdio;

/// The id of the process that started this one.
pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

/// The id of the user that this process acts as.
pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Replaces this process with another program. It returns only if that cannot be started.
pub fn exec(command: &mut std::process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}
