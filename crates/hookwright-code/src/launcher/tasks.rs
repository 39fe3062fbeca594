//! Launchers that are given the name of a task.

use super::table::PACKAGE_RUNNER;
use super::{Argument, Cursor, Recipes, Target, Task};
use crate::shell::Arguments;
use crate::tasks::Manifest;

/// The options that choose packages by name.
const OTHER_PACKAGES: &[&str] = &["F", "r", "filter", "recursive", "workspaces"];

impl<'a, S: AsRef<str>> Cursor<'a, S> {
    pub(super) fn package_manager(&mut self, manifest: Manifest) -> Vec<Target<'a>> {
        self.read_options();
        if self.skip_any(&["exec", "dlx", "x"]) {
            self.read_options_of(&PACKAGE_RUNNER);
            return self.package_or_script(PACKAGE_RUNNER.code);
        }
        // `yarn workspace PACKAGE NAME`.
        let names_package = self.skip_any(&["workspace"]);
        self.skip(usize::from(names_package));
        self.read_verb();
        let Some(name) = self.take() else { return Vec::new() };

        // npm keeps the options before `--` for itself. The others hand on all that follows the name.
        let arguments = if self.launcher.names == ["npm"] {
            let given = Arguments::read(self.rest(), self.launcher);
            self.options.options.extend(given.options);
            given.operands
        } else {
            self.handed_on()
        };
        let manifests: &[Manifest] = match manifest {
            _ if names_package || self.options.has(OTHER_PACKAGES) => &[],
            Manifest::Node => &[Manifest::Node],
            Manifest::Deno => &[Manifest::Deno],
            Manifest::Composer => &[Manifest::Composer],
        };
        let otherwise = Some(Box::new(Target::Command(name)));
        vec![Target::Task(Task { manifests, name, arguments, otherwise })]
    }

    pub(super) fn task_list(&mut self) -> Vec<Target<'a>> {
        let names = self.read_operands();
        names.into_iter().map(|name| self.task(&[Manifest::Node], name, None)).collect()
    }

    /// A task that gets the words that are left.
    pub(super) fn task(
        &self,
        manifests: &'static [Manifest],
        name: Argument<'a>,
        otherwise: Option<Target<'a>>,
    ) -> Target<'a> {
        let otherwise = otherwise.map(Box::new);
        Target::Task(Task { manifests, name, arguments: self.handed_on(), otherwise })
    }

    fn handed_on(&self) -> Vec<&'a str> {
        self.rest().iter().map(AsRef::as_ref).skip_while(|word| *word == "--").collect()
    }

    pub(super) fn recipes(&mut self, usual_files: &[&'static str]) -> Vec<Target<'a>> {
        let operands = self.read_operands().iter().map(|operand| operand.text).collect();
        let files = match self.options.value(&["f", "file", "makefile", "justfile", "taskfile"]) {
            Some(file) => vec![file],
            None => usual_files.to_vec(),
        };
        vec![Target::Recipes(Recipes { files, operands })]
    }
}
