//! The little that tests take from the user's environment: where programs are installed.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hookwright_base::{files, text};
use hookwright_engine::Context;

use super::ScratchPlaces;

/// Variables that tests get as they are.
const PASSED: [&str; 10] = [
    "DEVELOPER_DIR",
    "DYLD_LIBRARY_PATH",
    "GOROOT",
    // Keeps a hook that runs `hookwright test` from doing so for ever.
    "HOOKWRIGHT_DEPTH",
    "JAVA_HOME",
    "LD_LIBRARY_PATH",
    "NIX_SSL_CERT_FILE",
    "SDKROOT",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// Toolchains that live under home, where their launchers would no longer find them.
const TOOLCHAINS: [(&str, &str); 11] = [
    ("ASDF_DATA_DIR", ".asdf"),
    ("CARGO_HOME", ".cargo"),
    ("MISE_CONFIG_DIR", ".config/mise"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("PYENV_ROOT", ".pyenv"),
    ("PYTHONUSERBASE", ".local"),
    ("RBENV_ROOT", ".rbenv"),
    ("RUSTUP_HOME", ".rustup"),
    ("UV_CACHE_DIR", ".cache/uv"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("VOLTA_HOME", ".volta"),
];

/// The context of the tests, given the user's own.
pub fn context(real: &Context, places: &ScratchPlaces) -> Context {
    let mut context = places.context();
    inherit(&mut context, real, places);
    if let Some(flag) = &real.settings {
        let is_json = text::trim(flag).starts_with('{');
        // A relative path would be looked for in the copy.
        let path = || files::absolute(&real.cwd, flag).to_string_lossy().into();
        context.settings = Some(if is_json { flag.clone() } else { path() });
    }
    context
}

fn inherit(context: &mut Context, real: &Context, places: &ScratchPlaces) {
    let own = |name: &str| real.env.get(OsStr::new(name)).cloned();
    for name in PASSED {
        if let Some(value) = own(name) {
            context.env.insert(name.into(), value);
        }
    }
    for (name, usual) in TOOLCHAINS {
        let usual = real.home.join(usual);
        if let Some(value) = own(name) {
            context.env.insert(name.into(), value);
        } else if usual.is_dir() {
            context.env.insert(name.into(), usual.into());
        }
    }
    // Otherwise `uv run` would install the project again in each test, which may need the network.
    if real.project.join(".venv").is_dir() {
        context.env.insert("UV_NO_SYNC".into(), "1".into());
    }

    let mut path = places.programs().into_os_string();
    path.push(":");
    path.push(own("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into()));
    context.env.insert("PATH".into(), path);
}

/// Points `PATH` and `--settings` at the copy, where they name something that has one.
///
/// An active virtual environment, or `npm test`, has put the project's own programs on `PATH`. The
/// real `pip` would install into the real project.
pub fn use_copies(context: &mut Context, copy_of: impl Fn(&Path) -> Option<PathBuf>) -> Result<()> {
    let copy_of =
        |path: &Path| if path.is_absolute() { copy_of(&files::real_path(path)) } else { None };
    if let Some(path) = context.env.get_mut(OsStr::new("PATH")) {
        let directories =
            env::split_paths(path).map(|directory| copy_of(&directory).unwrap_or(directory));
        *path = env::join_paths(directories)?;
    }
    if let Some(copy) = context.settings.as_ref().and_then(|flag| copy_of(Path::new(flag))) {
        context.settings = Some(copy.to_string_lossy().into());
    }
    Ok(())
}
