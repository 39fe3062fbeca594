//! A directory's variable is not in quotes.

use hookwright_code::shell::{PartKind, lists};
use hookwright_engine::config::Layer;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unquoted-path",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A directory's variable is not in quotes.",
    explanation: "\
        The shell splits an unquoted `$CLAUDE_PROJECT_DIR` or `${CLAUDE_PLUGIN_ROOT}` at spaces, \
        so the hook fails for anyone whose path has one.",
    fix: Some("adds the quotes"),
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    let Some(tree) = &line.tree else { return };
    let has_root = command.file.is_in_plugin() || command.file.source.origin.layer == Layer::Skill;
    let is_split = |name: &str| {
        name == "CLAUDE_PROJECT_DIR"
            || has_root && lists("CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA", name)
    };
    let commands = tree
        .commands()
        .into_iter()
        .filter(|it| !it.name().is_some_and(|name| lists("echo export local", &name)));
    for part in
        commands.flat_map(|it| &it.words).flat_map(|word| &word.parts).filter(|part| !part.quoted)
    {
        let PartKind::Parameter(parameter) = &part.kind else { continue };
        if is_split(&parameter.name) && !parameter.operator.ends_with('+') {
            let in_quotes = format!("\"{}\"", line.excerpt.slice(&part.span));
            let message = format!(
                "`${}` is not quoted, so the command fails where that path has a space",
                parameter.name
            );
            report
                .add(line.at(&part.span), message, format!("write {in_quotes}"))
                .fix(line.excerpt.replace(part.span.clone(), &in_quotes));
        }
    }
}
