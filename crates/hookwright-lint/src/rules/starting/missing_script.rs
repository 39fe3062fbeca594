//! A script that a hook runs is not there.

use std::ffi::OsStr;
use std::path::Path;

use hookwright_engine::config::Layer;

use crate::excerpt::TextPlace;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::spelling::{closest, is_in_someones_home, quoted};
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
    checks: &[Check::Command(check)],
};

/// How many files beside a missing one are compared with its name.
const MOST_SIBLINGS: usize = 100;

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let program = &command.program;
    for named in &program.named {
        let script = &named.script;
        if script.exists || named.is_optional || script.is_relative && named.has_moved {
            continue;
        }
        let place = program.line.at(&named.span);
        let rest = program.line.text().get(named.span.end..).unwrap_or_default();
        if is_split_at_space(&script.path, rest) {
            let message = "the shell splits this path at its space, so the command fails";
            report.add(place, message, "put the whole path in quotes");
        } else if named.is_certain {
            add(&script.path, place, report);
        } else if command.file.source.origin.layer == Layer::User && !script.is_relative {
            let message = "this hook runs in every project, and this one has no such script";
            let help = "keep the script under ~/.claude, or the hook in its project's settings";
            report.add(place, message, help).severity(Severity::Warning);
        }
    }
    for (code, span, path) in &program.missing {
        add(path, code.at(span), report);
    }
}

/// Whether a path leads somewhere once it takes in the start of the `rest` of its line.
fn is_split_at_space(path: &Path, rest: &str) -> bool {
    let end_of_name = rest.split('/').next().unwrap_or_default();
    rest.starts_with(' ') && Path::new(&format!("{}{end_of_name}", path.display())).exists()
}

fn add(path: &Path, place: TextPlace, report: &mut Report<'_>) {
    let shown = path.strip_prefix(&report.scope.context.project).unwrap_or(path);
    // An install or a build makes these directories, so they are not in a fresh checkout.
    let is_made = |part: &OsStr| {
        matches!(
            part.to_str(),
            Some("node_modules" | ".venv" | "venv" | "target" | "dist" | "build")
        )
    };
    if report.portable && shown.iter().any(is_made) {
        return;
    }
    let message =
        format!("there is no file {}, so the command fails", quoted(&shown.to_string_lossy()));
    let is_others = is_in_someones_home(&shown.to_string_lossy())
        && !path.starts_with(&report.scope.context.home);
    if is_others {
        let help =
            "it is in another person's home: keep it in the project, under \"$CLAUDE_PROJECT_DIR\"";
        report.add(place, message, help);
    } else {
        report.add(place, message, help(path));
    }
}

fn help(path: &Path) -> String {
    if path.is_dir() {
        return "it is a directory; name the file in it".into();
    }
    let entries = path.with_file_name("").read_dir().into_iter().flatten().flatten();
    let siblings: Vec<_> = entries.take(MOST_SIBLINGS).map(|entry| entry.file_name()).collect();
    let names = siblings.iter().filter_map(|name| name.to_str());
    match closest(&path.file_name().unwrap_or_default().to_string_lossy(), names) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None => "correct the path, or add the file".into(),
    }
}
