//! `guard`: puts tool calls, prompts and tools' results to [`hookwright_guard`].

mod hook_files;
mod reminders;
mod saves;
mod secrets;
pub mod stops;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use hookwright_engine::reply::{Behavior, Permission, RequestDecision, Specific};
use hookwright_engine::trust::PolicyApproval;
use hookwright_engine::{Context, Event, Input, Reply, trust};
use hookwright_guard::{Approval, Decision, Examination, MistakeKind, Notice, Past, Remedy};

use super::{Entry, Recipe};
use crate::state;
use crate::terminal::safe;

/// The events that the guard needs.
pub const EVENTS: [Event; 3] = [Event::PreToolUse, Event::UserPromptSubmit, Event::PostToolUse];

/// The variable that is set, to the name of the command, when an event is only being tried out.
pub const REHEARSAL: &str = "HOOKWRIGHT_REHEARSAL";

/// The field of a replayed call's input that has the branch on which it was made.
pub const PAST_BRANCH: &str = "hookwright_branch";

/// How many mistakes in the policy files one reply names.
const MAX_MISTAKES: usize = 5;

pub struct Guard;

impl Recipe for Guard {
    fn entries(&self) -> Vec<Entry> {
        // No matcher, so that a tool that a later release knows needs no change to the settings.
        EVENTS.map(|event| Entry { fails_closed: true, ..Entry::on(event) }).into()
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let guard = load(surroundings(context), context);
        let copy = state::key((std::env::args_os().next(), context.var("CLAUDE_PLUGIN_ROOT")));
        Ok(Occasion { guard: &guard, input, context, copy }.answer())
    }
}

pub fn surroundings(context: &Context) -> hookwright_guard::Context {
    let text = |text: &OsString| text.to_string_lossy().into_owned();
    let variables = context.env.iter().map(|(name, value)| (text(name), text(value)));
    hookwright_guard::Context::new(&context.project, &context.home, variables)
        .with_directories(context.directories())
        .working_in(&context.cwd)
}

pub fn load(surroundings: hookwright_guard::Context, context: &Context) -> hookwright_guard::Guard {
    let own = context.clone();
    let surroundings = surroundings.with_hook_scripts(move || hook_files::find(&own));
    hookwright_guard::Guard::load_approving(surroundings, |file, contents| {
        approval(file, contents, context)
    })
}

/// A policy file is approved with the project that holds its `.claude`.
fn approval(file: &Path, contents: &[u8], context: &Context) -> Approval {
    let mut owner = context.clone();
    owner.project = file.ancestors().nth(2).unwrap_or(&context.project).to_owned();
    match trust::policy_approval(&owner, contents) {
        PolicyApproval::Whole => Approval::Whole,
        PolicyApproval::Tables { exceptions, rules } => Approval::Tables { exceptions, rules },
    }
}

/// Examines a call that `replay` has found in a transcript.
pub fn examine_past(guard: &hookwright_guard::Guard, input: &Input) -> Examination {
    let past = Past { branch: input.text(PAST_BRANCH).map(str::to_owned) };
    let tool = input.tool_name().unwrap_or_default();
    guard.examine_past(tool, input.tool_input(), input.cwd().unwrap_or(".".as_ref()), &past)
}

/// One event that is put to the guard, in a process of its own or inside our engine.
pub struct Occasion<'a> {
    pub guard: &'a hookwright_guard::Guard,
    pub input: &'a Input,
    pub context: &'a Context,
    /// Tells this entry in the settings from any other that runs the guard on the same event.
    pub copy: u64,
}

