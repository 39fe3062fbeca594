//! A project switches off everyone's hooks.

use hookwright_engine::config::Format;

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "disables-hooks",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A project switches off everyone's hooks.",
    explanation: "\
        `disableAllHooks` in a project's shared settings also turns off the hooks in each user's \
        own settings and plugins, their guards included.",
    fix: None,
    check: Check::File(check),
};

fn check(file: &File, report: &mut Report<'_>) {
    let is_shared = file.source.format == Format::Settings && file.is_shared();
    if let Some(value) = file
        .source
        .get("disableAllHooks")
        .filter(|value| is_shared && value.as_bool() == Some(true))
    {
        let message = "`disableAllHooks` switches off the hooks of everyone who opens the project, their own guards included";
        report.add(
            file.at(&value.span),
            message,
            "remove it, or move it to .claude/settings.local.json",
        );
    }
}
