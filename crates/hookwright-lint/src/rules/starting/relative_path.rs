//! A script's path depends on the current directory.

use crate::code::{Hole, Named};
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
        finds nothing and the hook stops working. `$PWD` is that same directory. A plugin's \
        hooks never start in the plugin. Start the path with `$CLAUDE_PROJECT_DIR` or \
        `${CLAUDE_PLUGIN_ROOT}`, in double quotes.",
    fix: Some("anchors the path, where the file is in the project or the plugin"),
    checks: &[Check::Command(check)],
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    if command.hook.is_none()
        || report.scope.sets_variable("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR")
    {
        return;
    }
    let line = &command.program.line;
    for launch in line.facts.launches.iter().filter(|launch| !launch.setting.is_optional) {
        if let Some((text, span)) = launch.words.get(launch.script_index())
            && text.leading_hole() == Some(Hole::WorkingDirectory)
        {
            let message = "this is under the agent's current directory, so it is not found once the agent changes that";
            report.add(line.at(span), message, "start it with \"$CLAUDE_PROJECT_DIR\" instead");
            return;
        }
    }
    for named in
        command.program.named.iter().filter(|named| named.script.is_relative && !named.has_moved)
    {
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
    let is_owners = !is_in_project && (is_in_owner || file.is_in_plugin());
    let (root, effect) = if is_owners {
        ("${CLAUDE_PLUGIN_ROOT}", "is looked for in the agent's directory, not beside this file")
    } else {
        ("${CLAUDE_PROJECT_DIR}", "is not found once the agent changes directory")
    };
    let relative = relative.to_string_lossy();
    let message = format!("{} {effect}", quoted(&relative));
    let quote = if command.args.is_some() { "" } else { "\"" };
    let help = format!("write `{quote}{root}/{relative}{quote}`");
    let draft = report.add(command.program.line.at(&named.span), message, help);
    if is_found {
        draft.fix(anchor(command, named, root));
    }
    // Beside a plugin's file, the script is never found.
    if is_owners && is_in_owner {
        draft.severity(Severity::Error);
    }
}

/// Puts `root` before a path that is written plainly, and only once, in a command line.
///
/// The quotes go around the whole path, since PowerShell splits `"$DIR"/file` in two.
fn anchor(command: &Invocation<'_>, named: &Named, root: &str) -> Option<Fix> {
    let line = &command.program.line.excerpt;
    let written = line.slice(&named.span);
    let path = written.trim_matches(['"', '\'']);
    if command.args.is_some()
        || named.is_optional
        || path.contains(['$', '`', '"', '\'', '\\', '*', '?', '[', '{'])
    {
        return None;
    }
    line.replace(
        named.span.clone(),
        &format!("\"{root}/{}\"", path.strip_prefix("./").unwrap_or(path)),
    )
}
