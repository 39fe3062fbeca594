//! Works out what a path is, and reads the files of configuration that belong to it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::files;
use hookwright_engine::config::{
    Config, Fault, Format, Layer, Origin, Plugin, Source, component_files, is_plugin,
    marketplace_plugins, plugin_component_files, read_marketplace_hooks, read_plugin,
    skills_directory_plugins,
};
use hookwright_engine::{Context, Trust};

use crate::Options;
use crate::scope::{File, Scope};
use crate::silence::ALLOW_LIST;
use crate::site::Survey;

/// The guard's policy, beside the settings.
const POLICY: &str = "hookwright.toml";
/// The MCP servers of a project or a plugin.
const SERVERS: &str = ".mcp.json";

/// A path that was asked about and cannot be checked.
#[derive(Debug, thiserror::Error)]
#[error("cannot check {}", path.display())]
pub struct PathError {
    path: PathBuf,
    source: io::Error,
}

/// The context's project and all else that the engine loads there.
pub fn session(context: &Context, options: &Options) -> Scope {
    let mut scope = directory(&context.project, context);
    scope.also_owns.extend(context.plugin_dirs.iter().cloned());
    for root in &context.plugin_dirs {
        scope.add_plugin(root.clone());
    }
    let mut context = context.clone();
    context.trust = Trust::All;
    let config = Config::load(&context);
    if !options.portable {
        scope.add_installed_plugins(&config);
    }
    for source in config.sources() {
        let Origin { layer, path, .. } = &*source.origin;
        let is_known = scope.files.iter().any(|file| file.path() == path);
        match layer {
            Layer::Plugin => {}
            Layer::Flag => {
                // Inline settings have a name, and no path.
                if path.is_absolute() {
                    scope.also_owns.push(path.clone());
                }
                scope.files.push(File::new(source.clone(), Some(&context.project)));
            }
            _ if options.portable || is_known => {}
            _ => scope.files.push(File::new(source.clone(), None)),
        }
    }
    if !options.portable && context.project_config_dir().is_some() {
        let own = components(component_files(&context.config_dir), Origin::new);
        scope.files.extend(own.map(|source| File::new(source, None)));
    }
    let of_machine =
        [&context.config_dir, &context.managed_dir].map(|directory| directory.join(POLICY));
    for policy in guard_context(&context).policy_places() {
        let is_left_out = options.portable && of_machine.contains(&policy);
        if !is_left_out && !scope.policies.iter().any(|known| files::is_same(known, &policy)) {
            scope.policies.push(policy);
        }
    }
    scope
}

/// What the guard needs to find and read its policy.
pub fn guard_context(context: &Context) -> hookwright_guard::Context {
    hookwright_guard::Context::new(&context.project, &context.home, [])
        .with_directories(context.directories())
        .working_in(&context.cwd)
}

/// A project, a plugin, a `.claude` directory or one file.
pub fn path(path: &Path, context: &Context) -> Result<Scope, PathError> {
    let found = context.cwd.join(path).metadata();
    let is_directory = found.map_err(|source| PathError { path: path.into(), source })?.is_dir();
    let path = files::absolute(&context.cwd, path);
    let root = root_of(&path);
    if is_directory && root.is_none_or(|root| root == path || !is_configuration(&path, root)) {
        return Ok(directory(&path, context));
    }
    let mut scope = directory(root.or(path.parent()).unwrap_or(&path), context);
    if is_directory && is_dot_directory(&path) {
        return Ok(scope);
    }

    let is_asked = |file: &File| file.path().starts_with(&path);
    if scope.files.iter().any(is_asked) {
        scope.files.retain(is_asked);
        scope.is_whole = false;
    } else if !is_directory && let Some(source) = stray_file(&path) {
        let is_in_project = path.parent().is_some_and(|parent| parent.ends_with(".claude"));
        scope.files = vec![File::new(source, if is_in_project { root } else { None })];
        scope.only = Some(path);
    } else if path.ends_with(POLICY) {
        // It may be a managed policy that is yet to be installed.
        scope.policies = vec![path.clone()];
        scope.only = Some(path);
    } else if is_directory || is_read_with(&path, &scope) {
        scope.only = Some(path);
    } else {
        let source = io::Error::other("it is no file of configuration, and no hook runs it");
        return Err(PathError { path, source });
    }
    Ok(scope)
}

