//! Dividing the hooks between the server and the client, and writing the client's share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use hookwright_base::text::fill_placeholders;
use hookwright_code::shell::quote;
use hookwright_engine::config::{Action, Format, Hook, Layer, Origin, Source};
use hookwright_engine::trust::{GatedConfig, Review};
use hookwright_engine::{Context, Event};
use serde::Serialize;
use serde_json::{Value, json};

use super::arrangement::{
    Arrangement, ClientLayer, Identity, Runner, is_our_objection, is_rescued,
};
use super::relay::Address;

/// The events on which an `http` hook's reply can say all that a command can.
const RELAYED_EVENTS: [Event; 11] = [
    Event::PreToolUse,
    Event::PermissionRequest,
    Event::PermissionDenied,
    Event::PostToolUse,
    Event::PostToolUseFailure,
    Event::PostToolBatch,
    Event::UserPromptSubmit,
    Event::UserPromptExpansion,
    Event::Stop,
    Event::SubagentStop,
    Event::Notification,
];

/// The `hooks` of a settings file.
#[derive(Debug, Default, Clone, Serialize)]
pub struct HookList(pub BTreeMap<String, Vec<Value>>);

impl HookList {
    fn add(&mut self, event: &str, matcher: Option<&str>, handler: Value) {
        let mut group = json!({"hooks": [handler]});
        if let Some(matcher) = matcher {
            group["matcher"] = matcher.into();
        }
        self.0.entry(event.into()).or_default().push(group);
    }

    pub fn add_written(&mut self, written: &Written<'_>) {
        let matcher = Some(written.hook.matcher.as_str()).filter(|text| !text.is_empty());
        self.add(written.hook.event.name(), matcher, written.handler.clone());
    }

    fn append(&mut self, other: Self) {
        for (event, groups) in other.0 {
            self.0.entry(event).or_default().extend(groups);
        }
    }
}

/// The lists of hooks for the client.
#[derive(Debug, Serialize)]
pub struct Lists {
    /// What it runs from now on.
    hooks: HookList,
    /// What it runs in place of that if the server is lost.
    fallback: HookList,
    /// What it runs besides, then: the hooks that were taken from plugins, which cannot be given
    /// back to them without loading them again.
    plugin_fallback: HookList,
}

/// A hook, with its handler as it is written in its file.
pub struct Written<'a> {
    pub hook: &'a Hook,
    handler: Value,
}

/// The hooks of the files in some layers.
pub fn written_hooks<'a>(config: &'a GatedConfig, layers: &[Layer]) -> Vec<Written<'a>> {
    let mut all = Vec::new();
    for source in config.sources().iter().filter(|source| layers.contains(&source.origin.layer)) {
        for (hook, _group, handler) in source.hook_nodes() {
            all.push(Written { hook, handler: handler.to_value() });
        }
    }
    all
}

/// Decides who runs each hook of the settings files. `given` is the client's own merged list.
pub fn divide_settings(
    given: &Value,
    layers: &[ClientLayer],
    config: &GatedConfig,
    context: &Context,
    arrangement: &mut Arrangement,
) -> Lists {
    let given = entries(given);
    let loaded: BTreeSet<_> = given.iter().filter_map(|entry| entry.identity.as_ref()).collect();
    let mut ours = written_hooks(config, &[Layer::User, Layer::Project, Layer::Local, Layer::Flag]);
    // What the settings themselves forbid is left for the client to forbid.
    ours.retain(|Written { hook, .. }| {
        (loaded.contains(&Identity::of(hook)) || is_rescued(hook, context))
            && config.why_inactive(hook).is_none_or(|skip| is_our_objection(&skip))
    });
    let hooks = ours.iter().map(|written| written.hook);
    let runners = assign(hooks, config, arrangement.relay.is_some());
    if runners != arrangement.settings {
        let earlier = std::mem::replace(&mut arrangement.settings, runners);
        arrangement.replaced = Some((Instant::now(), earlier));
    }

    let mut hooks = unknown_entries(&given, layers, arrangement, context);
    let mut fallback = hooks.clone();
    for written in ours.iter().filter(|written| config.why_inactive(written.hook).is_none()) {
        fallback.add_written(written);
        if arrangement.runner(written.hook) == Some(Runner::Client) {
            hooks.add_written(written);
        }
    }

    let mut taken = written_hooks(config, &[Layer::Plugin]);
    taken.retain(|written| arrangement.runner(written.hook) == Some(Runner::Server));
    let mut plugin_fallback = HookList::default();
    for written in taken.iter().filter(|written| config.why_inactive(written.hook).is_none()) {
        plugin_fallback.add_written(&as_settings_hook(written));
    }
    match &arrangement.relay {
        Some(address) => {
            let hooks_in_use = ours.iter().chain(&taken).map(|written| written.hook);
            hooks.append(relay_entries(hooks_in_use, address, config, arrangement));
        }
        None => hooks.append(plugin_fallback.clone()),
    }
    Lists { hooks, fallback, plugin_fallback }
}

