//! A hook refuses every time.

use hookwright_engine::config::Hook;
use hookwright_engine::event::Block;
use hookwright_engine::select::MatcherKind;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "blocks-everything",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A hook refuses every time.",
    explanation: "\
        A hook with no matcher that always refuses turns off what its event is about: every \
        tool, every prompt, or compaction. A refusal is no way to pass on a reminder, since the \
        next try is refused too.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Hook { event, matcher, handler, .. } = site.hook;
    let Some(program) = site.program() else { return };
    if !matches!(event.spec().block, Block::Prevents(_))
        || matcher.kind() != MatcherKind::All
        || handler.rule.is_some()
        || handler.once
        || handler.action.is_background()
    {
        return;
    }
    for part in program.voices().filter(|part| part.is_sure) {
        let code = &part.code;
        let asks = |step| {
            let reply = code.reply_at(step);
            reply.is_some_and(|reply| reply.get("/hookSpecificOutput/permissionDecision") == "ask")
        };
        if let Some(step) =
            code.refusals().find(|&step| code.graph().is_inevitable(step) && !asks(step))
        {
            let message = format!("this blocks every {event}, however often it is tried");
            let place = code.at(&code.graph().steps[step].span);
            report.add(place, message, "refuse only on a condition, or give the hook a matcher");
        }
    }
}
