//! A script is started as a program but may not be executed.

use hookwright_base::sys;
use hookwright_engine::trust::scripts::Usage;

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "not-executable",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A script is started as a program but may not be executed.",
    explanation: "\
        The shell exits with 126, and the event goes on as if there were no hook. Git keeps the \
        permission, so commit it too.",
    fix: Some("makes a script that starts with `#!` executable"),
    checks: &[Check::Command(check)],
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    for named in &command.program.named {
        let path = &named.script.path;
        let is_executed =
            named.is_certain && named.script.exists && named.script.usage == Usage::Executed;
        if !is_executed || sys::file::is_executable(path) {
            continue;
        }
        let name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
        let message = format!("{name} is not executable, so the command fails");
        let draft =
            report.add(command.program.line.at(&named.span), message, "run `chmod +x` on it");
        if named.code.as_ref().is_some_and(|code| code.text().starts_with("#!")) {
            draft.fix(Fix::MakeExecutable(path.clone()));
        }
    }
}
