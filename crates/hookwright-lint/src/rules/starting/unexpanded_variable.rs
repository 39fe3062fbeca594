//! A variable is passed on as text.

use hookwright_code::shell::lists;
use hookwright_engine::config::Node;

use crate::code::{Code, DIRECTORIES};
use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::site::Invocation;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unexpanded-variable",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A variable is passed on as text.",
    explanation: "\
        With `args` there is no shell. Claude Code fills in `${CLAUDE_PROJECT_DIR}`, \
        `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PLUGIN_DATA}`, in braces, and nothing else: no \
        `$NAME`, `~`, quotes or pipes. Without `args`, single quotes keep the shell from filling \
        a variable in.",
    fix: Some("adds the braces"),
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let Some(args) = command.args else { return check_line(&command.program.line, report) };
    // What follows `sh -c` or `node -e` is code, which may expand anything.
    let is_code_flag =
        |node: &&Node| node.as_str().is_some_and(|it| lists("-c -lc -ec -e -p -Command --", it));
    let arguments = args.items().iter().take_while(|node| !is_code_flag(node));
    for node in [command.node].into_iter().chain(arguments) {
        check_word(command.file, node, report);
    }
}

fn check_line(line: &Code, report: &mut Report<'_>) {
    // A program, or the script that it is given.
    for (text, span) in line.facts.launches.iter().flat_map(|launch| launch.words.iter().take(2)) {
        let is_literal =
            text.starts_with("$CLAUDE_") || line.excerpt.slice(span).starts_with("'${CLAUDE_");
        if is_literal && text.contains('/') && !text.contains(' ') {
            let message = "the shell takes this `$` for text, so the path is not found";
            report.add(line.at(span), message, "use double quotes, and no backslash");
        }
    }
}

fn check_word(file: &File, node: &Node, report: &mut Report<'_>) {
    let text = node.as_str().unwrap_or_default();
    let bare = DIRECTORIES.iter().find_map(|name| Some((text.find(&format!("${name}"))?, name)));
    if let Some((start, name)) = bare {
        let braced = format!("${{{name}}}");
        let fix = file
            .excerpt
            .inner(node.span.clone(), text.into())
            .replace(start..start + name.len() + 1, &braced);
        let message = format!("with `args` there is no shell, so `${name}` stays as it is written");
        report.add(file.at(&node.span), message, format!("write {braced}")).fix(fix);
    } else if ["~/", "$HOME", "${HOME}", "\"${CLAUDE_"].iter().any(|it| text.starts_with(it))
        || lists("&& || >> 2>&1", text)
    {
        let message =
            format!("with `args` there is no shell, so {} is passed on as text", quoted(text));
        report.add(
            file.at(&node.span),
            message,
            "write it plainly, or drop `args` and give one command line",
        );
    }
}
