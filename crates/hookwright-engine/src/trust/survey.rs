//! Turns hooks, settings and servers into units of approval.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::scripts::{Finder, Found, Script, Usage};
use super::settings::{self, Setting};
use super::unit::{self, Kind, ProjectFile, Unit, digest, digest_of};
use super::watch::Watch;
use crate::config::{McpServer, Node, Source};
use crate::event::Event;
use crate::hook::{Action, Hook, Layer, Origin};
use crate::{Context, limits};
use hookwright_base::git::{Repository, other_worktree};
use hookwright_base::json;
use hookwright_base::text::fill_placeholders;
use hookwright_base::{files, sys};

/// The largest program that is read for its digest.
const PROGRAM_BYTES: u64 = 1 << 30;
/// The extensions that a mod's modules may have.
const MODULE_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
/// How many modules that differ from another only in their extension are followed.
const MOST_MODULES: usize = 200;
const OWNER_EXECUTES: u32 = 0o100;

/// What the units of one project have in common.
#[derive(Debug)]
pub(super) struct Survey {
    pub context: Context,
    pub repository: Repository,
    /// The project's `env`, over both its layers.
    pub env: BTreeMap<String, String>,
    /// Where that is first set.
    env_place: Option<(Arc<Origin>, usize)>,
    /// One finder serves all units, so that a script which they share is read once.
    finder: Finder,
}

impl Survey {
    pub fn new(context: &Context, settings: &[Arc<Source>]) -> Self {
        let mut env = BTreeMap::new();
        let mut env_place = None;
        for source in settings.iter().filter(|source| is_project_settings(source)) {
            for member in source.members_of("env") {
                env.insert(member.key.clone(), member.value.to_variable());
                env_place.get_or_insert_with(|| {
                    (source.origin.clone(), source.line(member.key_span.start))
                });
            }
        }
        let repository = Repository::at(&context.project);
        let finder = Finder::new(context).env(env.clone());
        Self { context: context.clone(), repository, env, env_place, finder }
    }

    /// The same settings in the linked worktree that holds `directory`, if there is one.
    pub fn of_worktree(&self, directory: &Path) -> Option<Self> {
        let mut context = self.context.clone();
        context.project = other_worktree(&context.project, directory)?;
        let repository = Repository::at(&context.project);
        let env = self.env.clone();
        let finder = Finder::new(&context).env(env.clone());
        Some(Self { context, repository, env, env_place: self.env_place.clone(), finder })
    }

    /// The project's `env`, if it has one.
    pub fn env(&self) -> Option<Unit> {
        let (origin, line) = self.env_place.as_ref()?;
        Some(self.unit(Kind::Setting, "env", (origin, *line), json!(self.env), Value::Null))
    }

    /// A hook without its files, which is enough for its key.
    pub fn bare_hook(&self, hook: &Hook) -> Unit {
        // An agent's hook is one and the same whether the agent runs the main thread or not.
        let event = match (hook.origin.layer, hook.event) {
            (Layer::Agent, Event::Stop) => Event::SubagentStop,
            (_, event) => event,
        };
        let place = (&hook.origin, hook.line);
        self.unit(Kind::Hook, event.name(), place, unit::definition(hook), self.owner(&hook.origin))
    }

    /// A hook as it runs in `cwd`. One that calls a server of the project changes with that server.
    pub fn hook(&self, hook: &Hook, cwd: &Path, servers: &[McpServer], watch: &mut Watch) -> Unit {
        let mut unit = self.bare_hook(hook);
        let finder = self.finder().starting_in(cwd);
        let mut found = vec![finder.hook(hook)];
        // The prefix is a program that is started in the place of each shell command.
        if let Some(prefix) = self.env.get("CLAUDE_CODE_SHELL_PREFIX")
            && matches!(&hook.handler.action, Action::Command(command) if command.args.is_none())
        {
            found.push(finder.command(prefix, None));
        }
        self.add_files(&mut unit, found, watch);
        if hook.origin.in_project
            && let Action::McpTool(call) = &hook.handler.action
        {
            let named = servers
                .iter()
                .filter(|server| server.origin.in_project && server.name == call.server);
            let digests = Vec::from_iter(named.map(|server| self.server(server, watch).digest));
            unit.digest = digest_of(json!([unit.digest, digests]));
        }
        unit
    }

