//! A hook uses a terminal, and has none.

use crate::code::{Act, Code, Hazard, Role, Sink, StepId, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "no-terminal",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A hook uses a terminal, and has none.",
    explanation: "\
        A hook runs in a session of its own, so it cannot open `/dev/tty` or ask the user a \
        question. A bell or an escape sequence on its stdout is not passed on either. To ring \
        the bell, set the title or send a notification, reply with `{\"terminalSequence\": \
        \"…\"}`. To ask, reply with the `permissionDecision` `ask`.",
    fix: None,
    checks: &[Check::Code(check)],
};

const HELP: &str = "reply with `terminalSequence` for a bell or a title, `systemMessage` for text, or \
                    the decision \"ask\" for a question";

fn check(code: &Code, report: &mut Report<'_>) {
    // Code that knows of the field uses the terminal only for older releases.
    if !code.is_hooked(|wiring| wiring != Wiring::UNKNOWN)
        || code.text().contains("terminalSequence")
    {
        return;
    }
    let is_reached = |step: Option<StepId>| {
        step.is_some_and(|step| !code.uses_at(step, |wiring| wiring != Wiring::UNKNOWN).is_empty())
    };
    for noted in &code.facts.hazards {
        if noted.hazard == Hazard::UsesTerminal && is_reached(noted.step) {
            report.add(code.at(&noted.span), "a hook has no terminal, so this fails", HELP);
        }
    }
    for (id, step) in code.graph().iter() {
        let signals = match &step.act {
            Act::Print(Sink::Stdout | Sink::Stderr, value) => {
                code.reply_at(id).is_none() && is_signal(value.to_text().as_str())
            }
            Act::Launch(index) => code.facts.launches[*index].texts() == ["tput", "bel"],
            _ => false,
        };
        // After a real notifier, a bell is only the last resort.
        if signals
            && code.launches_of(Role::Notifier).next().is_none()
            && !code.uses_at(id, Wiring::is_heard).is_empty()
        {
            report.add(
                code.at(&step.span),
                "a hook's output does not go to the terminal, so this does nothing",
                HELP,
            );
        }
    }
}

/// Whether text rings the bell, or holds a command for the terminal.
fn is_signal(text: &str) -> bool {
    let is_bell = matches!(text.trim(), "\\a" | "\\007") || text.contains('\u{7}');
    is_bell || ["\u{1b}]", "\\033]", "\\e]"].iter().any(|start| text.contains(start))
}
