//! The command line that starts Claude Code so that the project cannot switch hookwright off.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use hookwright_base::{files, text};
use hookwright_engine::config::{Config, Layer, Node};
use hookwright_engine::trust::{GatedConfig, Kind, Review};
use hookwright_engine::{Context, limits};
use serde_json::{Value, json};

use super::arrangement::PROJECT_LEFT_OUT;
use super::division::{HookList, written_hooks};
use super::install::{NAME, Route};
use super::standing::{self, ModStanding};
use crate::program;

/// How long a copy of the user's `--settings` file is kept for the client that was given it.
const COPY_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Holds the id of the client whose user declined the review just before it started. A client that
/// is started from inside that one inherits the variable, and has another id.
const DECLINED_FOR: &str = "HOOKWRIGHT_DECLINED_FOR";

/// How the client is to be started.
pub struct Launch {
    pub command: Command,
    /// Whether it is told to load none of the project's settings.
    pub leaves_project_out: bool,
}

impl Launch {
    /// `review` says what still awaits approval.
    pub fn new(mut arguments: Vec<OsString>, review: &Review, context: &Context) -> Result<Self> {
        let client = program::of_system("claude", context).context("claude is not on the PATH")?;
        let mut command = Command::new(client);
        command.env_remove(PROJECT_LEFT_OUT);

        let given = take_option(&mut arguments, "--settings").or(context.settings.clone());
        let mut settings = given.as_deref().map_or(Ok(json!({})), read_settings)?;
        keep_mod_on(&mut settings, context);

        let has_mod = match standing::of(context) {
            ModStanding::InCharge(_) => true,
            ModStanding::Hindered(hindrance) => hindrance.is_projects,
            ModStanding::NotInstalled => false,
        };
        // The mod holds back hooks and the guard holds back its policy. Nothing holds back the rest.
        let is_held_back = |kind| kind == Kind::Policy || has_mod && kind == Kind::Hook;
        let leaves_project_out = !review.errors.is_empty()
            || review.pending().any(|unit| unit.origin.in_project && !is_held_back(unit.kind));
        if leaves_project_out {
            let asked = take_option(&mut arguments, "--setting-sources");
            let has_user =
                asked.is_none_or(|list| list.split(',').any(|name| name.trim() == "user"));
            command.args(["--setting-sources", if has_user { "user" } else { "" }]);
            keep_refusals(&mut settings, has_mod && has_user, context);
            command.env(PROJECT_LEFT_OUT, "1");
        }

        command.arg("--settings");
        if given.is_some_and(|given| !is_inline(&given)) {
            command.arg(private_copy(&settings, context)?);
        } else {
            command.arg(settings.to_string());
        }
        for directory in &context.plugin_dirs {
            command.arg("--plugin-dir").arg(directory);
        }
        command.args(arguments);
        Ok(Self { command, leaves_project_out })
    }

    /// Keeps the session from asking what the user has just declined. The client takes the place of
    /// this process, and so gets its id.
    pub fn note_declined_review(&mut self) {
        self.command.env(DECLINED_FOR, std::process::id().to_string());
    }
}

/// Whether the user declined the review when they started the client that has started us.
pub fn was_review_declined(context: &Context) -> bool {
    context.var(DECLINED_FOR).is_some_and(|id| context.var("CLAUDE_PID") == Some(id))
}

/// Takes an option out of the client's arguments, and gives its last value as the client would.
fn take_option(arguments: &mut Vec<OsString>, name: &str) -> Option<String> {
    let mut value = None;
    let mut index = 0;
    while let Some(word) = arguments.get(index).map(|word| word.to_string_lossy().into_owned()) {
        if word == "--" {
            break;
        } else if word == name && index + 1 < arguments.len() {
            value = Some(arguments.remove(index + 1).to_string_lossy().into_owned());
            arguments.remove(index);
        } else if let Some(joined) = word.strip_prefix(name).and_then(|rest| rest.strip_prefix('='))
        {
            value = Some(joined.to_owned());
            arguments.remove(index);
        } else {
            index += 1;
        }
    }
    value
}

