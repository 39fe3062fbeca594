//! Where the parts of the scratch copy are, and what test files call them.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_base::{files, text};
use hookwright_engine::{Context, Trust};

use super::disk;

/// A temporary directory, which is removed when this is dropped.
pub struct ScratchPlaces {
    root: PathBuf,
}

impl ScratchPlaces {
    pub fn new() -> Result<Self> {
        // Hooks search paths for words such as `hook` and `test`, so ours have none.
        let made = tempfile::Builder::new().prefix("hw-").tempdir();
        let root = made.context("cannot make a scratch directory")?.keep();
        // Hooks compare paths with what `pwd -P` and git tell them.
        Ok(Self { root: files::real_path(&root) })
    }

    /// A place that is not reset between tests.
    pub(super) fn lasting(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The directory of all that is reset between tests.
    pub(super) fn work(&self) -> PathBuf {
        self.root.join("work")
    }

    pub(super) fn project(&self) -> PathBuf {
        self.work().join("project")
    }

    pub(super) fn home(&self) -> PathBuf {
        self.work().join("home")
    }

    pub(super) fn temporary(&self) -> PathBuf {
        self.work().join("tmp")
    }

    pub(super) fn managed(&self) -> PathBuf {
        self.work().join("managed")
    }

    /// The first directory on `PATH`, where a test can put stand-ins for programs.
    pub(super) fn programs(&self) -> PathBuf {
        self.home().join("bin")
    }

    /// A plugin's copy. It keeps its directory's name, which may be the plugin's.
    pub(super) fn plugin(&self, index: usize, real: &Path) -> PathBuf {
        self.work().join(format!("plugin-{index}")).join(real.file_name().unwrap_or_default())
    }

    /// A context that knows nothing of this machine.
    pub fn context(&self) -> Context {
        let variables = [
            ("HOME", self.home()),
            ("TMPDIR", self.temporary()),
            ("HOOKWRIGHT_MANAGED_DIR", self.managed()),
            ("GIT_CONFIG_SYSTEM", self.lasting("gitconfig")),
            ("GIT_CEILING_DIRECTORIES", self.root.clone()),
            ("LANG", "C.UTF-8".into()),
            ("TZ", "UTC".into()),
            ("SHELL", "/bin/sh".into()),
            ("USER", "test".into()),
        ];
        let mut context = Context::new(self.project(), variables);
        context.project = self.project();
        context.managed_dir = self.managed();
        context.trust = Trust::All;
        context
    }

    /// The place of a path under `files`, which is from the project or, after `~/`, from home.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        let (base, rest) = match path.strip_prefix("~/") {
            Some(rest) => (self.home(), rest.to_owned()),
            None => (self.project(), self.fill(path)),
        };
        let resolved = files::absolute(&base, rest);
        let is_in = |directory: PathBuf| {
            resolved.parent().is_some_and(|parent| parent.starts_with(directory))
        };
        ensure!(
            is_in(self.project()) || is_in(self.home()),
            "{path:?} is outside the scratch copy; give a file in the project, or under ~/"
        );
        Ok(resolved)
    }

    /// `text` with `${project}` and `${home}` filled in.
    pub fn fill(&self, text: &str) -> String {
        text::fill_placeholders(text, |name| {
            let (_, place) = self.named().into_iter().find(|(known, _)| *known == name)?;
            Some(place.to_string_lossy().into())
        })
    }

    /// The reverse of [`fill`](Self::fill).
    pub fn unfill(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (name, place) in self.named() {
            text = text.replace(&*place.to_string_lossy(), &format!("${{{name}}}"));
        }
        text
    }

    /// The directories that have a placeholder, each with its name.
    fn named(&self) -> [(&str, PathBuf); 2] {
        [("project", self.project()), ("home", self.home())]
    }
}

impl Drop for ScratchPlaces {
    fn drop(&mut self) {
        let _ = disk::remove_tree(&self.root);
    }
}
