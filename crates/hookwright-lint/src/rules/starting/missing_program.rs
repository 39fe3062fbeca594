//! A program that a hook runs is not on `PATH`.

use std::collections::HashSet;

use hookwright_engine::config::Span;
use hookwright_engine::trust::scripts::Usage;

use crate::code::{Code, Launch, base_name};
use crate::report::Report;
use crate::rule::Check;
use crate::scope::Scope;
use crate::site::Invocation;
use crate::spelling::{closest, is_windows_path, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "missing-program",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A program that a hook runs is not on `PATH`.",
    explanation: "\
        The shell exits with 127, and the event goes on as if there were no hook. A guard that \
        reads its input with a missing `jq` sees nothing, and lets every call through. `check` \
        looks at its own `PATH`, which may not be the agent's, so for any other well-known \
        program the finding is a note. `--portable` leaves this rule out, but for a program's \
        name in the exec form that has arguments in it.",
    fix: None,
    checks: &[Check::Command(check_command), Check::Code(check_script)],
};

#[rustfmt::skip]
const WELL_KNOWN: &[&str] = &[
    "afplay", "biome", "black", "bun", "bunx", "cargo", "curl", "deno", "docker", "dotnet",
    "eslint", "gh", "git", "go", "gofmt", "hookwright", "jq", "just", "make", "mise", "mypy",
    "node", "notify-send", "npm", "npx", "osascript", "paplay", "php", "pnpm", "poetry",
    "powershell", "powershell.exe", "prettier", "pwsh", "pytest", "python", "python3", "ruby",
    "ruff", "rustfmt", "say", "shellcheck", "terminal-notifier", "tsc", "tsx", "uv", "uvx", "wget",
    "yarn", "zsh",
];

fn check_command(command: &Invocation<'_>, report: &mut Report<'_>) {
    let program = command.node.as_str().unwrap_or_default();
    let has_arguments = program.split('/').next().is_some_and(|name| name.trim().contains(' '));
    if command.args.is_some() && has_arguments {
        let message = format!(
            "with `args`, all of {} is taken for the program's name, so it cannot start",
            quoted(program)
        );
        let place = command.file.at(&command.node.span);
        report.add(place, message, "move the arguments into `args`").severity(Severity::Error);
        return;
    }
    let line = &command.program.line;
    if report.portable || may_change_path(line, report.scope) {
        return;
    }
    // A line that looks for one program may well use another that comes with it.
    let is_required =
        |launch: &&Launch| !launch.setting.is_optional && line.facts.probed.is_empty();
    for launch in line.facts.launches.iter().filter(is_required) {
        let Some((name, span)) = launch.words.first() else { continue };
        if !name.as_str().contains('/')
            && !line.facts.defined.contains(name.as_str())
            && !is_windows_path(line.excerpt.slice(span))
        {
            look_for(name.as_str(), line, span, report);
        }
    }
    let executed =
        command.program.named.iter().filter(|named| named.script.usage == Usage::Executed);
    for code in executed.filter_map(|named| named.code.as_ref()) {
        let first = code.text().lines().next().unwrap_or_default();
        let mut words = first.strip_prefix("#!").unwrap_or_default().split_whitespace();
        let name = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'));
        look_for(name.unwrap_or_default(), code, &(0..first.len()), report);
    }
}

/// Looks for the programs with which a script reads its input.
fn check_script(code: &Code, report: &mut Report<'_>) {
    if report.portable
        || code.is_inline()
        || !code.is_hooked(|wiring| wiring.gets_input)
        || code.inherits("PATH")
    {
        return;
    }
    let mut seen = HashSet::new();
    for launch in code.facts.launches.iter().filter(|launch| launch.wiring.gets_input) {
        let Some((name, span)) = launch.words.first() else { continue };
        let name = name.as_str();
        let is_parser = matches!(name, "jq" | "python" | "python3" | "node");
        if is_parser
            && seen.insert(name)
            && !code.facts.probed.contains(name)
            && !may_change_path(code, report.scope)
        {
            look_for(name, code, span, report);
        }
    }
}

fn may_change_path(code: &Code, scope: &Scope) -> bool {
    code.facts.sources_files
        || code.facts.defined.contains("PATH")
        || code.text().contains("eval ")
        || scope.sets_variable("PATH")
}

fn look_for(name: &str, code: &Code, span: &Span, report: &mut Report<'_>) {
    let is_in_name = |character: char| {
        character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-' | '+' | '/')
    };
    if name.is_empty() || !name.chars().all(is_in_name) || report.scope.has_program(name) {
        return;
    }
    let program = base_name(name);
    let missing = format!("{} is not found on this machine", quoted(name));
    let install = "install it, or give its full path";
    if program == "jq" && code.can_refuse() {
        report.add(
            code.at(span),
            format!("{missing}, so this guard sees no input and lets everything through"),
            install,
        );
        return;
    }
    let message = format!("{missing}, so the command fails here");
    if program == "python" && report.scope.has_program("python3") {
        report.add(code.at(span), message, "write `python3`");
    } else if WELL_KNOWN.contains(&program) {
        report.add(code.at(span), message, install).severity(Severity::Note);
    } else if let Some(meant) = closest(program, WELL_KNOWN.iter().copied()) {
        report.add(code.at(span), message, format!("did you mean `{meant}`?"));
    } else {
        report.add(code.at(span), message, install);
    }
}
