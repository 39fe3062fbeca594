//! A Stop hook never lets the agent stop.

use hookwright_engine::config::Hook;
use hookwright_engine::event::Block;

use crate::code::{Act, HOLE, Printed};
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
        input's `stop_hook_active` is true.",
    fix: None,
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, handler, .. } = site.hook;
    let is_repeated =
        event.spec().block == Block::Resumes && !handler.action.is_background() && !handler.once;
    let Some(program) = site.program().filter(|_| is_repeated) else { return };
    if program.parts.iter().any(|(code, _)| code.text().contains("stop_hook_active")) {
        return;
    }
    for code in program.sure_voices() {
        let exit = code.facts.inevitable().find(|(_, step)| step.act == Act::Exit(Some(2)));
        let reply = code.inevitable_replies().find(|reply| resumes(reply));
        if let Some(span) = reply.map(|reply| &reply.span).or(exit.map(|(_, step)| &step.span)) {
            let message = format!(
                "this blocks every {event}, so the agent is sent back until Claude Code gives up"
            );
            report.add(
                code.at(span),
                message,
                "exit with 0 first if the input's `stop_hook_active` is true",
            );
        }
    }
}

/// Whether a reply sends the agent back to work, as context alone does too.
fn resumes(reply: &Printed) -> bool {
    let context = reply.get("/hookSpecificOutput/additionalContext").as_str();
    reply.refuses() || context.is_some_and(|text| text != HOLE && !text.is_empty())
}
