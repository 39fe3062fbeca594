//! `command` handlers: what to execute, and why it may not have started.

use std::io::Read;
use std::path::Path;

use tokio::time::Instant;

use super::background::Work;
use super::process::{Launch, Process};
use super::{Call, Environment, Exit, Failure, Finished, find_program, sys};
use crate::config::{Command, Hook};
use crate::{files, text};

const PLACEHOLDERS: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Runs the command, or gives `None` if it goes on in the background.
pub(super) async fn run(call: &Call<'_>, command: &Command) -> Result<Option<Finished>, Failure> {
    let launch = launch(call.hook, command, &call.env)?;
    if let Some(plugin) = &call.hook.origin.plugin {
        // A hook that needs the directory will say so, and the others must still run.
        let _ = std::fs::create_dir_all(&plugin.data_dir);
    }
    if command.background {
        return call.services.background.start(call, Work::Start(launch)).await.map(|()| None);
    }
    // Waiting for a turn is better than failing for want of descriptors, which would lose a refusal.
    let _turn = call.services.turns.acquire().await;
    let started = Instant::now();
    let process = Process::start(&launch, &call.env, call.cwd, call.input.line().clone());
    let mut process = process.map_err(|error| not_started(&launch, &error))?;
    match process.answer(started, call.timeout).await {
        Some(finished) => Ok(Some(finished)),
        None => call
            .services
            .background
            .start(call, Work::Resume(process, started))
            .await
            .map(|()| None),
    }
}

pub(super) fn not_started(launch: &Launch, error: &std::io::Error) -> Failure {
    Failure::Start(format!("{}: {error}", launch.argv.first().map_or("", String::as_str)))
}

fn launch(hook: &Hook, command: &Command, env: &Environment) -> Result<Launch, Failure> {
    let line = &command.command;
    if line.is_empty() {
        return Err(Failure::Start("its `command` is empty".into()));
    }
    let exec = |argv| Ok(Launch { argv, shell_line: None });
    if let Some(args) = &command.args {
        let words = std::iter::once(line).chain(args);
        return exec(
            words
                .map(|word| text::fill_placeholders(word, |it| placeholder(hook, env, it)))
                .collect(),
        );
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
    Ok(match hookwright_shell::direct_argv(line, &variable) {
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

/// Why the command did not start, if it seems not to have.
pub(super) fn diagnose(call: &Call<'_>, command: &Command, finished: &Finished) -> Option<String> {
    let (status, stderr) = match finished {
        Finished::Exited(output) if output.exit != Exit::Code(0) => {
            (output.exit.code(), output.stderr.as_str())
        }
        Finished::Failed(Failure::Start(_)) => (None, ""),
        _ => return None,
    };
    let may_not_have_started =
        matches!(finished, Finished::Failed(_)) || matches!(status, Some(126 | 127));
    let launch = launch(call.hook, command, &call.env).ok()?;
    let of_program =
        || diagnose_program(launch.argv.first()?, &call.env, call.cwd, command.args.is_some());
    let of_stderr = || match status {
        _ if stderr.contains("\r: ") || stderr.contains("\\r'") || stderr.contains("\\r’") => {
            Some("a script has CRLF line endings; convert it to LF".into())
        }
        Some(126) => Some("exit 126 means that a file is not executable; try `chmod +x`".into()),
        Some(127) => Some("exit 127 means that a program was not found".into()),
        _ => None,
    };
    may_not_have_started.then(of_program).flatten().or_else(of_stderr)
}

fn diagnose_program(
    name: &str,
    env: &Environment,
    cwd: &Path,
    is_exec_form: bool,
) -> Option<String> {
    let path = find_program(name, env.get_os("PATH"), cwd).filter(|path| path.exists());
    let Some(path) = path else {
        let place = if name.contains('/') { "does not exist" } else { "is not on PATH" };
        let no_shell = is_exec_form && name.contains([' ', '$', '~']);
        let note = if no_shell { "; with `args` no shell splits or expands it" } else { "" };
        return Some(format!("the program is missing: `{name}` {place}{note}"));
    };
    if !sys::is_executable(&path) {
        let quoted = hookwright_shell::quote(name);
        return Some(format!(
            "the script is not executable (no run bit); mend it with `chmod +x {quoted}`"
        ));
    }
    let mut start = Vec::new();
    files::open_regular(&path).ok()?.0.take(256).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let first_line = start.split('\n').next()?;
    let Some(interpreter) = first_line.strip_prefix("#!") else {
        return (is_exec_form && !start.contains('\0'))
            .then(|| "with `args` a script needs a `#!` first line".into());
    };
    if interpreter.ends_with('\r') {
        return Some("the script's first line ends in CRLF, so its interpreter is not found; convert it to LF".into());
    }
    let interpreter = interpreter.split_whitespace().next()?;
    (!Path::new(interpreter).exists())
        .then(|| format!("the script's interpreter `{interpreter}` is missing"))
}
