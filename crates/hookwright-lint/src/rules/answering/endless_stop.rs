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
    let is_plain = program.line.facts.launches.len() <= 1 && !program.line.text().contains("||");
    let checks_first =
        program.parts.iter().any(|(code, _)| code.text().contains("stop_hook_active"));
    for code in program
        .voices()
        .filter(|code| !checks_first && (is_plain || std::ptr::eq(*code, &*program.line)))
    {
        let resumes = |reply: &&Printed| {
            reply.refuses()
                || reply
                    .get("/hookSpecificOutput/additionalContext")
                    .as_str()
                    .is_some_and(|it| it != HOLE && !it.is_empty())
        };
        let replies = Vec::from_iter(code.replies.iter().filter(resumes).map(|reply| &reply.span));
        if let Some(step) = code
            .facts
            .inevitable()
            .find(|step| step.act == Act::Exit(Some(2)) || replies.contains(&&step.span))
        {
            let message = format!(
                "this blocks every {event}, so the agent is sent back until Claude Code gives up"
            );
            report.add(
                code.at(&step.span),
                message,
                "exit with 0 first if the input's `stop_hook_active` is true",
            );
        }
    }
}
