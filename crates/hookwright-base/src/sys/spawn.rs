//! Starting a process in a session of its own.

#![expect(unsafe_code, reason = "the standard library cannot start a session without forking")]

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::process::Pid;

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
    let argv = pointers(argv.iter().map(CString::as_c_str));
    let env = pointers(env);

    // A descriptor among the targets could be overwritten before it is copied.
    let first_free = files.len() as RawFd;
    let mut copies = Vec::new();
    let mut sources = Vec::new();
    for file in files {
        if file.as_raw_fd() >= first_free {
            sources.push(file.as_raw_fd());
        } else {
            let copy = rustix::io::fcntl_dupfd_cloexec(file, first_free)?;
            sources.push(copy.as_raw_fd());
            copies.push(copy);
        }
    }

    let mut actions = MaybeUninit::uninit();
    let actions = actions.as_mut_ptr();
    let mut attributes = MaybeUninit::uninit();
    let attributes = attributes.as_mut_ptr();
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
