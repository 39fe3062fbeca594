//! A repository for the scratch copy, from which nothing leads back to the user's or to a remote.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};
use hookwright_engine::Context;

use super::{Places, mirror};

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
/// A repository's root gets its branches and history, with the objects borrowed and not copied.
/// A directory inside a repository, and the empty project of a plugin, get one commit on `main`.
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
    let made = places.lasting("git");
    mirror::remove(&made)?;
    let git = || {
        let mut git = Command::new("git");
        git.env_clear().envs(&context.env).current_dir(places.project());
        git
    };
    let in_copy = |arguments: &[&str]| {
        let mut git = git();
        super::run(git.env("GIT_DIR", &made).args(arguments))
            .with_context(|| format!("git {}", arguments[0]))
    };
    let result = match project.filter(|project| has_git(project)) {
        Some(root) => {
            let clone = ["clone", "--quiet", "--mirror", "--shared", "--template=", "--"];
            super::run(git().args(clone).arg(root).arg(&made)).context("git clone").and_then(|()| {
                in_copy(&["config", "core.bare", "false"])?;
                in_copy(&["config", "--remove-section", "remote.origin"])?;
                in_copy(&["reset", "--quiet"])
            })
        }
        None => in_copy(&["init", "--quiet", "--template="]).and_then(|()| {
            in_copy(&["config", "core.bare", "false"])?;
            in_copy(&["add", "--all"])?;
            in_copy(&["commit", "--quiet", "--allow-empty", "--message=Start"])
        }),
    };
    let is_missing = |error: &anyhow::Error| {
        error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::NotFound)
    };
    match result {
        Err(error) if is_missing(&error) => Ok(None),
        result => result.map(|()| Some(made)),
    }
}
