//! Installed packages, such as `node_modules`: hooks need them, and they are slow to copy.
//!
//! On Linux, a large set is shown through an overlay mount. The real tree is its lower layer, which
//! the kernel never writes to, and the copy is its upper layer. The mount covers the whole tree and
//! not each directory of packages, because a test could not remove or rename a mount point.
//! Where no overlay can be mounted, packages are copied like any other file.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_base::sys::file::FileId;
use hookwright_base::sys::overlay::{self, Layers, Mount};
use ignore::{DirEntry, WalkBuilder};

use super::disk;
use super::mirror::{Item, Mirror};
use super::tree::Tree;

/// From this many entries on, an overlay is quicker than a copy.
const WORTH_AN_OVERLAY: usize = 1000;

/// Where tools keep results beside the packages. A test starts without them.
const CACHE: &str = ".cache";

/// One directory of installed packages.
pub struct Packages {
    pub tree: Tree,
    /// The entries that are the same in the copy, each with its place there.
    pub plain: Vec<(PathBuf, Item)>,
}

/// Whether a path is a directory of packages, whether or not git ignores it.
pub fn is_installed(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    if matches!(name, Some("node_modules" | ".venv" | "venv")) {
        return path.is_dir();
    }
    path.join("pyvenv.cfg").exists()
}

/// Whether a path is a directory that holds packages if git ignores it, and sources otherwise.
pub fn is_vendored(path: &Path) -> bool {
    path.ends_with("vendor") && path.is_dir()
}

/// Whether installers write absolute paths into a file with this name.
///
/// They do in launchers, and in the files that tell Python where an editable package is.
pub fn may_hold_paths(file: &Path) -> bool {
    let directory = file.parent().unwrap_or(file);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    directory.ends_with("bin")
        || directory.ends_with(".bin")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || name.starts_with("__editable__")
        || matches!(&*name, "pyvenv.cfg" | "direct_url.json" | ".modules.yaml")
}

/// All that is below a directory of packages, but for its cache.
pub fn walk(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    WalkBuilder::new(directory)
        .standard_filters(false)
        .filter_entry(|entry| entry.depth() != 1 || entry.file_name() != CACHE)
        .build()
        .flatten()
        .filter(|entry| entry.depth() > 0)
}

/// Lists packages in the mirror, to be copied.
pub fn add_copies(mirror: &mut Mirror, all: Vec<Packages>) {
    for (path, item) in all.into_iter().flat_map(|packages| packages.plain) {
        mirror.add(&path, item);
    }
}

/// Shows the real packages of one tree in its copy.
pub struct Overlay {
    tree: Tree,
    /// The directories of packages, from the tree's root.
    shown: BTreeSet<PathBuf>,
    /// A directory for the kernel's own use.
    work: PathBuf,
    mount: Option<Mount>,
}

impl Overlay {
    /// Takes a tree's packages out of `all`, if they are many and this system can overlay them.
    pub fn take(tree: &Tree, all: &mut Vec<Packages>, work: PathBuf) -> Option<Self> {
        let device = |path: &Path| FileId::of(path).map(FileId::device);
        // A layer shows neither what a link leads to, nor another file system that is mounted in it.
        let can_show = |packages: &Packages| {
            let Tree { real, copy, .. } = &packages.tree;
            tree.copy_of(real).as_ref() == Some(copy) && device(real) == device(&tree.real)
        };
        let showable = all.iter().filter(|packages| can_show(packages));
        let entries: usize = showable.map(|packages| packages.plain.len()).sum();
        if entries < WORTH_AN_OVERLAY || try_out(&tree.real, &work).is_err() {
            return None;
        }
        let shown = all
            .extract_if(.., |packages| can_show(packages))
            .filter_map(|packages| Some(packages.tree.real.strip_prefix(&tree.real).ok()?.into()))
            .collect();
        Some(Self { tree: tree.clone(), shown, work, mount: None })
    }

    /// Mounts the overlay on the copy, which must be as the mirror lists it.
    pub fn mount(&mut self) -> io::Result<()> {
        self.hide_the_rest()?;
        disk::remove(&self.work)?;
        fs::create_dir(&self.work)?;
        let layers = Layers { lower: &self.tree.real, upper: &self.tree.copy, work: &self.work };
        self.mount = Some(overlay::mount(&layers)?);
        Ok(())
    }

    /// Removes the overlay, and all that a test did to the packages.
    pub fn unmount(&mut self) -> io::Result<()> {
        if self.mount.take().is_none() {
            return Ok(());
        }
        for directory in &self.shown {
            let copy = self.tree.copy.join(directory);
            // A test may have put a link in the place of a parent.
            if copy.parent().is_some_and(|parent| files::real_path(parent) == parent) {
                disk::remove(&copy)?;
            }
        }
        Ok(())
    }

    /// Keeps everything in the real tree but the packages from showing through.
    fn hide_the_rest(&self) -> io::Result<()> {
        let parents: BTreeSet<&Path> =
            self.shown.iter().flat_map(|directory| directory.ancestors().skip(1)).collect();
        for parent in &parents {
            // A directory that a test removed and made again has been marked as opaque.
            overlay::make_transparent(&self.tree.copy.join(parent));
            for entry in fs::read_dir(self.tree.real.join(parent))? {
                let path = parent.join(entry?.file_name());
                if self.shown.contains(&path) {
                    self.hide(&path.join(CACHE))?;
                } else if !parents.contains(path.as_path()) {
                    self.hide(&path)?;
                }
            }
        }
        Ok(())
    }

    fn hide(&self, path: &Path) -> io::Result<()> {
        let copy = self.tree.copy.join(path);
        match copy.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => overlay::make_opaque(&copy),
            // A file or a link covers what is beneath it.
            Ok(_) => Ok(()),
            Err(_) => overlay::make_whiteout(&copy),
        }
    }
}

/// Fails unless all that an [`Overlay`] does will work, with `real` as the lower layer.
fn try_out(real: &Path, directory: &Path) -> io::Result<()> {
    let upper = directory.join("upper");
    let work = directory.join("work");
    disk::remove(directory)?;
    fs::create_dir_all(upper.join("opaque"))?;
    fs::create_dir(&work)?;
    overlay::make_opaque(&upper.join("opaque"))?;
    overlay::make_whiteout(&upper.join("whiteout"))?;
    overlay::enter_namespace(&Layers { lower: real, upper: &upper, work: &work })
}