/// Decides who runs the hooks that a plugin provides, and says which of them it keeps.
pub fn divide_plugin(
    root: &Path,
    provided: &[Value],
    can_relay: bool,
    config: &GatedConfig,
    arrangement: &mut Arrangement,
) -> Vec<bool> {
    let provided: Vec<_> = provided.iter().map(|entry| Identity::of_entry(root, entry)).collect();
    let is_its_own =
        |origin: &Origin| origin.plugin.as_ref().is_some_and(|plugin| plugin.root == root);
    // Options that are marked sensitive are in a keychain that only the client reads.
    let has_options = config
        .sources()
        .iter()
        .any(|source| is_its_own(&source.origin) && source.get("userConfig").is_some());
    let hooks = config.hooks().map(AsRef::as_ref).filter(|hook| {
        is_its_own(&hook.origin)
            && (provided.contains(&Identity::of(hook)) || hook.origin.dropped && can_relay)
            && config.why_inactive(hook).is_none_or(|skip| is_our_objection(&skip))
    });
    let runners = assign(hooks, config, can_relay && !has_options);
    let is_kept = |identity| runners.get(identity).is_none_or(|runner| *runner == Runner::Client);
    let kept = provided.iter().map(is_kept).collect();
    arrangement.plugins.extend(runners);
    kept
}

fn assign<'a>(
    hooks: impl Iterator<Item = &'a Hook>,
    config: &GatedConfig,
    can_relay: bool,
) -> BTreeMap<Identity, Runner> {
    let mut same_hooks: BTreeMap<Identity, Vec<&Hook>> = BTreeMap::new();
    for hook in hooks {
        same_hooks.entry(Identity::of(hook)).or_default().push(hook);
    }
    let mut runners = BTreeMap::new();
    for (identity, mut hooks) in same_hooks {
        // A copy that may not run has no say in how one that may is run.
        let may_run = |hook: &&Hook| config.why_inactive(hook).is_none();
        let any_may_run = hooks.iter().any(may_run);
        if any_may_run {
            hooks.retain(may_run);
        }
        let runner = if can_relay && hooks.iter().all(|hook| can_be_relayed(hook)) {
            Runner::Server
        } else if any_may_run {
            Runner::Client
        } else {
            Runner::Nobody
        };
        runners.insert(identity, runner);
    }
    runners
}

fn can_be_relayed(hook: &Hook) -> bool {
    let Action::Command(command) = &hook.handler.action else { return false };
    RELAYED_EVENTS.contains(&hook.event) && !command.background && !command.powershell
}

/// The `http` hooks that send events to the server. They have one URL, so the client calls it once
/// however many of their matchers fit, and not at all if none does.
fn relay_entries<'a>(
    hooks: impl Iterator<Item = &'a Hook>,
    address: &Address,
    config: &GatedConfig,
    arrangement: &Arrangement,
) -> HookList {
    // Each prompt shows whether the relay works, and brings late results to the model.
    let mut wanted = BTreeMap::from([((Event::UserPromptSubmit.name(), ""), None)]);
    // A file that cannot be read may have held a guard for any tool.
    if config.sources().iter().any(|source| !source.problems.is_empty()) {
        wanted.insert((Event::PreToolUse.name(), ""), None);
    }
    for hook in hooks.filter(|hook| RELAYED_EVENTS.contains(&hook.event)) {
        let is_served = arrangement.runner(hook) == Some(Runner::Server);
        // The server asks the user about a call whose guard has changed, whoever ran that guard.
        if is_served || hook.origin.in_project && hook.event == Event::PreToolUse {
            let message = wanted.entry((hook.event.name(), hook.matcher.as_str())).or_default();
            if is_served && message.is_none() {
                *message = hook.handler.status_message.as_deref();
            }
        }
    }
    let mut list = HookList::default();
    for ((event, matcher), status_message) in wanted {
        let matcher = Some(matcher).filter(|text| !text.is_empty());
        list.add(event, matcher, address.handler(event, status_message));
    }
    list
}

