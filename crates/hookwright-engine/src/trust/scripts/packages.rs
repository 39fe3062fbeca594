//! Commands that run a whole package of the project's, and name no one file of it.

use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_code::launcher::Launch;
use hookwright_code::shell::Arguments;
use hookwright_code::text::{DEEP, STAR, has_marks};

use super::strangers::extension;
use super::visit::{Run, Visit};
use super::{Language, Usage};
use crate::limits;

impl Visit<'_, '_> {
    /// `dotnet run` takes one file, or a project, of which the files at the top are added.
    pub fn dotnet_run(&mut self, arguments: &[String]) {
        let own = before_separator(arguments);
        let project = Arguments::read(own, &["project"]).value(&["project"]);
        let run = Run::of(Usage::Interpreted("dotnet".into()), Language::Other);
        let mut directory = self.directory();
        if project.is_none()
            && let Some(file) = own.iter().find(|word| word.ends_with(".cs"))
            && self.search().probe(&directory.join(file))
        {
            return self.add(file, &run);
        }
        directory.push(project.unwrap_or_default());
        if directory.is_file() {
            directory.pop();
        }
        self.add_sources(&directory, &["cs", "csproj", "fs", "fsproj"], &run);
    }

    /// `go run` takes files, or the directory of a package, or the name of one to fetch.
    pub fn go_run(&mut self, first: &str, run: &Run<'_>) {
        if !first.ends_with(".go") {
            return self.add_sources(&self.directory().join(first), &["go"], run);
        }
        let others = run.arguments.iter().map(String::as_str);
        for file in [first].into_iter().chain(others.take_while(|word| word.ends_with(".go"))) {
            self.add(file, run);
        }
    }

    /// `cargo run` builds a crate, of which the build script and the sources are added.
    pub fn cargo_run(&mut self, arguments: &[String]) {
        let options =
            Arguments::read(before_separator(arguments), &["p", "package", "manifest-path"]);
        let manifest =
            self.directory().join(options.value(&["manifest-path"]).unwrap_or("Cargo.toml"));
        let root = manifest.with_file_name("");
        // A member of a workspace is looked for only under its own name.
        let directories = match options.value(&["p", "package"]) {
            Some(name) => ["", "crates", "tools"].map(|group| root.join(group).join(name)).to_vec(),
            None => vec![root],
        };
        let manifests = directories.iter().map(|directory| directory.join("Cargo.toml"));
        let Some(manifest) = self.search().first_file(manifests) else { return };
        let run = Run::of(Usage::Interpreted("cargo".into()), Language::Other);
        self.add_first([manifest.with_file_name("build.rs")], &run);
        let sources = format!("{}/{DEEP}/{STAR}.rs", manifest.with_file_name("src").display());
        for path in self.candidates(&sources) {
            self.record(&path, &run);
        }
    }

    /// Follows a command that a `pyproject.toml` defines, as in `uv run NAME`.
    pub fn python_command(&mut self, launch: &Launch<'_>, name: &str) {
        let package = launch.options.value(&["from", "project", "spec"]).unwrap_or_default();
        let directory = self.directory().join(package);
        let manifest = directory.join("pyproject.toml");
        if has_marks(package) || !self.search().watch(&manifest) {
            return;
        }
        let bytes = files::read(&manifest, limits::FILE_BYTES).unwrap_or_default();
        if let Some(module) = entry_module(&String::from_utf8_lossy(&bytes), name) {
            self.python_main(module, &directory);
        }
    }

    /// The file that a directory's `package.json` names as its main module.
    pub fn main_module(&mut self, directory: &Path) -> Option<PathBuf> {
        let manifest = directory.join("package.json");
        if !directory.is_dir() || !self.search().watch(&manifest) {
            return None;
        }
        let bytes = files::read(&manifest, limits::FILE_BYTES).ok()?;
        let package: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
        Some(files::absolute(directory, package["main"].as_str()?))
    }

    fn add_sources(&mut self, directory: &Path, extensions: &[&str], run: &Run<'_>) {
        for path in self.search().entries(directory) {
            if extensions.contains(&&*extension(&path)) {
                self.record(&path, run);
            }
        }
    }
}

fn before_separator(arguments: &[String]) -> &[String] {
    arguments.split(|word| word == "--").next().unwrap_or_default()
}

/// The module in a line such as `NAME = "package.module:function"`, whichever tool's table has it.
fn entry_module<'t>(pyproject: &'t str, name: &str) -> Option<&'t str> {
    let unquoted = |text: &'t str| text.trim().trim_matches(['"', '\'']);
    let mut settings = pyproject.lines().filter_map(|line| line.split_once('='));
    let (_, entry) = settings.find(|(key, value)| unquoted(key) == name && value.contains(':'))?;
    unquoted(entry).split(':').next()
}