    /// The module of a mod, which `node` names in a plugin's hook file, with all that it imports.
    pub fn module(&self, source: &Source, path: &Path, node: &Node) -> Unit {
        let origin = &source.origin;
        let name = origin.plugin.as_ref().map_or("", |plugin| &plugin.name);
        let place = (origin, source.line(node.span.start));
        let definition = json!({"module": node.to_value()});
        let mut unit = self.unit(Kind::Mod, name, place, definition, self.owner(origin));

        let finder = self.finder().owner(origin);
        let follow = |path: &Path| finder.command("node", Some(&[path.to_string_lossy().into()]));
        let mut found = vec![follow(path)];
        // An import may leave out its extension, and which of `a.js` and `a.ts` Claude Code then
        // takes is not documented. So each of them counts.
        let mut followed = BTreeSet::new();
        let mut next = 0;
        while next < found.len() && found.len() < MOST_MODULES {
            let paths: Vec<_> =
                found[next].scripts.iter().map(|script| script.path.clone()).collect();
            followed.extend(paths.iter().cloned());
            for twin in paths
                .iter()
                .flat_map(|path| MODULE_EXTENSIONS.map(|extension| path.with_extension(extension)))
            {
                if twin.is_file() && followed.insert(twin.clone()) {
                    found.push(follow(&twin));
                }
            }
            next += 1;
        }
        unit.is_cut_short = next < found.len();
        self.add_files(&mut unit, found, &mut Watch::default());
        unit
    }

    pub fn server(&self, server: &McpServer, watch: &mut Watch) -> Unit {
        self.started_by_client(Kind::Server, server, watch)
    }

    pub fn language_server(&self, server: &McpServer) -> Unit {
        self.started_by_client(Kind::LanguageServer, server, &mut Watch::default())
    }

    fn started_by_client(&self, kind: Kind, server: &McpServer, watch: &mut Watch) -> Unit {
        let McpServer { name, definition, origin, line, .. } = server;
        let mut unit =
            self.unit(kind, name, (origin, *line), definition.clone(), self.owner(origin));
        let fill = |name: &str| {
            let value = match name.split_once(":-") {
                Some((name, default)) => self.env.get(name).map_or(default, String::as_str),
                None => self.env.get(name)?,
            };
            // The value goes into JSON text, so it is escaped but not quoted.
            Some(json!(value).to_string().strip_prefix('"')?.strip_suffix('"')?.to_owned())
        };
        let filled = fill_placeholders(&definition.to_string(), fill);
        let mut started = json::parse(&filled).unwrap_or_else(|_| definition.clone());
        // A server's command never goes through a shell, with or without arguments.
        if let Some(fields) = started.as_object_mut() {
            fields.entry("args").or_insert(json!([]));
        }
        let variables = definition["env"].as_object().into_iter().flatten();
        let variables =
            variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
        let finder = self.finder().env(variables).owner(origin);
        self.add_commands(&mut unit, &started, &finder, watch);
        unit
    }

    /// A setting that governs hooks. What it does depends on its layer.
    pub fn switch(&self, source: &Source, setting: &Setting<'_>) -> Unit {
        let place = (&source.origin, source.line(setting.member.key_span.start));
        let value = setting.member.value.to_value();
        self.unit(Kind::Setting, &setting.name, place, value, json!(source.origin.layer))
    }

    /// A setting that runs a command.
    pub fn command(&self, source: &Source, setting: &Setting<'_>) -> Unit {
        let mut unit = self.switch(source, setting);
        let value = unit.definition.clone();
        self.add_commands(
            &mut unit,
            &value,
            &self.finder().owner(&source.origin),
            &mut Watch::default(),
        );
        unit
    }

    /// The guard's policy, if the project has one.
    pub fn policy(&self) -> Option<Unit> {
        let path = self.context.project_config_dir()?.join("hookwright.toml");
        path.exists()
            .then(|| self.whole_file(Kind::Policy, &Arc::new(Origin::new(Layer::Project, path))))
    }

    pub fn whole_file(&self, kind: Kind, origin: &Arc<Origin>) -> Unit {
        let bytes = files::read(&origin.path, limits::FILE_BYTES).ok();
        let file = self.file(&origin.path, bytes);
        let mut unit = self.unit(kind, &file.name, (origin, 1), Value::Null, Value::Null);
        unit.digest = digest_of(json!([unit.key, file]));
        unit.files.push(file);
        unit
    }

    fn unit(
        &self,
        kind: Kind,
        name: &str,
        (origin, line): (&Arc<Origin>, usize),
        definition: Value,
        owner: Value,
    ) -> Unit {
        let key = digest_of(json!([kind, name, origin.in_project, owner, definition]));
        Unit {
            kind,
            name: name.to_owned(),
            origin: origin.clone(),
            line,
            definition,
            files: Vec::new(),
            is_cut_short: false,
            unfollowed: Vec::new(),
            digest: key.clone(),
            key,
        }
    }

