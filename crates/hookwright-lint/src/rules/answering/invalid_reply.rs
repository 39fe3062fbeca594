//! Claude Code rejects a reply.

use hookwright_engine::Event;
use hookwright_engine::config::Span;
use hookwright_engine::reply::ReplyError;
use hookwright_engine::trust::scripts::Language;

use crate::code::{Code, Stream};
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
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let events = code.events(|wiring| wiring.is_heard);
    let Some(&event) = events.first() else { return };
    for reply in code.replies_on(Stream::Stdout) {
        let errors: Option<Vec<_>> = events.iter().map(|event| reply.error(*event)).collect();
        let Some([error, others @ ..]) = errors.as_deref() else { continue };
        let is_unnamed = matches!(error, ReplyError::NoEventName(_))
            && others.is_empty()
            && !event.spec().reply.is_empty();
        let fix = name_event(code, &reply.span, event).filter(|_| is_unnamed);
        let message = format!("Claude Code rejects this reply and goes on without it: {error}");
        report.add(code.at(&reply.span), message, help(error, event, code.language)).fix(fix);
    }
}

fn help(error: &ReplyError, event: Event, language: Language) -> String {
    let help = match error {
        ReplyError::Syntax(_) if language == Language::Shell => {
            "check the quoting, or build the reply with `jq -n`"
        }
        ReplyError::Syntax(_) => "print it with `json.dumps` or `JSON.stringify`",
        ReplyError::Field(it) if it.path != "decision" => {
            return format!("make it {}", it.expected);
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
    let inside = after
        .trim_start()
        .strip_prefix('{')
        .filter(|inside| inside.trim_start().starts_with('"'))?;
    let at = span.end - inside.len();
    code.excerpt.replace(at..at, &format!("\"hookEventName\": \"{event}\", "))
}
