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
    run::find_program(name, path.map(AsRef::as_ref), directory).filter(|found| found.exists())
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

/// Whether an upgrade or a clean-up may take the program away from `path`.
///
/// A place on the `PATH` lasts, unless it belongs to one version or one environment, as under mise,
/// nvm, Nix or a Python environment.
pub fn may_move(path: &Path, context: &Context) -> bool {
    let is_passing = |name: &OsStr| {
        let has_version = name.as_encoded_bytes().windows(3).any(|three| {
            three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit()
        });
        has_version
            || matches!(name.to_str(), Some("node_modules" | ".venv" | "venv" | "fnm_multishells"))
    };
    of_system(PROGRAM, context).as_deref() != Some(path)
        || is_cached(path)
        || path.iter().any(is_passing)
}

/// Whether `path` is in a cache that `npx`, `uvx` or the like may clear at any time.
pub fn is_cached(path: &Path) -> bool {
    path.iter().any(|name| matches!(name.to_str(), Some("_npx" | ".cache" | "Caches")))
}

/// Whether an absolute path leads to the running program.
pub fn is_this(path: impl AsRef<Path>) -> bool {
    let this = || std::env::current_exe().and_then(|this| this.canonicalize());
    let path = path.as_ref();
    path.is_absolute()
        && path.canonicalize().is_ok_and(|path| this().is_ok_and(|this| this == path))
}
