//! Whether a formatter would run code that came with the project.

use std::path::{Path, PathBuf};

use hookwright_base::json;
use hookwright_base::{files, text};
use hookwright_engine::Context;

use super::directories_above;
use super::formatters::PRETTIER_FILES;
use crate::builtin::support::read_text;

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
    let find = |names: &[&str], names_code: fn(&Path, &str) -> bool| {
        let above = edited.iter().flat_map(|file| directories_above(file, root));
        let mut paths = above.flat_map(|directory| names.iter().map(|name| directory.join(name)));
        // A file that cannot be read may name anything.
        paths.find(|path| {
            path.exists() && read_text(path).is_none_or(|text| names_code(path, &text))
        })
    };
    match program.file_name()?.to_str()? {
        "prettier" => {
            find(&[&["package.json", "package.yaml"], PRETTIER_FILES].concat(), extends_prettier)
        }
        "rustfmt" => find(&["rust-toolchain", "rust-toolchain.toml"], names_toolchain_path),
        _ => None,
    }
}

/// Whether rustup would take its programs from a directory that this file names.
fn names_toolchain_path(_: &Path, contents: &str) -> bool {
    match contents.parse::<toml::Table>() {
        Ok(table) => table.get("toolchain").is_some_and(|toolchain| {
            toolchain.get("path").is_some()
                || toolchain.get("channel").is_some_and(|channel| channel.to_string().contains('/'))
        }),
        Err(_) => contents.contains('/') || contents.contains("path"),
    }
}

/// Whether prettier's configuration may be more than plain options: a script, a package, plugins.
fn extends_prettier(path: &Path, contents: &str) -> bool {
    let loads = |options: &str| options.contains("plugin") || options.contains("parser");
    let contents = text::trim(contents);
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    if matches!(extension, "js" | "cjs" | "mjs" | "ts" | "cts" | "mts") {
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
