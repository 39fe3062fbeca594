//! Paths that may be partly unknown. Nothing here looks at the file system.

use super::{UNKNOWN, is_unknown};

/// The last component of a path.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// A path without its last component, as `dirname` gives it.
pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if path.starts_with('/') || path.contains(is_unknown) => path,
        None => ".",
    }
}

/// `path` as seen from `directory`. One that starts with unknown text may be absolute already.
pub fn join(directory: &str, path: &str) -> String {
    if path.starts_with(|c| c == '/' || is_unknown(c)) {
        path.to_owned()
    } else {
        [directory.trim_end_matches('/'), "/", path].concat()
    }
}

/// The rest of `path` if it is `directory` or below it. Both are normalised.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The path without `.`, `..` or repeated slashes, whatever links it goes through.
pub fn normalize(path: &str) -> String {
    let (mut normal, names) = NormalPath::start(path);
    for name in names.unwrap_or_default().split('/') {
        normal.step(name);
    }
    normal.finish()
}

/// A path that is being normalised, one component at a time.
#[derive(Debug)]
pub struct NormalPath(String);

impl NormalPath {
    /// Starts with the part before the first slash, which is empty or unknown. Returns the rest too.
    pub fn start(path: &str) -> (Self, Option<&str>) {
        match path.split_once('/') {
            Some((start, rest)) => (Self(start.to_owned()), Some(rest)),
            None => (Self(path.to_owned()), None),
        }
    }

    /// Moves by one component, and says whether that led down.
    pub fn step(&mut self, name: &str) -> bool {
        match (name, self.0.rfind('/')) {
            ("" | ".", _) => {}
            ("..", Some(slash)) => self.0.truncate(slash),
            ("..", None) if self.0.is_empty() => {}
            ("..", None) => self.0 = UNKNOWN.into(),
            _ => {
                self.0.extend(["/", name]);
                return true;
            }
        }
        false
    }

    /// The path so far, which is empty at the root.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The whole path.
    pub fn finish(self) -> String {
        if self.0.is_empty() { "/".to_owned() } else { self.0 }
    }
}
