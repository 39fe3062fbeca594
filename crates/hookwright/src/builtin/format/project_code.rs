//! Whether a formatter would run code that came with the project.

use std::path::{Path, PathBuf};

use hookwright_engine::{Context, files, json, text, trust};

use super::formatters::directories;
use crate::builtin::support::read_text;
use crate::runtime;

/// The files that configure prettier, besides a package's manifest.
pub const PRETTIER_FILES: &str = ".prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml \
    .prettierrc.json5 .prettierrc.toml .prettierrc.js .prettierrc.cjs .prettierrc.mjs .prettierrc.ts \
    .prettierrc.cts .prettierrc.mts prettier.config.js prettier.config.cjs prettier.config.mjs \
    prettier.config.ts prettier.config.cts prettier.config.mts";

pub fn is_approved(context: &Context) -> bool {
    let for_this_run = context.var(runtime::APPROVED_PROJECT).map(Path::new);
    for_this_run == Some(&context.project) || trust::project_is_approved(context)
}

/// The file of the project that is, or names, code that `program` would run on these files.
pub fn run_by(
    program: &Path,
    edited: &[PathBuf],
    root: &Path,
    context: &Context,
) -> Option<PathBuf> {
    // A project at home holds the user's own programs without owning them.
    let is_inside = |path: &Path| path.starts_with(root) && !context.home.starts_with(root);
    if is_inside(program) || is_inside(&files::real_path(program)) {
        return Some(program.to_owned());
    }
    let (names, names_code): (_, fn(&Path, &str) -> bool) = match program.file_name()?.to_str()? {
        "prettier" => (format!("package.json package.yaml {PRETTIER_FILES}"), extends_prettier),
        // rustup takes its programs from a toolchain's `path`.
        "rustfmt" => ("rust-toolchain rust-toolchain.toml".into(), |_, text| {
            text.contains("path") || text.contains(['\\', '/']) && !text.contains("channel")
        }),
        _ => return None,
    };
    let above = edited.iter().filter_map(|it| it.parent()).flat_map(|it| directories(it, root));
    let mut candidates = above.flat_map(|directory| names.split(' ').map(|it| directory.join(it)));
    candidates.find(|it| it.exists() && read_text(it).is_none_or(|text| names_code(it, &text)))
}

/// Whether a configuration of prettier is anything but plain options: a script, a package, plugins.
fn extends_prettier(path: &Path, contents: &str) -> bool {
    let loads = |options: &str| options.contains("plugin") || options.contains("parser");
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    if hookwright_shell::lists("js cjs mjs ts cts mts", extension) {
        return true;
    }
    let is_option = |line: &str| {
        let (key, value) = line.split_once(": ").or_else(|| line.split_once(" = ")).unzip();
        let is_word = |key: &str| key.chars().all(|c| c.is_ascii_alphabetic());
        let is_toml = extension == "toml";
        key.is_some_and(is_word) && value.is_some() && (is_toml || line.contains(": "))
    };
    let mut lines =
        text::trim(contents).lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    match json::parse(text::trim(contents)) {
        Ok(value) => {
            let options = if path.ends_with("package.json") { &value["prettier"] } else { &value };
            !options.is_null() && (!options.is_object() || loads(&options.to_string()))
        }
        Err(_) => loads(contents) || contents.contains("prettier:") || !lines.all(is_option),
    }
}
