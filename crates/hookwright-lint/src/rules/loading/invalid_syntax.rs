//! A file does not parse.

use hookwright_engine::config::Fault;

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::rules::add_problem;
use crate::scope::File;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-syntax",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "A file does not parse.",
    explanation: "\
        Claude Code reads settings and plugin files as strict JSON. One comment or trailing \
        comma makes it drop the whole file, every valid hook included. Frontmatter that is not \
        valid YAML costs a skill or an agent its hooks in the same way.",
    fix: Some("removes a trailing comma"),
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    for problem in &file.source.problems {
        let (help, fix) = match problem.fault {
            Fault::TrailingComma => {
                ("remove the comma", Some(Fix::replace(problem.span.clone(), "")))
            }
            Fault::Comment => {
                ("remove the comment, or make it a string under a key such as \"//\"", None)
            }
            Fault::Syntax(_) => ("correct the syntax here or just before", None),
            Fault::Unreadable(_) => ("make it a readable, regular file", None),
            _ => continue,
        };
        add_problem(report, file, problem, "it is not loaded", help).fix(fix);
    }
}
