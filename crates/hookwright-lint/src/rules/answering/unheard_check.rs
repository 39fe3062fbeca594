//! A linter or a test runs, and its failure reaches nobody.

use hookwright_engine::config::Hook;
use hookwright_engine::event::{Audience, Block};

use crate::code::{
    Act, Code, Deeds, Fate, Launch, Printed, Role, Sink, Status, Step, Wiring, launchers,
};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unheard-check",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A linter or a test runs, and its failure reaches nobody.",
    explanation: "\
        The model learns of a failure only through exit 2 with the report on stderr, or through \
        a reply. A linter or a test exits with 1, and prints on stdout. So on its own it blocks \
        nothing, and the model never sees its report. Write `command >&2 || exit 2`.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, .. } = site.hook;
    let Some(program) = site.program() else { return };
    let block = event.spec().block;
    let tells_model =
        matches!(block, Block::Feedback | Block::Resumes | Block::Prevents(Audience::Model));
    if !tells_model || handler.blocks_on_failure {
        return;
    }
    for part in program.wired() {
        let is_shown = |launch: &&Launch| {
            let wiring = part.wiring.then(launch.wiring);
            let is_kept = matches!(wiring.stdout, Sink::File | Sink::Unknown);
            !is_kept
                && launch.step.is_some_and(|step| part.reaches(step))
                && !blocks_by_itself(launch, wiring)
        };
        let Some(launch) = part.code.launches_of(Role::Check).find(is_shown) else { continue };
        if program.wired().any(|part| may_answer(&part.code)) {
            return;
        }
        let message = match block {
            Block::Feedback => "the model never sees what this check finds, since the hook cannot exit with 2 or reply".into(),
            _ => format!("this check cannot block {event}, since the hook never exits with 2 when it fails"),
        };
        let help = "send its report to stderr and exit with 2, as in `command >&2 || exit 2`";
        report.add(part.code.at(&launch.span()), message, help);
    }
}

/// Whether a program's own failure is an exit with 2, and the hook's.
fn blocks_by_itself(launch: &Launch, wiring: Wiring) -> bool {
    let words = launch.texts();
    let program = launchers::innermost(&words).first().copied().unwrap_or_default();
    wiring.fate == Fate::Passed
        && (program == "make" || program == "tsc" && wiring.stdout == Sink::Stderr)
}

fn may_answer(code: &Code) -> bool {
    let graph = code.graph();
    let says_something =
        |reply: &Printed| reply.keys("").any(|key| !matches!(key, "continue" | "suppressOutput"));
    let is_unread = |step: &Step| match &step.act {
        Act::Print(Sink::Stdout, value) => {
            value.is_json() && !matches!(value.alternatives(), [_])
                || step.must_follow.has(Deeds::UNREAD_OUTPUT)
        }
        Act::Exit(Status::Unknown) => {
            !step.span.is_empty() && code.excerpt.slice(&step.span).contains("exit")
        }
        _ => false,
    };
    graph.deeds.has(Deeds::EXIT_2 | Deeds::OPAQUE)
        || code.answers().any(says_something)
        || graph.steps.iter().any(is_unread)
}
