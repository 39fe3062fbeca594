//! Other output spoils a reply.

use crate::code::{
    Act, Code, Deeds, Launch, Role, Sink, Step, Taint, Wiring, base_name, launchers,
};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "text-around-reply",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "Other output spoils a reply.",
    explanation: "\
        Stdout is a reply only if all of it is one JSON object. With a line of text, a program's \
        output or a second reply before or after it, Claude Code ignores the decision. Print \
        messages on stderr.",
    fix: None,
    checks: &[Check::Code(check_code), Check::Hook(check_program)],
};

const MESSAGE: &str = "this shares stdout with a JSON reply, so Claude Code ignores the reply";
const HELP: &str = "print one reply on stdout, and all else on stderr";

fn check_code(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    if !graph.deeds.has(Deeds::REPLY) || !code.is_hooked(Wiring::is_heard) {
        return;
    }
    // Conditions may depend on each other, so only what surely goes with a reply is reported.
    for reply in code.answers().filter(|reply| reply.is_evident()) {
        let own = &graph.steps[reply.step];
        let mut before =
            graph.before(reply.step).filter(|step| step.handles_error == own.handles_error);
        let mut after =
            graph.steps[reply.step + 1..].iter().filter(|step| step.may_precede.has(Deeds::REPLY));
        let mut other = before.find(|step| prints_text(step, code));
        if other.is_none() && own.must_follow.has(Deeds::TEXT) {
            other = after.find(|step| prints_text(step, code));
        }
        if let Some(step) = other {
            report.add(code.at(&step.span), MESSAGE, HELP);
        }
    }
    for (_, step) in graph.iter().filter(|(id, _)| code.reply_at(*id).is_none()) {
        if step.must_follow.has(Deeds::REPLY) && prints_text(step, code) {
            report.add(code.at(&step.span), MESSAGE, HELP);
        }
    }
}

/// Looks at what a command line or a launcher prints around a script that replies.
fn check_program(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(program) = site.program() else { return };
    for part in program.parts.iter().filter(|part| part.wiring.is_heard()) {
        let Some((caller, launch)) = part.caller else { continue };
        let mut replies = part.code.answers();
        if !replies.any(|reply| reply.is_evident() && part.reaches(reply.step)) {
            continue;
        }
        let code = &program.parts[caller].code;
        let graph = code.graph();
        let mut around = graph.before(launch).chain(graph.after(launch));
        if let Some(step) = around.find(|step| prints_text(step, code)) {
            let message = "this shares stdout with the JSON reply of a script, so Claude Code ignores that reply";
            report.add(code.at(&step.span), message, HELP);
        }
    }
}

/// Whether a step surely prints something, other than the line that sends a hook to the background.
fn prints_text(step: &Step, code: &Code) -> bool {
    match &step.act {
        Act::Print(Sink::Stdout, value) => {
            let words = value.to_text().without_holes();
            let is_found_text = value.taint.has(Taint::COMMAND | Taint::PATH) && !value.is_json();
            (is_found_text || !words.trim().is_empty()) && !words.contains("\"async\"")
        }
        Act::Launch(index) => {
            let launch = &code.facts.launches[*index];
            launch.wiring.is_heard() && is_talkative(launch)
        }
        _ => false,
    }
}

/// Whether a program prints on stdout even when all is well.
fn is_talkative(launch: &Launch) -> bool {
    let words = launch.texts();
    let is_hushed =
        words.iter().any(|word| matches!(*word, "-s" | "--silent") || word.starts_with("--log"));
    let program = launchers::innermost(&words).first().map_or("", |program| base_name(program));
    let is_known =
        matches!(program, "prettier" | "pytest" | "mypy" | "ruff" | "npm" | "pnpm" | "make");
    is_known && matches!(launch.role, Role::Check | Role::Formatter) && !is_hushed
}
