//! A Stop hook never lets the agent stop.

use hookwright_engine::config::Hook;
use hookwright_engine::event::Block;

use crate::code::{Printed, Question, StepId};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "endless-stop",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A Stop hook never lets the agent stop.",
    explanation: "\
        A Stop or SubagentStop hook that blocks sends the agent back to work. One that always \
        blocks does so eight times a turn, until Claude Code gives up. Exit with 0 when the \
        input's `stop_hook_active` is true. A hook that blocks only on some condition gets a \
        note, since it loops for as long as the agent cannot change that condition.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, .. } = site.hook;
    let Some(program) = site.program() else { return };
    if event.spec().block != Block::Resumes || handler.action.is_background() || handler.once {
        return;
    }
    if program.parts.iter().any(|part| part.code.text().contains("stop_hook_active")) {
        return;
    }
    let help = "exit with 0 first if the input's `stop_hook_active` is true";
    for part in program.voices() {
        let graph = part.code.graph();
        let replies = part.code.answers().filter(|reply| resumes(reply)).map(|reply| reply.step);
        let blocks: Vec<StepId> = replies.chain(graph.exits(2).map(|(id, _)| id)).collect();
        let always = blocks.iter().find(|&&step| part.is_sure && graph.is_inevitable(step));
        // A check that fails is something that the agent can mend.
        let is_stubborn = |step: StepId| {
            part.reaches(step)
                && !graph.conditions(step).any(|test| test.question == Question::CheckPasses)
        };
        if let Some(&step) = always {
            let message = format!(
                "this blocks every {event}, so the agent is sent back until Claude Code gives up"
            );
            report.add(part.code.at(&graph.steps[step].span), message, help);
        } else if let Some(&step) = blocks.iter().find(|&&step| is_stubborn(step)) {
            let message =
                format!("this blocks {event} again and again for as long as its condition holds");
            report
                .add(part.code.at(&graph.steps[step].span), message, help)
                .severity(Severity::Note);
        }
    }
}

/// Whether a reply sends the agent back to work, as context alone does too.
fn resumes(reply: &Printed) -> bool {
    const CONTEXT: &str = "/hookSpecificOutput/additionalContext";
    let context = reply.get(CONTEXT).as_str().unwrap_or_default();
    // A context of which nothing is known may be empty.
    reply.refuses() || context.contains(char::is_alphabetic)
}
