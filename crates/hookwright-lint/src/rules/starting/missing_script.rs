//! A script that a hook runs is not there.

use std::path::Path;

use hookwright_code::shell::lists;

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
/// The directories that an install or a build makes, which are not in a fresh checkout.
const MADE: &str = "node_modules .venv venv target dist build";

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let is_missing =
        |named: &&Named| named.is_certain && !named.script.exists && !named.is_optional;
    for named in command.program.named.iter().filter(is_missing) {
        let path = &named.script.path;
        let shown = path.strip_prefix(&report.scope.context.project).unwrap_or(path);
        let is_made = shown.iter().any(|part| lists(MADE, &part.to_string_lossy()));
        if named.script.is_relative && named.has_moved || is_made && report.portable {
            continue;
        }
        let shown = quoted(&shown.to_string_lossy());
        let message = format!("there is no file {shown}, so the command fails");
        report.add(command.program.line.at(&named.span), message, help(path));
    }
}

fn help(path: &Path) -> String {
    let entries = path.with_file_name("").read_dir().into_iter().flatten().flatten();
    let siblings = Vec::from_iter(entries.take(SIBLINGS).map(|entry| entry.file_name()));
    let names = siblings.iter().filter_map(|name| name.to_str());
    match closest(&path.file_name().unwrap_or_default().to_string_lossy(), names) {
        _ if path.is_dir() => "it is a directory; name the file in it".into(),
        Some(name) => format!("did you mean {}?", quoted(name)),
        None => "correct the path, or add the file".into(),
    }
}
