//! A setting has the wrong type or value.

use hookwright_engine::config::Fault;

use crate::report::Report;
use crate::rule::Check;
use crate::rules::add_problem;
use crate::scope::File;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-setting",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "A setting has the wrong type or value.",
    explanation: "\
        One mistyped setting, even one that has nothing to do with hooks, makes Claude Code drop \
        the whole file. So does a `hooks` that is an array of objects: it must be an object with \
        a key for each event. In a plugin's manifest, paths start with `./` and lead to a file \
        inside the plugin.",
    fix: None,
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    for problem in &file.source.problems {
        let help = match &problem.fault {
            Fault::Setting(mismatch) if mismatch.path == "hooks" => {
                r#"write it as "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [...]}]}"#
                    .into()
            }
            Fault::Setting(mismatch) => format!("make it {}", mismatch.expected),
            Fault::PluginPath(_) => {
                "give the path from the plugin's root, as in \"./hooks/extra.json\"".into()
            }
            _ => continue,
        };
        add_problem(report, file, problem, "Claude Code ignores it", &help);
    }
}
