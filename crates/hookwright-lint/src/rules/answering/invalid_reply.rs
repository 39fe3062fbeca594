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
    for reply in code.replies.iter().filter(|reply| reply.stream == Stream::Stdout) {
        let Some(error) =
            reply.error(event).filter(|_| events.iter().all(|event| reply.error(*event).is_some()))
        else {
            continue;
        };
        let help = match &error {
            ReplyError::Syntax(_) if code.language != Language::Shell => "print it with `json.dumps` or `JSON.stringify`".into(),
            ReplyError::Syntax(_) => "check the quoting, or build the reply with `jq -n`".into(),
            ReplyError::Field(it) if it.path == "decision" && event == Event::PreToolUse => {
                "put `permissionDecision` in `hookSpecificOutput`, with \"hookEventName\": \"PreToolUse\"".into()
            }
            ReplyError::Field(it) if it.path == "decision" => "write \"block\" to refuse, and leave `decision` out otherwise".into(),
            ReplyError::Field(it) => format!("make it {}", it.expected),
            ReplyError::NothingSpecific(_) => "remove `hookSpecificOutput`".into(),
            _ => format!("write \"hookEventName\": \"{event}\" in `hookSpecificOutput`"),
        };
        let is_unnamed = matches!(error, ReplyError::NoEventName(_))
            && events.len() == 1
            && !event.spec().reply.is_empty();
        let fix = name_event(code, &reply.span, event).filter(|_| is_unnamed);
        report
            .add(
                code.at(&reply.span),
                format!("Claude Code rejects this reply and goes on without it: {error}"),
                help,
            )
            .fix(fix);
    }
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
