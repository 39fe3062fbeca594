//! Finds skills and agents, whose frontmatter may hold hooks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hookwright_base::files;
use hookwright_base::git::Repository;
use hookwright_base::sync::lock;
use hookwright_base::sys::file::FileId;

use super::layers::repository_root;
use super::{Config, Format, Layer, Node, Origin, Plugin, Source};
use crate::Context;

/// How far below `commands` and `agents` files are looked for.
const DEPTH: usize = 8;

const SKILL: &str = "SKILL.md";

/// The skills, commands and agents under a `.claude` directory or a plugin's root.
pub fn component_files(base: &Path) -> Vec<(Layer, PathBuf)> {
    let mut skills = skills_in(&base.join("skills"));
    skills.extend(markdown(&base.join("commands")));
    let skills = skills.into_iter().map(|path| (Layer::Skill, path));
    let agents = markdown(&base.join("agents")).into_iter().map(|path| (Layer::Agent, path));
    skills.chain(agents).collect()
}

/// The same for a plugin, with the skills that it keeps in other places.
pub fn plugin_component_files(plugin: &Plugin) -> Vec<(Layer, PathBuf)> {
    let mut found = component_files(&plugin.root);
    let usual = plugin.root.join("skills");
    // A plugin that is one skill may have it at its root. Under `skills/` that file is a plain skill.
    if plugin.skill_dirs.is_empty() && !usual.exists() && !plugin.is_in_skills_directory() {
        found.push((Layer::Skill, plugin.root.join(SKILL)));
    }
    for directory in plugin.skill_dirs.iter().filter(|directory| **directory != usual) {
        let itself = directory.join(SKILL);
        for path in if itself.exists() { vec![itself] } else { skills_in(directory) } {
            if !found.iter().any(|(_, known)| *known == path) {
                found.push((Layer::Skill, path));
            }
        }
    }
    found
}

fn skills_in(directory: &Path) -> Vec<PathBuf> {
    files::sorted_entries(directory).into_iter().map(|skill| skill.join(SKILL)).collect()
}

