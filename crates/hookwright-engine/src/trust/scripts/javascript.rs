//! The modules that JavaScript and TypeScript import by path.

use std::path::{Path, PathBuf};

use hookwright_code::script::javascript_imports;

use super::scope::Scope;
use super::search::Search;
use super::{Language, Usage};
use hookwright_base::files;

const EXTENSIONS: &str = "js ts mjs cjs mts cts jsx tsx";

impl Search<'_> {
    pub(super) fn javascript(&mut self, text: &str, directory: &Path, scope: &Scope) {
        javascript_imports(text).iter().for_each(|name| self.module(name, directory, scope));
    }

    /// Adds the module that a path names. Packages are left out, and so is JSON, which is data.
    pub(super) fn module(&mut self, name: &str, directory: &Path, scope: &Scope) {
        let is_path = name.starts_with('/') || matches!(name.split('/').next(), Some("." | ".."));
        if is_path && !name.ends_with(".json") {
            let candidates = candidates(&files::absolute(directory, name));
            self.add_first(candidates, Usage::Imported, Language::JavaScript, scope);
        }
    }
}

/// The files that a module's path may stand for. In TypeScript, `a.js` also names `a.ts`.
pub(super) fn candidates(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let each = |base: PathBuf| EXTENSIONS.split(' ').map(move |it| base.with_added_extension(it));
    let is_script = Language::of_extension(path) == Some(Language::JavaScript);
    let stem = if is_script { path.with_extension("") } else { path.to_owned() };
    [path.to_owned()].into_iter().chain(each(stem)).chain(each(path.join("index")))
}
