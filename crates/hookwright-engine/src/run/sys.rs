//! The system calls that start, watch and end processes. A port replaces this file.

#![expect(unsafe_code, reason = "the standard library cannot start a session without forking")]

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub(super) use rustix::process::{Pid, Signal};
use rustix::process::{Resource, WaitOptions};
use tokio::io::unix::AsyncFd;

use super::Exit;

#[cfg(target_os = "linux")]
const NEW_SESSION: c_int = libc::POSIX_SPAWN_SETSID as c_int;
/// `POSIX_SPAWN_SETSID`, and `POSIX_SPAWN_CLOEXEC_DEFAULT` since pipes cannot be made close-on-exec atomically.
#[cfg(target_os = "macos")]
const NEW_SESSION: c_int = 0x0400 | 0x4000;

unsafe extern "C" {
    // In glibc 2.29, musl 1.1.24 and macOS 10.15.
    fn posix_spawn_file_actions_addchdir_np(
        actions: *mut libc::posix_spawn_file_actions_t,
        path: *const c_char,
    ) -> c_int;
}

/// Starts `program` as the leader of a new session, with `files` as its descriptors 0, 1, 2 and on.
///
/// `posix_spawn` does not copy the parent's page tables, so its cost does not grow with the parent.
pub(super) fn spawn<'a>(
    program: &Path,
    argv: &[String],
    env: impl Iterator<Item = &'a CStr>,
    cwd: &Path,
    files: &[BorrowedFd<'_>],
) -> io::Result<Pid> {
    let program = CString::new(program.as_os_str().as_bytes())?;
    let cwd = CString::new(cwd.as_os_str().as_bytes())?;
    let argv =
        argv.iter().map(|word| CString::new(word.as_str())).collect::<Result<Vec<_>, _>>()?;
    let (argv, env) = (pointers(argv.iter().map(CString::as_c_str)), pointers(env));
    // A descriptor among the targets could be overwritten before it is copied.
    let first_free = files.len() as RawFd;
    let mut moved = Vec::new();
    let mut source = |file: &BorrowedFd<'_>| {
        if file.as_raw_fd() >= first_free {
            return io::Result::Ok(file.as_raw_fd());
        }
        let copy = rustix::io::fcntl_dupfd_cloexec(file, first_free)?;
        let number = copy.as_raw_fd();
        moved.push(copy);
        Ok(number)
    };
    let sources = files.iter().map(&mut source).collect::<io::Result<Vec<_>>>()?;

    let (mut actions, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let (actions, attributes) = (actions.as_mut_ptr(), attributes.as_mut_ptr());
    let mut signals = MaybeUninit::uninit();
    let mut pid = 0;
    // SAFETY: each object is initialised before use and destroyed once; the strings are
    // NUL-terminated, the arrays null-terminated, and all outlive the call.
    unsafe {
        check(libc::posix_spawn_file_actions_init(actions))?;
        let spawned = check(libc::posix_spawnattr_init(attributes)).and_then(|()| {
            let mut configure_and_spawn = || {
                for (target, &source) in (0..).zip(&sources) {
                    check(libc::posix_spawn_file_actions_adddup2(actions, source, target))?;
                }
                check(posix_spawn_file_actions_addchdir_np(actions, cwd.as_ptr()))?;
                libc::sigemptyset(signals.as_mut_ptr());
                check(libc::posix_spawnattr_setsigmask(attributes, signals.as_ptr()))?;
                // Rust programs ignore SIGPIPE, which a child would inherit.
                libc::sigaddset(signals.as_mut_ptr(), libc::SIGPIPE);
                check(libc::posix_spawnattr_setsigdefault(attributes, signals.as_ptr()))?;
                let flags =
                    NEW_SESSION | (libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF);
                check(libc::posix_spawnattr_setflags(attributes, flags as _))?;
                check(libc::posix_spawn(
                    &mut pid,
                    program.as_ptr(),
                    actions,
                    attributes,
                    argv.as_ptr(),
                    env.as_ptr(),
                ))
            };
            let spawned = configure_and_spawn();
            libc::posix_spawnattr_destroy(attributes);
            spawned
        });
        libc::posix_spawn_file_actions_destroy(actions);
        spawned?;
    }
    Pid::from_raw(pid).ok_or_else(|| io::Error::other("the system gave no process id"))
}

fn pointers<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*mut c_char> {
    strings.map(|string| string.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
}

fn check(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

/// A descriptor that becomes readable when the process exits, where the system has such.
#[cfg(target_os = "linux")]
pub(super) fn exit_descriptor(pid: Pid) -> Option<AsyncFd<OwnedFd>> {
    let descriptor = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()).ok()?;
    // SAFETY: an `OwnedFd` stays open, with one number, for as long as the `AsyncFd` owns it.
    unsafe { AsyncFd::register_with_interest(descriptor, tokio::io::Interest::READABLE) }.ok()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn exit_descriptor(_: Pid) -> Option<AsyncFd<OwnedFd>> {
    None
}

/// Collects a child's status, waiting for it or not.
pub(super) fn reap(pid: Pid, wait: bool) -> io::Result<Option<Exit>> {
    let options = if wait { WaitOptions::empty() } else { WaitOptions::NOHANG };
    let reaped = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(pid), options))?;
    Ok(reaped.map(|(_, status)| match status.exit_status() {
        Some(code) => Exit::Code(code),
        None => Exit::Signal(status.terminating_signal().unwrap_or_default()),
    }))
}

/// Stops ignoring SIGCHLD, if the process inherited that, since the system would then discard every
/// hook's exit status. It affects the whole process, so it is for a program to call, not the engine.
pub fn keep_exit_statuses() {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: the first call only fills `action` in, and the second installs no handler.
    unsafe {
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), action.as_mut_ptr());
        if action.assume_init().sa_sigaction == libc::SIG_IGN {
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        }
    }
}

/// Signals every process in the group that `leader` started. A group that is gone needs nothing.
pub(super) fn signal_group(leader: Pid, signal: Signal) {
    let _ = rustix::process::kill_process_group(leader, signal);
}

pub(super) fn set_nonblocking(pipe: impl std::os::fd::AsFd) -> io::Result<()> {
    Ok(rustix::fs::fcntl_setfl(pipe, rustix::fs::OFlags::NONBLOCK)?)
}

/// How many bytes are in a pipe now.
pub(super) fn unread_bytes(pipe: BorrowedFd<'_>) -> usize {
    rustix::io::ioctl_fionread(pipe).map_or(0, |bytes| bytes as usize)
}

pub(super) fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.is_file()
}

/// How many descriptors this process may have open.
pub(super) fn descriptor_limit() -> u64 {
    rustix::process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Takes a descriptor that the parent passed for this purpose. Call it once for each.
pub(super) fn inherited(number: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: `fcntl` only inspects the number; if it is open, the parent gave it to the caller.
    unsafe {
        if libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) == -1 {
            return Err(io::Error::last_os_error());
        }
        Ok(OwnedFd::from_raw_fd(number))
    }
}