/// Whether a file is the list of silenced rules, or a script that the scope runs.
fn is_read_with(path: &Path, scope: &Scope) -> bool {
    path.ends_with(ALLOW_LIST) || Survey::new(scope, &Options::default()).library.has(path)
}

/// The project or plugin that a path is in.
fn root_of(path: &Path) -> Option<&Path> {
    let marks = [".claude", ".claude-plugin", ".git", "hooks/hooks.json"];
    let is_root = |directory: &&Path| {
        !is_dot_directory(directory) && marks.iter().any(|mark| directory.join(mark).exists())
    };
    path.ancestors().find(is_root)
}

/// Whether a directory is the one that holds all of a project's settings or a plugin's manifest.
fn is_dot_directory(path: &Path) -> bool {
    path.ends_with(".claude") || path.ends_with(".claude-plugin")
}

/// Whether a directory below `root` holds part of its configuration.
fn is_configuration(path: &Path, root: &Path) -> bool {
    [".claude", ".claude-plugin", "hooks", "skills", "agents", "commands"]
        .iter()
        .any(|name| path.starts_with(root.join(name)))
}

/// Reads a file that is not where Claude Code looks, as what its name and text suggest.
fn stray_file(path: &Path) -> Option<Source> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let is_in = |directory: &str| path.iter().any(|part| part == directory);
    let (layer, format) = match name.rsplit_once('.')?.1 {
        "md" if is_in("agents") || name.contains("agent") => (Layer::Agent, Format::Frontmatter),
        "md" => (Layer::Skill, Format::Frontmatter),
        "json" | "jsonc" if name.ends_with("mcp.json") => (Layer::Project, Format::Data),
        "json" | "jsonc" if name == "plugin.json" => (Layer::Plugin, Format::Manifest),
        "json" | "jsonc" if name.ends_with("settings.local.json") => {
            (Layer::Local, Format::Settings)
        }
        "json" | "jsonc" if is_plugin_file(&name) && !is_in(".claude") => {
            (Layer::Plugin, Format::PluginHooks)
        }
        "json" | "jsonc" => (Layer::Project, Format::Settings),
        _ => return None,
    };
    Some(Source::read_named(Origin::new(layer, path), format))
}

/// Whether the last telling word in a file's name is one that plugins use.
fn is_plugin_file(name: &str) -> bool {
    name.rfind("plugin").max(name.rfind("hooks")) > name.rfind("settings")
}

/// A directory that is a project, a plugin, a marketplace of plugins or several of these.
pub fn directory(root: &Path, context: &Context) -> Scope {
    let mut context = context.clone();
    context.project = root.to_owned();
    let is_home = context.project_config_dir().is_none();
    let base = root.join(".claude");
    let shared = if is_home { Layer::User } else { Layer::Project };
    let settings = [(shared, "settings.json"), (Layer::Local, "settings.local.json")];
    let read = |(layer, name)| Source::read(Origin::new(layer, base.join(name)), Format::Settings);
    let own = components(component_files(&base), |layer, path| {
        let mut origin = Origin::new(layer, path);
        origin.in_project = !is_home;
        origin
    });
    // A plugin's servers are read with the plugin.
    let servers = Origin::new(Layer::Project, root.join(SERVERS));
    let servers = (!is_plugin(root)).then(|| Source::read(servers, Format::Data)).flatten();
    let sources = settings.into_iter().filter_map(read).chain(own).chain(servers);
    let files = sources.map(|source| File::new(source, (!is_home).then_some(root))).collect();
    let mut scope = Scope {
        context,
        files,
        plugins: Vec::new(),
        installed_plugins: Vec::new(),
        missing_plugins: Vec::new(),
        programs: RefCell::default(),
        policies: vec![base.join(POLICY)],
        is_whole: true,
        only: None,
        also_owns: Vec::new(),
    };
    let itself = is_plugin(root).then(|| root.to_owned());
    let mut under_skills = skills_directory_plugins(&base);
    if is_home {
        // It is hookwright's own mod, which runs the user's hooks and is not one of them.
        under_skills.retain(|plugin| !plugin.ends_with("skills/hookwright"));
    }
    for plugin in itself.into_iter().chain(marketplace_plugins(root)).chain(under_skills) {
        scope.add_plugin(plugin);
    }
    let in_entries = read_marketplace_hooks(root, &scope.context);
    scope.files.extend(in_entries.into_iter().map(|source| File::new(Arc::new(source), None)));
    scope
}

