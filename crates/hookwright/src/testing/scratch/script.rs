//! Running a test's own `setup` and `check` scripts in the copy.

use std::io::Read;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use hookwright_base::process::{Ending, Job};
use hookwright_engine::Context;

/// How many bytes of what a failed script printed are shown.
const SHOWN: u64 = 2000;

/// Runs a script with `sh -e`. If it fails, the error has what it printed.
pub fn run_script(script: &str, context: &Context, time_limit: Duration) -> Result<()> {
    // A script may leave a server running for the test, and a closed pipe would end that server.
    // So the output goes to a file.
    let output = tempfile::NamedTempFile::new()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"exec /bin/sh -ec "$1" >"$2" 2>&1"#, "sh", script]).arg(output.path());
    shell.env_clear().envs(&context.env).env("CLAUDE_PROJECT_DIR", &context.project);
    shell.current_dir(&context.project);

    let ran = Job::new(shell, time_limit).run()?;
    if ran.succeeded() {
        return Ok(());
    }
    let mut printed = Vec::new();
    output.take(SHOWN).read_to_end(&mut printed)?;
    let advice = match ran.ending {
        Ending::TimedOut(_) => "; the key `timeout` gives it more seconds",
        _ => "",
    };
    let message = format!("it {}{advice}\n{}", ran.ending, String::from_utf8_lossy(&printed));
    bail!("{}", message.trim_end())
}