impl Occasion<'_> {
    pub fn answer(&self) -> Reply {
        match self.input.event() {
            Event::PreToolUse | Event::PermissionRequest | Event::PreSkillShellCommand => {
                self.before_call()
            }
            Event::UserPromptSubmit => self.at_prompt(),
            Event::PostToolUse => self.mask_output(),
            event => {
                let mistake =
                    format!("hookwright guard: it stops nothing on {event}; use PreToolUse.");
                Reply { system_message: Some(mistake), ..Reply::default() }
            }
        }
    }

    /// Whether the event does not really happen, so that nothing may be saved or used up for it.
    fn is_rehearsal(&self) -> bool {
        self.context.var(REHEARSAL).is_some()
    }

    fn is_replay(&self) -> bool {
        self.context.var(REHEARSAL) == Some("replay")
    }

    fn cwd(&self) -> &Path {
        self.input.cwd().unwrap_or(".".as_ref())
    }

    fn before_call(&self) -> Reply {
        let input = self.input;
        let Some(tool) = input.tool_name() else {
            return unsure(&anyhow::anyhow!("the event names no tool"));
        };
        let mut examination = if self.is_replay() {
            examine_past(self.guard, input)
        } else {
            self.guard.examine(tool, input.tool_input(), self.cwd())
        };
        if input.event() != Event::PreToolUse {
            return self.outside_the_usual_event(examination);
        }
        let mut for_user =
            self.mistakes(examination.verdict.is_some() || examination.misses_approval);
        let has_pass = self.is_let_through(&examination);
        if has_pass {
            // The call will run after all, so its files must be saved.
            examination.verdict = None;
        }
        let was_stopped = examination.verdict.is_some();
        for_user.extend(saves::before_call(self, &mut examination));
        // Saving may have raised the first objection, which a pass lifts as well.
        if has_pass || (!was_stopped && self.is_let_through(&examination)) {
            examination.verdict = None;
            for_user.push("hookwright guard: this call passes once, by `hookwright allow`.".into());
        }
        let mut specific = self.ruling(&examination);
        if specific.permission_decision != Some(Permission::Deny) {
            let mut for_model = Vec::new();
            if let Some(rewrite) = &examination.rewrite {
                let mut arguments = input.tool_input().as_object().cloned().unwrap_or_default();
                arguments.insert("command".into(), rewrite.command.as_str().into());
                specific.updated_input = Some(arguments);
                for Notice { rule, message, .. } in &rewrite.rules {
                    let line =
                        format!("hookwright guard [{rule}]: the command was rewritten. {message}");
                    for_model.push(line.trim_end().to_owned());
                }
                for_model.push(format!("It runs as: {}", rewrite.command));
            }
            for_model.extend(self.reminders(&examination));
            specific.additional_context = joined(&for_model);
        }
        Reply {
            system_message: joined(&for_user),
            specific: (specific != Specific::default()).then_some(specific),
            ..Reply::default()
        }
    }

    /// The decision on a call, with its reason. A stop is kept for `hookwright allow`.
    fn ruling(&self, examination: &Examination) -> Specific {
        let (permission, reason) = match &examination.verdict {
            Some(verdict) => {
                if !self.is_replay() {
                    // The objection matters more than the way to overrule it.
                    let _ = stops::note(self.input, verdict, &examination.remedy, self.context);
                }
                let mut reason = verdict.reason.clone();
                if examination.remedy != Remedy::None {
                    reason += " The user can let it through with `hookwright allow`.";
                }
                (permission(verdict.decision), reason)
            }
            None if examination.allowed_by.is_empty() => return Specific::default(),
            None => {
                let rules = examination.allowed_by.join(", ");
                (
                    Permission::Allow,
                    format!("hookwright guard [{rules}]: a house rule allows this."),
                )
            }
        };
        Specific {
            permission_decision: Some(permission),
            permission_decision_reason: Some(reason),
            ..Specific::default()
        }
    }

    /// Whether the user has overruled the objections to this call with `hookwright allow`.
    fn is_let_through(&self, examination: &Examination) -> bool {
        let Occasion { input, context, copy, .. } = *self;
        examination.remedy != Remedy::None
            && stops::has_pass(input, copy, context)
            && (self.is_rehearsal() || stops::use_pass(input, copy, context))
    }

    /// The other events before a call can only stop it.
    fn outside_the_usual_event(&self, examination: Examination) -> Reply {
        let verdict = match examination.verdict {
            None => examination.rewrite.map(|rewrite| rewrite.as_refusal()),
            objection => objection,
        };
        let system_message = joined(&self.mistakes(verdict.is_some()));
        let reply = match verdict {
            Some(verdict) => object(self.input.event(), verdict.decision, verdict.reason),
            None => Reply::default(),
        };
        Reply { system_message, ..reply }
    }

    fn at_prompt(&self) -> Reply {
        let prompt = self.input.text("prompt").unwrap_or_default();
        if let Some(refusal) = self.refuse_secret_in(prompt) {
            return refusal;
        }
        let examination = self.guard.examine_prompt(prompt, self.cwd());
        let reply = match &examination.verdict {
            Some(verdict) => Reply::block(&verdict.reason),
            None => joined(&self.reminders(&examination)).map(Reply::context).unwrap_or_default(),
        };
        let mut for_user = self.mistakes(false);
        if examination.verdict.is_none() && !self.is_rehearsal() {
            for_user.extend(saves::at_prompt(self.input, self.context));
        }
        Reply { system_message: joined(&for_user), ..reply }
    }

    /// The messages of the `remind` rules that hold, and that the session has not had yet.
    fn reminders(&self, examination: &Examination) -> Vec<String> {
        let mut due = examination.reminders.clone();
        if !self.is_rehearsal() {
            due = reminders::take_new(due, self.input.session_id(), self.context);
        }
        due.iter().map(|due| format!("hookwright guard [{}]: {}", due.rule, due.message)).collect()
    }

    /// What is wrong in the policy files, for the user. That a file awaits approval is worth saying
    /// only when `approval_matters` to this call.
    fn mistakes(&self, approval_matters: bool) -> Vec<String> {
        let mistakes = self.guard.mistakes().iter();
        let said =
            mistakes.filter(|mistake| approval_matters || mistake.kind != MistakeKind::Unapproved);
        said.take(MAX_MISTAKES)
            .map(|mistake| format!("hookwright guard: {}", safe(&mistake.to_string())))
            .collect()
    }
}

fn joined(lines: &[String]) -> Option<String> {
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn permission(decision: Decision) -> Permission {
    match decision {
        Decision::Ask => Permission::Ask,
        Decision::Deny => Permission::Deny,
    }
}

/// The reply that stops a call, in the form that the event takes.
fn object(event: Event, decision: Decision, reason: String) -> Reply {
    match (event, decision) {
        // The user is being asked already.
        (Event::PermissionRequest, Decision::Ask) => Reply::default(),
        (Event::PermissionRequest, Decision::Deny) => {
            let decision = RequestDecision {
                behavior: Behavior::Deny,
                message: Some(reason),
                interrupt: None,
                updated_input: None,
                updated_permissions: None,
            };
            Specific { decision: Some(decision), ..Specific::default() }.into()
        }
        _ => Reply::permission(permission(decision), reason),
    }
}

/// The answer when the call could not be judged.
pub fn unsure(cause: &anyhow::Error) -> Reply {
    let reason = format!("hookwright guard [error]: the call was not checked: {cause:#}");
    Reply::permission(Permission::Ask, reason)
}
