//! The scratch copy that tests run in: a project, its plugins, a home and an environment.

mod disk;
mod environment;
mod git;
mod mirror;
mod packages;
mod places;
mod script;
mod tree;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_base::sys::file;
use hookwright_engine::config::Config;
use hookwright_engine::trust::scripts::Finder;
use hookwright_engine::{Context, Event, Input};

use self::git::ScratchRepository;
use self::mirror::{Item, Mirror};
use self::packages::Overlay;
pub use self::places::ScratchPlaces;
pub use self::script::run_script;
use self::tree::{Copier, Ignored, Tree};
use super::format::Preparation;
use super::suite::Suite;
use crate::terminal::{self, short_path};

/// From this many files on, the user is told what the wait is for.
const SLOW_TO_COPY: usize = 20_000;

/// A suite's files and context.
pub struct Scratch<'a> {
    places: &'a ScratchPlaces,
    mirror: Mirror,
    overlays: Vec<Overlay>,
    /// The directories of installed packages in the copy.
    packages: Vec<PathBuf>,
    context: Context,
    /// Each plugin's copy, and its real directory as the user is shown it.
    plugins: Vec<(PathBuf, String)>,
    /// Whether these are a plugin's own tests, which run in an empty project.
    is_plugins_own: bool,
}

impl<'a> Scratch<'a> {
    /// Copies the suite's project and plugins. `real` is the user's own context.
    pub fn new(places: &'a ScratchPlaces, suite: &Suite, real: &Context) -> Result<Self> {
        let mut scratch = Self {
            places,
            mirror: Mirror::new(places.work()),
            overlays: Vec::new(),
            packages: Vec::new(),
            context: environment::context(real, places),
            plugins: Vec::new(),
            is_plugins_own: suite.project.is_none(),
        };
        let nested = scratch.add_files(suite, real)?;
        let entries = scratch.mirror.entries();
        if entries >= SLOW_TO_COPY {
            let _ = writeln!(io::stderr(), "copying {entries} files, once for all tests");
        }
        // Each repository's index is made from the copied files.
        scratch.mirror.restore().context("cannot make the scratch copy")?;
        if git::is_installed(&scratch.context)
            && let Err(error) = scratch.add_repositories(suite.project.as_deref(), &nested)
        {
            terminal::warn(&format!("the tests lack a git repository: {error:#}"));
        }
        scratch.reset()?;
        Ok(scratch)
    }

    /// Lists the files of the copy, and returns the repositories that are nested in it.
    fn add_files(&mut self, suite: &Suite, real: &Context) -> Result<Vec<Tree>> {
        let places = self.places;
        for empty in [places.project(), places.temporary(), places.managed(), places.programs()] {
            self.mirror.add(&empty, Item::Directory);
        }
        let this_program = Item::Link(std::env::current_exe()?);
        self.mirror.add(&places.programs().join("hookwright"), this_program);

        let needed = needed_files(suite, &self.context);
        let holds_home = real.home.starts_with(&real.project);
        let mut trees = Vec::new();
        if let Some(project) = &suite.project {
            ensure!(
                !holds_home,
                "{} holds your home directory, so it is not copied; run this in a project",
                project.display()
            );
            trees.push(Tree::new(project, places.project()));
        }
        for (index, root) in suite.plugins.iter().enumerate() {
            let copy = places.plugin(index, root);
            trees.push(Tree::new(root, copy.clone()));
            self.context.plugin_dirs.push(copy.clone());
            self.plugins.push((copy, short_path(root, real)));
        }

        let project = if holds_home { None } else { Some(real.project.as_path()) };
        let mut copier = Copier::new(&mut self.mirror, trees.clone(), project);
        for tree in &trees {
            copier.add_tree(tree, &needed);
        }
        let Copier { mut packages, repositories, .. } = copier;

        let installed: Vec<_> = packages.iter().map(|packages| packages.tree.clone()).collect();
        environment::use_copies(&mut self.context, |real| {
            let in_packages = installed.iter().find_map(|tree| tree.copy_of(real));
            let mut in_trees = trees.iter().filter_map(|tree| tree.copy_of(real));
            in_packages.or_else(|| in_trees.find(|copy| self.mirror.has(copy)))
        })?;
        self.packages = installed.into_iter().map(|tree| tree.copy).collect();
        for (index, tree) in trees.iter().enumerate() {
            let work = places.lasting(&format!("overlay-{index}"));
            self.overlays.extend(Overlay::take(tree, &mut packages, work));
        }
        packages::add_copies(&mut self.mirror, packages);
        if !self.overlays.is_empty() {
            // Before Linux 6.5, a write through an overlay raises no event in its upper layer.
            self.mirror.never_watch();
        }
        Ok(repositories)
    }

