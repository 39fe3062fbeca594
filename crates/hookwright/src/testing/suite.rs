//! Finds test files, and the hooks that each is about.

use std::path::{Path, PathBuf};

use hookwright_engine::Context;
use hookwright_engine::config::{is_plugin, marketplace_plugins};

/// The tests of a project or of one plugin.
#[derive(Debug)]
pub struct Suite {
    /// The project whose hooks are tested. A plugin's own tests have an empty one.
    pub project: Option<PathBuf>,
    pub plugins: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Suite {
    /// The suites of the project or plugin around the current directory, and of `--plugin-dir`.
    pub fn find(context: &Context) -> Vec<Self> {
        let is_root = |directory: &&Path| {
            is_plugin(directory)
                || directory.join(".git").exists()
                || directory.join(".claude").is_dir()
        };
        let root = context.cwd.ancestors().find(is_root).unwrap_or(&context.cwd);
        let mut suites = Vec::new();
        let mut plugins = Vec::new();
        if is_plugin(root) {
            plugins.push(root.to_owned());
        }
        // Inside a plugin that is only a part of the project, the project's own tests are not meant.
        if plugins.is_empty() || root == context.project {
            plugins.extend(marketplace_plugins(&context.project));
            if let Some(directory) = context.project_config_dir() {
                suites.push(Self::of_project(test_files(&directory), context));
            }
        }
        plugins.extend(context.plugin_dirs.iter().cloned());
        plugins.sort();
        plugins.dedup();
        suites.extend(plugins.into_iter().map(|root| Self {
            project: None,
            files: test_files(&root.join("hooks")),
            plugins: vec![root],
        }));
        suites
    }

    /// The suite that has only this file: a plugin's if it is in one, else the project's.
    pub fn of_file(file: PathBuf, context: &Context) -> Self {
        let mut directories =
            file.ancestors().take_while(|directory| !directory.ends_with(".claude"));
        match directories.find(|directory| is_plugin(directory)).map(Path::to_owned) {
            Some(root) => Self { project: None, plugins: vec![root], files: vec![file] },
            None => Self::of_project(vec![file], context),
        }
    }

    fn of_project(files: Vec<PathBuf>, context: &Context) -> Self {
        Self { project: Some(context.project.clone()), plugins: context.plugin_dirs.clone(), files }
    }
}

/// Whether a path is named as a test file is.
pub fn is_test_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // `._x.test.toml` is macOS's metadata for `x.test.toml`, and `.#x.test.toml` an editor's lock.
    name.ends_with(".test.toml") && !name.starts_with("._") && !name.starts_with(".#")
}

fn test_files(directory: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &ignore::DirEntry| {
        // Claude Code keeps other checkouts of the project in `.claude/worktrees`.
        let is_checkout = entry.depth() == 1 && entry.file_name() == "worktrees";
        !is_checkout && entry.file_name() != "node_modules" && !is_plugin(entry.path())
    };
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.standard_filters(false).follow_links(true).filter_entry(is_own);
    let paths = walk.sort_by_file_name(Ord::cmp).build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| is_test_file(path) && !path.is_dir()).collect()
}
