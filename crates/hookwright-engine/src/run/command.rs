//! `command` handlers: what to execute for each.

use tokio::time::Instant;

use super::background::Work;
use super::process::{Launch, Process};
use super::{Call, Environment, Failure, Finished};
use crate::config::{Command, Hook};
use hookwright_base::text;

const PLACEHOLDERS: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Runs the command, or gives `None` if it goes on in the background.
pub(super) async fn run(call: &Call<'_>, command: &Command) -> Result<Option<Finished>, Failure> {
    let launch = launch(call.hook, command, &call.env)?;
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

pub(super) fn launch(hook: &Hook, command: &Command, env: &Environment) -> Result<Launch, Failure> {
    let line = &command.command;
    if line.is_empty() {
        return Err(Failure::Start("its `command` is empty".into()));
    }
    let exec = |argv| Ok(Launch { argv, shell_line: None });
    if let Some(args) = &command.args {
        let fill = |word: &String| text::fill_placeholders(word, |it| placeholder(hook, env, it));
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
    // A value that is not text becomes one with a NUL, which fails to start and so goes to the shell.
    let variable =
        |name: &str| env.get_os(name).map(|value| value.to_str().unwrap_or("\0").to_owned());
    Ok(match command.direct().and_then(|direct| direct.argv(&variable)) {
        Some(argv) => Launch { argv, shell_line: Some(line.clone()) },
        None => Launch::shell(line),
    })
}

fn placeholder(hook: &Hook, env: &Environment, name: &str) -> Option<String> {
    match name.strip_prefix("user_config.") {
        Some(key) => hook.origin.plugin.as_ref()?.option(key).map(str::to_owned),
        None => env.get(name).filter(|_| PLACEHOLDERS.contains(&name)).map(str::to_owned),
    }
}
