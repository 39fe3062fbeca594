//! A script's path depends on the current directory.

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
    if command.hook.is_none()
        || report.scope.sets_variable("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR")
    {
        return;
    }
    let (file, line) = (command.file, &command.program.line);
    for named in
        command.program.named.iter().filter(|named| named.script.is_relative && !named.has_moved)
    {
        let Ok(relative) = named.script.path.strip_prefix(&report.scope.context.project) else {
            continue;
        };
        let is_in_owner =
            file.plugin_root.as_ref().is_some_and(|root| root.join(relative).is_file());
        let is_in_project = file.project.is_some() && named.script.exists;
        if named.starts_at_root && (is_in_project || !is_in_owner) {
            continue;
        }
        // A hook that is used in many projects may well look for a script in each.
        if named.is_optional && !is_in_owner && !is_in_project {
            continue;
        }
        let is_owners = !is_in_project && (is_in_owner || file.is_in_plugin());
        let (anchor, effect) = match is_owners {
            true => (
                "${CLAUDE_PLUGIN_ROOT}",
                "is looked for in the agent's directory, not beside this file",
            ),
            false => ("${CLAUDE_PROJECT_DIR}", "is not found once the agent changes directory"),
        };
        let anchor =
            if command.args.is_some() { format!("{anchor}/") } else { format!("\"{anchor}\"/") };
        let written = line.excerpt.slice(&named.span);
        let is_plain =
            command.args.is_none() && !written.contains(['$', '`']) && !named.is_optional;
        let start = named.span.start;
        let dot = if written.starts_with("./") { 2 } else { 0 };
        let fix = line
            .excerpt
            .replace(start..start + dot, &anchor)
            .filter(|_| is_plain && (is_in_owner || is_in_project));
        let relative = relative.to_string_lossy();
        report
            .add(
                line.at(&named.span),
                format!("{} {effect}", quoted(&relative)),
                format!("write {anchor}{relative}"),
            )
            .fix(fix);
    }
}
