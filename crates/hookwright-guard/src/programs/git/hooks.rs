//! The ways to skip git's hooks.

use hookwright_code::shell::Arguments;

use super::{Call, has};
use crate::Rule;

/// Variables that make a hook manager skip its hooks, and the values that do. With none listed, any
/// value does.
const HOOK_SWITCHES: [(&str, &[&str]); 7] = [
    ("GIT_CONFIG_KEY_0", &["core.hooksPath", "core.hookspath"]),
    ("HUSKY", &["0"]),
    ("LEFTHOOK", &["0", "false"]),
    ("HUSKY_SKIP_HOOKS", &[]),
    ("LEFTHOOK_EXCLUDE", &[]),
    ("OVERCOMMIT_DISABLE", &[]),
    ("SKIP", &[]),
];

pub fn judge(call: &mut Call, verb: &str, arguments: &Arguments) {
    if runs_hooks(verb) && skips_hooks(call, verb, arguments) {
        call.object(Rule::GitHooks, "would skip git's hooks");
    } else if verb == "config" && switches_off(arguments) {
        call.object(Rule::GitHooks, "would switch git's hooks off");
    }
}

/// Judges what is set with `-c`.
pub fn judge_settings(call: &mut Call, verb: &str, settings: &[(&str, &str)]) {
    if runs_hooks(verb) && settings.iter().any(|(key, _)| is_hooks_path(key)) {
        call.object(Rule::GitHooks, "would skip git's hooks");
    }
}

fn is_hooks_path(key: &str) -> bool {
    key.eq_ignore_ascii_case("core.hooksPath")
}

fn switches_off(config: &Arguments) -> bool {
    match config.operands[..] {
        [.., key, value] if is_hooks_path(key) => {
            value.is_empty() || value.starts_with('/') || matches!(value, "nul" | "none" | "false")
        }
        ["unset", key] => is_hooks_path(key),
        [key] => is_hooks_path(key) && config.has(&["unset", "unset-all"]),
        _ => false,
    }
}

fn runs_hooks(verb: &str) -> bool {
    matches!(
        verb,
        "am" | "cherry-pick" | "commit" | "merge" | "pull" | "push" | "rebase" | "revert"
    )
}

fn skips_hooks(call: &Call, verb: &str, arguments: &Arguments) -> bool {
    let is_off = |(name, values): &(&str, &[&str])| {
        call.shell.variables.get(name).is_some_and(|value| {
            values.contains(&value) || (values.is_empty() && !value.is_empty() && verb == "commit")
        })
    };
    has(arguments, &["no-verify"])
        || (verb == "commit" && arguments.has(&["n"]))
        || HOOK_SWITCHES.iter().any(is_off)
        || call
            .shell
            .variables
            .get("GIT_CONFIG_PARAMETERS")
            .is_some_and(|settings| settings.split(['\'', '=']).any(is_hooks_path))
}
