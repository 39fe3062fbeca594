//! A hook fails when nothing is wrong.

use hookwright_code::shell::StatementKind;

use crate::code::{Act, Code, Deeds, Fate, Question, Status, StepId, Test, Use};
use crate::report::Report;
use crate::rule::Check;
use crate::wording::is_refusal;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "needless-error",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A hook fails when nothing is wrong.",
    explanation: "\
        Any exit code but 0 and 2 makes Claude Code show a hook error, and go ahead. A hook that \
        has nothing to do must exit with 0. A script that ends with `test && command` exits with \
        1 whenever the test is false, and one that ends with `curl` to a local server fails \
        whenever that server is down.",
    fix: None,
    checks: &[Check::Code(check_exits), Check::Code(check_local_requests)],
};

fn check_exits(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    for (id, step) in graph.iter() {
        let Act::Exit(Status::Code(exit @ (1 | 3..))) = step.act else { continue };
        if step.handles_error || step.may_precede.has(Deeds::REFUSING_REPLY) {
            continue;
        }
        let (cause, help) = if is_left_over(code, id) {
            ("this exits with 1 whenever the test is false".to_owned(), "end it with `exit 0`")
        } else if graph.is_inevitable(id) && !is_refusal(&code.said_before(id)) {
            (format!("every run ends with exit {exit}"), "exit with 0")
        } else if is_silent_miss(code, id) {
            (
                format!("this exits with {exit} whenever the input does not match"),
                "exit with 0 to go ahead quietly, or with 2 to block",
            )
        } else {
            continue;
        };
        if shows_error(code, id) {
            let message = format!("{cause}, and Claude Code then reports a hook error");
            report.add(code.at(&step.span), message, help);
        }
    }
}

fn check_local_requests(code: &Code, report: &mut Report<'_>) {
    let is_local = |word: &&str| word.contains("://localhost") || word.contains("://127.0.0.1");
    for (id, step) in code.graph().iter() {
        let Act::Exit(Status::Program { launch, .. }) = step.act else { continue };
        let launch = &code.facts.launches[launch];
        if launch.name() == "curl" && launch.texts().iter().any(is_local) && shows_error(code, id) {
            let message =
                "this fails whenever the server is down, and Claude Code then reports a hook error";
            report.add(code.at(&launch.span()), message, "add `|| true` if that is no matter");
        }
    }
}

/// Whether a failure at this exit is a hook's, and is taken for no more than an error.
fn shows_error(code: &Code, exit: StepId) -> bool {
    let is_plain = |own: &&Use| {
        own.is_alone
            && !own.is_sourced
            && !own.is_background()
            && !own.hook.handler.blocks_on_failure
    };
    code.uses_at(exit, |wiring| wiring.fate == Fate::Passed).iter().any(is_plain)
}

fn is_about_input(test: &Test) -> bool {
    test.question.is_match() || test.question == Question::ToolIs
}

/// Whether an exit has the status of a test at the script's end, and is not written out.
fn is_left_over(code: &Code, exit: StepId) -> bool {
    let graph = code.graph();
    let Some(last) = code.tree.as_ref().and_then(|tree| tree.statements.last()) else {
        return false;
    };
    let is_often_false = |test: &Test| {
        !test.answer && (is_about_input(test) || test.question == Question::Environment)
    };
    matches!(last.kind, StatementKind::AndOr { .. })
        && graph.steps[exit].span == last.span
        && graph.conditions(exit).next().is_some_and(is_often_false)
}

/// Whether the code exits without a word because the input is not what it looks for.
fn is_silent_miss(code: &Code, exit: StepId) -> bool {
    let latest = code.graph().conditions(exit).next();
    latest.is_some_and(|test| is_about_input(test) && !test.answer)
        && code.graph().since_branch(exit).all(|step| matches!(step.act, Act::Junction))
}
