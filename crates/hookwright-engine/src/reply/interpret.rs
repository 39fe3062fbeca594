//! What one hook's result means on its event.

use super::{
    Behavior, Decision, ElicitationAction, Exit, Failure, Finished, Output, Permission, Reply,
    ReplyError, Ruling, Specific, Stdout, Verdict, read,
};
use crate::event::{Block, Event};
use crate::hook::{Action, Hook};
use hookwright_base::text;

/// One hook's part in an outcome.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// `Block` also where the event only reports a block or ignores it; merging knows which.
    pub decision: Decision,
    pub reason: Option<String>,
    pub halt: bool,
    pub stop_reason: Option<String>,
    pub system_message: Option<String>,
    pub terminal_sequence: Option<String>,
    pub specific: Specific,
    pub failure: Option<Failure>,
    /// Whether this is a refusal that Claude Code drops for want of `hookEventName`.
    pub unnamed: bool,
}

impl Answer {
    /// A decision that no hook's output is behind.
    pub fn decided(decision: Decision, reason: impl Into<String>) -> Self {
        Self { decision, reason: Some(reason.into()), ..Self::default() }
    }

    fn refuses(&self, event: Event) -> bool {
        self.halt || self.decision == Decision::Block && event.is_refusable()
    }
}

/// What a hook's result means, taken by itself.
pub(crate) fn interpret(hook: &Hook, finished: &Finished) -> Answer {
    let answer = match finished {
        Finished::Exited(output) => of_process(hook, output),
        Finished::Responded(body) => of_text(hook, body, false),
        Finished::Returned(text) => {
            // An MCP tool that must succeed has to prove it with a reply, except on PreCompact.
            let takes_plain_text = !fails_closed(hook) || hook.event == Event::PreCompact;
            of_text(hook, text, takes_plain_text)
        }
        Finished::Judged(verdict) => of_verdict(hook, verdict),
        Finished::Failed(failure) => failed(hook, failure.clone(), ""),
    };
    if hook.event == Event::WorktreeCreate
        && answer.specific.worktree_path.is_none()
        && !answer.refuses(hook.event)
    {
        return failed(hook, Failure::NoWorktree, "");
    }
    answer
}

fn of_process(hook: &Hook, output: &Output) -> Answer {
    let stderr = text::trim(&output.stderr);
    let stdout = read(&output.stdout, hook.event);
    if output.exit == Exit::Code(2) {
        return of_exit_2(hook, stdout, stderr);
    }
    if output.stdout_cut {
        return failed(hook, Failure::TooMuchOutput, stderr);
    }
    if output.exit == Exit::Code(0) {
        return of_stdout(hook, stdout, "").unwrap_or_else(|text| of_plain_text(hook, text));
    }
    // A reply makes up for another exit code, unless the hook is one that must succeed.
    let must_succeed = fails_closed(hook) || hook.event == Event::WorktreeCreate;
    match of_stdout(hook, stdout, stderr) {
        Ok(answer) if !must_succeed || answer.failure.is_some() || answer.refuses(hook.event) => {
            answer
        }
        _ => failed(hook, Failure::Exit(output.exit), stderr),
    }
}

/// Exit 2 blocks whatever stdout says, except on PermissionRequest, where only a reply decides.
fn of_exit_2(hook: &Hook, stdout: Stdout<'_>, stderr: &str) -> Answer {
    let event = hook.event;
    let mut answer = match stdout {
        Stdout::Reply(reply) => of_reply(event, reply),
        Stdout::Unnamed(reply) if event == Event::PermissionRequest => {
            of_unnamed(hook, reply, stderr)
        }
        Stdout::Text("")
            if event.spec().block == Block::Resumes && names_missing_script(stderr) =>
        {
            return failed(hook, Failure::MissingScript, stderr);
        }
        _ => Answer::default(),
    };
    if event != Event::PermissionRequest && answer.decision != Decision::Block {
        answer.reason = present(stderr.into());
        answer.decision = Decision::Block;
    }
    answer
}

/// Whether an interpreter could not find its script, which it reports with exit 2.
pub(super) fn names_missing_script(stderr: &str) -> bool {
    let stderr = stderr.to_lowercase();
    stderr.contains("no such file") || stderr.contains("can't open")
}

fn of_text(hook: &Hook, text: &str, takes_plain_text: bool) -> Answer {
    of_stdout(hook, read(text, hook.event), "").unwrap_or_else(|text| {
        if takes_plain_text || text.is_empty() {
            of_plain_text(hook, text)
        } else {
            failed(hook, Failure::NotAReply, "")
        }
    })
}

/// The answer in a JSON reply, or the text if there is no reply.
fn of_stdout<'a>(hook: &Hook, stdout: Stdout<'a>, stderr: &str) -> Result<Answer, &'a str> {
    match stdout {
        Stdout::Text(text) => Err(text),
        Stdout::Reply(reply) => Ok(of_reply(hook.event, reply)),
        Stdout::Unnamed(reply) => Ok(of_unnamed(hook, reply, stderr)),
        Stdout::Invalid(error) => Ok(failed(hook, Failure::Reply(error), stderr)),
    }
}

