//! A path holds on only one machine, or for one version.

use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::spelling::{is_in_someones_home, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "machine-path",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A path holds on only one machine, or for one version.",
    explanation: "\
        A file that is shared through a repository or a plugin names a path in one person's \
        home, so the hook fails for everyone else. Or a path leads into one version of Node, of \
        a Homebrew package or of a plugin, and stops working at the next upgrade. Start it with \
        `\"$CLAUDE_PROJECT_DIR\"`, `\"${CLAUDE_PLUGIN_ROOT}\"` or `~`, or name the program and \
        let `PATH` find it.",
    fix: None,
    checks: &[Check::Command(check)],
};

/// The directories that hold one version of something.
const VERSIONED: &[&str] = &[
    "/.nvm/versions/",
    "/Cellar/",
    "/fnm_multishells/",
    "/node-versions/",
    "/_npx/",
    "/.claude/plugins/cache/",
];

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    for launch in line.facts.launches.iter().filter(|launch| !launch.setting.is_optional) {
        for (text, span) in &launch.words {
            // Where the script is missing here too, that is the graver finding.
            if command.program.named.iter().any(|named| named.span == *span && !named.script.exists)
            {
                continue;
            }
            let path = text.as_str();
            let is_personal = is_in_someones_home(path) && command.file.is_shared();
            let is_versioned = VERSIONED.iter().any(|directory| path.contains(directory))
                && !path.contains(['*', ' ']);
            if is_personal {
                let message = format!(
                    "{} is on one person's machine, so this fails for everyone else",
                    quoted(path)
                );
                let help =
                    "keep the file in the project, and start its path with \"$CLAUDE_PROJECT_DIR\"";
                report.add(line.at(span), message, help);
            } else if is_versioned {
                let message = format!(
                    "{} is in the directory of one version, so this fails after the next upgrade",
                    quoted(path)
                );
                report.add(
                    line.at(span),
                    message,
                    "name the program and let `PATH` find it, or use a path that stays",
                );
            }
        }
    }
}
