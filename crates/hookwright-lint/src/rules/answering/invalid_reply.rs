//! Claude Code rejects a reply.

use hookwright_code::script::Language;
use hookwright_engine::Event;
use hookwright_engine::config::Span;
use hookwright_engine::reply::ReplyError;

use crate::code::Code;
use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-reply",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "Claude Code rejects a reply.",
    explanation: "\
        A reply that is not valid JSON, has a wrong value in a known field, or has a \
        `hookSpecificOutput` without the right `hookEventName` counts as a failed hook. All of \
        it is lost, a refusal included. `decision` is `block` or `approve`; `allow`, `deny` and \
        `ask` are values of `hookSpecificOutput.permissionDecision`.",
    fix: Some("adds a missing `hookEventName`"),
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers().filter(|reply| reply.is_evident()) {
        let events = code.events_of(reply);
        let errors: Option<Vec<ReplyError>> =
            events.iter().map(|event| reply.error(*event)).collect();
        let Some([error, others @ ..]) = errors.as_deref() else { continue };
        let event = events[0];
        let is_unnamed = matches!(error, ReplyError::NoEventName(_));
        // Where a shell pastes a variable into the code, any value may be that variable's.
        if !code.is_complete && !is_unnamed {
            continue;
        }
        let message = format!("Claude Code rejects this reply and goes on without it: {error}");
        let draft = report.add(code.at(&reply.span), message, help(error, event, code.language));
        if is_unnamed && others.is_empty() && !event.spec().reply.is_empty() {
            draft.fix(name_event(code, &reply.span, event));
        }
    }
}

fn help(error: &ReplyError, event: Event, language: Language) -> String {
    let help = match error {
        ReplyError::Syntax(_) if language == Language::Shell => {
            "check the quoting, or build the reply with `jq -n`"
        }
        ReplyError::Syntax(_) => "print it with `json.dumps` or `JSON.stringify`",
        ReplyError::Field(mismatch) if mismatch.path != "decision" => {
            return format!("make it {}", mismatch.expected);
        }
        ReplyError::Field(_) if event == Event::PreToolUse => {
            r#"put `permissionDecision` in `hookSpecificOutput`, with "hookEventName": "PreToolUse""#
        }
        ReplyError::Field(_) => r#"write "block" to refuse, and leave `decision` out otherwise"#,
        ReplyError::NothingSpecific(_) => "remove `hookSpecificOutput`",
        _ => return format!(r#"write "hookEventName": "{event}" in `hookSpecificOutput`"#),
    };
    help.into()
}

/// Adds the name where the reply is written out in double quotes, which all the languages accept.
fn name_event(code: &Code, span: &Span, event: Event) -> Option<Fix> {
    let (_, after) = code.excerpt.slice(span).split_once("\"hookSpecificOutput\":")?;
    let inside = after.trim_start().strip_prefix('{')?;
    if !inside.trim_start().starts_with('"') {
        return None;
    }
    let position = span.end - inside.len();
    code.excerpt.replace(position..position, &format!("\"hookEventName\": \"{event}\", "))
}
