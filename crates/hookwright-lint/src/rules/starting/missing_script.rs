//! A script that a hook runs is not there.

use hookwright_shell::lists;

use crate::code::Named;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::spelling::{closest, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "missing-script",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A script that a hook runs is not there.",
    explanation: "\
        The hook fails, and the event goes on as if there were no hook. Where the interpreter \
        reports a missing file with exit 2, as Python does, it blocks every call instead. A \
        script is not reported if the command first tests for it.",
    fix: None,
    check: Check::Command(check),
};

/// How many files beside a missing one are compared with its name.
const SIBLINGS: usize = 100;

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    let is_missing =
        |named: &&Named| named.is_certain && !named.script.exists && !named.is_optional;
    for named in command.program.named.iter().filter(is_missing) {
        let path = &named.script.path;
        // What an install or a build makes is not in a fresh checkout.
        let is_made = path.iter().any(|part| {
            part.to_str().is_some_and(|it| lists("node_modules .venv venv target dist build", it))
        });
        if named.script.is_relative && named.has_moved || is_made && report.portable {
            continue;
        }
        let shown =
            path.strip_prefix(&report.scope.context.project).unwrap_or(path).to_string_lossy();
        let entries = path.with_file_name("").read_dir().into_iter().flatten().flatten();
        let siblings = Vec::from_iter(entries.take(SIBLINGS).map(|entry| entry.file_name()));
        let names = siblings.iter().filter_map(|name| name.to_str());
        let help = match closest(&path.file_name().unwrap_or_default().to_string_lossy(), names) {
            _ if path.is_dir() => "it is a directory; name the file in it".into(),
            Some(name) => format!("did you mean {}?", quoted(name)),
            None => "correct the path, or add the file".into(),
        };
        report.add(
            line.at(&named.span),
            format!("there is no file {}, so the command fails", quoted(&shown)),
            help,
        );
    }
}
