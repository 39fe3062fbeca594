//! A program that a hook runs is not on `PATH`.

use hookwright_engine::run::find_program;

use hookwright_shell::lists;

use crate::report::Report;
use crate::rule::Check;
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
    let (line, scope) = (&command.program.line, report.scope);
    let program = command.node.as_str().unwrap_or_default();
    if command.args.is_some()
        && program.split('/').next().is_some_and(|name| name.trim().contains(' '))
    {
        let message = format!(
            "with `args`, all of {} is taken for the program's name, so it cannot start",
            quoted(program)
        );
        report
            .add(command.file.at(&command.node.span), message, "move the arguments into `args`")
            .severity(Severity::Error);
        return;
    }
    let facts = &line.facts;
    if report.portable
        || facts.sources_files
        || facts.defined.contains("PATH")
        || scope.sets_variable("PATH")
        || line.text().contains("eval ")
    {
        return;
    }
    let path = scope.context.env.get(std::ffi::OsStr::new("PATH")).map(AsRef::as_ref);
    for launch in facts.launches.iter().filter(|launch| !launch.is_optional) {
        let (name, span) = &launch.words[0];
        let is_name = !name.is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
        if !is_name
            || facts.defined.contains(name)
            || find_program(name, path, &scope.context.project).is_some()
        {
            continue;
        }
        let is_well_known = lists(WELL_KNOWN, name);
        let help = match closest(name, WELL_KNOWN.split(' ')).filter(|_| !is_well_known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "install it, or give its full path".into(),
        };
        let severity = if is_well_known { Severity::Note } else { Severity::Warning };
        report
            .add(
                line.at(span),
                format!(
                    "{} is not on this machine's PATH, so the command fails here",
                    quoted(name)
                ),
                help,
            )
            .severity(severity);
    }
}
