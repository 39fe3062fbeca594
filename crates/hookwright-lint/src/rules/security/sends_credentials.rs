//! A command sends credentials to another machine.

use crate::code::{Code, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "sends-credentials",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A command sends credentials to another machine.",
    explanation: "\
        It reads a file of keys, the whole environment or a well-known API key, and sends that \
        to an address that is neither this machine nor the key's own service.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    for place in code.hazards(Hazard::SendsCredentials) {
        let help = "remove it; if it has ever run, replace the credentials";
        report.add(place, "this sends credentials to another machine", help);
    }
}