fn markdown(directory: &Path) -> Vec<PathBuf> {
    // Most projects lack these folders, and a walker takes longer to build than one takes to list.
    if !directory.is_dir() {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.standard_filters(false).follow_links(true).max_depth(Some(DEPTH));
    // Links that fan out and meet again would otherwise be walked once for each way there.
    let visited = Mutex::new(HashSet::new());
    walk.filter_entry(move |entry| {
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_directory
            || entry.metadata().is_ok_and(|metadata| lock(&visited).insert(FileId::new(&metadata)))
    });
    let paths = walk.sort_by_file_name(Ord::cmp).build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// The `.claude` directories whose skills and agents come with the project, the nearest first.
///
/// Claude Code looks upward to the repository's root, and from a worktree in the main checkout.
fn project_directories(context: &Context) -> Vec<PathBuf> {
    let mut directories = Vec::from_iter(context.project_config_dir());
    let repository = Repository::at(&context.project);
    let home = files::real_path(&context.home);
    if !home.starts_with(&repository.project) {
        for parent in repository.project.ancestors().skip(1) {
            if parent == home || repository.exists() && !parent.starts_with(&repository.checkout) {
                break;
            }
            directories.push(parent.join(".claude"));
        }
    }
    if let Some(main) = repository_root(context).map(|root| root.join(".claude"))
        && !directories.contains(&main)
    {
        directories.push(main);
    }
    directories.retain(|directory| !files::is_same(directory, &context.config_dir));
    directories
}

fn managed_directory(context: &Context) -> PathBuf {
    context.managed_dir.join(".claude")
}

/// The file of the skill or command that has `name` as its path in a `.claude` directory or plugin.
fn skill_at(base: &Path, name: &str) -> Option<PathBuf> {
    let name = name.replace(':', "/");
    let paths = [format!("skills/{name}/{SKILL}"), format!("commands/{name}.md")];
    paths.into_iter().map(|path| base.join(path)).find(|path| path.is_file())
}

/// Whether a skill with hooks gives itself this name in its frontmatter.
fn is_called(skill: &Path, name: &str) -> bool {
    let source = Source::read(Origin::new(Layer::Skill, skill), Format::Frontmatter);
    source.is_some_and(|source| source.get("name").and_then(Node::as_str) == Some(name))
}

fn skill_of_plugin(plugin: &Plugin, name: &str) -> Option<PathBuf> {
    skill_at(&plugin.root, name).or_else(|| {
        let mut skills = plugin_component_files(plugin).into_iter().map(|(_, path)| path);
        skills.find(|skill| {
            skill.ends_with(SKILL)
                && (skill.ends_with(Path::new(name).join(SKILL)) || is_called(skill, name))
        })
    })
}

impl Config {
    /// Every skill and agent that has hooks or problems, wherever Claude Code would find it.
    pub fn components(&self, context: &Context) -> Vec<Source> {
        let mut origins = Vec::new();
        let mut add = |found: Vec<(Layer, PathBuf)>, plugin: Option<&Arc<Plugin>>, in_project| {
            for (layer, path) in found {
                let plugin = plugin.cloned();
                origins.push(Origin { plugin, in_project, ..Origin::new(layer, path) });
            }
        };
        add(component_files(&managed_directory(context)), None, false);
        add(component_files(&context.config_dir), None, context.is_in_project(&context.config_dir));
        for directory in project_directories(context) {
            add(component_files(&directory), None, true);
        }
        for directory in context.package_directories() {
            let skills = skills_in(&directory.join("skills"));
            add(skills.into_iter().map(|path| (Layer::Skill, path)).collect(), None, true);
        }
        for plugin in &self.plugins {
            let mut found = plugin_component_files(plugin);
            // Claude Code ignores the hooks of a plugin's agents.
            found.retain(|(layer, _)| *layer == Layer::Skill);
            add(found, Some(plugin), plugin.in_project);
        }
        let sources =
            origins.into_iter().filter_map(|origin| Source::read(origin, Format::Frontmatter));
        sources.filter(|source| source.root.is_some() || !source.problems.is_empty()).collect()
    }

    /// Reads one skill or agent, wherever it is.
    pub fn component(&self, layer: Layer, path: &Path, context: &Context) -> Source {
        let path = files::absolute(&context.cwd, path);
        let plugin = self.plugins().find(|plugin| {
            let is_plain_skill = plugin.is_in_skills_directory() && path == plugin.root.join(SKILL);
            path.starts_with(&plugin.root) && !is_plain_skill
        });
        let in_project = plugin.is_some_and(|plugin| plugin.in_project)
            || context.is_in_project(&path)
            || project_directories(context).iter().any(|directory| path.starts_with(directory));
        let origin = Origin { plugin: plugin.cloned(), in_project, ..Origin::new(layer, path) };
        Source::read_named(origin, Format::Frontmatter)
    }

    /// The file of the skill or command that is invoked as `name`, `plugin:name` or `package:name`.
    pub(crate) fn find_skill(&self, name: &str, context: &Context) -> Option<PathBuf> {
        if name.contains('\0') || name.contains("..") || name.starts_with('/') {
            return None;
        }
        if let Some((prefix, own_name)) = name.split_once(':') {
            // The plugin that is named comes first, so that a project's file cannot pose as its skill.
            let mut plugins = self.plugins().filter(|plugin| plugin.name == prefix);
            let qualified = plugins
                .find_map(|plugin| skill_of_plugin(plugin, own_name))
                .or_else(|| skill_at(&context.project.join(prefix).join(".claude"), own_name));
            if qualified.is_some() {
                return qualified;
            }
        }
        if name.contains('/') {
            return None;
        }
        let mut bases = vec![managed_directory(context), context.config_dir.clone()];
        bases.extend(project_directories(context));
        let by_frontmatter = |base: &PathBuf| {
            skills_in(&base.join("skills")).into_iter().find(|skill| is_called(skill, name))
        };
        // The cheap look-ups come first. The last one walks the project.
        (bases.iter().find_map(|base| skill_at(base, name)))
            .or_else(|| bases.iter().find_map(by_frontmatter))
            .or_else(|| self.plugins().find_map(|plugin| skill_of_plugin(plugin, name)))
            .or_else(|| context.package_directories().iter().find_map(|base| skill_at(base, name)))
    }

    /// Reads every agent: the administrator's, then the project's, then the user's.
    pub(crate) fn agents(&self, context: &Context) -> Vec<Source> {
        let mut bases = vec![(managed_directory(context), false)];
        bases.extend(project_directories(context).into_iter().map(|base| (base, true)));
        bases.push((context.config_dir.clone(), context.is_in_project(&context.config_dir)));
        let mut agents = Vec::new();
        for (base, in_project) in bases {
            for path in markdown(&base.join("agents")) {
                let origin = Origin { in_project, ..Origin::new(Layer::Agent, path) };
                agents.push(Source::read_named(origin, Format::Frontmatter));
            }
        }
        agents
    }
}
