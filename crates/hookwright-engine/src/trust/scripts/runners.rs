//! Package managers and task runners, which take a script, a program or a task.

use std::path::Path;

use hookwright_code::shell::{Arguments, lists};
use serde_json::Value;

use super::programs::Feed;
use super::scope::Scope;
use super::search::Search;
use super::{Language, Usage};
use crate::{json, limits};
use hookwright_base::{files, text};

/// The options that take a value in the programs that run another in a project's environment.
const RUNNER: &str = "p w C n package with with-requirements with-editable python project directory \
                      dir prefix cwd from extra group env-file index index-url name filter";

/// The `scripts` of a `package.json`.
pub fn package_tasks(bytes: &[u8]) -> Value {
    let package = json::parse(text::trim(&String::from_utf8_lossy(bytes))).unwrap_or_default();
    package["scripts"].clone()
}

impl Search<'_> {
    /// Follows `uv run`, `npx`, `bun` and their like.
    pub(super) fn runner(
        &mut self,
        name: &str,
        arguments: &[String],
        feed: Option<Feed>,
        scope: &mut Scope,
    ) {
        let (before, rest) = Arguments::leading(arguments, RUNNER);
        let verb = rest.first().filter(|verb| lists("run run-script exec x dlx", verb));
        let (after, rest) = Arguments::leading(&rest[usize::from(verb.is_some())..], RUNNER);
        let directories = [&before, &after].map(|it| it.value("C directory dir prefix cwd"));
        directories.into_iter().flatten().for_each(|directory| scope.enter(directory));
        let Some(first) = rest.first() else { return };
        let language = Language::of_extension(Path::new(first));
        let usage = Usage::Interpreted(name.into());
        match name {
            "go" if verb.is_some() && first.ends_with(".go") => {
                self.add(first, usage, Some(Language::Other), scope);
            }
            "go" => {}
            "uv" if after.has("m module") => self.python_main(first, scope),
            _ if language.is_some() || after.has("s script") && name == "uv" => {
                self.add(first, usage, language.or(Some(Language::Python)), scope);
            }
            "npm" | "pnpm" | "yarn" | "bun" if self.package_task(first, scope) => {}
            "bun" | "deno" if first.contains('/') && !first.contains(':') => {
                self.entry_point(first, usage, Language::JavaScript, scope);
            }
            _ if verb.is_some() || lists("npx pnpx bunx uvx pnpm yarn", name) => {
                let mut words = rest.to_vec();
                // As in `npx tsx@4`.
                words[0].truncate(first.rfind('@').filter(|at| *at > 0).unwrap_or(first.len()));
                self.program(&words, feed, scope);
            }
            _ => {}
        }
    }

    pub(super) fn make(&mut self, arguments: &[String], scope: &mut Scope) {
        let options = Arguments::read(arguments, "C f directory file");
        options.values("C directory").for_each(|directory| scope.enter(directory));
        match options.value("f file") {
            Some(file) => self.tasks(&[file], scope),
            None => self.tasks(&["GNUmakefile", "makefile", "Makefile"], scope),
        }
    }

    pub(super) fn just(&mut self, arguments: &[String], scope: &Scope) {
        match Arguments::read(arguments, "f justfile").value("f justfile") {
            Some(file) => self.tasks(&[file], scope),
            None => self.tasks(&["justfile", "Justfile", ".justfile"], scope),
        }
    }

    /// Adds the first of these files of tasks that exists.
    fn tasks(&mut self, names: &[&str], scope: &Scope) {
        let candidates = names.iter().map(|name| scope.cwd.join(name));
        self.add_first(candidates, Usage::Tasks, Language::Other, scope);
    }

    /// Follows one of the `scripts` of `package.json`, if there is one of this name.
    fn package_task(&mut self, task: &str, scope: &Scope) -> bool {
        let path = scope.cwd.join("package.json");
        self.watch(&path);
        let bytes = files::read(&path, limits::FILE_BYTES).unwrap_or_default();
        self.charge(bytes.len());
        let tasks = package_tasks(&bytes);
        let line = |prefix| tasks[format!("{prefix}{task}")].as_str();
        if line("").is_none() {
            return false;
        }
        if !self.is_new_task(&path, task) {
            return true;
        }
        self.tasks(&["package.json"], scope);
        for line in ["pre", "", "post"].into_iter().filter_map(line) {
            self.shell_text(line, &mut Scope { file: Some(path.clone()), ..scope.clone() });
        }
        true
    }
}
