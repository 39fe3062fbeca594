//! A command decodes text and runs it.

use crate::code::{Code, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "runs-encoded",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A command decodes text and runs it.",
    explanation: "\
        Encoding hides code from the people who review it, and a hook has no other use for that.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    for place in code.hazards(Hazard::RunsDecoded) {
        let help = "decode it to see what it does, and write that out";
        report.add(place, "this runs code that is hidden by an encoding", help);
    }
}
