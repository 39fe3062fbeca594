//! The modules that Python plainly imports from beside it.

use std::path::{Path, PathBuf};

use super::search::{Scope, Search, UNKNOWN};
use super::{Language, Usage};

/// Keeps the directory of the first script, where the modules that it imports look too. No shell
/// variable can have this name.
const MAIN_DIRECTORY: &str = "sys.path[0]";

impl Search<'_> {
    pub(super) fn python(&mut self, text: &str, directory: &Path, scope: &Scope) {
        let mut scope = scope.clone();
        if scope.get(MAIN_DIRECTORY).is_none() {
            scope.set(MAIN_DIRECTORY, directory.to_string_lossy());
        }
        let mut roots = self.python_roots(&scope);
        roots.push(directory.to_owned());
        roots.extend(added_roots(text, directory));
        roots.dedup();
        for module in imports(text) {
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
            if !path.is_dir() {
                break;
            }
        }
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// The dotted names that `import` statements may load. In `from a import b`, `a.b` is one.
fn imports(text: &str) -> Vec<String> {
    let code = text.replace("\\\r\n", " ").replace("\\\n", " ");
    let lines = code.lines().map(|line| line.split('#').next().unwrap_or_default());
    let mut statements = lines.flat_map(|line| line.split([';', ':'])).map(crate::text::trim);
    let mut modules = Vec::new();
    while let Some(statement) = statements.next() {
        let (package, names) = match statement.split_once(char::is_whitespace) {
            Some(("import", names)) => (String::new(), names),
            Some(("from", rest)) => match rest.split_once(" import") {
                Some((package, names)) => (package.trim().to_owned(), names),
                None => continue,
            },
            _ => continue,
        };
        let mut names = names.to_owned();
        let mut is_open = names.contains('(') && !names.contains(')');
        while is_open && let Some(more) = statements.next() {
            names.extend([" ", more]);
            is_open = !more.contains(')');
        }
        let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        let names = names.split([',', '(', ')']).filter_map(|name| name.split_whitespace().next());
        modules.extend(names.map(|name| format!("{package}{dot}{name}")));
    }
    modules
}

/// Where a script that extends `sys.path` is likely to look: in the directories just above its
/// own, and in those that the line names under any of them.
fn added_roots(text: &str, directory: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for line in text.lines().filter(|line| line.contains("sys.path")).take(8) {
        let named: PathBuf = line.split(['"', '\'']).skip(1).step_by(2).collect();
        for above in directory.ancestors().take(4) {
            roots.extend([crate::files::absolute(above, &named), above.to_owned()]);
        }
    }
    roots.sort();
    roots
}
