//! The settings that need approval.

use serde_json::Value;

use crate::config::{Member, Node, Source};
use crate::event::Event;
use crate::hook::Layer;

/// The settings that change which hooks run, beside `enabledPlugins`.
const GOVERNING: &str = "disableAllHooks allowedHttpHookUrls httpHookAllowedEnvVars";

/// The settings for which Claude Code runs a command, or fetches code. The engine uses none of them.
const RUNNING: &str = "\
    apiKeyHelper customHeadersHelper proxyAuthHelper otelHeadersHelper awsCredentialExport \
    awsAuthRefresh gcpAuthRefresh processWrapper policyHelper statusLine subagentStatusLine \
    fileSuggestion sandbox.ripgrep sandbox.bwrapPath sandbox.socatPath";
const MARKETPLACES: &str = "extraKnownMarketplaces additionalMarketplaces";

/// A setting, or one entry of it, under a name such as `enabledPlugins.lint@tools`.
pub(super) struct Setting<'a> {
    pub name: String,
    pub member: &'a Member,
}

impl<'a> Setting<'a> {
    fn find(source: &'a Source, names: &'static str) -> impl Iterator<Item = Self> {
        names.split(' ').filter_map(|name| {
            let member = match name.split_once('.') {
                Some((outer, inner)) => source.get(outer)?.get_member(inner),
                None => source.root.as_ref()?.get_member(name),
            };
            member.map(|member| Self { name: name.into(), member })
        })
    }

    fn entries(source: &'a Source, names: &'static str) -> impl Iterator<Item = Self> {
        names.split(' ').flat_map(|name| {
            let members = source.get(name).into_iter().flat_map(Node::members);
            members.map(move |member| Self { name: format!("{name}.{}", member.key), member })
        })
    }
}

/// The settings of a file that the engine would act on, bar `env`.
pub(super) fn governing(source: &Source) -> impl Iterator<Item = Setting<'_>> {
    let does_nothing = |setting: &Setting<'_>| {
        source.origin.layer == Layer::Project && setting.member.value.as_bool() == Some(false)
    };
    let switches = Setting::find(source, GOVERNING).filter(move |it| !does_nothing(it));
    switches.chain(Setting::entries(source, "enabledPlugins"))
}

/// The settings of a file that only Claude Code would run. A later release may know more events.
pub(super) fn running(source: &Source) -> impl Iterator<Item = Setting<'_>> {
    let unknown_events = Setting::entries(source, "hooks").filter(|setting| {
        !setting.member.value.items().is_empty() && setting.member.key.parse::<Event>().is_err()
    });
    Setting::find(source, RUNNING)
        .chain(Setting::entries(source, MARKETPLACES))
        .chain(unknown_events)
}

/// The command lines in a setting's value or a server's definition, each with any `args`.
pub(super) fn commands<'a>(value: &'a Value) -> Vec<(&'a str, Option<Vec<String>>)> {
    let Some(fields) = value.as_object() else {
        return Vec::from_iter(value.as_str().map(|command| (command, None)));
    };
    let args = value["args"]
        .as_array()
        .map(|args| args.iter().filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>());
    let of_field = |(name, value): (&String, &'a Value)| match (name.as_str(), value) {
        ("command", Value::String(command)) => vec![(command.as_str(), args.clone())],
        ("headersHelper" | "source", inner) => commands(inner),
        _ => Vec::new(),
    };
    fields.iter().flat_map(of_field).collect()
}
