//! `command` handlers: what to execute for each.

use std::cell::Cell;

use tokio::time::Instant;

use super::background::Work;
use super::process::{Process, ProcessLaunch};
use super::{Call, Environment, Failure, Finished};
use crate::hook::{Command, Hook, Layer};
use hookwright_base::text;
use hookwright_code::shell::quote;

/// The variables that are filled into `args`, where no shell does it.
const PLACEHOLDERS: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Runs the command, or gives `None` if it goes on in the background.
pub(super) async fn run(call: &Call<'_>, command: &Command) -> Result<Option<Finished>, Failure> {
    let launch = launch(call, command)?;
    if let Some(plugin) = &call.hook.origin.plugin {
        // A hook that needs the directory will say so, and the others must still run.
        let _ = std::fs::create_dir_all(&plugin.data_dir);
    }
    let background = &call.services.background;
    if command.background {
        background.start(call, Work::Start(launch)).await?;
        return Ok(None);
    }
    // Waiting for a turn is better than failing for want of descriptors, which would lose a refusal.
    let _turn = call.services.turns.acquire().await;
    let started = Instant::now();
    let mut process = Process::start(&launch, &call.env, call.cwd, call.input.line().clone())?;
    let finished = process.answer(started, call.timeout).await;
    if finished.is_none() {
        background.start(call, Work::Resume(Box::new(process), started)).await?;
    }
    Ok(finished)
}

/// What to execute for a handler, or why Claude Code would not start it.
pub(super) fn launch(call: &Call<'_>, command: &Command) -> Result<ProcessLaunch, Failure> {
    let Call { hook, env, .. } = call;
    let line = &command.command;
    if line.is_empty() {
        return Err(Failure::Start("its `command` is empty".into()));
    }
    for word in std::iter::once(line).chain(command.args.iter().flatten()) {
        check_plugin_variables(hook, word)?;
    }
    let exec = |argv| Ok(ProcessLaunch { argv, shell_line: None });
    if let Some(args) = &command.args {
        for word in std::iter::once(line).chain(args) {
            check_options(hook, word)?;
        }
        let fill =
            |word: &String| text::fill_placeholders(word, |name| placeholder(hook, env, name));
        return exec(std::iter::once(line).chain(args).map(fill).collect());
    }
    if hook.origin.plugin.is_some() && line.contains("${user_config.") {
        let why =
            "a shell command cannot use ${user_config.*}; use `args`, or $CLAUDE_PLUGIN_OPTION_*";
        return Err(Failure::Start(why.into()));
    }
    if command.powershell {
        let as_variable =
            |name: &str| PLACEHOLDERS.contains(&name).then(|| format!("${{env:{name}}}"));
        let line = text::fill_placeholders(line, as_variable);
        return exec(
            ["pwsh", "-NoProfile", "-NonInteractive", "-Command", &line].map(String::from).into(),
        );
    }
    if let Some(prefix) = shell_prefix(call) {
        // The prefix is a program's path, and then any options for it.
        let (program, options) = prefix.split_at(prefix.find(" -").unwrap_or(prefix.len()));
        return Ok(ProcessLaunch::shell(&format!("{}{options} {}", quote(program), quote(line))));
    }
    Ok(match words_without_shell(command, env) {
        Some(argv) => ProcessLaunch { argv, shell_line: Some(line.clone()) },
        None => ProcessLaunch::shell(line),
    })
}

/// The program and its arguments, if the command line is so plain that it needs no shell.
fn words_without_shell(command: &Command, env: &Environment) -> Option<Vec<String>> {
    let has_raw_bytes = Cell::new(false);
    let variable = |name: &str| {
        let text = env.get_os(name)?.to_str();
        if text.is_none() {
            has_raw_bytes.set(true);
        }
        text.map(str::to_owned)
    };
    let words = command.direct()?.argv(&variable)?;
    // Only the shell can pass on a value that is not text.
    if has_raw_bytes.get() { None } else { Some(words) }
}

/// The program that is given each shell command to run. A project's does not get an administrator's.
fn shell_prefix<'a>(call: &'a Call<'_>) -> Option<&'a str> {
    const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
    let prefix = if call.hook.is_managed() {
        call.config.policy.users_variable(PREFIX, call.context)
    } else {
        call.env.get(PREFIX)
    };
    prefix.filter(|prefix| !prefix.is_empty())
}

/// Claude Code does not start a hook that names a directory of a plugin and belongs to none.
fn check_plugin_variables(hook: &Hook, word: &str) -> Result<(), Failure> {
    let lacking: &[&str] = match (&hook.origin.plugin, hook.origin.layer) {
        (Some(_), _) => &[],
        // In a skill, the root is the skill's own directory.
        (None, Layer::Skill) => &["${CLAUDE_PLUGIN_DATA}"],
        (None, _) => &["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"],
    };
    match lacking.iter().find(|variable| word.contains(*variable)) {
        Some(variable) => {
            Err(Failure::Start(format!("it uses {variable}, but belongs to no plugin")))
        }
        None => Ok(()),
    }
}

/// Nor does it start one that names an option which the user has not set, even one with a default.
fn check_options(hook: &Hook, word: &str) -> Result<(), Failure> {
    let Some(plugin) = &hook.origin.plugin else { return Ok(()) };
    for rest in word.split("${user_config.").skip(1) {
        if let Some((key, _)) = rest.split_once('}')
            && !plugin.options.iter().any(|(set, _)| set == key)
        {
            return Err(Failure::Start(format!(
                "the plugin's option `{key}` is not set in `pluginConfigs`; hooks do not get defaults"
            )));
        }
    }
    Ok(())
}

fn placeholder(hook: &Hook, env: &Environment, name: &str) -> Option<String> {
    match name.strip_prefix("user_config.") {
        Some(key) => hook.origin.plugin.as_ref()?.option(key).map(str::to_owned),
        None if PLACEHOLDERS.contains(&name) => env.get(name).map(str::to_owned),
        None => None,
    }
}
