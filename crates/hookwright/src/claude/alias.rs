//! The shell alias that makes `claude` start through `hookwright claude`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use hookwright_engine::Context;

use crate::json_edit::file;

/// It means the same in bash, zsh and fish. After `--`, every option is the client's.
pub const ALIAS: &str = "alias claude='hookwright claude --'";

/// Without the test, removing hookwright would take `claude` with it.
fn line() -> String {
    format!(
        "command -v hookwright >/dev/null && {ALIAS} # `hookwright uninstall claude` removes this\n"
    )
}

/// Each shell that is known, with the file that it reads when it starts.
fn startup_files(context: &Context) -> [(&'static str, PathBuf); 3] {
    let directory = |variable, default: &str| match context.var(variable) {
        Some(path) if path.starts_with('/') => PathBuf::from(path),
        _ => context.home.join(default),
    };
    [
        ("bash", context.home.join(".bashrc")),
        ("zsh", directory("ZDOTDIR", "").join(".zshrc")),
        ("fish", directory("XDG_CONFIG_HOME", ".config").join("fish/config.fish")),
    ]
}

/// The startup file of the user's shell, if that is a known one.
pub fn startup_file(context: &Context) -> Option<PathBuf> {
    let shell = Path::new(context.var("SHELL")?).file_name()?;
    let (_, path) = startup_files(context).into_iter().find(|(name, _)| shell == *name)?;
    Some(path)
}

pub fn is_added(context: &Context) -> bool {
    let text = startup_file(context).and_then(|path| file::read(&path).ok()?);
    text.is_some_and(|text| text.contains(ALIAS))
}

pub fn add(path: &Path) -> Result<()> {
    let append = || {
        let _lock = file::lock_directory_of(path)?;
        let mut text = file::read(path)?.unwrap_or_default();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        file::write(path, Some(&(text + &line())))
    };
    append().with_context(|| format!("{} is unchanged", path.display()))
}

/// Takes out the line that [`add`] wrote, and gives the files that had it.
pub fn remove(context: &Context) -> Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for (_, path) in startup_files(context) {
        let Ok(Some(text)) = file::read(&path) else { continue };
        let rest = text.replace(&line(), "");
        if rest != text {
            let is_leftover = rest.is_empty() && !path.is_symlink();
            file::write(&path, if is_leftover { None } else { Some(&rest) })
                .with_context(|| format!("{} is unchanged", path.display()))?;
            changed.push(path);
        }
    }
    Ok(changed)
}
