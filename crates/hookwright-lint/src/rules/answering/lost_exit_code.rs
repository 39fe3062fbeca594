//! A guard's exit 2 never reaches Claude Code.

use hookwright_engine::event::Block;

use crate::code::{Code, Printed, Status};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "lost-exit-code",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "A guard's exit 2 never reaches Claude Code.",
    explanation: "\
        A command line's exit code is that of its last command. `|| true`, a pipe, a final `&` \
        or another command after the guard replaces its refusal with success. So does what \
        follows a subshell, since `exit` inside `( )` or a pipeline ends only that.",
    fix: None,
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let event = site.hook.event;
    let (Some(program), Block::Prevents(_)) = (site.program(), event.spec().block) else { return };
    let refuses = |code: &Code| {
        code.facts.exits(2).next().is_some()
            && code.events(|_| true) == [event]
            && !code.replies.iter().any(Printed::refuses)
    };
    if program.parts.iter().any(|(code, wiring)| wiring.status == Status::Lost && refuses(code)) {
        let message = "this can refuse with exit 2, but the command line drops that code, so the \
                       action goes ahead";
        let help = "make the guard the last command, with no `|| true`, pipe or `&` after it";
        report.add(site.at("command"), message, help);
    }
    for code in program.voices() {
        for span in &code.facts.lost_exits {
            let message = "this `exit 2` ends only a subshell, and the hook goes on, so the action goes ahead";
            let help = "group with `{ …; }`, and feed a loop by redirection instead of a pipe";
            report.add(code.at(span), message, help);
        }
    }
}
