//! A hook reads stdin twice.

use crate::code::{Act, Code, Step};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "input-read-twice",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A hook reads stdin twice.",
    explanation: "\
        The first read takes all of the input, so the second gets nothing. Keep it in a \
        variable: `input=$(cat)`. A here-document that holds an interpreter's code takes the \
        place of its stdin in the same way.",
    fix: None,
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let facts = &code.facts;
    if !code.is_hooked(|wiring| wiring.gets_input) {
        return;
    }
    let is_read = |step: &Step| step.act == Act::ReadInput;
    let again = facts
        .steps
        .iter()
        .enumerate()
        .find(|(index, step)| is_read(step) && facts.before(*index).any(is_read));
    if let Some((_, step)) = again {
        let help = "read it once into a variable, and use that each time";
        report.add(code.at(&step.span), "stdin has been read already, so this gets nothing", help);
    }
    for span in &facts.starved {
        let message =
            "the here-document is this program's stdin, so it cannot read the input from there";
        report.add(code.at(span), message, "pass the code with `-c` or `-e`, or put it in a file");
    }
}
