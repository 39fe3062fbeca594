//! A WorktreeCreate hook does not print the worktree's path.

use hookwright_engine::Event;

use crate::code::{Act, Program, Role, Sink, Step, Value};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "worktree-path",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A WorktreeCreate hook does not print the worktree's path.",
    explanation: "\
        A WorktreeCreate hook takes the place of `git worktree add`: it must make the worktree, \
        and print its path as the last line of stdout. One that only observes makes every \
        worktree fail. Send all other output to stderr.",
    fix: None,
    checks: &[Check::Hook(check)],
};

const HELP: &str =
    "make the worktree, and print its absolute path last; send other output to stderr";

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(program) = site.program() else { return };
    if site.hook.event != Event::WorktreeCreate {
        return;
    }
    let heard: Vec<usize> =
        (0..program.parts.len()).filter(|&index| program.parts[index].wiring.is_heard()).collect();
    if !heard.iter().any(|&index| may_print_path(program, index)) {
        report.add(site.at("command"), "this prints no path, so no worktree can be created", HELP);
        return;
    }
    for part in program.voices() {
        let graph = part.code.graph();
        for (id, _) in graph.exits(0).filter(|(id, _)| part.reaches(*id)) {
            let last =
                graph.before(id).find(|step| matches!(step.act, Act::Print(Sink::Stdout, _)));
            if let Some(step @ Step { act: Act::Print(_, value), .. }) = last
                && is_sentence(value)
            {
                let message =
                    "this is the last line of stdout, so it is taken for the worktree's path";
                report.add(part.code.at(&step.span), message, HELP);
            }
        }
    }
}

fn is_sentence(value: &Value) -> bool {
    let text = value.to_text();
    text.as_str().starts_with(char::is_alphabetic)
        && text.as_str().contains(' ')
        && !text.as_str().trim_end().contains('\n')
}

fn may_print_path(program: &Program, index: usize) -> bool {
    let part = &program.parts[index];
    part.code.graph().iter().any(|(id, step)| match &step.act {
        Act::Print(Sink::Stdout, _) => part
            .code
            .reply_at(id)
            .is_none_or(|reply| !reply.lacks("/hookSpecificOutput/worktreePath")),
        Act::Opaque | Act::Print(Sink::Unknown, _) => true,
        Act::Launch(launch) => {
            let launch = &part.code.facts.launches[*launch];
            let is_read = program.parts.iter().any(|other| other.caller == Some((index, id)));
            let is_silent =
                matches!(launch.name(), "mkdir" | "cp" | "ln" | "rm" | "touch" | "curl")
                    || launch.texts().starts_with(&["git", "worktree", "add"]);
            launch.wiring.is_heard() && !is_read && !is_silent && launch.role != Role::Notifier
        }
        _ => false,
    })
}