/// Those of some skills and agents that have hooks or problems.
fn components(
    files: Vec<(Layer, PathBuf)>,
    origin: impl Fn(Layer, PathBuf) -> Origin,
) -> impl Iterator<Item = Source> {
    let read = move |(layer, path)| Source::read(origin(layer, path), Format::Frontmatter);
    let sources = files.into_iter().filter_map(read);
    sources.filter(|source| source.root.is_some() || !source.problems.is_empty())
}

impl Scope {
    /// Adds a plugin that is part of the project, or that the user has named.
    fn add_plugin(&mut self, root: PathBuf) {
        if self.plugins.contains(&root) {
            return;
        }
        let sources: Vec<Arc<Source>> =
            read_plugin(&root, &self.context).into_iter().map(Arc::new).collect();
        let plugin = sources.iter().find_map(|source| source.origin.plugin.clone());
        self.add_plugin_files(&root, plugin, sources);
        self.plugins.push(root);
    }

    /// Adds the other plugins that are in use, and those that would be but for a fault.
    fn add_installed_plugins(&mut self, config: &Config) {
        for plugin in config.found_plugins() {
            let is_own = |source: &&Arc<Source>| {
                source.origin.plugin.as_ref().is_some_and(|own| own.root == plugin.root)
            };
            let sources: Vec<Arc<Source>> =
                config.sources().iter().filter(is_own).cloned().collect();
            let mut problems = sources.iter().flat_map(|source| &source.problems);
            let is_rejected =
                problems.any(|problem| matches!(problem.fault, Fault::RejectedPlugin(_)));
            if !self.plugins.contains(&plugin.root) && (plugin.not_loaded.is_none() || is_rejected)
            {
                self.add_plugin_files(&plugin.root, Some(plugin.clone()), sources);
                self.installed_plugins.push(plugin.root.clone());
            }
        }
        for missing in config.missing_plugins() {
            self.missing_plugins.push((missing.id.clone(), missing.enabled_by.path.clone()));
        }
    }

    /// Adds a plugin's `sources`, and its skills, agents and servers.
    fn add_plugin_files(
        &mut self,
        root: &Path,
        plugin: Option<Arc<Plugin>>,
        mut sources: Vec<Arc<Source>>,
    ) {
        let origin = |layer, path| {
            let mut origin = Origin::new(layer, path);
            origin.plugin.clone_from(&plugin);
            origin
        };
        let servers = server_files(root, &sources);
        let files = plugin.as_deref().map_or_else(|| component_files(root), plugin_component_files);
        sources.extend(components(files, origin).map(Arc::new));
        for path in servers {
            sources.extend(Source::read(origin(Layer::Plugin, path), Format::Data).map(Arc::new));
        }
        self.files.extend(sources.into_iter().map(|source| File::new(source, None)));
    }
}

/// The files in which the plugin with these sources may define MCP servers.
fn server_files(root: &Path, sources: &[Arc<Source>]) -> BTreeSet<PathBuf> {
    let manifest = sources.iter().find(|source| source.format == Format::Manifest);
    let mut names = vec![SERVERS];
    if let Some(named) = manifest.and_then(|manifest| manifest.get("mcpServers")) {
        // Other names are of bundles, which are archives.
        names.extend(
            named.as_str().into_iter().chain(named.texts()).filter(|name| name.ends_with(".json")),
        );
    }
    let paths = names.into_iter().map(|name| files::absolute(root, name));
    paths.filter(|path| path.starts_with(root)).collect()
}
