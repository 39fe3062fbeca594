//! A program that a hook runs is not on `PATH`.

use std::ffi::OsStr;

use hookwright_code::shell::lists;
use hookwright_engine::run::find_program;
use hookwright_engine::trust::scripts::Usage;

use crate::code::Code;
use crate::excerpt::Place;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::Scope;
use crate::site::Invocation;
use crate::spelling::{closest, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "missing-program",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A program that a hook runs is not on `PATH`.",
    explanation: "\
        The shell exits with 127, and the event goes on as if there were no hook. `check` looks \
        at its own `PATH`, which may not be the agent's, so for a well-known program the finding \
        is a note. `--portable` leaves this rule out, but for a program's name in the exec form \
        that has arguments in it.",
    fix: None,
    check: Check::Command(check),
};

const WELL_KNOWN: &str = "afplay biome black bun bunx cargo curl deno docker dotnet eslint gh git go gofmt \
    hookwright jq just make mise mypy node notify-send npm npx osascript paplay php pnpm poetry \
    powershell powershell.exe prettier pwsh pytest python python3 ruby ruff rustfmt say shellcheck \
    terminal-notifier tsc tsx uv uvx wget yarn zsh";

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let program = command.node.as_str().unwrap_or_default();
    let has_arguments = program.split('/').next().is_some_and(|name| name.trim().contains(' '));
    if command.args.is_some() && has_arguments {
        let program = quoted(program);
        let message = format!(
            "with `args`, all of {program} is taken for the program's name, so it cannot start"
        );
        let place = command.file.at(&command.node.span);
        report.add(place, message, "move the arguments into `args`").severity(Severity::Error);
    } else if !report.portable && !may_change_path(&command.program.line, report.scope) {
        look_for_all(command, report);
    }
}

fn may_change_path(line: &Code, scope: &Scope) -> bool {
    line.facts.sources_files
        || line.facts.defined.contains("PATH")
        || line.text().contains("eval ")
        || scope.sets_variable("PATH")
}

/// Looks for the programs of the command line, and the interpreters of its scripts.
fn look_for_all(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    for launch in line.facts.launches.iter().filter(|launch| !launch.is_optional) {
        let (name, span) = &launch.words[0];
        if !name.contains('/') && !line.facts.defined.contains(name) {
            look_for(name, line.at(span), report);
        }
    }
    let executed = command.program.named.iter().filter(|it| it.script.usage == Usage::Executed);
    for code in executed.filter_map(|named| named.code.as_ref()) {
        let first = code.text().lines().next().unwrap_or_default();
        let mut words = first.strip_prefix("#!").unwrap_or_default().split_whitespace();
        let name = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'));
        look_for(name.unwrap_or_default(), code.at(&(0..first.len())), report);
    }
}

fn look_for(name: &str, place: Place, report: &mut Report<'_>) {
    let context = &report.scope.context;
    let is_name =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+/".contains(c));
    let path = context.env.get(OsStr::new("PATH")).map(AsRef::as_ref);
    if !is_name || find_program(name, path, &context.project).is_some_and(|found| found.exists()) {
        return;
    }
    let base_name = name.rsplit('/').next().unwrap_or(name);
    let is_well_known = lists(WELL_KNOWN, base_name);
    let help = match closest(base_name, WELL_KNOWN.split(' ')).filter(|_| !is_well_known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "install it, or give its full path".into(),
    };
    let message =
        format!("{} is not found on this machine, so the command fails here", quoted(name));
    let severity = if is_well_known { Severity::Note } else { Severity::Warning };
    report.add(place, message, help).severity(severity);
}
