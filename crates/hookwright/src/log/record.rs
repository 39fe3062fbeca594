//! What the log keeps of an event.

use std::borrow::Cow;

use hookwright_base::secrets::Masker;
use hookwright_base::text;
use hookwright_engine::config::Hook;
use hookwright_engine::outcome::{HookReport, Status};
use hookwright_engine::run::Failure;
use hookwright_engine::select::FILE_TOOLS;
use hookwright_engine::{Context, Decision, Input, Outcome};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The format of a record. New fields do not change it.
pub const VERSION: u32 = 1;
/// How many characters are kept of a name or an id.
const NAME_LENGTH: usize = 200;
/// How many characters are kept of other text.
pub const TEXT_LENGTH: usize = 1000;
/// The arguments that say what a tool call is about. Contents, edits and prompts are never kept.
const TOOL_SUBJECTS: [&str; 8] =
    ["command", "file_path", "notebook_path", "url", "path", "pattern", "skill", "subagent_type"];

/// One line of the log. Text that is empty is left out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record<'a> {
    /// Comes first, so that its key marks the start of a record.
    pub version: u32,
    pub time: Timestamp,
    /// Who saw the event: `serve`, a host or a built-in.
    #[serde(borrow, default)]
    pub source: Cow<'a, str>,
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub session: Cow<'a, str>,
    #[serde(borrow, default)]
    pub project: Cow<'a, str>,
    /// Where the agent was, unless that is the project's root.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub cwd: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub tool: Cow<'a, str>,
    /// The id of the tool call, by which a transcript knows it too.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub call: Cow<'a, str>,
    /// The call's command, path or address, or what the event's matchers test.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub subject: Cow<'a, str>,
    /// The tool's argument that `subject` was in, unless it is the usual one for the tool.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub argument: Cow<'a, str>,
    #[serde(default)]
    pub decision: Decision,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub halt: bool,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub reason: Cow<'a, str>,
    /// How long Claude Code took for the event, if it ran the hooks itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    /// The hooks that ran.
    #[serde(borrow, default)]
    pub hooks: Vec<HookRun<'a>>,
}

/// What one hook did.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookRun<'a> {
    /// The name that `disable` takes. Release 0.1.0 wrote none.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub id: Cow<'a, str>,
    /// Its command line, URL, tool or prompt.
    #[serde(borrow)]
    pub runs: Cow<'a, str>,
    /// Empty for a hook that a transcript names, and that is no longer configured.
    #[serde(borrow)]
    pub file: Cow<'a, str>,
    pub line: usize,
    pub status: RunStatus,
    /// A transcript does not have the time of every run.
    pub ms: Option<f64>,
    #[serde(default)]
    pub decision: Decision,
    /// How it failed.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub why: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Failed,
    TimedOut,
    Background,
    /// Claude Code was left to run it, and only a transcript can say whether it failed.
    Delegated,
    /// Also any status that a later release may add.
    #[serde(other)]
    Ran,
}

impl<'a> Record<'a> {
    /// An event on which nothing is known to be decided.
    pub fn of_input(input: &'a Input) -> Self {
        let mut record = Self {
            event: input.event().name().into(),
            session: input.session_id().into(),
            cwd: input.text("cwd").unwrap_or_default().into(),
            call: input.text("tool_use_id").unwrap_or_default().into(),
            ..Self::default()
        };
        let Some(tool) = input.tool_name() else {
            record.subject = input.text("file_path").or(input.subject()).unwrap_or_default().into();
            return record;
        };
        record.tool = tool.into();
        for argument in TOOL_SUBJECTS {
            if let Some(subject) = input.tool_input()[argument].as_str() {
                record.subject = subject.into();
                if argument != usual_argument(tool) {
                    record.argument = argument.into();
                }
                break;
            }
        }
        record
    }

