//! The plain forms of PowerShell.
//!
//! A script is rewritten in Bash's syntax and [followed](crate::eval::Shell::powershell_script)
//! like any other, so variables, pipes and ordinary programs work as they do there. An alias
//! becomes its cmdlet, in lower case.

mod translate;

pub(crate) use translate::to_bash;

/// Each cmdlet, and the aliases and .NET methods that do the same. On Linux and macOS `rm`, `cp`,
/// `cat` and `ls` are the ordinary programs.
#[rustfmt::skip]
const ALIASES: &[(&str, &[&str])] = &[
    ("add-content", &["ac", "[io.file]::appendalltext"]),
    ("copy-item", &["copy", "cpi", "[io.file]::copy"]),
    ("get-childitem", &["dir", "gci"]),
    ("get-content", &["gc", "type", "[io.file]::readalltext"]),
    ("get-content", &["[io.file]::readallbytes", "[io.file]::readalllines"]),
    ("get-item", &["gi", "rvpa"]),
    ("invoke-expression", &["iex"]),
    ("invoke-webrequest", &["irm", "iwr"]),
    ("move-item", &["mi", "move", "[io.file]::move"]),
    ("new-item", &["ni"]),
    ("remove-item", &["del", "erase", "rd", "ri", "[io.directory]::delete", "[io.file]::delete"]),
    ("rename-item", &["ren", "rni"]),
    ("select-object", &["select"]),
    ("select-string", &["sls"]),
    ("set-content", &["clc", "[io.file]::writealltext"]),
    ("set-location", &["cd", "sl"]),
    ("where-object", &["?", "where"]),
];

/// The cmdlet that a name in lower case stands for.
fn cmdlet_for(alias: &str) -> Option<&'static str> {
    let alias = alias.replace("[system.", "[");
    ALIASES.iter().find(|(_, aliases)| aliases.contains(&&*alias)).map(|(cmdlet, _)| *cmdlet)
}
