//! The file system as a call would find it: the real one, plus what its earlier commands made.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use crate::budget::{Budget, COPIED_BYTES, LISTING, LOOKUP, STEP};
use crate::text::{self, FETCHED, NormalPath, below, has_marks, has_wildcards, join, normalize};

/// The operating system gives up after this many symbolic links, too.
const MAX_LINKS: usize = 40;
const MAX_FILE_SIZE: u64 = 1 << 20;

#[derive(Clone, PartialEq, Eq)]
pub enum Entry {
    Missing,
    File,
    Directory,
    Link(Rc<str>),
}

/// What to do with a link at the end of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLink {
    Follow,
    Keep,
}

/// All paths here are absolute, or start with unknown text.
pub struct Disk<'a> {
    budget: &'a Budget,
    entries: HashMap<String, Entry>,
    /// What the call has written, by real path.
    contents: HashMap<String, String>,
    /// The real directories into which the call has unpacked a download.
    unpacked: Vec<String>,
}

impl<'a> Disk<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Disk { budget, entries: HashMap::new(), contents: HashMap::new(), unpacked: Vec::new() }
    }

    /// What is at a path that has no links in its directories.
    pub fn entry(&mut self, path: &str) -> Entry {
        if let Some(entry) = self.entries.get(path) {
            return entry.clone();
        }
        // The links under /dev and /proc would describe the guard's process, not the command's.
        let is_about_us = path.starts_with("/proc/")
            || (path.starts_with("/dev/") && !path.starts_with("/dev/shm"));
        if has_marks(path) || is_about_us || !self.budget.spend(LOOKUP + path.len()) {
            return Entry::Missing;
        }
        let entry = match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_dir() => Entry::Directory,
            Ok(metadata) if metadata.is_symlink() => fs::read_link(path)
                .map_or(Entry::File, |target| Entry::Link(target.to_string_lossy().into())),
            Ok(_) => Entry::File,
            Err(_) => Entry::Missing,
        };
        self.entries.insert(path.to_owned(), entry.clone());
        entry
    }

    /// What is at the end of a path, after all links.
    pub fn look(&mut self, path: &str) -> Entry {
        let real = self.resolve(path, LastLink::Follow);
        self.entry(&real)
    }

    pub fn is_link(&mut self, path: &str) -> bool {
        let real = self.resolve(path, LastLink::Keep);
        matches!(self.entry(&real), Entry::Link(_))
    }

    /// Notes that the call makes a directory or a link.
    pub fn create(&mut self, path: &str, entry: Entry) {
        let real = self.resolve(path, LastLink::Keep);
        if entry != Entry::Directory || self.entry(&real) == Entry::Missing {
            self.entries.insert(real, entry);
        }
    }

    pub fn write(&mut self, path: &str, text: &str, appends: bool) {
        let real = self.resolve(path, LastLink::Follow);
        if real != "/dev/null" && self.budget.spend(text.len()) {
            let contents = self.contents.entry(real).or_default();
            if !appends {
                contents.clear();
            }
            contents.push_str(text);
        }
    }

    /// Notes that whatever is new in a directory may have been downloaded.
    pub fn unpack_download(&mut self, directory: &str) {
        let real = self.resolve(directory, LastLink::Follow);
        self.unpacked.push(real);
    }

    /// What the call wrote to a file, if it did.
    pub fn written(&mut self, path: &str) -> Option<String> {
        if self.contents.is_empty() && self.unpacked.is_empty() {
            return None;
        }
        let real = self.resolve(path, LastLink::Follow);
        if let Some(text) = self.contents.get(&real) {
            return self.budget.spend(text.len()).then(|| text.clone());
        }
        let is_unpacked = self.budget.spend(self.unpacked.len() * STEP)
            && self.unpacked.iter().any(|directory| below(&real, directory).is_some());
        (is_unpacked && self.entry(&real) == Entry::Missing).then(|| FETCHED.into())
    }

    /// What the call wrote to a file of settings, or else what is in it now.
    pub fn read(&mut self, path: &str) -> Option<String> {
        self.written(path).or_else(|| {
            let is_file = self.look(path) == Entry::File;
            let text = is_file.then(|| read_text(Path::new(path)))?.ok()?;
            self.budget.spend(LOOKUP + text.len()).then_some(text)
        })
    }

    /// The path without links, `.` or `..`.
    pub fn resolve(&mut self, path: &str, last: LastLink) -> String {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            if !self.budget.spend(path.len()) {
                return path;
            }
            match self.up_to_link(&path, last) {
                ControlFlow::Break(real) => return real,
                ControlFlow::Continue(redirected) => path = redirected,
            }
        }
        normalize(&path)
    }

    /// The path with its first link replaced, or if it has none the real path.
    fn up_to_link(&mut self, path: &str, last: LastLink) -> ControlFlow<String, String> {
        let (mut real, mut rest) = NormalPath::start(path);
        while let Some(names) = rest {
            let name = names.split('/').next().unwrap_or(names);
            rest = names.get(name.len() + 1..);
            if real.step(name)
                && (last == LastLink::Follow || rest.is_some())
                && self.budget.spend(1 + real.as_str().len() / COPIED_BYTES)
                && let Entry::Link(target) = self.entry(real.as_str())
            {
                let after = &names[name.len()..];
                return ControlFlow::Continue(join(text::parent(real.as_str()), &target) + after);
            }
        }
        ControlFlow::Break(real.finish())
    }

    /// The paths that a glob matches now.
    pub fn expand(&mut self, glob: &str) -> Vec<String> {
        let Some(names) = glob.strip_prefix('/') else { return Vec::new() };
        let mut paths = vec![String::new()];
        for name in names.split('/') {
            if has_wildcards(name) {
                paths = paths.iter().flat_map(|directory| self.matching(directory, name)).collect();
            } else if self.budget.spend(paths.len() * name.len()) {
                for path in &mut paths {
                    path.extend(["/", name]);
                }
            }
        }
        if !has_wildcards(glob.rsplit('/').next().unwrap_or(glob)) {
            paths.retain(|path| self.look(path) != Entry::Missing);
        }
        paths
    }

    fn matching(&mut self, directory: &str, glob: &str) -> Vec<String> {
        let Some(pattern) = text::pattern(glob) else { return Vec::new() };
        if !self.budget.spend(LISTING) {
            return Vec::new();
        }
        let real = self.resolve(&format!("{directory}/"), LastLink::Follow);
        let entries = fs::read_dir(&real).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .take_while(|_| self.budget.spend(STEP + glob.len()))
            .filter(|name| {
                (glob.starts_with('.') || !name.starts_with('.')) && pattern.matches(name)
            })
            .map(|name| format!("{directory}/{name}"))
            .collect();
        // A reason names the first path at fault, which should be the same on every file system.
        paths.sort_unstable();
        paths
    }
}

/// Reads a small file of settings. Opening anything but a regular file could wait for ever.
pub fn read_text(file: &Path) -> io::Result<String> {
    String::from_utf8(read_bytes(file)?).map_err(io::Error::other)
}

/// The contents of a small regular file.
pub fn read_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_SIZE {
        return Err(io::Error::other("not a regular file of at most 1 MiB"));
    }
    fs::read(file)
}
