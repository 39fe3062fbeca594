//! Chooses what of a project or plugin goes into the copy: about what a fresh clone would have,
//! with its installed packages.
//!
//! Nothing in the copy may lead back to the real files. So a link into the project is pointed at
//! the copy, and so is an absolute path in a file that starts programs.

use std::fs;
use std::path::{Component, Path, PathBuf};

use hookwright_base::files;
use ignore::{DirEntry, WalkBuilder};

use super::mirror::{Item, Mirror};
use super::packages::{self, Packages};
use crate::paths::replace_directory;

/// What belongs to one checkout on one machine.
const PERSONAL: [&str; 2] = [".claude/settings.local.json", ".claude/worktrees"];

/// A larger file is a compiled program, and not a launcher with paths in it.
const LARGEST_REWRITTEN: usize = 1 << 20;

/// A real directory, and the place of its copy.
#[derive(Clone)]
pub struct Tree {
    /// The directory as the user names it.
    named: PathBuf,
    /// The same, with links resolved.
    pub real: PathBuf,
    pub copy: PathBuf,
}

impl Tree {
    pub fn new(directory: &Path, copy: PathBuf) -> Self {
        Self { named: directory.into(), real: files::real_path(directory), copy }
    }

    /// The place in the copy of a real path, if that is in this tree.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let relative = path.strip_prefix(&self.real).ok()?;
        Some(files::absolute(&self.copy, relative))
    }

    /// Whether a link leads to a place in this tree by a route that is the same in the copy.
    fn keeps_link(&self, link: &Path, target: &Path) -> bool {
        // After a name, `..` may be the parent of wherever another link leads.
        let mut steps = target.components().skip_while(|step| *step == Component::ParentDir);
        if !steps.all(|step| matches!(step, Component::Normal(_) | Component::CurDir)) {
            return false;
        }
        let climbs = target.components().filter(|step| *step == Component::ParentDir).count();
        link.ancestors().nth(climbs + 1).is_some_and(|highest| highest.starts_with(&self.real))
    }
}

/// What becomes of the files that a `.gitignore` names.
#[derive(Clone, Copy, PartialEq)]
pub enum Ignored {
    LeftOut,
    Taken,
}

/// Lists the contents of the copy in a [`Mirror`].
pub struct Copier<'a> {
    mirror: &'a mut Mirror,
    /// Every directory that has a copy.
    trees: Vec<Tree>,
    /// The user's real project, which a plugin's tests must not reach either.
    project: Option<PathBuf>,
    /// The directories of installed packages. Their plain files are not in the mirror yet.
    pub packages: Vec<Packages>,
    /// The submodules and other repositories inside the trees.
    pub repositories: Vec<Tree>,
}

impl<'a> Copier<'a> {
    pub fn new(mirror: &'a mut Mirror, trees: Vec<Tree>, project: Option<&Path>) -> Self {
        let project = project.map(files::real_path);
        Self { mirror, trees, project, packages: Vec::new(), repositories: Vec::new() }
    }

    /// Adds a tree, less what its `.gitignore` files leave out and no hook needs.
    pub fn add_tree(&mut self, tree: &Tree, needed: &[PathBuf]) {
        self.add_directory(tree, Path::new(""), Ignored::LeftOut);
        for file in needed {
            if let Ok(relative) = file.strip_prefix(&tree.named) {
                self.add_needed(tree, relative);
            }
        }
    }