    /// A repository's root gets its history. A directory inside a repository, and the empty
    /// project of a plugin, get one commit. A project outside any repository gets none.
    fn add_repositories(&mut self, project: Option<&Path>, nested: &[Tree]) -> Result<()> {
        fs::write(self.places.lasting("gitconfig"), git::CONFIG)?;
        let has_git = |directory: &Path| directory.join(".git").exists();
        match project {
            Some(root) if has_git(root) => {
                self.add_borrowed_repository(&Tree::new(root, self.places.project()), "git")?;
            }
            Some(directory) if !directory.ancestors().any(has_git) => {}
            _ => self.add_new_repository()?,
        }
        for (index, tree) in nested.iter().enumerate() {
            self.add_borrowed_repository(tree, &format!("git-{index}"))?;
        }
        Ok(())
    }

    fn add_borrowed_repository(&mut self, tree: &Tree, name: &str) -> Result<()> {
        let directory = self.places.lasting(name);
        let repository =
            ScratchRepository { directory: &directory, files: &tree.copy, context: &self.context };
        repository.borrow(&tree.real)?;
        repository.exclude(&self.packages)?;
        let mut tracked = repository.tracked_files()?;
        tracked.retain(|file| {
            let copy = tree.copy.join(file);
            !self.packages.iter().any(|packages| copy.starts_with(packages))
        });
        tree::add_tracked(&mut self.mirror, tree, &tracked);
        self.add_git_directory(&directory, &tree.copy);
        Ok(())
    }

    fn add_new_repository(&mut self) -> Result<()> {
        let directory = self.places.lasting("git");
        let files = self.places.project();
        let repository =
            ScratchRepository { directory: &directory, files: &files, context: &self.context };
        repository.init()?;
        repository.exclude(&self.packages)?;
        repository.commit_all()?;
        self.add_git_directory(&directory, &files);
        Ok(())
    }

    /// Lists a copy of `directory` as the `.git` of a working tree, so that it is reset with it.
    fn add_git_directory(&mut self, directory: &Path, working_tree: &Path) {
        let tree = Tree::new(directory, working_tree.join(".git"));
        let mut copier = Copier::new(&mut self.mirror, Vec::new(), None);
        copier.add_directory(&tree, Path::new(""), Ignored::Taken);
    }

    /// Makes the copy ready for a test, undoing all that an earlier one did.
    pub fn reset(&mut self) -> Result<()> {
        for overlay in &mut self.overlays {
            overlay.unmount().context("cannot reset the installed packages")?;
        }
        self.mirror.restore().context("cannot make the scratch copy")?;
        for overlay in &mut self.overlays {
            overlay.mount().context("cannot show the installed packages in the scratch copy")?;
        }
        Ok(())
    }

