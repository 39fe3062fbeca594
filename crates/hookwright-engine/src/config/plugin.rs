//! Finds plugins and reads their hook files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entries::Entries;
use super::{Fault, Format, Layer, Node, Origin, Plugin, Policy, Problem, Source};
use crate::shape::{self, Field, Shape};
use crate::{Context, Trust};
use hookwright_base::files;

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
const HOOKS: &str = "hooks/hooks.json";

/// Plugins and their files.
#[derive(Debug, Default)]
pub(super) struct Loaded {
    pub plugins: Vec<Arc<Plugin>>,
    pub sources: Vec<Source>,
}

/// Reads the plugin in a directory as `--plugin-dir` would, apart from any settings.
///
/// The manifest, if there is one, comes first.
pub fn read_plugin(root: &Path, context: &Context) -> Vec<Source> {
    let mut loaded = Loaded::default();
    Location::inline(root, context).read(context, &Policy::default(), &mut loaded);
    loaded.sources
}

/// Reads every plugin that is given by directory, or installed and enabled.
pub(super) fn load(context: &Context, policy: &Policy) -> Loaded {
    let mut loaded = Loaded::default();
    for root in &context.plugin_dirs {
        Location::inline(root, context).read(context, policy, &mut loaded);
    }
    if policy.plugins.is_empty() {
        return loaded;
    }
    // One that came with the project may never run, and must not switch off the user's own.
    let is_vouched =
        |it: &&Arc<Plugin>| context.trust == Trust::All || !context.is_in_project(&it.root);
    let inline: Vec<_> =
        loaded.plugins.iter().filter(is_vouched).map(|it| it.name.clone()).collect();
    let registry = Origin::new(Layer::Plugin, plugins_dir(context).join("installed_plugins.json"));
    let Some(registry) = Source::read(registry, Format::Data) else { return loaded };
    for (id, enabled_by) in &policy.plugins {
        // A plugin given by directory stands in for the installed one of the same name.
        let replaced = enabled_by.layer != Layer::Managed
            && inline.iter().any(|name| id.split('@').next() == Some(name));
        if let Some(root) = install_path(&registry, id, context).filter(|_| !replaced) {
            Location { root, installed: Some((id, enabled_by)) }.read(context, policy, &mut loaded);
        }
    }
    if !registry.problems.is_empty() {
        loaded.sources.push(registry);
    }
    loaded
}

fn plugins_dir(context: &Context) -> PathBuf {
    let moved = context.var("CLAUDE_CODE_PLUGIN_CACHE_DIR").filter(|path| !path.is_empty());
    moved.map_or_else(|| context.config_dir.join("plugins"), |path| context.cwd.join(path))
}

/// Where a plugin is installed: for this project if it is, else for the user.
fn install_path(registry: &Source, id: &str, context: &Context) -> Option<PathBuf> {
    let installs = one_or_many(registry.get("plugins")?.get(id)?);
    let rank = |install: &&Node| match install.get("projectPath").and_then(Node::as_str) {
        Some(project) if Path::new(project) == context.project => 0,
        None => 1,
        Some(_) => 2,
    };
    let path = installs.iter().min_by_key(rank)?.get("installPath")?.as_str()?;
    Some(files::absolute(&plugins_dir(context), path))
}

pub(super) fn one_or_many(node: &Node) -> &[Node] {
    if node.is_list() { node.items() } else { std::slice::from_ref(node) }
}

struct Location<'a> {
    root: PathBuf,
    /// The id, and the file that enables it.
    installed: Option<(&'a String, &'a Arc<Origin>)>,
}