    pub(super) fn of_outcome(input: &'a Input, outcome: &'a Outcome) -> Self {
        let started = outcome.hooks.iter().filter(|report| report.skipped().is_none());
        let is_bare_halt = outcome.halt && outcome.reasons.is_empty();
        let reasons = if is_bare_halt { &outcome.to_user } else { &outcome.reasons };
        Self {
            decision: outcome.decision,
            halt: outcome.halt,
            reason: reasons.join("\n").into(),
            hooks: started.map(HookRun::of).collect(),
            ..Self::of_input(input)
        }
    }

    /// Whether it is of hooks that Claude Code ran. Those of hookwright's get a record of their own.
    pub(super) fn is_delegated(&self) -> bool {
        self.ms.is_some() || self.hooks.iter().any(|run| run.status == RunStatus::Delegated)
    }

    /// The name of the tool's argument that `subject` was in.
    pub fn subject_argument(&self) -> &str {
        if self.argument.is_empty() { usual_argument(&self.tool) } else { &self.argument }
    }

    /// Masks the secrets in the record's texts, and cuts those that are long.
    pub(super) fn mask(&mut self, masker: &Masker) {
        let of_hooks = self.hooks.iter_mut().flat_map(|hook| [&mut hook.runs, &mut hook.why]);
        for text in of_hooks.chain([&mut self.subject, &mut self.reason]) {
            if !text.is_empty() {
                *text = masker.excerpt(text, TEXT_LENGTH).into();
            }
        }
        for name in [&mut self.session, &mut self.tool, &mut self.call] {
            if name.len() > NAME_LENGTH {
                *name = text::abridge(name, NAME_LENGTH).into_owned().into();
            }
        }
    }

    /// The record as it is stored: stamped, masked and bounded.
    pub(super) fn sealed(mut self, source: &'a str, context: &'a Context, masker: &Masker) -> Self {
        self.mask(masker);
        self.version = VERSION;
        self.time = super::timestamp(std::time::SystemTime::now());
        self.source = source.into();
        self.project = context.project.to_string_lossy();
        if self.cwd == self.project || self.cwd.len() > TEXT_LENGTH {
            self.cwd = Cow::default();
        }
        self
    }
}

fn usual_argument(tool: &str) -> &'static str {
    match tool {
        "WebFetch" => "url",
        "Skill" => "skill",
        "Agent" | "Task" => "subagent_type",
        _ => FILE_TOOLS.iter().find(|(name, _)| *name == tool).map_or("command", |(_, path)| path),
    }
}

impl<'a> HookRun<'a> {
    pub fn has_failed(&self) -> bool {
        matches!(self.status, RunStatus::Failed | RunStatus::TimedOut)
    }

    /// How long the event waited for it, if that is known. Nobody waits for a background hook.
    pub fn waited_ms(&self) -> Option<f64> {
        if self.status == RunStatus::Background { None } else { self.ms }
    }

    /// A run of which nothing is known but the hook.
    pub fn delegated(hook: &'a Hook) -> Self {
        let is_background = hook.handler.action.is_background();
        Self {
            id: hook.id().into(),
            runs: hook.handler.action.to_string().into(),
            file: hook.origin.path.to_string_lossy(),
            line: hook.line,
            status: if is_background { RunStatus::Background } else { RunStatus::Delegated },
            ms: None,
            decision: Decision::None,
            why: Cow::default(),
        }
    }

    fn of(report: &'a HookReport) -> Self {
        let run = report.run();
        let failure = run.and_then(|run| run.failure.as_ref());
        let status = match failure {
            Some(Failure::TimedOut(_)) => RunStatus::TimedOut,
            Some(_) => RunStatus::Failed,
            None if matches!(report.status, Status::Background) => RunStatus::Background,
            None => RunStatus::Ran,
        };
        Self {
            status,
            ms: Some(run.map_or(0.0, |run| super::to_milliseconds(run.elapsed))),
            decision: run.map(|run| run.decision).unwrap_or_default(),
            why: failure.map(ToString::to_string).unwrap_or_default().into(),
            ..Self::delegated(&report.hook)
        }
    }
}
