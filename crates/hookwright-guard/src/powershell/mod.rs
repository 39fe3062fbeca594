//! PowerShell's cmdlets, which are one more family of programs.
//!
//! The language itself is read by [`hookwright_code::powershell`].

pub mod cmdlets;
mod parameters;
mod signatures;

use crate::programs::Call;

/// Follows a script that a program runs in a new PowerShell.
pub fn run(call: &mut Call, script: &str) {
    call.print("");
    call.shell.powershell_script(script, &call.cwd);
}
