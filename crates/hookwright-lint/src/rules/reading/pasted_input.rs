//! Text is pasted between quotes without being escaped.

use hookwright_code::script::Language;

use crate::code::{Code, Hazard, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "pasted-input",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "Text is pasted between quotes without being escaped.",
    explanation: "\
        A command, a prompt or a linter's report often holds a quote or a line break. Pasted \
        into a JSON reply, it makes the reply invalid, so the refusal is lost just when it \
        matters. In an AppleScript it breaks the notification, and can run commands. Let `jq -n \
        --arg`, `json.dumps` or `JSON.stringify` do the quoting.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    if !code.is_hooked(|wiring| wiring != Wiring::UNKNOWN) {
        return;
    }
    let json_help = match code.language {
        Language::Shell => "build it with `jq -n --arg`",
        Language::Python => "build it with `json.dumps`",
        _ => "build it with `JSON.stringify`",
    };
    for reply in code.answers().filter(|reply| reply.has_unescaped_text && reply.is_evident()) {
        if !code.uses_at(reply.step, Wiring::is_heard).is_empty() {
            let message = "text is pasted into this reply, so one quote or line break in it makes Claude Code reject the reply";
            report.add(code.at(&reply.span), message, json_help);
        }
    }
    for place in code.hazards(Hazard::PastesIntoJson) {
        report.add(
            place,
            "text is pasted into this JSON, so one quote or line break in it breaks the request",
            json_help,
        );
    }
    for place in code.hazards(Hazard::PastesIntoAppleScript) {
        let message = "text is pasted into this AppleScript, so one quote in it breaks the script, or runs a command";
        report.add(place, message, "pass it as an argument, and read it with `on run argv`");
    }
}
