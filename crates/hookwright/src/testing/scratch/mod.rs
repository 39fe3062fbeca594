//! The scratch copy that tests run in: a project, its plugins, a home and an environment.

mod changes;
mod disk;
mod environment;
mod git;
mod mirror;
mod places;
mod process;
mod tree;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_base::files;
use hookwright_engine::config::Config;
use hookwright_engine::trust::scripts::Finder;
use hookwright_engine::{Context, Event, Input};

use self::mirror::{Item, Mirror};
pub use self::places::Places;
pub use self::process::run_script;
use super::format::Preparation;
use super::suite::Suite;
use crate::terminal::{self, short_path};

/// From this many files on, the user is told what the wait is for.
const SLOW_TO_COPY: usize = 20_000;

/// A suite's files and context.
pub struct Scratch<'a> {
    places: &'a Places,
    mirror: Mirror,
    context: Context,
    /// Each plugin's copy, and its real directory as the user is shown it.
    plugins: Vec<(PathBuf, String)>,
    is_plugins_own: bool,
}

impl<'a> Scratch<'a> {
    /// Copies the suite's project and plugins. `real` is the user's own context.
    pub fn new(places: &'a Places, suite: &Suite, real: &Context) -> Result<Self> {
        let mut scratch = Self {
            places,
            mirror: Mirror::new(places.work()),
            context: environment::context(real, places),
            plugins: Vec::new(),
            is_plugins_own: suite.project.is_none(),
        };
        scratch.add_files(suite, real)?;
        let entries = scratch.mirror.entries();
        if entries >= SLOW_TO_COPY {
            let _ = writeln!(io::stderr(), "copying {entries} files, once for all tests");
        }
        // The repository's index is made from the copy.
        scratch.reset()?;
        if let Err(error) = scratch.add_repository(suite.project.as_deref()) {
            terminal::warn(&format!("the tests have no git repository: {error:#}"));
        }
        scratch.reset()?;
        Ok(scratch)
    }

    fn add_files(&mut self, suite: &Suite, real: &Context) -> Result<()> {
        let (places, mirror) = (self.places, &mut self.mirror);
        let empty = [places.project(), places.temporary(), places.managed(), places.programs()];
        empty.iter().for_each(|directory| mirror.add(directory, Item::Directory));
        mirror.add(&places.programs().join("hookwright"), Item::Link(std::env::current_exe()?));

        let needed = needed_files(suite, &self.context);
        if let Some(project) = &suite.project {
            ensure!(
                !real.home.starts_with(project),
                "{} holds your home directory, so it is not copied; run this in a project",
                project.display()
            );
            tree::add_tree(mirror, project, &places.project(), &needed);
        }
        for (index, root) in suite.plugins.iter().enumerate() {
            let copy = places.plugin(index, root);
            tree::add_tree(mirror, root, &copy, &needed);
            self.context.plugin_dirs.push(copy.clone());
            self.plugins.push((copy, short_path(root, real)));
        }
        Ok(())
    }

    fn add_repository(&mut self, project: Option<&Path>) -> Result<()> {
        let Some(made) = git::repository(project, self.places, &self.context)? else {
            return Ok(());
        };
        let copy = self.places.project();
        tree::add_all(&mut self.mirror, &made, &copy.join(".git"));
        if let Some(project) = project {
            let tracked = git::tracked_files(&made, &self.context)?;
            tree::add_files(&mut self.mirror, project, &copy, &tracked);
        }
        Ok(())
    }

    /// Makes the copy ready for a test, undoing all that an earlier one did.
    pub fn reset(&mut self) -> Result<()> {
        self.mirror.restore().context("cannot make the scratch copy")
    }

    pub fn places(&self) -> &Places {
        self.places
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The context with a test's variables.
    pub fn context_with<'v>(
        &self,
        variables: impl Iterator<Item = (&'v String, &'v String)>,
    ) -> Result<Context> {
        let (mut context, variables) = (self.context.clone(), BTreeMap::from_iter(variables));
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
        match self.plugins.first().filter(|_| self.is_plugins_own) {
            Some((plugin, _)) if plugin.join(path).exists() => plugin.join(path),
            _ => path.into(),
        }
    }

    /// Switches branch, writes files and runs a setup script, in that order.
    pub fn prepare(&self, preparation: Preparation<'_>, context: &Context) -> Result<()> {
        if let Some(branch) = preparation.branch {
            git::switch(branch, context)
                .with_context(|| format!("cannot be on the branch {branch}"))?;
        }
        for (name, contents) in preparation.files {
            let written = self.write(&self.places.resolve(name)?, contents);
            written.with_context(|| format!("cannot write {name}"))?;
        }
        preparation
            .setup
            .map_or(Ok(()), |script| run_script(script, context).context("setup failed"))
    }

    /// Leaves the file of a finished Write call, which formatters and their like look for.
    pub fn carry_out(&self, input: &Input) -> Result<()> {
        let arguments = input.tool_input();
        let is_written = input.event() == Event::PostToolUse && input.tool_name() == Some("Write");
        let path = arguments["file_path"].as_str().filter(|_| is_written);
        let content = arguments["content"].as_str().unwrap_or_default();
        match path.and_then(|path| self.places.resolve(path).ok()) {
            Some(path) if !content.is_empty() || !path.exists() => self.write(&path, content),
            _ => Ok(()),
        }
    }

    /// Writes a file of the copy, and never through a link that leads out of it.
    pub fn write(&self, path: &Path, contents: &str) -> Result<()> {
        let work = self.places.work();
        let mut reached = work.clone();
        for name in path.strip_prefix(&work)? {
            fs::create_dir_all(&reached)?;
            reached.push(name);
            let target = fs::canonicalize(&reached).ok();
            if reached.is_symlink() && !target.as_ref().is_some_and(|it| it.starts_with(&work)) {
                fs::remove_file(&reached)?;
                // A directory of links to what the link led to reads the same.
                for entry in target.iter().flat_map(|target| files::sorted_entries(target)) {
                    fs::create_dir_all(&reached)?;
                    symlink(&entry, reached.join(entry.file_name().unwrap_or_default()))?;
                }
            }
        }
        fs::write(path, contents)?;
        if contents.starts_with("#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }

    /// `text` with paths of the copy as the user knows them.
    pub fn as_shown(&self, text: &str) -> String {
        let text = self.plugins.iter().fold(text.to_owned(), |text, (copy, real)| {
            let real = if real.is_empty() { String::new() } else { format!("{real}/") };
            text.replace(&format!("{}/", copy.display()), &real)
        });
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
    needed
}