    pub fn places(&self) -> &ScratchPlaces {
        self.places
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The context with a test's variables.
    pub fn context_with(&self, variables: &BTreeMap<&String, &String>) -> Result<Context> {
        let mut context = self.context.clone();
        context.env.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        if !variables.is_empty() {
            // Inherited variables lose to a project's `env`, and managed ones do not.
            let settings = serde_json::json!({"env": variables}).to_string();
            self.write(&context.managed_dir.join("managed-settings.json"), &settings)?;
        }
        Ok(context)
    }

    /// Where a skill or agent file is, given its path from the root of the suite.
    pub fn component(&self, path: &str) -> PathBuf {
        if self.is_plugins_own
            && let Some((plugin, _)) = self.plugins.first()
            && plugin.join(path).exists()
        {
            return plugin.join(path);
        }
        path.into()
    }

    /// Switches branch, writes files and runs a setup script, in that order.
    pub fn prepare(
        &self,
        preparation: Preparation<'_>,
        context: &Context,
        time_limit: Duration,
    ) -> Result<()> {
        if let Some(branch) = preparation.branch {
            git::switch(branch, context)
                .with_context(|| format!("cannot be on the branch {branch}"))?;
        }
        for (name, contents) in preparation.files {
            let path = self.places.resolve(name)?;
            self.write(&path, contents).with_context(|| format!("cannot write {name}"))?;
        }
        if let Some(script) = preparation.setup {
            run_script(script, context, time_limit).context("setup failed")?;
        }
        Ok(())
    }

    /// Leaves the file of a finished Write call, which formatters and their like look for.
    pub fn carry_out(&self, input: &Input) -> Result<()> {
        if input.event() != Event::PostToolUse || input.tool_name() != Some("Write") {
            return Ok(());
        }
        let arguments = input.tool_input();
        let Some(path) = arguments["file_path"].as_str() else { return Ok(()) };
        let Ok(path) = self.places.resolve(path) else { return Ok(()) };
        let content = arguments["content"].as_str().unwrap_or_default();
        // A test that gives no content means the file as it is.
        if content.is_empty() && path.exists() {
            return Ok(());
        }
        self.write(&path, content)
    }

    /// Writes a file of the copy, and never through a link that leads out of it.
    pub fn write(&self, path: &Path, contents: &str) -> Result<()> {
        let work = self.places.work();
        let mut reached = work.clone();
        for name in path.strip_prefix(&work)? {
            fs::create_dir_all(&reached)?;
            reached.push(name);
            if !reached.is_symlink() {
                continue;
            }
            let target = files::real_path(&reached);
            if target.starts_with(&work) && target.exists() {
                continue;
            }
            fs::remove_file(&reached)?;
            // A directory of links to what the link led to reads the same.
            for entry in files::sorted_entries(&target) {
                fs::create_dir_all(&reached)?;
                file::symlink(&entry, reached.join(entry.file_name().unwrap_or_default()))?;
            }
        }
        fs::write(path, contents)?;
        if contents.starts_with("#!") {
            file::set_mode(path, 0o755)?;
        }
        Ok(())
    }

    /// `text` with paths of the copy as the user knows them.
    pub fn as_shown(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (copy, real) in &self.plugins {
            let real = if real.is_empty() { String::new() } else { format!("{real}/") };
            text = text.replace(&format!("{}/", copy.display()), &real);
        }
        self.places.unfill(&text).replace("${project}/.claude/", ".claude/")
    }
}

/// The real files that hold the suite's hooks, and the scripts that those hooks run.
fn needed_files(suite: &Suite, scratch: &Context) -> Vec<PathBuf> {
    let mut context = scratch.clone();
    context.plugin_dirs.clone_from(&suite.plugins);
    context.project = suite.project.clone().unwrap_or(context.project);
    let config = Config::load(&context);
    let components = config.components(&context);
    let finder = Finder::new(&context).env(config.env().clone());
    let mut needed = Vec::new();
    for source in config.sources().iter().map(AsRef::as_ref).chain(&components) {
        needed.push(source.origin.path.clone());
        let scripts = source.hooks.iter().flat_map(|hook| finder.hook(hook).scripts);
        needed.extend(scripts.map(|script| script.path));
    }
    needed.retain(|path| path.is_file());
    needed.sort();
    needed.dedup();
    needed
}
