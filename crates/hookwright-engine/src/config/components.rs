//! Finds skills and agents, whose frontmatter may hold hooks.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Config, Format, Layer, Origin, Plugin, Source};
use crate::Context;
use hookwright_base::files;
use hookwright_base::sync::lock;

/// How far below `commands` and `agents` files are looked for.
const DEPTH: usize = 8;

/// The skills, commands and agents under a `.claude` directory or a plugin's root.
pub fn component_files(base: &Path) -> Vec<(Layer, PathBuf)> {
    let skills = files::sorted_entries(&base.join("skills")).into_iter();
    let skills = skills.map(|skill| skill.join("SKILL.md")).chain(markdown(&base.join("commands")));
    let agents = markdown(&base.join("agents")).into_iter().map(|path| (Layer::Agent, path));
    skills.map(|path| (Layer::Skill, path)).chain(agents).collect()
}

fn markdown(directory: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.standard_filters(false).follow_links(true).max_depth(Some(DEPTH));
    // Links that fan out and meet again would otherwise be walked once for each way there.
    let visited = Mutex::new(HashSet::new());
    walk.filter_entry(move |entry| {
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_directory
            || entry.metadata().is_ok_and(|it| lock(&visited).insert((it.dev(), it.ino())))
    });
    let paths = walk.sort_by_file_name(Ord::cmp).build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

impl Config {
    /// Every skill and agent of the user, the project and the plugins that has hooks or problems.
    pub fn components(&self, context: &Context) -> Vec<Source> {
        let read = |(base, plugin): (PathBuf, Option<Arc<Plugin>>)| {
            let in_project = context.is_in_project(&base);
            let files = component_files(&base).into_iter();
            // Claude Code ignores the hooks of a plugin's agents.
            let keeps_agents = plugin.is_none();
            let files = files.filter(move |(layer, _)| keeps_agents || *layer == Layer::Skill);
            files.filter_map(move |(layer, path)| {
                let origin =
                    Origin { plugin: plugin.clone(), in_project, ..Origin::new(layer, path) };
                Source::read(origin, Format::Frontmatter)
            })
        };
        let sources = self.bases(context).flat_map(read);
        sources.filter(|source| source.root.is_some() || !source.problems.is_empty()).collect()
    }

    /// Reads one skill or agent, wherever it is.
    pub fn component(&self, layer: Layer, path: &Path, context: &Context) -> Source {
        let path = files::absolute(&context.cwd, path);
        let plugin = self.plugins().find(|plugin| path.starts_with(&plugin.root)).cloned();
        let origin =
            Origin { plugin, in_project: context.is_in_project(&path), ..Origin::new(layer, path) };
        Source::read_named(origin, Format::Frontmatter)
    }

    /// The file of the skill or command that is invoked as `name` or `plugin:name`.
    pub(crate) fn find_skill(&self, name: &str, context: &Context) -> Option<PathBuf> {
        let find = |(base, plugin): (PathBuf, Option<Arc<Plugin>>)| {
            let own = plugin.and_then(|it| name.strip_prefix(&it.name)?.strip_prefix(':'));
            let name = own.unwrap_or(name).replace(':', "/");
            let paths = [format!("skills/{name}/SKILL.md"), format!("commands/{name}.md")];
            paths.into_iter().map(|path| base.join(path)).find(|path| path.is_file())
        };
        if name.contains(['/', '\0']) || name.contains("..") {
            return None;
        }
        // The plugin that is named comes first, so that a project's file cannot pose as its skill.
        let prefix = name.split_once(':').map(|(prefix, _)| prefix);
        let mut bases = Vec::from_iter(self.bases(context));
        bases.sort_by_key(|(_, plugin)| plugin.as_ref().is_none_or(|it| Some(&*it.name) != prefix));
        bases.into_iter().find_map(find)
    }

    /// Reads every agent of the project, and then every agent of the user.
    pub(crate) fn agents(&self, context: &Context) -> impl Iterator<Item = Source> {
        let bases = context.project_config_dir().into_iter().chain([context.config_dir.clone()]);
        let paths = bases.flat_map(|base| markdown(&base.join("agents")));
        paths.map(|path| self.component(Layer::Agent, &path, context))
    }

    /// The plugins in use.
    pub fn plugins(&self) -> impl Iterator<Item = &Arc<Plugin>> {
        self.plugins.iter()
    }

    fn bases(&self, context: &Context) -> impl Iterator<Item = (PathBuf, Option<Arc<Plugin>>)> {
        let own = [context.config_dir.clone()].into_iter().chain(context.project_config_dir());
        let plugins = self.plugins().map(|plugin| (plugin.root.clone(), Some(plugin.clone())));
        own.map(|base| (base, None)).chain(plugins)
    }
}
