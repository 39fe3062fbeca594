//! A variable that one hook sets never gets where it is needed.

use std::collections::HashSet;

use hookwright_code::shell::StatementKind;

use crate::code::Program;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "lost-variable",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "A variable that one hook sets never gets where it is needed.",
    explanation: "\
        Each hook is a process of its own, so its `export` ends with it. A SessionStart hook can \
        write `export` lines to `$CLAUDE_ENV_FILE`, but those reach only the agent's Bash \
        commands, and not other hooks. For hooks, use `env` in the settings, or a file.",
    fix: None,
    checks: &[Check::Hooks(check_readers), Check::Hook(check_exports)],
};

fn check_readers(sites: &[Site<'_>], report: &mut Report<'_>) {
    let parts = || sites.iter().filter_map(Site::program).flat_map(Program::wired);
    let exported: HashSet<&String> = parts().flat_map(|part| &part.code.facts.exported).collect();
    if exported.is_empty() {
        return;
    }
    for code in parts().map(|part| &part.code).filter(|code| code.facts.exported.is_empty()) {
        // A script that reads a file of variables itself may get them from there.
        if code.facts.sources_files || code.text().contains("CLAUDE_ENV_FILE") {
            continue;
        }
        for read in code.facts.variables.iter().filter(|read| exported.contains(&read.name)) {
            let name = &read.name;
            if !matches!(&**name, "PATH" | "HOME")
                && !name.starts_with("CLAUDE_P")
                && !code.inherits(name)
                && !report.scope.sets_variable(name)
            {
                let message = format!(
                    "`{name}` is written to `CLAUDE_ENV_FILE`, which hooks do not get, so it is empty here"
                );
                report.add(
                    code.at(&read.span),
                    message,
                    "set it in the settings' `env`, or keep it in a file",
                );
            }
        }
    }
}

/// Looks for a command line that ends by changing its own shell.
fn check_exports(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(line) = site.program().map(|program| &program.line) else { return };
    let Some(mut last) = line.tree.as_ref().and_then(|tree| tree.statements.last()) else { return };
    if let StatementKind::AndOr { rest, .. } = &last.kind
        && let Some((_, member)) = rest.last()
    {
        last = member;
    }
    let written = line.excerpt.slice(&last.span);
    let activates = (written.starts_with("source ") || written.starts_with(". "))
        && written.trim_end_matches('"').ends_with("/activate");
    if (written.starts_with("export ") || written.starts_with("nvm use") || activates)
        && last.redirects.is_empty()
    {
        let message = "this changes only the hook's own shell, which then ends";
        let help = "in a SessionStart hook, append `export` lines to \"$CLAUDE_ENV_FILE\"";
        report.add(line.at(&last.span), message, help);
    }
}
