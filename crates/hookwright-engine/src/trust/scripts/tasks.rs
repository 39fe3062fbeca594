//! The tasks that package managers and task runners are asked for.

use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_code::launcher::{Code, Launch, Recipes, Source, Target, Task};
use hookwright_code::tasks::{Manifest, recipes_as_script, script_lines};
use hookwright_code::text::{has_marks, parent};

use super::visit::{Run, Visit};
use super::{Language, Reach, Usage};
use crate::limits;

impl Visit<'_, '_> {
    pub fn task(&mut self, name: &str, launch: &Launch<'_>, task: &Task<'_>, arguments: &[String]) {
        // Which package `--filter` picks is not worked out. It may well be this one.
        let manifests = if task.manifests.is_empty() { &[Manifest::Node] } else { task.manifests };
        if manifests.iter().any(|manifest| self.manifest_task(*manifest, task)) {
            return self.print_unknown();
        }
        let first = task.name.text;
        let rest = &arguments[task.name.index + 1..];
        let language = Language::of_extension(Path::new(first));
        let run = Run { usage: Usage::Interpreted(name.into()), language, arguments: rest };
        match task.otherwise.as_deref() {
            Some(_) if language.is_some() => self.entry_point(first, &run),
            // To Bun and Deno a bare word is no file, but a subcommand or an installed program.
            Some(Target::Code(Code { source: Source::File(_), .. }))
                if !has_marks(first) && (!first.contains('/') || first.contains(':')) =>
            {
                self.shell.launch_command(launch, task.name, arguments, self.cwd);
            }
            Some(target) => self.target(name, launch, target, arguments),
            None => {}
        }
    }

    /// Follows a script of the nearest manifest, and says whether that has one of this name.
    fn manifest_task(&mut self, manifest: Manifest, task: &Task<'_>) -> bool {
        let Some(path) = self.nearest(manifest) else { return false };
        let bytes = files::read(&path, limits::FILE_BYTES).unwrap_or_default();
        if !self.search().spend(bytes.len()) {
            return false;
        }
        let scripts = manifest.scripts(&String::from_utf8_lossy(&bytes));
        let name = task.name.text;
        if has_marks(name) {
            self.record(&path, &Run::of(Usage::Tasks, Language::Other));
            self.cannot_follow();
            return true;
        }
        if scripts[name].is_null() {
            return false;
        }
        if self.search().findings.tasks.insert((path.clone(), name.to_owned())) {
            self.record(&path, &Run::of(Usage::Tasks, Language::Other));
            let file = path.to_string_lossy();
            self.shell.in_file(&file, |shell| {
                for line in script_lines(&scripts, name, &task.arguments) {
                    shell.child_script(&line, &[], parent(&file));
                }
            });
        }
        true
    }

    /// The manifest in the current directory, or else the nearest above it in the project.
    fn nearest(&mut self, manifest: Manifest) -> Option<PathBuf> {
        let directory = self.directory();
        let project = self.search().project();
        let above = directory.ancestors().skip(1).take_while(|above| above.starts_with(project));
        let directories = [directory.as_path()].into_iter().chain(above);
        let mut paths = directories.map(|directory| directory.join(manifest.file_name()));
        paths.find(|path| self.search().watch(path))
    }

    pub fn recipes(&mut self, name: &str, recipes: &Recipes<'_>) {
        self.print_unknown();
        let directory = self.directory();
        let paths = recipes.files.iter().map(|file| directory.join(file));
        let Some(path) = self.search().first_file(paths) else { return };
        let Some((index, _)) = self.record(&path, &Run::of(Usage::Tasks, Language::Other)) else {
            return;
        };
        let search = self.search();
        if search.finder.reach < Reach::Everything
            || !search.findings.tasks.insert((path.clone(), recipes.operands.join(" ")))
        {
            return;
        }
        let text = search.findings.found.scripts[index].text().unwrap_or_default();
        let script = recipes_as_script(name, &text, &recipes.operands);
        // Only the plain parts of the file are understood, so much that is unknown is no code.
        self.doubtfully(|visit| {
            let cwd = visit.cwd;
            visit
                .shell
                .in_file(&path.to_string_lossy(), |shell| shell.child_script(&script, &[], cwd));
        });
    }
}