    /// The plugin, skill or agent that a file belongs to, which decides when and how its hooks run.
    fn owner(&self, origin: &Origin) -> Value {
        match (&origin.plugin, origin.layer) {
            (Some(plugin), _) if origin.in_project => {
                let options: BTreeMap<_, _> =
                    plugin.defaults.iter().chain(&plugin.options).cloned().collect();
                json!([self.name(&plugin.root), origin.layer, Vec::from_iter(options)])
            }
            // Not its directory, which an update changes.
            (Some(plugin), _) => json!(plugin.id),
            (None, Layer::Skill | Layer::Agent) => json!(self.name(&origin.path)),
            (None, _) => Value::Null,
        }
    }

    fn finder(&self) -> Finder {
        self.finder.clone()
    }

    fn add_commands(&self, unit: &mut Unit, value: &Value, finder: &Finder, watch: &mut Watch) {
        let commands = settings::commands(value);
        let found = commands.iter().map(|(command, args)| finder.command(command, args.as_deref()));
        self.add_files(unit, found.collect(), watch);
    }

    fn add_files(&self, unit: &mut Unit, mut all: Vec<Found>, watch: &mut Watch) {
        // A project at home holds the user's own scripts without owning them.
        let is_at_home = self.context.home.starts_with(&self.context.project);
        if is_at_home && !unit.origin.in_project {
            all.clear();
        }
        for found in all {
            watch.extend(found.watch);
            unit.is_cut_short |= found.is_cut_short;
            for unfollowed in found.unfollowed {
                if !unit.unfollowed.iter().any(|known| known.directory == unfollowed.directory) {
                    unit.unfollowed.push(unfollowed);
                }
            }
            for script in found.scripts {
                let is_repeated = unit.kind == Kind::Mod
                    && unit.files.iter().any(|file| file.path == script.path);
                if self.counts(&script, &unit.origin) && !is_repeated {
                    unit.files.push(self.script(&script));
                }
            }
        }
        let env = unit.origin.in_project.then_some(&self.env);
        unit.digest = digest_of(json!([unit.key, env, unit.files]));
    }

    /// Whether a script came with the repository, or with the directory that the agent is in.
    fn counts(&self, script: &Script, origin: &Origin) -> bool {
        let checkout = &self.repository.checkout;
        let is_elsewhere_in_checkout = || {
            !self.context.config_dir.starts_with(checkout)
                && files::real_path(&script.path).starts_with(checkout)
        };
        // A project may declare a plugin that lies outside it.
        let is_in_projects_plugin = (origin.plugin.as_ref())
            .is_some_and(|plugin| plugin.in_project && script.path.starts_with(&plugin.root));
        script.exists
            && (script.is_relative
                || is_in_projects_plugin
                || self.context.is_in_project(&script.path)
                || is_elsewhere_in_checkout())
    }

    fn script(&self, script: &Script) -> ProjectFile {
        let Script { path, usage, .. } = script;
        let lacks_permission = || {
            path.metadata().is_ok_and(|metadata| sys::file::mode(&metadata) & OWNER_EXECUTES == 0)
        };
        let cannot_execute = *usage == Usage::Executed && lacks_permission();
        ProjectFile { cannot_execute, ..self.file(path, script.approved_part()) }
    }

    fn file(&self, path: &Path, bytes: Option<Vec<u8>>) -> ProjectFile {
        let name = self.name(path);
        ProjectFile {
            link: Some(self.name(&files::real_path(path))).filter(|target| *target != name),
            cannot_execute: false,
            digest: bytes.as_ref().map_or_else(|| program_digest(path), digest),
            text: bytes.map(|bytes| String::from_utf8_lossy(&bytes).into()),
            path: path.to_owned(),
            name,
        }
    }

    /// A path as it is in every worktree: from the project, if it is in the checkout.
    pub fn name(&self, path: &Path) -> String {
        let Repository { project, checkout, .. } = &self.repository;
        let inside = path.strip_prefix(&self.context.project).or(path.strip_prefix(project));
        let name = match (inside, path.strip_prefix(checkout)) {
            (Ok(inside), _) => inside.to_owned(),
            (_, Ok(beside)) => {
                // Up from the project to the checkout, and down from there.
                PathBuf::from_iter(self.repository.subdirectory().iter().map(|_| "..")).join(beside)
            }
            _ => path.to_owned(),
        };
        name.to_string_lossy().into()
    }
}

pub(super) fn is_project_settings(source: &Source) -> bool {
    matches!(source.origin.layer, Layer::Project | Layer::Local)
}

/// The digest of a file that is not text. One that cannot be read is known by its last change.
fn program_digest(path: &Path) -> String {
    let read = || {
        let (mut file, metadata) = files::open_regular(path).ok()?;
        if metadata.len() > PROGRAM_BYTES {
            return None;
        }
        let mut hasher = Sha256::new();
        io::copy(&mut io::Read::take(&mut file, PROGRAM_BYTES), &mut hasher).ok()?;
        Some(format!("{:x}", hasher.finalize()))
    };
    read().unwrap_or_else(|| format!("unread {}", json!(files::Stamp::of(path))))
}
