//! Overlay mounts, which show a directory tree and keep every change to it somewhere else.
//!
//! Only Linux has them, from 5.11 on for an ordinary user, and many containers forbid them. So a
//! caller needs another way for when [`enter_namespace`] fails.

use std::path::Path;

#[cfg(target_os = "linux")]
pub use self::linux::{
    Mount, enter_namespace, make_opaque, make_transparent, make_whiteout, mount,
};
#[cfg(not(target_os = "linux"))]
pub use self::unsupported::{
    Mount, enter_namespace, make_opaque, make_transparent, make_whiteout, mount,
};

/// The directories of an overlay. It is mounted on `upper`.
pub struct Layers<'a> {
    /// What is shown, and never written to.
    pub lower: &'a Path,
    /// What covers it, and takes each change.
    pub upper: &'a Path,
    /// An empty directory on the file system of `upper`, for the kernel's own use.
    pub work: &'a Path,
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no namespaces or mounts")]
mod linux {
    use std::ffi::{CStr, CString, c_int};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::ptr::null;

    use rustix::fs::{CWD, FileType, Mode, OFlags, XattrFlags};
    use rustix::process::{Pid, WaitOptions, getegid, geteuid, waitpid};

    use super::Layers;

    const OPAQUE: &str = "user.overlay.opaque";

    /// A mounted overlay. Dropping it unmounts it.
    pub struct Mount(CString);

    impl Drop for Mount {
        fn drop(&mut self) {
            // SAFETY: the argument is a C string that outlives the call.
            unsafe { libc::umount2(self.0.as_ptr(), libc::MNT_DETACH) };
        }
    }

    /// Gives this process and its children mounts of their own, if `trial` can be mounted there.
    ///
    /// The process must have one thread. It keeps its user and group.
    pub fn enter_namespace(trial: &Layers<'_>) -> io::Result<()> {
        let namespace = Namespace::new();
        let request = MountRequest::new(trial)?;
        // Some systems let a process into a user namespace and then refuse it everything, and there
        // is no way back out. So a child goes first.
        // SAFETY: the child makes only system calls, on memory prepared above, and then exits.
        let child = check(unsafe { libc::fork() })?;
        if child == 0 {
            let failed = namespace.enter().and_then(|()| request.mount()).is_err();
            // SAFETY: this ends the child without running any of the parent's clean-up.
            unsafe { libc::_exit(c_int::from(failed)) }
        }
        let ended =
            rustix::io::retry_on_intr(|| waitpid(Pid::from_raw(child), WaitOptions::empty()))?;
        if ended.and_then(|(_, status)| status.exit_status()) != Some(0) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        namespace.enter()
    }

    /// Mounts an overlay, after [`enter_namespace`].
    pub fn mount(layers: &Layers<'_>) -> io::Result<Mount> {
        let request = MountRequest::new(layers)?;
        request.mount()?;
        Ok(Mount(request.target))
    }

    /// Makes an entry in an upper layer that hides the lower layer's entry of that name.
    pub fn make_whiteout(path: &Path) -> io::Result<()> {
        Ok(rustix::fs::mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?)
    }

    /// Has a directory of an upper layer hide what the lower layer has in it.
    pub fn make_opaque(directory: &Path) -> io::Result<()> {
        Ok(rustix::fs::lsetxattr(directory, OPAQUE, b"y", XattrFlags::empty())?)
    }

    /// Undoes [`make_opaque`], if it was done.
    pub fn make_transparent(directory: &Path) {
        let _ = rustix::fs::lremovexattr(directory, OPAQUE);
    }

    /// The lines that map this user and group to themselves in a new user namespace.
    struct Namespace {
        user_map: String,
        group_map: String,
    }

    impl Namespace {
        fn new() -> Self {
            let user = geteuid().as_raw();
            let group = getegid().as_raw();
            Self { user_map: format!("{user} {user} 1"), group_map: format!("{group} {group} 1") }
        }

        /// This allocates nothing, so that a forked child may call it.
        fn enter(&self) -> io::Result<()> {
            // Root needs no user namespace, and would lose its rights over others' files in one.
            if unshare(libc::CLONE_NEWNS).is_err() {
                unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
                write(c"/proc/self/setgroups", "deny")?;
                write(c"/proc/self/uid_map", &self.user_map)?;
                write(c"/proc/self/gid_map", &self.group_map)?;
            }
            // Otherwise the new mounts could show up outside the namespace, and outlive it.
            let flags = libc::MS_REC | libc::MS_SLAVE;
            // SAFETY: the path is a C string, and these flags take no source, type or options.
            check(unsafe { libc::mount(null(), c"/".as_ptr(), null(), flags, null()) })?;
            Ok(())
        }
    }

    /// The arguments of one call of `mount`.
    struct MountRequest {
        target: CString,
        options: CString,
    }

    impl MountRequest {
        fn new(layers: &Layers<'_>) -> io::Result<Self> {
            // `volatile` spares each unmount a sync of the whole file system.
            let mut options = b"userxattr,volatile,index=off".to_vec();
            let directories =
                [("lowerdir", layers.lower), ("upperdir", layers.upper), ("workdir", layers.work)];
            for (name, directory) in directories {
                options.extend(format!(",{name}=").bytes());
                for &byte in directory.as_os_str().as_bytes() {
                    if matches!(byte, b',' | b':' | b'\\') {
                        options.push(b'\\');
                    }
                    options.push(byte);
                }
            }
            let target = CString::new(layers.upper.as_os_str().as_bytes())?;
            Ok(Self { target, options: CString::new(options)? })
        }

        fn mount(&self) -> io::Result<()> {
            let kind = c"overlay".as_ptr();
            let options = self.options.as_ptr().cast();
            // SAFETY: each pointer is to a C string that outlives the call.
            check(unsafe { libc::mount(kind, self.target.as_ptr(), kind, 0, options) })?;
            Ok(())
        }
    }

    fn unshare(flags: c_int) -> io::Result<c_int> {
        // SAFETY: it takes no pointer, and callers leave the table of file descriptors shared.
        check(unsafe { libc::unshare(flags) })
    }

    fn write(path: &CStr, text: &str) -> io::Result<()> {
        let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
        rustix::io::write(file, text.as_bytes())?;
        Ok(())
    }

    fn check(result: c_int) -> io::Result<c_int> {
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::io::{self, ErrorKind};
    use std::path::Path;

    use super::Layers;

    /// A mounted overlay, which this system cannot have.
    pub enum Mount {}

    /// Always fails on this system.
    pub fn enter_namespace(_: &Layers<'_>) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Always fails on this system.
    pub fn mount(_: &Layers<'_>) -> io::Result<Mount> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Always fails on this system.
    pub fn make_whiteout(_: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Always fails on this system.
    pub fn make_opaque(_: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Does nothing on this system.
    pub fn make_transparent(_: &Path) {}
}
