//! A project switches off everyone's hooks.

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
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    let Some(value) = file.setting("disableAllHooks") else { return };
    if value.as_bool() == Some(true) && file.is_shared() {
        let message = "`disableAllHooks` switches off the hooks of everyone who opens the project, \
                       their own guards included";
        let help = "remove it, or keep it in a .claude/settings.local.json that is not committed";
        report.add(file.at(&value.span), message, help);
    }
}
