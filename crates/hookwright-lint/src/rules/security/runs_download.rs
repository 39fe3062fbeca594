//! A command runs code from the network.

use crate::code::{Code, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "runs-download",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A command runs code from the network.",
    explanation: "\
        Whoever controls the address, now or later, runs code on the machine of everyone who \
        opens the project, and a review of the repository shows none of it. Keep the script in \
        the repository.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    for place in code.hazards(Hazard::RunsDownload) {
        let help = "keep the code in the repository, where it can be reviewed";
        report.add(place, "this runs whatever it has just downloaded", help);
    }
}
