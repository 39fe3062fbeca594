//! The other names under which a cmdlet is called.

/// Each cmdlet, and its aliases. On Linux and macOS `rm`, `cp`, `cat` and `ls` are no aliases but
/// the ordinary programs.
const ALIASES: &[(&str, &[&str])] = &[
    ("add-content", &["ac"]),
    ("clear-content", &["clc"]),
    ("convert-path", &["cvpa"]),
    ("copy-item", &["copy", "cpi"]),
    ("export-csv", &["epcsv"]),
    ("foreach-object", &["%", "foreach"]),
    ("format-hex", &["fhx"]),
    ("get-childitem", &["dir", "gci"]),
    ("get-content", &["gc", "type"]),
    ("get-item", &["gi"]),
    ("get-location", &["gl", "pwd"]),
    ("import-csv", &["ipcsv"]),
    ("invoke-command", &["icm"]),
    ("invoke-expression", &["iex"]),
    ("invoke-restmethod", &["irm"]),
    ("invoke-webrequest", &["iwr"]),
    ("mkdir", &["md"]),
    ("move-item", &["mi", "move"]),
    ("new-item", &["ni"]),
    ("pop-location", &["popd"]),
    ("push-location", &["pushd"]),
    ("remove-item", &["del", "erase", "rd", "ri"]),
    ("rename-item", &["ren", "rni"]),
    ("resolve-path", &["rvpa"]),
    ("select-object", &["select"]),
    ("select-string", &["sls"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("start-process", &["saps"]),
    ("where-object", &["?", "where"]),
    ("write-output", &["echo"]),
];

/// The command that a name stands for: a cmdlet in lower case, or else the name as it is written.
pub fn command_for(name: &str) -> &str {
    let lower = name.to_ascii_lowercase();
    // `Microsoft.PowerShell.Management\Remove-Item` names the cmdlet's module as well.
    if lower.starts_with("microsoft.powershell.")
        && let Some((_, cmdlet)) = name.split_once('\\')
    {
        return cmdlet;
    }
    for (cmdlet, aliases) in ALIASES {
        if *cmdlet == lower || aliases.contains(&lower.as_str()) {
            return cmdlet;
        }
    }
    name
}

/// The cmdlet that does the same as a static method of .NET, such as `[IO.File]::Delete`.
pub fn cmdlet_for_method(class: &str, method: &str) -> Option<&'static str> {
    let class = class.to_ascii_lowercase();
    let method = method.to_ascii_lowercase();
    Some(match (class.trim_start_matches("system."), method.as_str()) {
        ("io.file", "appendalllines" | "appendalltext") => "add-content",
        ("io.file", "copy") => "copy-item",
        ("io.file", "readallbytes" | "readalllines" | "readalltext") => "get-content",
        ("io.file", "writeallbytes" | "writealllines" | "writealltext") => "set-content",
        ("io.file" | "io.directory", "delete") => "remove-item",
        ("io.file" | "io.directory", "move") => "move-item",
        _ => return None,
    })
}
