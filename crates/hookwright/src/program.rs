//! Finding programs, this one among them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result};
use hookwright_base::sys::file;
use hookwright_base::{files, process};
use hookwright_engine::Context;

/// This program, as the `PATH` knows it.
pub const PROGRAM: &str = "hookwright";
/// The directories that hold one environment's installed packages.
const PACKAGES: &[&str] = &["node_modules", ".venv", "venv"];

/// The program that `name` stands for in `directory`.
pub fn find(name: &str, directory: &Path, context: &Context) -> Option<PathBuf> {
    let path = context.env.get(OsStr::new("PATH"));
    process::find_program(name, path.map(AsRef::as_ref), directory).filter(|found| found.exists())
}

/// One of the system's programs. A relative directory on the `PATH` must not lead to a project's.
pub fn of_system(name: &str, context: &Context) -> Option<PathBuf> {
    find(name, Path::new("/"), context)
}

/// The path of the running program, for settings to name.
///
/// A package manager's link on the `PATH` is preferred, since it outlasts an upgrade and its target
/// does not. If the program is somewhere that gets cleared, this makes a copy and gives that: a
/// guard that cannot start blocks every call.
pub fn lasting_path(context: &Context) -> Result<PathBuf> {
    let linked = of_system(PROGRAM, context).filter(|path| is_this(path));
    let path =
        linked.map_or_else(std::env::current_exe, Ok).context("cannot tell where hookwright is")?;
    if !gets_cleared(&path, context) {
        return Ok(path);
    }
    let copy = kept_copy(context);
    keep(&path, &copy).with_context(|| format!("cannot copy hookwright to {}", copy.display()))?;
    Ok(copy)
}

/// Where [`lasting_path`] keeps its copy.
pub fn kept_copy(context: &Context) -> PathBuf {
    context.data_dir.join("bin").join(PROGRAM)
}

/// Whether `path` is in the cache of `npx`, `uvx` or `pnpm dlx`, or among one project's installed packages.
fn gets_cleared(path: &Path, context: &Context) -> bool {
    let has_part = |path: &Path, names: &[&str]| {
        names.iter().any(|name| path.iter().any(|part| part == *name))
    };
    // Outside any project, the "project" may be the home directory, with its global packages.
    let is_real_project = !context.home.starts_with(&context.project);
    let in_packages =
        path.strip_prefix(&context.project).is_ok_and(|rest| has_part(rest, PACKAGES));
    has_part(path, &["_npx", "archive-v0", "dlx"]) || (is_real_project && in_packages)
}

fn keep(program: &Path, copy: &Path) -> io::Result<()> {
    let bytes = fs::read(program)?;
    if fs::read(copy).is_ok_and(|kept| kept == bytes) {
        return Ok(());
    }
    files::create_private_dir(copy.parent().unwrap_or(copy))?;
    files::replace(copy, &bytes)?;
    file::set_mode(copy, 0o700)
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
        has_version || name == "fnm_multishells" || PACKAGES.iter().any(|known| name == *known)
    };
    of_system(PROGRAM, context).as_deref() != Some(path) || path.iter().any(is_passing)
}

/// Whether an absolute path leads to the running program.
pub fn is_this(path: impl AsRef<Path>) -> bool {
    let this = || std::env::current_exe().and_then(|this| this.canonicalize());
    let path = path.as_ref();
    path.is_absolute()
        && path.canonicalize().is_ok_and(|path| this().is_ok_and(|this| this == path))
}
