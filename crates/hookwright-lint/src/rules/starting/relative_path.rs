//! A script's path depends on the current directory.

use crate::code::Named;
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "relative-path",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A script's path depends on the current directory.",
    explanation: "\
        A hook starts in whichever directory the agent is in, so after one `cd` a relative path \
        finds nothing and the hook stops working. A plugin's hooks never start in the plugin. \
        Start the path with `\"$CLAUDE_PROJECT_DIR\"` or `\"${CLAUDE_PLUGIN_ROOT}\"`.",
    fix: Some("anchors the path, where the file is in the project or the plugin"),
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    let stays = || report.scope.sets_variable("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR");
    if command.hook.is_none() || stays() {
        return;
    }
    for named in command.program.named.iter().filter(|it| it.script.is_relative && !it.has_moved) {
        check_script(command, named, report);
    }
}

fn check_script(command: &Invocation<'_>, named: &Named, report: &mut Report<'_>) {
    let Ok(relative) = named.script.path.strip_prefix(&report.scope.context.project) else {
        return;
    };
    let file = command.file;
    let is_in_project = file.project.is_some() && named.script.exists;
    let is_in_owner = file.plugin_root.as_ref().is_some_and(|root| root.join(relative).is_file());
    let is_found = is_in_project || is_in_owner;
    // A hook that is used in many projects may well look for a script in each.
    if named.starts_at_root && (is_in_project || !is_in_owner) || named.is_optional && !is_found {
        return;
    }
    let (root, effect) = if !is_in_project && (is_in_owner || file.is_in_plugin()) {
        ("${CLAUDE_PLUGIN_ROOT}", "is looked for in the agent's directory, not beside this file")
    } else {
        ("${CLAUDE_PROJECT_DIR}", "is not found once the agent changes directory")
    };
    let anchor = if command.args.is_some() { format!("{root}/") } else { format!("\"{root}\"/") };
    let fix = prefix(command, named, &anchor).filter(|_| is_found);
    let relative = relative.to_string_lossy();
    let message = format!("{} {effect}", quoted(&relative));
    let place = command.program.line.at(&named.span);
    report.add(place, message, format!("write {anchor}{relative}")).fix(fix);
}

/// Puts `anchor` before a path that is written plainly, and only once, in a command line.
fn prefix(command: &Invocation<'_>, named: &Named, anchor: &str) -> Option<Fix> {
    let line = &command.program.line.excerpt;
    let written = line.slice(&named.span);
    if command.args.is_some() || written.contains(['$', '`']) || named.is_optional {
        return None;
    }
    let (start, dot) = (named.span.start, if written.starts_with("./") { "./" } else { "" });
    line.replace(start..start + dot.len(), anchor)
}
