//! A command is written for another shell than the one that runs it.

use hookwright_engine::config::Action;

use crate::code::{Code, DIRECTORIES, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::site::{Invocation, Site};
use crate::spelling::is_windows_path;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "wrong-shell",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A command is written for another shell than the one that runs it.",
    explanation: "\
        A command line is run by a POSIX shell, which is Git Bash on Windows. That shell drops \
        the backslashes of an unquoted Windows path, knows no `%NAME%` or `$env:NAME`, and takes \
        `NUL` for a file to create. With `\"shell\": \"powershell\"`, a path that starts with a \
        variable or a quote is only a string, and needs `&` before it to be run.",
    fix: None,
    checks: &[
        Check::Command(check_posix),
        Check::Hook(check_powershell),
        Check::Code(check_redirections),
    ],
};

fn check_posix(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    if command.args.is_some() {
        return;
    }
    for launch in &line.facts.launches {
        // What these are given is theirs to read, but the shell has had it first.
        let is_windows_shell =
            matches!(launch.name().trim_end_matches(".exe"), "cmd" | "powershell" | "pwsh");
        for (_, span) in &launch.words {
            let written = line.excerpt.slice(span);
            let has_variable = written.contains("%CLAUDE_")
                || written.contains("%USERPROFILE%")
                || written.contains("%APPDATA%");
            if is_windows_path(written) && written.contains('\\') && !written.contains(['"', '\''])
            {
                let message =
                    "the shell drops the backslashes of this path, so the file is not found";
                report.add(
                    line.at(span),
                    message,
                    "write forward slashes, which Windows accepts too",
                );
            } else if has_variable && !is_windows_shell
                || written.contains("$env:")
                    && !written.starts_with('\'')
                    && !written.contains("\\$env:")
            {
                let message =
                    "a POSIX shell reads this command line, and does not fill in this variable";
                report.add(
                    line.at(span),
                    message,
                    "write it as $NAME, or give the handler \"shell\": \"powershell\"",
                );
            }
        }
    }
}

fn check_powershell(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Command(command) = &site.hook.handler.action else { return };
    if !command.powershell || command.args.is_some() {
        return;
    }
    let line = command.command.trim();
    let first = line.split_whitespace().next().unwrap_or_default();
    let starts_with_string =
        line.starts_with(['"', '\'']) && !line.contains('|') && line.contains(['/', '\\']);
    let starts_with_variable =
        first.starts_with('$') && first.contains(['/', '\\']) && !first.contains(['=', '(']);
    if starts_with_string || starts_with_variable {
        let message = "PowerShell takes this path for an expression, and does not run it";
        report.add(
            site.at("command"),
            message,
            "put `&` before it, and the whole path in double quotes",
        );
    } else if DIRECTORIES.iter().any(|name| line.contains(&format!("${name}"))) {
        let message = "to PowerShell this is a variable of its own, which is empty";
        report.add(
            site.at("command"),
            message,
            "write `$env:CLAUDE_PROJECT_DIR`, or put the name in braces",
        );
    }
}

fn check_redirections(code: &Code, report: &mut Report<'_>) {
    for place in code.hazards(Hazard::WritesToNul) {
        let message = "to this shell `NUL` is a plain name, so this creates a file";
        report.add(place, message, "write /dev/null").severity(Severity::Warning);
    }
}
