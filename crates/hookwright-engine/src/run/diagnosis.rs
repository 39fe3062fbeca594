//! Why a `command` handler may not have started.

use std::io::Read;
use std::path::Path;

use super::command::launch;
use super::{Call, Exit, Failure, Finished, find_program};
use crate::hook::Command;
use hookwright_base::files;
use hookwright_base::sys;

/// The shell's exit codes for a file that cannot be executed, and for one that is not there.
const NOT_EXECUTABLE: Exit = Exit::Code(126);
const NOT_FOUND: Exit = Exit::Code(127);
/// How much of a script Linux reads for its `#!` line.
const SHEBANG_BYTES: u64 = 256;

/// The likely cause, if the command seems not to have started.
pub(super) fn diagnose(call: &Call<'_>, command: &Command, finished: &Finished) -> Option<String> {
    match finished {
        Finished::Failed(Failure::Start(_)) => of_program(call, command),
        Finished::Exited(output) => match output.exit {
            Exit::Code(0) => None,
            NOT_EXECUTABLE | NOT_FOUND => {
                of_program(call, command).or_else(|| of_exit(output.exit, &output.stderr))
            }
            exit => of_exit(exit, &output.stderr),
        },
        _ => None,
    }
}

fn of_exit(exit: Exit, stderr: &str) -> Option<String> {
    // The ways that shells and `env` quote a word that ends in a carriage return.
    let names_return = ["\r: ", "\\r'", "\\r’"].iter().any(|quoted| stderr.contains(quoted));
    let cause = match exit {
        _ if names_return => "a script has CRLF line endings; convert it to LF",
        NOT_EXECUTABLE => "exit 126 means that a file is not executable; try `chmod +x`",
        NOT_FOUND => "exit 127 means that a program was not found",
        _ => return None,
    };
    Some(cause.into())
}

fn of_program(call: &Call<'_>, command: &Command) -> Option<String> {
    let launch = launch(call, command).ok()?;
    let name = launch.argv.first()?;
    let is_exec_form = command.args.is_some();
    let path = find_program(name, call.env.get_os("PATH"), call.cwd).filter(|path| path.exists());
    let Some(path) = path else {
        let place = if name.contains('/') { "does not exist" } else { "is not on PATH" };
        let no_shell = is_exec_form && name.contains([' ', '$', '~']);
        let note = if no_shell { "; with `args` no shell splits or expands it" } else { "" };
        return Some(format!("the program is missing: `{name}` {place}{note}"));
    };
    if !sys::file::is_executable(&path) {
        let quoted = hookwright_code::shell::quote(name);
        return Some(format!(
            "the script is not executable (no run bit); mend it with `chmod +x {quoted}`"
        ));
    }
    let mut start = Vec::new();
    files::open_regular(&path).ok()?.0.take(SHEBANG_BYTES).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let first_line = start.split('\n').next()?;
    let Some(interpreter) = first_line.strip_prefix("#!") else {
        return (is_exec_form && !start.contains('\0'))
            .then(|| "with `args` a script needs a `#!` first line".into());
    };
    if interpreter.ends_with('\r') {
        let cause = "the script's first line ends in CRLF, so its interpreter is not found";
        return Some(format!("{cause}; convert it to LF"));
    }
    let interpreter = interpreter.split_whitespace().next()?;
    (!Path::new(interpreter).exists())
        .then(|| format!("the script's interpreter `{interpreter}` is missing"))
}