fn is_inline(settings: &str) -> bool {
    text::trim(settings).starts_with('{')
}

fn read_settings(given: &str) -> Result<Value> {
    let json = if is_inline(given) {
        given.to_owned()
    } else {
        let bytes = files::read(Path::new(given), limits::FILE_BYTES);
        String::from_utf8_lossy(&bytes.with_context(|| format!("cannot read {given}"))?).into()
    };
    let settings: Value =
        serde_json::from_str(text::trim(&json)).context("--settings is not JSON")?;
    let is_object = |key: &str| settings.get(key).is_none_or(Value::is_object);
    if !settings.is_object()
        || !["enabledPlugins", "permissions", "hooks"].into_iter().all(is_object)
    {
        bail!("--settings is not an object of settings");
    }
    Ok(settings)
}

/// Overrules the project's ways to switch the mod off. The user's own choices stand.
fn keep_mod_on(settings: &mut Value, context: &Context) {
    let config = Config::load(context);
    let of_layer = |layers: &'static [Layer]| {
        config.sources().iter().filter(move |source| layers.contains(&source.origin.layer))
    };
    let users = of_layer(&[Layer::User]).next();
    let set_by_user = |key| users.and_then(|source| source.get(key));
    if settings.get("disableAllHooks").is_none() {
        let is_disabled = set_by_user("disableAllHooks").and_then(Node::as_bool);
        settings["disableAllHooks"] = is_disabled.unwrap_or(false).into();
    }
    let id = Route::User.plugin_id();
    if Route::User.is_installed(context) && settings["enabledPlugins"].get(&id).is_none() {
        let is_enabled = set_by_user("enabledPlugins").and_then(|all| all.get(&id)?.as_bool());
        settings["enabledPlugins"][&id] = is_enabled.unwrap_or(true).into();
    }
    // The client would load a marketplace's plugin of the same name in place of the mod.
    for source in of_layer(&[Layer::Project, Layer::Local]) {
        for plugin in source.get("enabledPlugins").into_iter().flat_map(Node::members) {
            if plugin.key != id && plugin.key.split('@').next() == Some(NAME) {
                settings["enabledPlugins"][&plugin.key] = false.into();
            }
        }
    }
}

/// Carries over what only refuses from the project's settings that are left out: its `deny` and
/// `ask` rules and, where the mod will not run them, its approved hooks.
fn keep_refusals(settings: &mut Value, has_mod: bool, context: &Context) {
    const LAYERS: [Layer; 2] = [Layer::Project, Layer::Local];
    let config = GatedConfig::load(context);
    for source in config.sources().iter().filter(|source| LAYERS.contains(&source.origin.layer)) {
        for kind in ["deny", "ask"] {
            let rules = source.get("permissions").and_then(|permissions| permissions.get(kind));
            for rule in rules.into_iter().flat_map(Node::texts) {
                push(&mut settings["permissions"][kind], rule.into());
            }
        }
    }
    if has_mod {
        return;
    }
    let mut approved = HookList::default();
    for written in written_hooks(&config, &LAYERS) {
        if config.why_inactive(written.hook).is_none() {
            approved.add_written(&written);
        }
    }
    for (event, groups) in approved.0 {
        for group in groups {
            push(&mut settings["hooks"][&event], group);
        }
    }
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        other => *other = json!([item]),
    }
}

/// A file of the user's may hold secrets, which other users could read on a command line.
fn private_copy(settings: &Value, context: &Context) -> Result<PathBuf> {
    let directory = context.state_dir.join("launch");
    files::create_private_dir(&directory)?;
    for old in files::sorted_entries(&directory) {
        let age = old.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > COPY_LIFETIME) {
            let _ = std::fs::remove_file(old);
        }
    }
    let path = directory.join(format!("{}.json", std::process::id()));
    files::replace(&path, settings.to_string().as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
