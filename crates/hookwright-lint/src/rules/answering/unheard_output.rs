//! A hook says something, and nobody gets it.

use hookwright_code::script::Language;
use hookwright_engine::Event;
use hookwright_engine::event::{Audience, Block};

use crate::code::{Act, Code, Deeds, Fate, Printed, Role, Sink, Step, Taint, Use, Value, Wiring};
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::quoted;
use crate::wording::{claims_to_block, is_addressed, is_diagnostic, is_progress, speaks_to_model};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unheard-output",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "A hook says something, and nobody gets it.",
    explanation: "\
        Plain stdout reaches the model only on SessionStart, UserPromptSubmit, \
        UserPromptExpansion and PreCompact. On other events it goes to the debug log, as stderr \
        does after exit 0. To tell the model, reply with `additionalContext`, or exit with 2 and \
        write to stderr. To tell the user, reply with `systemMessage`, which the model never \
        sees. Text is reported where it reads like advice or a warning, or is all that the hook \
        does; progress and diagnostics are not.",
    fix: None,
    checks: &[Check::Code(check_text), Check::Code(check_system_messages)],
};

fn check_text(code: &Code, report: &mut Report<'_>) {
    let graph = code.graph();
    if !code.is_hooked(|wiring| wiring != Wiring::UNKNOWN) {
        return;
    }
    let only_speaks = only_speaks(code);
    // One finding for each stream will do, since the cure is the same for all its lines.
    let mut reported = Vec::new();
    for (id, step) in graph.iter() {
        let Act::Print(sink @ (Sink::Stdout | Sink::Stderr), value) = &step.act else { continue };
        if reported.contains(sink) || step.handles_error || code.reply_at(id).is_some() {
            continue;
        }
        let follows_match =
            graph.conditions(id).next().is_some_and(|test| test.question.is_match() && test.answer);
        if !is_meant_to_be_read(value, *sink == Sink::Stdout && (only_speaks || follows_match)) {
            continue;
        }
        let uses = code.uses_at(id, |wiring| wiring != Wiring::UNKNOWN);
        let Some(own) = uses.first() else { continue };
        if !uses.iter().all(|own| is_lost(step, *sink, own, code)) {
            continue;
        }
        let event = own.event();
        let cause = match own.wiring.route(*sink) {
            Sink::Stdout => format!("on {event}, plain stdout goes only to the debug log"),
            _ => "after exit 0, stderr goes only to the debug log".to_owned(),
        };
        let text = without_colours(value.to_text().as_str());
        let first_line = text.trim().lines().next().unwrap_or_default();
        let subject = if first_line.contains(char::is_alphabetic) {
            quoted(first_line)
        } else {
            "this".into()
        };
        report.add(code.at(&step.span), format!("nobody reads {subject}: {cause}"), help(event));
        reported.push(*sink);
    }
}

/// Text without the escape sequences that colour it.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default();
    let others = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest));
    std::iter::once(first).chain(others).collect()
}

/// Whether printing is all that the code does.
fn only_speaks(code: &Code) -> bool {
    let has_effect = |step: &Step| matches!(step.act, Act::Print(Sink::File, _) | Act::Opaque);
    code.language == Language::Shell
        && code
            .facts
            .launches
            .iter()
            .all(|launch| launch.role == Role::TextTool && launch.wiring.stdout != Sink::File)
        && !code.graph().steps.iter().any(has_effect)
}

/// Whether a text is for a reader. `is_the_point` says that the code evidently exists to print it.
fn is_meant_to_be_read(value: &Value, is_the_point: bool) -> bool {
    let words = value.to_text().without_holes();
    let words = words.trim();
    if words.is_empty() {
        // As in `cat RULES.md`.
        return is_the_point && value.taint.has(Taint::UNESCAPED) && !value.taint.has(Taint::INPUT);
    }
    // A reply may be printed a piece at a time, and a claim to block has a rule of its own.
    if words.starts_with(['{', '"']) || is_diagnostic(words) || claims_to_block(words) {
        return false;
    }
    let is_sentence =
        words.split_whitespace().count() >= 3 || !words.is_ascii() && words.chars().count() >= 12;
    is_addressed(words) || is_the_point && is_sentence && !is_progress(words)
}

/// Whether what a step prints reaches nobody, when the code is run in this way.
fn is_lost(step: &Step, sink: Sink, own: &Use, code: &Code) -> bool {
    let event = own.event();
    let around = step.may_follow | step.may_precede;
    match own.wiring.route(sink) {
        // Text before exit 2 or beside a reply has rules of its own.
        Sink::Stdout => {
            !event.spec().text_is_context
                && event != Event::WorktreeCreate
                && own.is_alone
                && !step.must_follow.has(Deeds::EXIT_2 | Deeds::REPLY)
                && !(step.may_follow.has(Deeds::EXIT_2) && own.is_background())
        }
        Sink::Stderr => {
            let may_be_shown =
                Deeds::EXIT_2 | Deeds::EXIT_OTHER | Deeds::OPAQUE | Deeds::UNREAD_OUTPUT;
            // It may be a copy, for the log, of what a reply says.
            let has_words = |reply: &Printed| {
                reply.keys("").any(|key| !matches!(key, "continue" | "suppressOutput"))
            };
            let is_copy = around.has(Deeds::REPLY) && code.answers().any(has_words);
            own.is_alone
                && !own.is_sourced
                && own.wiring.fate != Fate::Examined
                && !step.may_follow.has(may_be_shown)
                && !is_copy
        }
        _ => false,
    }
}

fn help(event: Event) -> String {
    let spec = event.spec();
    let mut ways = Vec::new();
    if spec.text_is_context {
        ways.push("print it on stdout for the model");
    } else if spec.block == Block::Resumes {
        ways.push("exit with 2 to send the agent back with it");
    } else if spec.takes_context {
        ways.push("reply with `hookSpecificOutput.additionalContext` for the model");
    }
    if spec.system_message == Audience::User {
        ways.push("reply with `systemMessage` for the user");
    }
    match event {
        Event::PostCompact => {
            "print it from a SessionStart hook with the matcher \"compact\"".into()
        }
        _ if ways.is_empty() => {
            format!("nothing that a {event} hook says is passed on; use another event")
        }
        _ => ways.join(", or "),
    }
}

fn check_system_messages(code: &Code, report: &mut Report<'_>) {
    for reply in code.answers() {
        let text = reply.get("/systemMessage").as_str().unwrap_or_default();
        if !speaks_to_model(text)
            || !reply.lacks("/hookSpecificOutput")
            || !reply.lacks("/decision")
        {
            continue;
        }
        let events = code.events_at(reply.step, Wiring::is_heard);
        let is_for_user = |event: &Event| {
            event.spec().system_message == Audience::User && event.spec().takes_context
        };
        if !events.is_empty() && events.iter().all(is_for_user) {
            let message =
                "this reads like an instruction, but `systemMessage` is shown only to the user";
            report.add(
                code.at(&reply.span),
                message,
                "give it to the model as `hookSpecificOutput.additionalContext`",
            );
        }
    }
}
