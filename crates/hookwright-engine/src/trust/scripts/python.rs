//! The modules that Python plainly imports from beside it.

use std::path::{Path, PathBuf};

use hookwright_code::script::python_imports;

use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use super::{Language, Usage};
use hookwright_base::files;

/// Keeps the directory of the first script, where the modules that it imports look too. No shell
/// variable can have this name.
const MAIN_DIRECTORY: &str = "sys.path[0]";
/// How many changes of `sys.path` are followed, and from how many directories at or above the script.
const PATH_CHANGES: usize = 8;
const LEVELS: usize = 4;

impl Search<'_> {
    pub(super) fn python(&mut self, text: &str, directory: &Path, scope: &Scope) {
        let mut scope = scope.clone();
        if scope.get(MAIN_DIRECTORY).is_none() {
            scope.set(MAIN_DIRECTORY, directory.to_string_lossy());
        }
        let imports = python_imports(text);
        let mut roots = self.python_roots(&scope);
        roots.push(directory.to_owned());
        roots.extend(added_roots(&imports.path_changes, directory));
        roots.dedup();
        for module in imports.modules {
            let name = module.trim_start_matches('.');
            match (module.len() - name.len()).checked_sub(1) {
                None => roots.iter().for_each(|root| self.python_module(name, root, &scope)),
                Some(levels) => {
                    let package = directory.ancestors().nth(levels).unwrap_or(directory);
                    self.python_module(name, package, &scope);
                }
            }
        }
    }

    /// Follows `python -m NAME`.
    pub(super) fn python_main(&mut self, name: &str, scope: &mut Scope) {
        scope.set(MAIN_DIRECTORY, scope.cwd.to_string_lossy().into_owned());
        for root in self.python_roots(scope) {
            self.python_module(&format!("{name}.__main__"), &root, scope);
        }
    }

    fn python_roots(&self, scope: &Scope) -> Vec<PathBuf> {
        let listed = scope.get("PYTHONPATH").into_iter().flat_map(|path| path.split(':'));
        let roots = scope.get(MAIN_DIRECTORY).into_iter().chain(listed);
        roots.filter(|root| !root.contains(UNKNOWN)).map(|root| scope.cwd.join(root)).collect()
    }

    /// Adds a module and each package on the way to it.
    fn python_module(&mut self, name: &str, root: &Path, scope: &Scope) {
        let mut path = root.to_owned();
        for part in name.split('.').filter(|part| is_identifier(part)) {
            path.push(part);
            let candidates = [path.join("__init__.py"), path.with_extension("py")];
            self.add_first(candidates, Usage::Imported, Language::Python, scope);
            if !self.step(|_| path.is_dir()) {
                break;
            }
        }
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Where a script that extends `sys.path` is likely to look: in the directories just above its
/// own, and in those that the statement names under any of them.
fn added_roots(changes: &[Vec<String>], directory: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for strings in changes.iter().take(PATH_CHANGES) {
        let named = PathBuf::from_iter(strings);
        // As in `HERE + "/lib"`.
        let appended = named.strip_prefix("/").unwrap_or(&named);
        for above in directory.ancestors().take(LEVELS) {
            roots.extend([&named, appended, Path::new("")].map(|it| files::absolute(above, it)));
        }
    }
    roots.sort();
    roots
}
