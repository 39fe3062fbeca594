//! Whether the mod will be in charge when Claude Code starts here, and what to do if not.

use std::path::Path;

use hookwright_base::files;
use hookwright_engine::config::{Config, Layer, Node, Source};
use hookwright_engine::trust::{ClaudeCodeView, GatedConfig, OwnMod};
use hookwright_engine::{Context, limits};
use serde_json::Value;

use super::install::{NAME, Route};
use crate::program;
use crate::terminal::short_path;

/// With one of these set, the client does not use the stored login.
const OTHER_CREDENTIALS: [&str; 6] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];

#[derive(Debug, PartialEq, Eq)]
pub enum ModStanding {
    NotInstalled,
    InCharge(Route),
    /// It is installed, and will not work.
    Hindered(Hindrance),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hindrance {
    /// Why, as a clause.
    pub cause: String,
    /// What works, as a sentence.
    pub remedy: String,
    /// The one command that helps most.
    pub command: &'static str,
    /// Whether the project is the cause, which `hookwright claude` overrules.
    pub is_projects: bool,
}

/// How the mod stands for a client that is started in the context's project.
pub fn of(context: &Context) -> ModStanding {
    // The client prefers a marketplace's plugin to a folder of the same name.
    let routes = [Route::Managed, Route::User];
    let Some(route) = routes.into_iter().find(|route| route.is_installed(context)) else {
        return ModStanding::NotInstalled;
    };
    match hindrance(route, &Config::load(context), context) {
        Some(hindrance) => ModStanding::Hindered(hindrance),
        None => ModStanding::InCharge(route),
    }
}

/// The configuration as Claude Code sees it, given how the mod stands there.
pub fn view<'a>(config: &'a GatedConfig, context: &'a Context) -> ClaudeCodeView<'a> {
    ClaudeCodeView::new(config, context, |context| match of(context) {
        ModStanding::NotInstalled => OwnMod::Absent,
        ModStanding::InCharge(_) => OwnMod::InCharge,
        ModStanding::Hindered(hindrance) => OwnMod::Hindered(hindrance.cause),
    })
}

fn hindrance(route: Route, config: &Config, context: &Context) -> Option<Hindrance> {
    let reinstall = |cause: &str| Hindrance {
        cause: cause.into(),
        remedy: format!("Run `{}`.", route.command()),
        command: route.command(),
        is_projects: false,
    };
    if !route.is_intact(context) {
        return Some(reinstall("its mod has been changed, or is from another release"));
    }
    let has_program = route.program(context).is_some_and(|path| path.is_file());
    if !has_program && program::of_system(program::PROGRAM, context).is_none() {
        return Some(reinstall("its mod cannot find the program"));
    }
    if route == Route::User
        && let Some(cause) = organisation(config, context)
    {
        return Some(Hindrance {
            cause: format!("{cause}, so only an organisation's mods see hooks"),
            remedy: format!(
                "An administrator can run `{}`. Until then the guard still works, and \
                 `hookwright claude` checks approvals at the start.",
                Route::Managed.command()
            ),
            command: Route::Managed.command(),
            is_projects: false,
        });
    }
    switched_off(route, config, context)
}

/// Why the client keeps users' mods away from hooks here, if it does.
fn organisation(config: &Config, context: &Context) -> Option<&'static str> {
    if config.sources().iter().any(|source| source.origin.layer == Layer::Managed) {
        return Some("this machine has managed settings");
    }
    if OTHER_CREDENTIALS.iter().any(|name| context.var(name).is_some_and(|value| !value.is_empty()))
    {
        return None;
    }
    let read = |path: &Path| {
        let bytes = files::read(path, limits::FILE_BYTES).unwrap_or_default();
        serde_json::from_slice::<Value>(&bytes).unwrap_or_default()
    };
    // On macOS the login is in the keychain, and only the account's file names the plan.
    let is_moved = context.var("CLAUDE_CONFIG_DIR").is_some_and(|path| !path.is_empty());
    let account =
        read(&if is_moved { &context.config_dir } else { &context.home }.join(".claude.json"));
    let login = read(&context.config_dir.join(".credentials.json"));
    let plans =
        [&account["oauthAccount"]["organizationType"], &login["claudeAiOauth"]["subscriptionType"]];
    let is_organisations = |plan: &str| plan.ends_with("team") || plan.ends_with("enterprise");
    let has_one = plans.into_iter().filter_map(Value::as_str).any(is_organisations);
    has_one.then_some("you are signed in with a Team or Enterprise plan")
}

/// The setting that keeps the client from loading the mod, if there is one.
fn switched_off(route: Route, config: &Config, context: &Context) -> Option<Hindrance> {
    // Only managed settings can switch off what managed settings enable.
    let counts = |source: &&Source| {
        !source.origin.dropped && (route == Route::User || source.origin.layer == Layer::Managed)
    };
    let sources = || config.sources().iter().map(AsRef::as_ref).filter(counts);
    let last_to_set = |keys: &[&str], wanted: bool| {
        let value_in = |source: &Source| {
            keys.iter().try_fold(source.root.as_ref()?, |node, key| node.get(key))?.as_bool()
        };
        let last = sources().rfind(|source| value_in(source).is_some())?;
        (value_in(last) == Some(wanted)).then_some(last)
    };
    let id = route.plugin_id();
    let enables_namesake = |source: &&Source| {
        let mut plugins = source.get("enabledPlugins").into_iter().flat_map(Node::members);
        plugins.any(|plugin| {
            plugin.key != id
                && plugin.key.split('@').next() == Some(NAME)
                && plugin.value.as_bool() == Some(true)
        })
    };
    let (source, what) = if let Some(source) = last_to_set(&["disableAllHooks"], true) {
        (source, "sets disableAllHooks")
    } else if let Some(source) = last_to_set(&["enabledPlugins", &id], false) {
        (source, "turns its mod off in enabledPlugins")
    } else {
        (sources().find(enables_namesake)?, "enables another plugin named hookwright")
    };
    let is_projects = source.origin.in_project;
    let remedy = if is_projects {
        "Start Claude Code with `hookwright claude`, which a project cannot switch off."
    } else {
        "Take that setting out."
    };
    let cause = format!("{} {what}", short_path(&source.origin.path, context));
    let command = if is_projects { "hookwright claude" } else { "hookwright list" };
    Some(Hindrance { cause, remedy: remedy.into(), command, is_projects })
}
