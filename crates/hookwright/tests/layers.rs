//! The order of the modules, which keeps each readable without those that come after it.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::{Path, PathBuf};

/// The engine's modules. Each may import only those before it.
const ENGINE: &[&str] = &[
    "limits", "shape", "context", "event", "hook", "config", "trust", "reply", "outcome", "select",
    "session", "run", "engine", "schema",
];

/// The modules of the binary that read its command line. No other may import them.
const COMMAND_LINE: &[&str] = &["main", "cli", "command"];

/// A source file's top-level module, and one top-level name that the file takes from its crate.
struct Import {
    file: PathBuf,
    from: String,
    name: String,
}

fn imports_of(package: &str) -> Vec<Import> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(package).join("src");
    let mut imports = Vec::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
            let from = top.to_str().unwrap().trim_end_matches(".rs");
            for name in names_after_crate(&fs::read_to_string(&path).unwrap()) {
                imports.push(Import { file: path.clone(), from: from.into(), name });
            }
        }
    }
    assert!(imports.len() > 50, "{} was not read", root.display());
    imports
}

/// The first name of each path that starts with `crate::`, in code and not in a comment.
fn names_after_crate(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let first_name = |path: &str| -> String {
        path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{').and_then(|group| group.split(';').next()) {
            Some(group) => names.extend(group.split(',').map(first_name)),
            None => names.push(first_name(path)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_module_of_the_engine_imports_only_those_before_it() {
    let place = |module: &str| ENGINE.iter().position(|known| *known == module);
    for Import { file, from, name } in imports_of("hookwright-engine") {
        let file = file.display();
        // Any other name of the crate's root would hide the module that it comes from.
        let module = if name == "Context" || name == "Trust" { "context" } else { &name };
        assert!(place(&from).is_some(), "{file}: `{from}` has no place in the order");
        assert!(place(module).is_some(), "{file}: import `{name}` from its own module");
        assert!(place(module) <= place(&from), "{file} imports `{module}`, which comes later");
    }
}

#[test]
fn nothing_below_the_commands_imports_them_or_the_command_line() {
    for Import { file, from, name } in imports_of("hookwright") {
        let is_allowed = COMMAND_LINE.contains(&&*from) || !COMMAND_LINE.contains(&&*name);
        assert!(is_allowed, "{} imports `{name}`", file.display());
    }
}

#[test]
fn grouped_and_inline_paths_are_seen() {
    let source = "use crate::{\n  a,\n  b::C,\n};\n/// crate::d\nfn f() { crate::e::g() }";
    assert_eq!(names_after_crate(source), ["a", "b", "e"]);
}
