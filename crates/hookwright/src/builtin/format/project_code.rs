//! Whether a formatter would run code that came with the project.

use std::path::{Path, PathBuf};

use hookwright_base::{files, text};
use hookwright_engine::{Context, json, trust};

use super::formatters::directories;
use crate::builtin::support::read_text;
use crate::runtime;

/// The files that configure prettier, besides a package's manifest.
pub const PRETTIER_FILES: &str = ".prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml \
    .prettierrc.json5 .prettierrc.toml .prettierrc.js .prettierrc.cjs .prettierrc.mjs \
    .prettierrc.ts .prettierrc.cts .prettierrc.mts prettier.config.js prettier.config.cjs \
    prettier.config.mjs prettier.config.ts prettier.config.cts prettier.config.mts";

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
        "rustfmt" => ("rust-toolchain rust-toolchain.toml".into(), names_toolchain_path),
        _ => return None,
    };
    let above = edited.iter().filter_map(|it| it.parent()).flat_map(|it| directories(it, root));
    let mut candidates = above.flat_map(|directory| names.split(' ').map(|it| directory.join(it)));
    candidates.find(|it| it.exists() && read_text(it).is_none_or(|text| names_code(it, &text)))
}

/// Whether rustup would take its programs from a directory that this file names.
fn names_toolchain_path(_: &Path, contents: &str) -> bool {
    match contents.parse::<toml::Table>() {
        Ok(table) => table.get("toolchain").is_some_and(|toolchain| {
            toolchain.get("path").is_some()
                || toolchain.get("channel").is_some_and(|it| it.to_string().contains('/'))
        }),
        Err(_) => contents.contains('/') || contents.contains("path"),
    }
}

/// Whether prettier's configuration may be more than plain options: a script, a package, plugins.
fn extends_prettier(path: &Path, contents: &str) -> bool {
    let loads = |options: &str| options.contains("plugin") || options.contains("parser");
    let (contents, extension) = (text::trim(contents), path.extension().unwrap_or_default());
    if hookwright_code::shell::lists("js cjs mjs ts cts mts", &extension.to_string_lossy()) {
        return true;
    }
    if let Ok(value) = json::parse(contents) {
        let is_manifest = path.file_stem().is_some_and(|stem| stem == "package");
        let options = if is_manifest { &value["prettier"] } else { &value };
        return !options.is_null() && (!options.is_object() || loads(&options.to_string()));
    }
    // Of YAML and TOML, only a flat list of options is sure to be harmless.
    let separator = if extension == "toml" { " = " } else { ": " };
    let is_option = |line: &str| {
        let is_plain = |key: &str| key != "prettier" && key.chars().all(char::is_alphabetic);
        line.split_once(separator).is_some_and(|(key, _)| is_plain(key))
    };
    let mut lines = contents.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    loads(contents) || contents.contains('\\') || !lines.all(is_option)
}
