//! The settings that need approval.

use serde_json::Value;

use crate::config::{Member, Source};
use crate::event::Event;
use crate::hook::Layer;

/// The settings that change which hooks run, beside `enabledPlugins`.
const GOVERNING: &[&str] = &[
    "disableAllHooks",
    "allowedHttpHookUrls",
    "httpHookAllowedEnvVars",
    "allowedMcpServers",
    "deniedMcpServers",
];

/// The settings for which Claude Code runs a command, and one that says which model judges a hook.
const RUNNING: &[&str] = &[
    "apiKeyHelper",
    "customHeadersHelper",
    "proxyAuthHelper",
    "otelHeadersHelper",
    "awsCredentialExport",
    "awsAuthRefresh",
    "gcpAuthRefresh",
    "processWrapper",
    "policyHelper",
    "modelOverrides",
    "statusLine",
    "subagentStatusLine",
    "fileSuggestion",
    "sandbox.ripgrep",
    "sandbox.bwrapPath",
    "sandbox.socatPath",
];

/// A setting, or one entry of it, under a name such as `enabledPlugins.lint@tools`.
pub(super) struct Setting<'a> {
    pub name: String,
    pub member: &'a Member,
}

impl<'a> Setting<'a> {
    /// The setting of this name, which may be one level deep, as `sandbox.ripgrep` is.
    pub fn find(source: &'a Source, name: &str) -> Option<Self> {
        let member = match name.split_once('.') {
            Some((outer, inner)) => source.get(outer)?.get_member(inner),
            None => source.root.as_ref()?.get_member(name),
        };
        Some(Self { member: member?, name: name.into() })
    }

    /// Each entry of a setting that is an object.
    fn entries(source: &'a Source, name: &'static str) -> impl Iterator<Item = Self> {
        let members = source.members_of(name).into_iter();
        members.map(move |member| Self { name: format!("{name}.{}", member.key), member })
    }
}

/// The settings of a file that the engine would act on, bar `env`.
pub(super) fn governing(source: &Source) -> Vec<Setting<'_>> {
    let mut settings: Vec<_> =
        GOVERNING.iter().filter_map(|name| Setting::find(source, name)).collect();
    // In the project's shared file, `"disableAllHooks": false` does nothing.
    if source.origin.layer == Layer::Project {
        settings.retain(|setting| setting.member.value.as_bool() != Some(false));
    }
    settings.extend(Setting::entries(source, "enabledPlugins"));
    settings
}

/// The settings of a file for which Claude Code would run a command, or fetch code.
pub(super) fn running(source: &Source) -> impl Iterator<Item = Setting<'_>> {
    (RUNNING.iter().filter_map(|name| Setting::find(source, name)))
        .chain(Setting::entries(source, "extraKnownMarketplaces"))
        .chain(Setting::entries(source, "additionalMarketplaces"))
}

/// The hooks under events that hookwright does not know, and a later Claude Code may.
pub(super) fn unknown_events(source: &Source) -> impl Iterator<Item = Setting<'_>> {
    Setting::entries(source, "hooks").filter(|setting| {
        !setting.member.value.items().is_empty() && setting.member.key.parse::<Event>().is_err()
    })
}

/// The command lines in a setting's value or a server's definition, each with any `args`.
pub(super) fn commands(value: &Value) -> Vec<(&str, Option<Vec<String>>)> {
    if let Some(command) = value.as_str() {
        return vec![(command, None)];
    }
    let mut found = Vec::new();
    for (name, field) in value.as_object().into_iter().flatten() {
        match (name.as_str(), field) {
            ("command", Value::String(command)) => {
                let args = value["args"].as_array();
                let texts = |args: &Vec<Value>| {
                    args.iter().filter_map(Value::as_str).map(str::to_owned).collect()
                };
                found.push((command.as_str(), args.map(texts)));
            }
            ("headersHelper" | "source", inner) => found.extend(commands(inner)),
            _ => {}
        }
    }
    found
}
