//! The plain forms of PowerShell.
//!
//! A script is rewritten in Bash's syntax ([`translate`]) and followed like any other, so
//! variables, pipes and ordinary programs work as they do there. The [`cmdlets`] are one more family
//! of programs.

pub mod cmdlets;
mod parameters;
mod translate;

use crate::files::Access;
use crate::programs::Call;
use crate::shell::Shell;

/// The options of `pwsh` that take a value.
const VALUED: &str = "configurationname ep ex executionpolicy inputformat outputformat settingsfile \
    wd windowstyle workingdirectory";

/// Follows a script in a new PowerShell.
pub fn follow(shell: &mut Shell, script: &str, cwd: &str) {
    let translated = translate::to_bash(script, shell.judge.budget);
    shell.translated_script(&translated, cwd);
}

/// Follows a script that a program runs.
fn run(call: &mut Call, script: &str) {
    call.print("");
    follow(call.shell, script, &call.cwd);
}

/// Follows `pwsh`, whose options have one dash, any letter case and may be cut short.
pub fn program(call: &mut Call) {
    let mut words = call.args;
    while let [word, rest @ ..] = words
        && let Some(option) = word.strip_prefix('-').filter(|option| !option.is_empty())
    {
        let option = option.trim_start_matches('-').to_ascii_lowercase();
        words = rest;
        if "command".starts_with(&option) && rest != ["-"] {
            return run(call, &rest.join(" "));
        } else if "encodedcommand".starts_with(&option) || option == "ec" {
            return call.run_fetched();
        } else if hookwright_code::shell::lists(VALUED, &option) {
            words = rest.get(1..).unwrap_or_default();
        }
    }
    let script = match words {
        // Windows PowerShell takes its operands for a command.
        [_, ..] if call.name.starts_with("powershell") && !words[0].ends_with(".ps1") => {
            words.join(" ")
        }
        [file, ..] if file != "-" => call.input(Access::Read, &[file]),
        _ => call.take_stdin(),
    };
    run(call, &script);
}
