//! What `cargo fmt` knows of a file, and rustfmt on that file alone does not.

use std::path::{Path, PathBuf};

use super::{directories_above, toml_setting};
use crate::builtin::support::patterns::Patterns;
use crate::builtin::support::read_text;

/// The crate's edition, which Cargo would pass on. rustfmt alone takes 2015.
pub fn edition_option(file: &Path, root: &Path) -> Option<String> {
    let nearest = |keys| {
        directories_above(file, root)
            .find_map(|directory| toml_setting(&directory.join("Cargo.toml"), keys))
    };
    // It is a table where the crate takes the workspace's.
    let own = nearest(&["package", "edition"]).filter(toml::Value::is_str);
    let edition = own.or_else(|| nearest(&["workspace", "package", "edition"]))?;
    Some(format!("--edition={}", edition.as_str()?))
}

/// Whether the project keeps rustfmt away from a file, in a place other than the file itself.
pub fn is_skipped(file: &Path, root: &Path) -> bool {
    is_ignored(file, root) || is_in_skipped_module(file, root)
}

/// Whether the `ignore` list of rustfmt's configuration has the file.
fn is_ignored(file: &Path, root: &Path) -> bool {
    for directory in directories_above(file, root) {
        for name in ["rustfmt.toml", ".rustfmt.toml"] {
            let list = toml_setting(&directory.join(name), &["ignore"]);
            let list: Vec<String> = list.and_then(|list| list.try_into().ok()).unwrap_or_default();
            if !list.is_empty() {
                return Patterns::new(directory, &list).is_ok_and(|ignored| ignored.choose(file));
            }
        }
    }
    false
}

/// Whether the file's module, or one around it, is declared with `#[rustfmt::skip]`.
fn is_in_skipped_module(file: &Path, root: &Path) -> bool {
    // The module `a` is `a.rs` or `a/mod.rs`, and its own modules are in `a/`.
    let mut module = file.with_extension("");
    if module.ends_with("mod") {
        module.pop();
    }
    for directory in directories_above(&module, root) {
        let Ok(below) = module.strip_prefix(directory) else { continue };
        let Some(name) = below.iter().next().and_then(|name| name.to_str()) else { continue };
        let mut sources = files_that_declare(directory).into_iter().filter(|path| path != file);
        if sources.any(|path| read_text(&path).is_some_and(|source| skips(&source, name))) {
            return true;
        }
        if directory.join("Cargo.toml").exists() {
            break;
        }
    }
    false
}

fn files_that_declare(directory: &Path) -> [PathBuf; 4] {
    [
        directory.with_extension("rs"),
        directory.join("mod.rs"),
        directory.join("lib.rs"),
        directory.join("main.rs"),
    ]
}

/// Whether `source` declares the module `name` as one to skip.
fn skips(source: &str, name: &str) -> bool {
    let without_comments = source.lines().filter_map(|line| line.split("//").next());
    let code = Vec::from_iter(without_comments).join(" ").replace("rustfmt_skip", "rustfmt::skip");
    // An item's attributes come after the end of the item before it.
    code.split([';', '{', '}']).any(|item| {
        let words = Vec::from_iter(item.split([' ', '\t', ']']).filter(|word| !word.is_empty()));
        let has_attribute = item.contains("rustfmt::skip]") || item.contains("rustfmt::skip)");
        has_attribute && words.ends_with(&["mod", name])
    })
}
