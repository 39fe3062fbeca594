//! Tells which directories a test has touched, so that a large copy need not be searched.
//!
//! This needs events that are queued by the time a write returns, as inotify's are. Other systems
//! have no `Changes`, and every entry is looked at.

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

    pub struct Changes {
        queue: OwnedFd,
        watched: HashMap<i32, PathBuf>,
        /// The directories past the system's limit on watches, which always count as changed.
        unwatched: HashSet<PathBuf>,
    }

    impl Changes {
        pub fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { queue, watched: HashMap::new(), unwatched: HashSet::new() })
        }

        pub fn watch(&mut self, directory: &Path) {
            let reads = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
            match inotify::add_watch(&self.queue, directory, WatchFlags::ALL_EVENTS - reads) {
                Ok(id) => drop(self.watched.insert(id, directory.into())),
                Err(_) => drop(self.unwatched.insert(directory.into())),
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
            let (mut ids, mut is_complete) = (HashSet::new(), true);
            loop {
                match reader.next() {
                    Ok(event) => {
                        is_complete &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
                        ids.insert(event.wd());
                    }
                    Err(error) => return (is_complete && error == Errno::AGAIN).then_some(ids),
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::path::{Path, PathBuf};

    pub enum Changes {}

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