impl Location<'_> {
    fn inline(root: &Path, context: &Context) -> Self {
        Self { root: files::absolute(&context.cwd, root), installed: None }
    }

    fn read(&self, context: &Context, policy: &Policy, loaded: &mut Loaded) {
        let origin = Origin {
            in_project: context.is_in_project(&self.root),
            dropped: self.installed.is_some_and(|(_, enabled_by)| enabled_by.dropped),
            ..Origin::new(Layer::Plugin, self.root.join(MANIFEST))
        };
        if let Err(error) = self.root.read_dir() {
            let origin = Origin { path: self.root.clone(), ..origin };
            return loaded.sources.push(Source::from_bytes(origin, Format::Data, Err(error)));
        }
        // The manifest names the plugin that its own hooks belong to, so it is parsed twice.
        let manifest = Source::read(origin.clone(), Format::Data);
        let plugin = Arc::new(self.identify(manifest.as_ref(), context, policy));
        loaded.plugins.push(plugin.clone());
        let origin = Origin { plugin: Some(plugin), ..origin };
        let mut manifest = manifest.map(|first| match first.root {
            Some(_) => Source::parse(origin.clone(), Format::Manifest, first.text),
            None => first,
        });
        let dropped = origin.dropped || manifest.as_ref().is_some_and(|it| it.origin.dropped);
        let mut paths = vec![self.root.join(HOOKS)];
        if let Some(manifest) = &mut manifest {
            self.add_named_files(manifest, &mut paths);
        }
        let read =
            |path| Source::read(Origin { path, dropped, ..origin.clone() }, Format::PluginHooks);
        loaded.sources.extend(manifest.into_iter().chain(paths.into_iter().filter_map(read)));
    }

    fn add_named_files(&self, manifest: &mut Source, paths: &mut Vec<PathBuf>) {
        let named = manifest.root.as_ref().and_then(|root| root.get("hooks"));
        for node in named.map_or(&[][..], one_or_many) {
            let Some(written) = node.as_str() else { continue };
            let path = files::absolute(&self.root, written);
            if path.starts_with(&self.root) && path.is_file() {
                if !paths.contains(&path) {
                    paths.push(path);
                }
            } else if written.starts_with("./") {
                let fault = Fault::PluginPath(written.into());
                manifest.problems.push(Problem {
                    span: node.span.clone(),
                    fault,
                    drops_file: false,
                });
            }
        }
    }

    fn identify(&self, manifest: Option<&Source>, context: &Context, policy: &Policy) -> Plugin {
        let declared = manifest.and_then(|manifest| manifest.get("name")?.as_str());
        let directory = self.root.file_name().unwrap_or_default().to_string_lossy();
        let id = match self.installed {
            Some((id, _)) => id.clone(),
            None => format!("{}@inline", declared.unwrap_or(&directory)),
        };
        let name = declared.or(id.split('@').next()).unwrap_or_default().to_owned();
        let schema = manifest.and_then(|manifest| manifest.get("userConfig"));
        let defaults = (schema.into_iter().flat_map(Node::members)).filter_map(|option| {
            Some((option.key.clone(), option.value.get("default")?.to_variable()))
        });
        let chosen = [&name, &id].into_iter().filter_map(|key| policy.plugin_options.get(key));
        let options: BTreeMap<_, _> = defaults.chain(chosen.flatten().cloned()).collect();
        let slug = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        Plugin {
            root: self.root.clone(),
            data_dir: plugins_dir(context).join("data").join(slug),
            options: options.into_iter().collect(),
            managed: self.installed.is_some_and(|(_, by)| by.layer == Layer::Managed),
            name,
            id,
        }
    }
}

/// Reads the hooks written into a manifest, and what makes Claude Code reject it.
pub(super) fn read_manifest<'a>(root: &'a Node, entries: &mut Entries<'a>) {
    check(root, Field::required("name", Shape::Text), &mut entries.problems);
    for node in root.get("hooks").map_or(&[][..], one_or_many) {
        match node.as_str() {
            None => entries.read(node),
            Some(path) if path.starts_with("./") => {}
            Some(path) => {
                entries
                    .problems
                    .push(Problem::fatal(node.span.clone(), Fault::PluginPath(path.into())));
            }
        }
    }
}

pub(super) fn check_hooks_file(root: &Node, problems: &mut Vec<Problem>) {
    check(root, Field::optional("description", Shape::Text), problems);
}

fn check(root: &Node, field: Field, problems: &mut Vec<Problem>) {
    if let Err((at, mismatch)) = shape::check_fields(&[field], root) {
        problems.push(Problem::fatal(at.span.clone(), Fault::Setting(mismatch)));
    }
}
