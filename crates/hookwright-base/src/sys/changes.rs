//! Tells in which directories something has happened, so that a large tree need not be searched.
//!
//! This needs events that are queued by the time a write returns, as inotify's are. On other
//! systems [`Changes::new`] gives nothing, and the caller looks at every entry.

#[cfg(target_os = "linux")]
pub use self::inotify::Changes;
#[cfg(not(target_os = "linux"))]
pub use self::unsupported::Changes;

#[cfg(target_os = "linux")]
mod inotify {
    use std::collections::{HashMap, HashSet};
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
    use rustix::io::Errno;

    /// A set of watched directories.
    pub struct Changes {
        queue: OwnedFd,
        watched: HashMap<i32, PathBuf>,
        /// The directories past the system's limit on watches, which always count as changed.
        unwatched: HashSet<PathBuf>,
    }

    impl Changes {
        /// An empty set, if the system can make one.
        pub fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { queue, watched: HashMap::new(), unwatched: HashSet::new() })
        }

        /// Adds one directory, without those below it.
        pub fn watch(&mut self, directory: &Path) {
            let reads = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
            if let Ok(id) =
                inotify::add_watch(&self.queue, directory, WatchFlags::ALL_EVENTS - reads)
            {
                self.watched.insert(id, directory.into());
            } else {
                self.unwatched.insert(directory.into());
            }
        }

        /// The directories in which something has happened, or `None` if events were lost.
        pub fn take(&mut self) -> Option<Vec<PathBuf>> {
            let ids = self.drain()?;
            let changed = ids.iter().filter_map(|id| self.watched.get(id)).cloned();
            Some(changed.chain(self.unwatched.drain()).collect())
        }

        /// Disregards all that has happened so far.
        pub fn forget(&mut self) {
            self.drain();
        }

        fn drain(&self) -> Option<HashSet<i32>> {
            let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
            let mut reader = Reader::new(&self.queue, &mut buffer);
            let mut ids = HashSet::new();
            let mut has_overflowed = false;
            loop {
                match reader.next() {
                    Ok(event) => {
                        has_overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
                        ids.insert(event.wd());
                    }
                    Err(Errno::AGAIN) if !has_overflowed => return Some(ids),
                    Err(_) => return None,
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::path::{Path, PathBuf};

    /// A set of watched directories, which this system cannot make.
    pub enum Changes {}

    #[expect(missing_docs, reason = "no value exists to call them on")]
    impl Changes {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn watch(&mut self, _: &Path) {}

        pub fn take(&mut self) -> Option<Vec<PathBuf>> {
            None
        }

        pub fn forget(&mut self) {}
    }
}
