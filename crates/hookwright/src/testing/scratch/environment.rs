//! The little that tests take from the user's environment: where programs are installed.

use std::ffi::{OsStr, OsString};

use hookwright_base::{files, text};
use hookwright_engine::Context;

use super::Places;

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
pub fn context(real: &Context, places: &Places) -> Context {
    let mut context = places.context();
    context.env.extend(inherited(real, places));
    context.settings = real.settings.as_ref().map(|flag| match text::trim(flag) {
        json if json.starts_with('{') => flag.clone(),
        _ => files::absolute(&real.cwd, flag).to_string_lossy().into(),
    });
    context
}

fn inherited(real: &Context, places: &Places) -> Vec<(OsString, OsString)> {
    let own = |name: &str| real.env.get(OsStr::new(name)).cloned();
    let mut path = places.programs().into_os_string();
    path.push(":");
    path.push(own("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into()));

    let passed = PASSED.into_iter().filter_map(|name| Some((name, own(name)?)));
    let toolchains = TOOLCHAINS.into_iter().filter_map(|(name, usual)| {
        let installed = || Some(real.home.join(usual)).filter(|it| it.is_dir()).map(Into::into);
        Some((name, own(name).or_else(installed)?))
    });
    // The project's `.venv` is linked, and `uv run` would install the copy into it.
    let has_venv = real.project.join(".venv").is_dir();
    let no_sync = has_venv.then(|| ("UV_NO_SYNC", "1".into()));
    let all = passed.chain(toolchains).chain(no_sync).chain([("PATH", path)]);
    all.map(|(name, value)| (name.into(), value)).collect()
}
