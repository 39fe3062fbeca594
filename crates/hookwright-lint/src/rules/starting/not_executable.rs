//! A script is started as a program but may not be executed.

use std::os::unix::fs::PermissionsExt;

use hookwright_engine::trust::scripts::Usage;

use crate::code::Named;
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
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let is_executed = |named: &&Named| {
        named.is_certain && named.script.exists && named.script.usage == Usage::Executed
    };
    for named in command.program.named.iter().filter(is_executed) {
        let path = &named.script.path;
        if path.metadata().is_ok_and(|found| found.permissions().mode() & 0o111 == 0) {
            let name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
            let is_script = named.code.as_ref().is_some_and(|code| code.text().starts_with("#!"));
            let message = format!("{name} is not executable, so the command fails");
            let place = command.program.line.at(&named.span);
            report
                .add(place, message, "run `chmod +x` on it")
                .fix(is_script.then(|| Fix::MakeExecutable(path.clone())));
        }
    }
}
