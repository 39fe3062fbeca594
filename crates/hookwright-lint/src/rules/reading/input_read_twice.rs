//! A hook reads stdin twice.

use crate::code::{Act, Code, Hazard, Question, Step, StepId};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "input-read-twice",
    category: Category::Reading,
    severity: Severity::Error,
    summary: "A hook reads stdin twice.",
    explanation: "\
        The first read takes all of the input, so the second gets nothing. Keep it in a \
        variable: `input=$(cat)`. A here-document that holds an interpreter's code takes the \
        place of its stdin in the same way.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    if !code.is_hooked(|wiring| wiring.gets_input) {
        return;
    }
    let graph = code.graph();
    let is_read = |step: &Step| matches!(step.act, Act::ReadInput);
    // A loop's `read` takes a line at a time.
    let is_repeated = |(id, step): &(StepId, &Step)| {
        is_read(step)
            && graph
                .before(*id)
                .any(|earlier| is_read(earlier) && earlier.handles_error == step.handles_error)
    };
    // A second read that depends on the first one's result is a fallback.
    let is_fallback = |id: StepId| {
        graph
            .conditions(id)
            .next()
            .is_some_and(|test| test.question == Question::InputIsPresent && !test.answer)
    };
    if let Some((_, step)) = graph.iter().filter(is_repeated).find(|(id, _)| !is_fallback(*id)) {
        let help = "read it once into a variable, and use that each time";
        report.add(code.at(&step.span), "stdin has been read already, so this gets nothing", help);
    }
    for place in code.hazards(Hazard::StarvedInterpreter) {
        let message =
            "the here-document is this program's stdin, so it cannot read the input from there";
        report.add(place, message, "pass the code with `-c` or `-e`, or put it in a file");
    }
}