    /// Adds a directory of a tree, given by its path from the tree's root.
    pub fn add_directory(&mut self, tree: &Tree, directory: &Path, ignored: Ignored) {
        let root = tree.real.clone();
        let walk = WalkBuilder::new(tree.real.join(directory))
            .standard_filters(false)
            .git_ignore(ignored == Ignored::LeftOut)
            .require_git(false)
            .filter_entry(move |entry| is_copied(entry, &root))
            .build();
        let mut directories = Vec::new();
        for entry in walk.flatten() {
            let Some(kind) = entry.file_type() else { continue };
            let Some(copy) = tree.copy_of(entry.path()) else { continue };
            // The start of the walk may be a link to a directory, which is copied as a directory.
            if kind.is_dir() || entry.depth() == 0 {
                self.mirror.add(&copy, Item::Directory);
                directories.push(entry.into_path());
            } else if kind.is_file() {
                self.mirror.add(&copy, Item::Copy(entry.into_path()));
            } else if let Ok(target) = fs::read_link(entry.path()) {
                self.add_link(tree, entry.path(), target, &copy);
            }
        }
        for directory in directories {
            self.add_left_out(tree, &directory);
        }
    }

    /// Looks for packages and repositories among what the walk left out of a directory.
    fn add_left_out(&mut self, tree: &Tree, directory: &Path) {
        for path in files::sorted_entries(directory) {
            let Some(copy) = tree.copy_of(&path) else { continue };
            if self.mirror.has(&copy) {
                continue;
            }
            if path.ends_with(".git") && directory != tree.real {
                let copy = copy.parent().unwrap_or(&copy).to_owned();
                self.repositories.push(Tree::new(directory, copy));
            } else if packages::is_installed(&path) || packages::is_vendored(&path) {
                self.add_packages(tree, &path, copy);
            }
        }
    }

    fn add_packages(&mut self, tree: &Tree, directory: &Path, copy: PathBuf) {
        let own = Tree::new(directory, copy);
        let is_linked = own.real != directory;
        if is_linked && let Some(shared) = self.copy_of(tree, &own.real) {
            self.mirror.add(&own.copy, Item::Link(shared));
            return;
        }
        // Packages that a link brings in from elsewhere are the project's too, so they are copied.
        let tree = if is_linked { &own } else { tree };
        if is_linked {
            self.trees.push(own.clone());
        }

        self.mirror.add(&own.copy, Item::Directory);
        let mut plain = Vec::new();
        for entry in packages::walk(&own.real) {
            let Some(kind) = entry.file_type() else { continue };
            let Some(copy) = own.copy_of(entry.path()) else { continue };
            if kind.is_dir() {
                plain.push((copy, Item::Directory));
            } else if kind.is_file() {
                let is_rewritten = packages::may_hold_paths(entry.path())
                    && self.add_rewritten(entry.path(), &copy);
                if !is_rewritten {
                    plain.push((copy, Item::Copy(entry.into_path())));
                }
            } else if let Ok(target) = fs::read_link(entry.path()) {
                if tree.keeps_link(entry.path(), &target) {
                    plain.push((copy, Item::Link(target)));
                } else {
                    self.add_link(tree, entry.path(), target, &copy);
                }
            }
        }
        self.packages.push(Packages { tree: own, plain });
    }

    /// Adds a file that hooks need, even if git ignores it or its directory is a link to elsewhere.
    fn add_needed(&mut self, tree: &Tree, file: &Path) {
        let (Some(directory), Some(name)) = (file.parent(), file.file_name()) else { return };
        let resolved = files::real_path(&tree.real.join(directory));
        let directory = resolved.strip_prefix(&tree.real).unwrap_or(directory);
        let file = directory.join(name);
        let source = tree.real.join(&file);
        let copy = tree.copy.join(&file);
        let is_installed = self.packages.iter().any(|known| copy.starts_with(&known.tree.copy));
        if is_installed || is_personal(&file) {
            return;
        }
        if !self.mirror.has(&copy) {
            // A script may import its neighbours. A compiled program needs none of its many.
            if file.extension().is_some() && !self.mirror.is_directory(&tree.copy.join(directory)) {
                self.add_directory(tree, directory, Ignored::Taken);
            } else {
                self.mirror.add(&copy, Item::Copy(source.clone()));
            }
        }
        // A hook that is named by its absolute path would otherwise run among the real files.
        if !source.is_symlink() {
            self.add_rewritten(&source, &copy);
        }
    }

