//! Finding programs, this one among them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use hookwright_engine::{Context, run};

/// This program, as the `PATH` knows it.
pub const PROGRAM: &str = "hookwright";

/// The program that `name` stands for in `directory`.
pub fn find(name: &str, directory: &Path, context: &Context) -> Option<PathBuf> {
    let path = context.env.get(OsStr::new("PATH"));
    run::find_program(name, path.map(AsRef::as_ref), directory).filter(|it| it.exists())
}

/// One of the system's programs. A relative directory on the `PATH` must not lead to a project's.
pub fn of_system(name: &str, context: &Context) -> Option<PathBuf> {
    find(name, Path::new("/"), context)
}

/// The path of the running program. A package manager's link on the `PATH` is preferred, since it
/// outlasts an upgrade and its target does not.
pub fn lasting_path(context: &Context) -> Result<PathBuf> {
    let linked = of_system(PROGRAM, context).filter(|path| is_this(path));
    linked.map_or_else(std::env::current_exe, Ok).context("cannot tell where hookwright is")
}

/// Whether an absolute path leads to the running program.
pub fn is_this(path: impl AsRef<Path>) -> bool {
    let this = || std::env::current_exe().and_then(|this| this.canonicalize());
    let path = path.as_ref();
    path.is_absolute() && path.canonicalize().is_ok_and(|path| this().is_ok_and(|it| it == path))
}
