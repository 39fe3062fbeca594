//! Turns hooks, settings and servers into units of approval.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::repository::{Repository, other_worktree};
use super::scripts::{Finder, Found, Script, Usage, package_tasks};
use super::settings::{self, Setting};
use super::unit::{self, Kind, ProjectFile, Unit, digest, digest_of};
use super::watch::Watch;
use crate::config::{McpServer, Node, Source};
use crate::hook::{Action, Hook, Layer, Origin};
use crate::{Context, json, limits};
use hookwright_base::files;
use hookwright_base::text::fill_placeholders;

/// The largest program that is read for its digest.
const PROGRAM_BYTES: u64 = 1 << 30;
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
}

impl Survey {
    pub fn new(context: &Context, repository: Repository, settings: &[Arc<Source>]) -> Self {
        let (mut env, mut env_place) = (BTreeMap::new(), None);
        for source in settings.iter().filter(|source| is_project_settings(source)) {
            for member in source.get("env").into_iter().flat_map(Node::members) {
                env.insert(member.key.clone(), member.value.to_variable());
                env_place.get_or_insert_with(|| {
                    (source.origin.clone(), source.line(member.key_span.start))
                });
            }
        }
        Self { context: context.clone(), repository, env, env_place }
    }

    /// The same settings in the linked worktree that holds `directory`, if there is one.
    pub fn of_worktree(&self, directory: &Path) -> Option<Self> {
        let mut context = self.context.clone();
        context.project = other_worktree(&context.project, directory)?;
        let (env, env_place) = (self.env.clone(), self.env_place.clone());
        Some(Self { repository: Repository::of(&context), context, env, env_place })
    }

    /// The project's `env`, if it has one.
    pub fn env(&self) -> Option<Unit> {
        let (origin, line) = self.env_place.as_ref()?;
        Some(self.unit(Kind::Setting, "env", (origin, *line), json!(self.env), Value::Null))
    }

    /// A hook without its files, which is enough for its key.
    pub fn bare_hook(&self, hook: &Hook) -> Unit {
        let (place, owner) = ((&hook.origin, hook.line), self.owner(&hook.origin));
        self.unit(Kind::Hook, &hook.event.to_string(), place, unit::definition(hook), owner)
    }

    /// A hook as it runs in `cwd`. One that calls a server of the project changes with that server.
    pub fn hook(&self, hook: &Hook, cwd: &Path, servers: &[McpServer], watch: &mut Watch) -> Unit {
        let mut unit = self.bare_hook(hook);
        self.add_files(&mut unit, [self.finder().starting_in(cwd).hook(hook)], watch);
        if let (Action::McpTool(call), true) = (&hook.handler.action, hook.origin.in_project) {
            let named = servers.iter().filter(|it| it.origin.in_project && it.name == call.server);
            let digests = Vec::from_iter(named.map(|server| self.server(server, watch).digest));
            unit.digest = digest_of(json!([unit.digest, digests]));
        }
        unit
    }

    pub fn server(&self, server: &McpServer, watch: &mut Watch) -> Unit {
        let McpServer { name, definition, origin, line } = server;
        let mut unit =
            self.unit(Kind::Server, name, (origin, *line), definition.clone(), self.owner(origin));
        let fill = |name: &str| {
            let (name, default) =
                name.split_once(":-").map_or((name, None), |it| (it.0, Some(it.1)));
            let value = self.env.get(name).map(String::as_str).or(default)?;
            Some(json!(value).to_string().strip_prefix('"')?.strip_suffix('"')?.to_owned())
        };
        let filled = fill_placeholders(&definition.to_string(), fill);
        let mut started = json::parse(&filled).unwrap_or_else(|_| definition.clone());
        // A server's command never goes through a shell, with or without arguments.
        started.as_object_mut().map(|fields| fields.entry("args").or_insert(json!([])));
        let variables = definition["env"].as_object().into_iter().flatten();
        let variables =
            variables.filter_map(|(name, it)| Some((name.clone(), it.as_str()?.into())));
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
        self.add_commands(&mut unit, &value, &self.finder(), &mut Watch::default());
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
        let (name, origin, digest) = (name.to_owned(), origin.clone(), key.clone());
        let files = Vec::new();
        Unit { kind, name, origin, line, definition, files, is_cut_short: false, key, digest }
    }

    /// The plugin, skill or agent that a file belongs to, which decides when and how its hooks run.
    fn owner(&self, origin: &Origin) -> Value {
        match (&origin.plugin, origin.layer) {
            (Some(plugin), _) if origin.in_project => {
                json!([self.name(&plugin.root), origin.layer, plugin.options])
            }
            // Not its directory, which an update changes.
            (Some(plugin), _) => json!(plugin.id),
            (None, Layer::Skill | Layer::Agent) => json!(self.name(&origin.path)),
            (None, _) => Value::Null,
        }
    }

    fn finder(&self) -> Finder {
        Finder::new(&self.context).env(self.env.clone())
    }

    fn add_commands(&self, unit: &mut Unit, value: &Value, finder: &Finder, watch: &mut Watch) {
        let commands = settings::commands(value);
        let found = commands.iter().map(|(command, args)| finder.command(command, args.as_deref()));
        self.add_files(unit, found, watch);
    }

    fn add_files(&self, unit: &mut Unit, all: impl IntoIterator<Item = Found>, watch: &mut Watch) {
        // A project at home holds the user's own scripts without owning them.
        let is_at_home = self.context.home.starts_with(&self.context.project);
        for found in all.into_iter().filter(|_| unit.origin.in_project || !is_at_home) {
            watch.extend(found.watch);
            unit.is_cut_short |= found.is_cut_short;
            let counted = found.scripts.into_iter().filter(|script| self.counts(script));
            unit.files.extend(counted.map(|script| self.script(script)));
        }
        let env = unit.origin.in_project.then_some(&self.env);
        unit.digest = digest_of(json!([unit.key, env, unit.files]));
    }

    /// Whether a script came with the repository, or with the directory that the agent is in.
    fn counts(&self, script: &Script) -> bool {
        let checkout = &self.repository.checkout;
        let is_elsewhere_in_checkout = || {
            !self.context.config_dir.starts_with(checkout)
                && files::real_path(&script.path).starts_with(checkout)
        };
        script.exists
            && (script.is_relative
                || self.context.is_in_project(&script.path)
                || is_elsewhere_in_checkout())
    }

    fn script(&self, Script { path, usage, mut bytes, .. }: Script) -> ProjectFile {
        if usage == Usage::Tasks && path.ends_with("package.json") {
            // A new dependency or version changes no task.
            bytes = Some(format!("{:#}", package_tasks(&bytes.unwrap_or_default())).into());
        }
        let lacks_permission = || path.metadata().is_ok_and(|it| it.mode() & OWNER_EXECUTES == 0);
        let cannot_execute = usage == Usage::Executed && lacks_permission();
        ProjectFile { cannot_execute, ..self.file(&path, bytes) }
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
        let (mut file, _) =
            files::open_regular(path).ok().filter(|it| it.1.len() <= PROGRAM_BYTES)?;
        let mut hasher = Sha256::new();
        io::copy(&mut io::Read::take(&mut file, PROGRAM_BYTES), &mut hasher).ok()?;
        Some(format!("{:x}", hasher.finalize()))
    };
    read().unwrap_or_else(|| format!("unread {}", json!(files::Stamp::of(path))))
}
