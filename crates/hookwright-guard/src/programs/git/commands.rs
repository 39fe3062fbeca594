//! The commands that git runs: aliases, editors and the like, and those in its arguments.

use hookwright_code::shell::Arguments;

use super::Call;
use crate::text::SOME;

/// The settings and variables whose values git runs as commands.
#[rustfmt::skip]
const HELPER_SETTINGS: &[&str] = &[
    "core.editor", "core.fsmonitor", "core.pager", "core.sshcommand", "diff.external",
    "sequence.editor",
];
const HELPER_VARIABLES: [&str; 5] =
    ["GIT_EDITOR", "GIT_EXTERNAL_DIFF", "GIT_PAGER", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND"];

/// Keeps an alias among the variables, under a name that the shell cannot use.
pub fn note_alias(call: &mut Call, config: &Arguments) {
    if let [.., key, value] = config.operands[..]
        && key.starts_with("alias.")
    {
        call.shell.variables.set_exported(key, value);
    }
}

/// Follows what the call's own settings and variables have git run.
pub fn run_configured(call: &mut Call, verb: &str, settings: &[(&str, &str)]) {
    let helpers =
        settings.iter().filter(|(key, _)| HELPER_SETTINGS.contains(&key.to_lowercase().as_str()));
    call.run_helpers(helpers.map(|(_, script)| *script));
    for name in HELPER_VARIABLES {
        let script = call.shell.variables.get(name).filter(|script| !script.is_empty());
        // Without the variable, so that a helper that runs git does not run itself.
        call.run_helpers(script.map(|script| format!("{name}=; {script}")).as_deref());
    }
    let key = format!("alias.{verb}");
    let given = settings.iter().rfind(|(name, _)| *name == key).map(|(_, alias)| *alias);
    if let Some(alias) = given.or(call.shell.variables.get(&key)) {
        let script = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned);
        call.run_script(&format!("{script} \"$@\""), &[&[verb.to_owned()], call.args].concat());
    }
}

pub fn run_given(call: &mut Call, verb: &str) {
    match (verb, Arguments::leading(call.args, &[]).1) {
        ("submodule", [action, rest @ ..]) if action == "foreach" => {
            call.enter(Some(&SOME.to_string()));
            call.run_script(&Arguments::leading(rest, &[]).1.join(" "), &[]);
        }
        ("bisect", [action, command @ ..]) if action == "run" => call.run(command),
        ("rebase", _) => {
            for script in call.arguments(&["x", "exec"]).values(&["x", "exec"]) {
                call.run_script(script, &[]);
            }
        }
        _ => {}
    }
}
