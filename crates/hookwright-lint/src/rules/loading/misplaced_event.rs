//! An event is not directly under `hooks`.

use hookwright_engine::Event;
use hookwright_engine::config::Fault;

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::rules::add_problem;
use crate::scope::File;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "misplaced-event",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "An event is not directly under `hooks`.",
    explanation: "\
        Events go in the top-level `hooks` object, in a plugin's `hooks/hooks.json` as in \
        settings. Anywhere else their hooks never run, and a stray PreToolUse or \
        PermissionRequest, or a group of handlers under no event, makes Claude Code drop the file.",
    fix: Some("wraps a file that holds nothing but events in `hooks`"),
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    for problem in &file.source.problems {
        match problem.fault {
            Fault::MisplacedEvent(event) => {
                let help = format!(r#"write {{"hooks": {{"{event}": [...]}}}}"#);
                add_problem(report, file, problem, "its hooks never run", &help).fix(wrap(file));
            }
            Fault::StrayGroup => {
                let help = r#"write {"hooks": {"PreToolUse": [{"hooks": [...]}]}}, or take them out of the file"#;
                add_problem(report, file, problem, "they never run", help);
            }
            _ => {}
        }
    }
}

/// Puts all of a file under `hooks`, if it holds nothing but events.
fn wrap(file: &File) -> Option<Fix> {
    let root = file.source.root.as_ref()?;
    let has_only_events =
        root.written_members().iter().all(|member| member.key.parse::<Event>().is_ok());
    (file.is_json() && has_only_events).then(|| Fix::surround(&root.span, "{\"hooks\": ", "}"))
}
