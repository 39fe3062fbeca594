//! A variable is passed on as text.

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
        a variable in, and `${user_config.KEY}` is an error. Parts of the input, as in \
        `${tool_input.file_path}` or `{{file}}`, are never filled into a command.",
    fix: Some("adds the braces"),
    checks: &[Check::Command(check)],
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let line = &command.program.line;
    check_placeholders(command, report);
    let Some(args) = command.args else { return check_line(line, report) };
    // What follows `sh -c` or `node -e` is code, which may expand anything.
    let is_code_flag = |node: &&Node| {
        matches!(node.as_str(), Some("-c" | "-lc" | "-ec" | "-e" | "-p" | "-Command" | "--"))
    };
    let arguments = args.items().iter().take_while(|node| !is_code_flag(node));
    for node in [command.node].into_iter().chain(arguments) {
        check_word(command.file, node, report);
    }
}

fn check_placeholders(command: &Invocation<'_>, report: &mut Report<'_>) {
    let text = command.program.line.text();
    let place = command.file.at(&command.node.span);
    let templates = [
        "${tool_input.",
        "${tool.",
        "${input.",
        "{{tool",
        "{{file",
        "{{command",
        "{{prompt",
        "{{ tool",
        "{file_path}",
        "{file}",
    ];
    // In an f-string or after a dollar sign, braces are the language's own.
    let is_template = |template: &&&str| {
        let mut places = text.match_indices(**template);
        places.any(|(start, _)| text[..start].ends_with([' ', '"', '\'']))
            && !text.contains(" -c ")
            && !text.contains(" -e ")
    };
    if command.args.is_none() && text.contains("${user_config.") {
        let message =
            "Claude Code refuses `${user_config.…}` in a command line, so this hook never runs";
        report.add(
            place,
            message,
            "read `$CLAUDE_PLUGIN_OPTION_<KEY>`, or use the exec form with `args`",
        );
    } else if command.hook.is_some()
        && let Some(template) = templates.iter().find(is_template)
    {
        let message = format!(
            "Claude Code fills no part of the input into a command, so `{template}…` stays as it is"
        );
        report.add(
            place,
            message,
            "the input is JSON on stdin: read it from there, as with `jq -r`",
        );
    }
}

fn check_line(line: &Code, report: &mut Report<'_>) {
    // A program, or the script that it is given.
    for (text, span) in line.facts.launches.iter().flat_map(|launch| launch.words.iter().take(2)) {
        let Some(path) = text.known() else { continue };
        if !path.contains('/') || path.contains(' ') {
            continue;
        }
        if path.starts_with("$CLAUDE_") || path.starts_with("${CLAUDE_") {
            let message = "the shell takes this `$` for text, so the path is not found";
            report.add(line.at(span), message, "use double quotes, and no backslash");
        } else if path.starts_with("~/") {
            let message = "in quotes the shell takes `~` for text, so the path is not found";
            report.add(line.at(span), message, "write `$HOME` instead, in double quotes");
        }
    }
}

fn check_word(file: &File, node: &Node, report: &mut Report<'_>) {
    let text = node.as_str().unwrap_or_default();
    let bare = DIRECTORIES.iter().find_map(|name| Some((text.find(&format!("${name}"))?, name)));
    let needs_shell =
        ["~/", "$HOME", "${HOME}", "\"${CLAUDE_"].iter().any(|start| text.starts_with(start))
            || matches!(text, "&&" | "||" | ">>" | "2>&1");
    if let Some((start, name)) = bare {
        let braced = format!("${{{name}}}");
        let written = file.excerpt.inner(node.span.clone(), text.into());
        let fix = written.replace(start..start + name.len() + 1, &braced);
        let message = format!("with `args` there is no shell, so `${name}` stays as it is written");
        report.add(file.at(&node.span), message, format!("write {braced}")).fix(fix);
    } else if needs_shell {
        let message =
            format!("with `args` there is no shell, so {} is passed on as text", quoted(text));
        report.add(
            file.at(&node.span),
            message,
            "write it plainly, or drop `args` and give one command line",
        );
    }
}
