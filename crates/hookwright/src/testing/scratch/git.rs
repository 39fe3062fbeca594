//! Repositories for the scratch copy, from which nothing leads back to the user's or to a remote.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use hookwright_base::git::Git;
use hookwright_engine::Context;

use super::disk;

/// The system-wide configuration that git has in tests.
pub const CONFIG: &str = "\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[safe]
directory = *
[gc]
auto = 0
[maintenance]
auto = false
";

/// Making an index reads every file of the project, which takes long in a large one.
const TIME_LIMIT: Duration = Duration::from_secs(600);

pub fn is_installed(context: &Context) -> bool {
    Git::new(&context.project, &context.env).is_some()
}

/// Puts the copy on a branch at its present commit, with the files as they are.
pub fn switch(branch: &str, context: &Context) -> Result<()> {
    let directory = context.project.join(".git");
    let repository = ScratchRepository { directory: &directory, files: &context.project, context };
    if !directory.exists() {
        repository.init()?;
    }
    repository.switch(branch)
}

/// A `.git` directory that is being made for a part of the copy.
pub struct ScratchRepository<'a> {
    pub directory: &'a Path,
    /// Its working tree.
    pub files: &'a Path,
    pub context: &'a Context,
}

impl ScratchRepository<'_> {
    /// Gives it the history of the repository at `root`. The objects are read there, not copied.
    pub fn borrow(&self, root: &Path) -> Result<()> {
        disk::remove(self.directory)?;
        let clone =
            ["clone", "--quiet", "--mirror", "--shared", "--template=", "--"].map(OsStr::new);
        self.program()?
            .ask(clone.into_iter().chain([root.as_os_str(), self.directory.as_os_str()]))?;
        self.git(&["config", "core.bare", "false"])?;
        self.git(&["config", "--remove-section", "remote.origin"])?;
        // This stands in for `git submodule init`, which would write down each one's remote.
        self.git(&["config", "submodule.active", "."])?;
        // Many hooks look at the branch, which is another for each developer and none in CI.
        self.switch("main")?;
        self.git(&["reset", "--quiet"])
    }

    /// Makes it an empty repository.
    pub fn init(&self) -> Result<()> {
        disk::remove(self.directory)?;
        self.git(&["init", "--quiet", "--template="])?;
        self.git(&["config", "core.bare", "false"])
    }

    pub fn commit_all(&self) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Start"])
    }

    /// Makes git ignore these directories, which the user may ignore in a file that is not copied.
    pub fn exclude(&self, directories: &[PathBuf]) -> Result<()> {
        let mut patterns = String::new();
        for directory in directories {
            let Ok(relative) = directory.strip_prefix(self.files) else { continue };
            patterns.push('/');
            for character in relative.to_string_lossy().chars() {
                if matches!(character, '\\' | '*' | '?' | '[') {
                    patterns.push('\\');
                }
                patterns.push(character);
            }
            patterns.push_str("/\n");
        }
        fs::create_dir_all(self.directory.join("info"))?;
        Ok(fs::write(self.directory.join("info/exclude"), patterns)?)
    }

    /// The files that it tracks, from the root of its working tree.
    pub fn tracked_files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.program()?.env("GIT_DIR", self.directory).paths(["ls-files", "-z"])?)
    }

    /// Does what `checkout -B` does, without looking at every file.
    fn switch(&self, branch: &str) -> Result<()> {
        let branch = format!("refs/heads/{branch}");
        let has_commit = self.git(&["rev-parse", "--verify", "--quiet", "HEAD"]).is_ok();
        if has_commit {
            self.git(&["update-ref", &branch, "HEAD"])?;
        }
        self.git(&["symbolic-ref", "HEAD", &branch])
    }

    fn git(&self, arguments: &[&str]) -> Result<()> {
        let answer = self.program()?.env("GIT_DIR", self.directory).ask(arguments);
        answer.with_context(|| format!("git {}", arguments.join(" ")))?;
        Ok(())
    }

    fn program(&self) -> Result<Git> {
        let git = Git::new(self.files, &self.context.env).context("git is not installed")?;
        Ok(git.time_limit(TIME_LIMIT))
    }
}
