//! Chooses what of a project or plugin goes into the copy: about what a fresh clone would have.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use ignore::WalkBuilder;

use super::mirror::{Item, Mirror};

/// Installed packages, which hooks need and which are too many to copy.
const PACKAGES: [&str; 3] = ["node_modules", ".venv", "venv"];
/// Packages too, unless the repository tracks them.
const VENDORED: &str = "vendor";
/// What belongs to one checkout on one machine.
const PERSONAL: [&str; 2] = [".claude/settings.local.json", ".claude/worktrees"];

/// Adds the tree at `from`, less what its `.gitignore` files leave out and no hook needs.
pub fn add_tree(mirror: &mut Mirror, from: &Path, to: &Path, needed: &[PathBuf]) {
    let real = files::real_path(from);
    let tree = Tree { from: &real, to };
    tree.add(mirror, Path::new(""), Ignored::LeftOut);
    for file in needed.iter().filter_map(|file| file.strip_prefix(from).ok()) {
        tree.bring(mirror, file);
    }
}

/// Adds those of these relative paths that are files at `from` and still missing, whatever `.gitignore` says.
pub fn add_files(mirror: &mut Mirror, from: &Path, to: &Path, files: &[PathBuf]) {
    for file in files.iter().filter(|file| !is_personal(file)) {
        let (source, copy) = (from.join(file), to.join(file));
        if !mirror.has(&copy) && source.symlink_metadata().is_ok_and(|it| it.is_file()) {
            mirror.add(&copy, Item::Copy(source));
        }
    }
}

/// Adds all that is at `from`.
pub fn add_all(mirror: &mut Mirror, from: &Path, to: &Path) {
    Tree { from, to }.add(mirror, Path::new(""), Ignored::Taken);
}

/// What becomes of the files that a `.gitignore` names.
#[derive(PartialEq)]
enum Ignored {
    LeftOut,
    Taken,
}

struct Tree<'a> {
    from: &'a Path,
    to: &'a Path,
}

impl Tree<'_> {
    fn add(&self, mirror: &mut Mirror, directory: &Path, ignored: Ignored) {
        let root = self.from.to_owned();
        let is_copied = move |entry: &ignore::DirEntry| {
            let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_cache = || is_directory && entry.path().join("CACHEDIR.TAG").exists();
            let relative = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            let is_linked = is_packages(entry.file_name()) && entry.path().is_dir();
            !(entry.file_name() == ".git" || is_personal(relative) || is_linked || is_cache())
        };
        let mut walk = WalkBuilder::new(self.from.join(directory));
        walk.standard_filters(false).git_ignore(ignored == Ignored::LeftOut).require_git(false);
        let mut directories = Vec::new();
        for entry in walk.filter_entry(is_copied).build().flatten() {
            let (path, Some(kind)) = (entry.path(), entry.file_type()) else { continue };
            let copy = self.copy_of(path);
            if kind.is_dir() || entry.depth() == 0 {
                mirror.add(&copy, Item::Directory);
                directories.push(entry.into_path());
            } else if kind.is_file() {
                mirror.add(&copy, Item::Copy(entry.into_path()));
            } else if let Ok(target) = fs::read_link(path) {
                mirror.add(&copy, Item::Link(self.retarget(path, target)));
            }
        }
        for directory in directories {
            for name in PACKAGES.into_iter().chain([VENDORED]) {
                self.link_packages(mirror, &directory.join(name));
            }
        }
    }

    /// Links each package, so that what a tool puts beside them stays in the copy.
    fn link_packages(&self, mirror: &mut Mirror, directory: &Path) {
        let packages = files::sorted_entries(directory);
        if packages.is_empty() || mirror.has(&self.copy_of(directory)) {
            return;
        }
        for package in packages.into_iter().filter(|it| !it.ends_with(".cache")) {
            mirror.add(&self.copy_of(&package), Item::Link(package));
        }
    }

    /// Adds a file that hooks need, even if git ignores it or its directory is a link to elsewhere.
    fn bring(&self, mirror: &mut Mirror, file: &Path) {
        let inside = |path: &Path| {
            files::real_path(&self.from.join(path)).strip_prefix(self.from).ok().map(Path::to_owned)
        };
        let (Some(directory), Some(name)) = (file.parent(), file.file_name()) else { return };
        let directory = inside(directory).unwrap_or_else(|| directory.into());
        let file = directory.join(name);
        let is_linked = directory.iter().any(|name| is_packages(name) || name == VENDORED);
        if is_linked || is_personal(&file) || mirror.has(&self.to.join(&file)) {
            return;
        }
        // A script may import its neighbours. A compiled program needs none of its many.
        if file.extension().is_some() && !mirror.is_directory(&self.to.join(&directory)) {
            self.add(mirror, &directory, Ignored::Taken);
        } else {
            mirror.add(&self.to.join(&file), Item::Copy(self.from.join(&file)));
        }
    }

    /// A link into the tree leads into the copy, and any other to where it did.
    fn retarget(&self, link: &Path, target: PathBuf) -> PathBuf {
        let resolve = |link: &Path| files::absolute(link.parent().unwrap_or(link), &target);
        let named = resolve(link);
        let real = if named.starts_with(self.from) { named } else { files::real_path(&named) };
        let wanted = self.copy_of(&real);
        if resolve(&self.copy_of(link)) == wanted { target } else { wanted }
    }

    fn copy_of(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(self.from) {
            Ok(relative) => files::absolute(self.to, relative),
            Err(_) => path.into(),
        }
    }
}

fn is_packages(name: &OsStr) -> bool {
    PACKAGES.iter().any(|packages| name == *packages)
}

fn is_personal(relative: &Path) -> bool {
    PERSONAL.iter().any(|personal| relative.starts_with(personal))
}
