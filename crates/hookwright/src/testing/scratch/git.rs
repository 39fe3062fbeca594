//! A repository for the scratch copy, from which nothing leads back to the user's or to a remote.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use hookwright_engine::Context;

use super::process::{program, run};
use super::{Places, disk};

const CONFIG: &str = "\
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

/// Makes the `.git` directory for the copy of `project`, if it has a use for one and git is there.
///
/// A repository's root gets its history, with the objects borrowed and not copied. A directory
/// inside a repository, and the empty project of a plugin, get one commit.
pub fn repository(
    project: Option<&Path>,
    places: &Places,
    context: &Context,
) -> Result<Option<PathBuf>> {
    fs::write(places.lasting("gitconfig"), CONFIG)?;
    let has_git = |directory: &Path| directory.join(".git").exists();
    if project.is_some_and(|project| !project.ancestors().any(has_git)) {
        return Ok(None);
    }
    let repository = Repository { directory: places.lasting("git"), context };
    disk::remove(&repository.directory)?;
    let made = match project.filter(|project| has_git(project)) {
        Some(root) => repository.borrow(root),
        None => repository.start(),
    };
    let is_absent = |error: &io::Error| error.kind() == ErrorKind::NotFound;
    match made {
        Err(error) if error.downcast_ref().is_some_and(is_absent) => Ok(None),
        made => made.map(|()| Some(repository.directory)),
    }
}

/// The files that `repository` tracks, from the project's root.
pub fn tracked_files(repository: &Path, context: &Context) -> Result<Vec<PathBuf>> {
    let mut git = program("git", context);
    let listed = git.env("GIT_DIR", repository).args(["ls-files", "-z"]).output()?.stdout;
    let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
}

/// Puts the copy on a branch at its present commit, with the files as they are.
pub fn switch(branch: &str, context: &Context) -> Result<()> {
    let repository = Repository { directory: context.project.join(".git"), context };
    if !repository.directory.exists() {
        repository.init()?;
    }
    repository.switch(branch)
}

struct Repository<'a> {
    directory: PathBuf,
    context: &'a Context,
}

impl Repository<'_> {
    fn borrow(&self, root: &Path) -> Result<()> {
        let clone = ["clone", "--quiet", "--mirror", "--shared", "--template=", "--"];
        run(program("git", self.context).args(clone).arg(root).arg(&self.directory))
            .context("git clone")?;
        self.git(&["config", "core.bare", "false"])?;
        self.git(&["config", "--remove-section", "remote.origin"])?;
        // Many hooks look at the branch, which is another for each developer and none in CI.
        self.switch("main")?;
        self.git(&["reset", "--quiet"])
    }

    fn start(&self) -> Result<()> {
        self.init()?;
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Start"])
    }

    fn init(&self) -> Result<()> {
        self.git(&["init", "--quiet", "--template="])?;
        self.git(&["config", "core.bare", "false"])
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
        run(program("git", self.context).env("GIT_DIR", &self.directory).args(arguments))
            .with_context(|| format!("git {}", arguments.join(" ")))
    }
}
