//! hookwright, and the agents whose hooks a command could change or switch off.

use serde_json::Value;

use super::{Call, Program};
use crate::Rule;
use crate::text::{has_marks, join};

/// The variables with which Claude Code loads no hooks, or those of another user directory.
const HOOK_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE", "CLAUDE_CONFIG_DIR"];
const SETTING_SOURCES: [&str; 3] = ["user", "project", "local"];

pub fn find(name: &str) -> Option<Program> {
    matches!(name, "claude" | "claude-code").then_some(claude)
}

/// The [patterns](super::verbs) of the subcommands that only the user may run.
pub fn changes_approvals(name: &str) -> &'static [&'static str] {
    match name {
        "hookwright" => &[
            "trust !--check",
            "trust --yes|-y",
            "untrust|allow|disable|enable|init|claude",
            "undo !--list",
            "install|uninstall claude",
        ],
        _ => &[],
    }
}

/// The patterns of the subcommands that change hooks, or run those that are not approved.
pub fn changes_hooks(name: &str) -> &'static [&'static str] {
    match name {
        "hookwright" => &["add|remove|install|uninstall *", "check --fix", "--trust"],
        "claude" | "claude-code" => {
            &["plugin|plugins install|i|uninstall|remove|enable|disable", "config set|add|remove"]
        }
        "codex" => &["--dangerously-bypass-hook-trust"],
        _ => &[],
    }
}

/// An agent that is started without its hooks could be told to do what this one may not.
fn claude(call: &mut Call) {
    let arguments = call.arguments(&["setting-sources", "settings"]);
    let lacks_a_source = |given: &str| SETTING_SOURCES.iter().any(|source| !given.contains(source));
    let skips_hooks = arguments.has(&["bare", "safe-mode"])
        || arguments.values(&["setting-sources"]).any(lacks_a_source)
        || arguments.values(&["settings"]).any(|settings| disables_hooks(call, settings))
        || HOOK_VARIABLES.iter().any(|name| is_set_by_call(call, name));
    if skips_hooks && !arguments.has(&["h", "help", "v", "version"]) {
        call.object(Rule::HookSettings, "would start an agent without its hooks");
    }
    super::unknown(call);
}

/// Whether the value of `--settings`, which is JSON or names a file, may switch hooks off.
fn disables_hooks(call: &mut Call, settings: &str) -> bool {
    let is_inline = settings.trim_start().starts_with('{');
    let file =
        if is_inline { None } else { call.shell.observer.disk.read(&join(&call.cwd, settings)) };
    let text = file.unwrap_or_else(|| settings.to_owned());
    match serde_json::from_str::<Value>(text.trim_start_matches('\u{FEFF}')) {
        Ok(json) => {
            json["disableAllHooks"] == true
                || HOOK_VARIABLES.iter().any(|name| !json["env"][name].is_null())
        }
        // Text that is partly unknown may hold anything.
        Err(_) => has_marks(&text),
    }
}

/// Whether the call itself switches a variable on. What the user's environment has is their choice.
fn is_set_by_call(call: &Call, name: &str) -> bool {
    let inherited = call.shell.observer.guard.context.variables.get(name).map(String::as_str);
    let value = call.shell.variables.get(name);
    value != inherited && !matches!(value, Some("" | "0" | "false"))
}
