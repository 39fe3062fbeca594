//! The limits that `ulimit` sets.

use rustix::process::{Resource, getrlimit};

/// How many descriptors this process may have open.
pub fn open_files() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// How large a file this process may write. By default, writing past that ends the process.
pub fn file_bytes() -> u64 {
    getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
}