/// One handler in a list of the client's.
struct Entry<'a> {
    event: &'a str,
    matcher: Option<&'a str>,
    handler: &'a Value,
    /// It has none if its event or type is newer than this program.
    identity: Option<Identity>,
}

fn entries(list: &Value) -> Vec<Entry<'_>> {
    let mut all = Vec::new();
    for (event, groups) in list.as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            for handler in group["hooks"].as_array().into_iter().flatten() {
                let alone = json!({"hooks": {event: [{"hooks": [handler]}]}}).to_string();
                let source = Source::parse(Origin::new(Layer::Flag, ""), Format::Settings, alone);
                let identity = source.hooks.first().map(|hook| Identity::of(hook));
                all.push(Entry { event, matcher: group["matcher"].as_str(), handler, identity });
            }
        }
    }
    all
}

/// The client's hooks that the engine has not taken on. They stay as they are, unless they came
/// with a project that awaits approval.
fn unknown_entries(
    given: &[Entry<'_>],
    layers: &[ClientLayer],
    arrangement: &Arrangement,
    context: &Context,
) -> HookList {
    let is_known = |entry: &Entry<'_>| {
        entry.identity.as_ref().is_some_and(|identity| arrangement.settings.contains_key(identity))
    };
    let mut unknown: Vec<_> = given.iter().filter(|entry| !is_known(entry)).collect();
    if !unknown.is_empty() {
        let projects: Vec<_> = layers
            .iter()
            .filter(|layer| layer.is_projects())
            .flat_map(|layer| entries(&layer.settings["hooks"]))
            .filter(|entry| !is_known(entry))
            .collect();
        if !projects.is_empty() && !is_all_approved(context) {
            unknown.retain(|entry| projects.iter().all(|other| other.handler != entry.handler));
        }
    }
    let mut list = HookList::default();
    for entry in unknown {
        list.add(entry.event, entry.matcher, entry.handler.clone());
    }
    list
}

/// Whether nothing of the project awaits approval.
pub fn is_all_approved(context: &Context) -> bool {
    let review = Review::new(context);
    review.errors.is_empty() && !review.pending().any(|unit| unit.origin.in_project)
}

/// A plugin's command hook as one that does the same from a settings file, where the client neither
/// sets nor accepts the plugin's variables.
fn as_settings_hook<'a>(written: &Written<'a>) -> Written<'a> {
    let Written { hook, mut handler } = Written { handler: written.handler.clone(), ..*written };
    let (Some(plugin), Action::Command(command)) = (&hook.origin.plugin, &hook.handler.action)
    else {
        return Written { hook, handler };
    };
    let variables = [
        ("CLAUDE_PLUGIN_ROOT", plugin.root.to_string_lossy()),
        ("CLAUDE_PLUGIN_DATA", plugin.data_dir.to_string_lossy()),
    ];
    let value_of = |name: &str| variables.iter().find(|(known, _)| *known == name);
    if let Some(args) = &command.args {
        let assignments = variables.iter().map(|(name, value)| format!("{name}={value}"));
        let words = std::iter::once(&command.command).chain(args).map(|word| {
            fill_placeholders(word, |name| value_of(name).map(|(_, value)| value.to_string()))
        });
        handler["command"] = "env".into();
        handler["args"] = assignments.chain(words).collect();
    } else {
        let mut line = String::new();
        for (name, value) in &variables {
            line += &format!("export {name}={}; ", quote(value));
        }
        // The shell reads `${NAME:-}` as it does `${NAME}`, and the client leaves it alone.
        line += &fill_placeholders(&command.command, |name| {
            value_of(name).map(|_| format!("${{{name}:-}}"))
        });
        handler["command"] = line.into();
    }
    Written { hook, handler }
}