/// Claude Code rejects a reply that does not name its event. A refusal in one still counts here.
fn of_unnamed(hook: &Hook, reply: Reply, stderr: &str) -> Answer {
    let answer = of_reply(hook.event, reply);
    if answer.refuses(hook.event) && !fails_closed(hook) {
        return Answer { unnamed: true, ..answer };
    }
    failed(hook, Failure::Reply(ReplyError::NoEventName(hook.event)), stderr)
}

fn of_plain_text(hook: &Hook, text: &str) -> Answer {
    let mut answer = Answer::default();
    if hook.event.spec().text_is_context {
        answer.specific.additional_context = present(text.into());
    } else if hook.event == Event::WorktreeCreate {
        let plain = strip_ansi_escapes::strip_str(text);
        answer.specific.worktree_path =
            plain.lines().rev().find_map(|line| present(line.trim().into()));
    }
    answer
}

fn of_reply(event: Event, reply: Reply) -> Answer {
    let spec = event.spec();
    let mut specific = reply.specific.unwrap_or_default();
    specific.additional_context =
        specific.additional_context.filter(|text| spec.takes_context && !text.is_empty());
    let mut answer = Answer {
        decision: match reply.decision {
            Some(Ruling::Block) if event != Event::PermissionRequest => Decision::Block,
            Some(Ruling::Approve) if event == Event::PreToolUse => Decision::Allow,
            _ => Decision::None,
        },
        reason: reply.reason.and_then(present),
        halt: spec.halts && reply.proceed == Some(false),
        stop_reason: reply.stop_reason.and_then(present),
        system_message: reply.system_message.and_then(present),
        terminal_sequence: reply.terminal_sequence,
        specific,
        ..Answer::default()
    };
    apply_permission(&mut answer, event);
    apply_request_decision(&mut answer);
    if answer.specific.action == Some(ElicitationAction::Decline) {
        answer.decision = Decision::Block;
    }
    answer
}

fn apply_permission(answer: &mut Answer, event: Event) {
    let decision = match answer.specific.permission_decision {
        None => answer.decision,
        Some(Permission::Allow) => Decision::Allow,
        Some(Permission::Ask) => Decision::Ask,
        Some(Permission::Defer) => Decision::Defer,
        Some(Permission::Deny) => Decision::Block,
    };
    // `permissionDecision` overrides the top-level `decision`, but never lifts a block.
    if answer.decision != Decision::Block || decision == Decision::Block {
        answer.decision = decision;
        let own_reason = answer.specific.permission_decision_reason.take().and_then(present);
        if answer.specific.permission_decision.is_some() && own_reason.is_some() {
            answer.reason = own_reason;
        }
    }
    // A skill's command can be neither put to the user nor changed.
    if event == Event::PreSkillShellCommand
        && (answer.decision > Decision::Allow || answer.specific.updated_input.is_some())
    {
        answer.decision = Decision::Block;
    }
}

fn apply_request_decision(answer: &mut Answer) {
    let Some(request) = &mut answer.specific.decision else { return };
    match request.behavior {
        Behavior::Allow => {
            answer.decision = Decision::Allow;
            answer.specific.updated_input = request.updated_input.take();
        }
        Behavior::Deny => {
            answer.decision = Decision::Block;
            answer.reason = request.message.take().and_then(present);
            answer.halt = request.interrupt == Some(true);
        }
    }
}

fn of_verdict(hook: &Hook, verdict: &Verdict) -> Answer {
    let spec = hook.event.spec();
    let one_call =
        if let Action::Prompt(prompt) = &hook.handler.action { Some(prompt) } else { None };
    let gives_up = verdict.impossible && one_call.is_some() && spec.block == Block::Resumes;
    if verdict.ok || gives_up || !spec.block.takes_effect() {
        return Answer::default();
    }
    let reason = verdict.reason.clone().and_then(present);
    let halt = spec.prompt_halts && one_call.is_some_and(|prompt| !prompt.continue_on_block);
    let stop_reason = if halt { reason.clone() } else { None };
    Answer { decision: Decision::Block, reason, halt, stop_reason, ..Answer::default() }
}

/// Whether a failure of this hook blocks its event.
fn fails_closed(hook: &Hook) -> bool {
    hook.handler.blocks_on_failure
        && !hook.event.spec().stop_like
        && !hook.handler.action.is_background()
}

fn failed(hook: &Hook, failure: Failure, stderr: &str) -> Answer {
    let blocks = match hook.event {
        Event::WorktreeCreate => true,
        Event::PreModelSwitch if matches!(failure, Failure::TimedOut(_)) => true,
        _ => fails_closed(hook),
    };
    if !blocks {
        return Answer { failure: Some(failure), ..Answer::default() };
    }
    let quoted = if stderr.is_empty() { String::new() } else { format!("\n{stderr}") };
    let reason = format!("A required {} hook failed: {}.{quoted}", hook.event, failure.for_model());
    Answer { failure: Some(failure), ..Answer::decided(Decision::Block, reason) }
}

/// The text, unless it is blank.
fn present(text: String) -> Option<String> {
    (!text.trim().is_empty()).then_some(text)
}