    /// Adds a text file with the copy's paths in place of real ones. It is `false` if there are none.
    fn add_rewritten(&mut self, source: &Path, copy: &Path) -> bool {
        let Ok(bytes) = files::read(source, LARGEST_REWRITTEN) else { return false };
        let Ok(original) = String::from_utf8(bytes) else { return false };
        let mut text = original.clone();
        for tree in &self.trees {
            let new = tree.copy.to_string_lossy();
            for old in [&tree.real, &tree.named] {
                text = replace_directory(&text, &old.to_string_lossy(), &new).into_owned();
            }
        }
        if text == original {
            return false;
        }
        self.mirror.add(copy, Item::Rewritten { source: source.into(), text });
        true
    }

    fn add_link(&mut self, tree: &Tree, link: &Path, target: PathBuf, copy: &Path) {
        if tree.keeps_link(link, &target) {
            self.mirror.add(copy, Item::Link(target));
        } else {
            self.add_stand_in(tree, &files::real_path(link), copy);
        }
    }

    /// Puts something at `copy` that reads as the real path `real` does, and cannot change the project.
    fn add_stand_in(&mut self, tree: &Tree, real: &Path, copy: &Path) {
        let mut protected = self.trees.iter().map(|tree| &tree.real).chain(&self.project);
        let holds_project = protected.any(|directory| directory.starts_with(real));
        let is_in_project = self.project.as_ref().is_some_and(|project| real.starts_with(project));

        if let Some(place) = self.copy_of(tree, real) {
            self.mirror.add(copy, Item::Link(place));
        } else if is_in_project && real.is_dir() {
            // A plugin's link to another part of its repository.
            let linked = Tree::new(real, copy.into());
            self.trees.push(linked.clone());
            self.add_directory(&linked, Path::new(""), Ignored::LeftOut);
        } else if is_in_project {
            self.mirror.add(copy, Item::Copy(real.into()));
        } else if holds_project {
            // A link such as `..` becomes a directory of links, in which the project is its copy.
            self.mirror.add(copy, Item::Directory);
            for entry in files::sorted_entries(real) {
                let resolved = files::real_path(&entry);
                if !real.starts_with(&resolved) {
                    let name = entry.file_name().unwrap_or_default();
                    self.add_stand_in(tree, &resolved, &copy.join(name));
                }
            }
        } else {
            self.mirror.add(copy, Item::Link(real.into()));
        }
    }

    /// The place of a real path's copy. A plugin inside the project has two, so `own` comes first.
    fn copy_of(&self, own: &Tree, real: &Path) -> Option<PathBuf> {
        own.copy_of(real).or_else(|| self.trees.iter().find_map(|tree| tree.copy_of(real)))
    }
}

/// Adds the files that git tracks although a `.gitignore` names them.
pub fn add_tracked(mirror: &mut Mirror, tree: &Tree, tracked: &[PathBuf]) {
    for file in tracked {
        let source = tree.real.join(file);
        let copy = tree.copy.join(file);
        if is_personal(file) || mirror.has(&copy) {
            continue;
        }
        if source.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            mirror.add(&copy, Item::Copy(source));
        }
    }
}

/// Whether the walk of a tree at `root` takes this entry.
fn is_copied(entry: &DirEntry, root: &Path) -> bool {
    let path = entry.path();
    if entry.file_name() == ".git" || is_personal(path.strip_prefix(root).unwrap_or(path)) {
        return false;
    }
    let Some(kind) = entry.file_type() else { return false };
    if kind.is_file() {
        return true;
    }
    let is_cache = kind.is_dir() && path.join("CACHEDIR.TAG").exists();
    !is_cache && !packages::is_installed(path)
}

fn is_personal(relative: &Path) -> bool {
    PERSONAL.iter().any(|personal| relative.starts_with(personal))
}
