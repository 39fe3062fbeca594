//! A hook runs part of its input as code.

use crate::code::{Code, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "runs-input",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A hook runs part of its input as code.",
    explanation: "\
        File names, commands and prompts are chosen by the model, and so by whatever it has \
        read. A hook that puts them into `eval`, `sh -c`, `os.system` or `execSync` lets a name \
        such as `a;rm -rf ~` run with no permission prompt. Pass the value as an argument.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    // What an MCP server is asked to run has been through the permission prompt.
    if code.uses().is_empty() {
        return;
    }
    for place in code.hazards(Hazard::RunsInput) {
        let message = "this runs text from the hook's input as code, so a crafted file name or \
                       command can run anything";
        let help = "pass the value as an argument of its own, with no shell or `eval` between";
        report.add(place, message, help);
    }
}
