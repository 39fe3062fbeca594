//! What the log keeps of an event.

use std::borrow::Cow;

use hookwright_base::secrets::Masker;
use hookwright_base::text;
use hookwright_engine::outcome::HookReport;
use hookwright_engine::{Context, Decision, Input, Outcome};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The format of a record. New fields do not change it.
pub const VERSION: u32 = 1;
/// How many characters are kept of a name or a path, and of other text.
const NAME_LENGTH: usize = 200;
const TEXT_LENGTH: usize = 1000;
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
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub tool: Cow<'a, str>,
    /// The call's command, path or address, or what the event's matchers test.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub subject: Cow<'a, str>,
    #[serde(default)]
    pub decision: Decision,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub halt: bool,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub reason: Cow<'a, str>,
    /// The hooks that ran.
    #[serde(borrow, default)]
    pub hooks: Vec<HookRun<'a>>,
}

/// What one hook did.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookRun<'a> {
    /// Its command line, URL, tool or prompt.
    #[serde(borrow)]
    pub runs: Cow<'a, str>,
    #[serde(borrow)]
    pub file: Cow<'a, str>,
    pub line: usize,
    /// `ran`, `failed`, `timed_out` or `background`.
    #[serde(borrow)]
    pub status: Cow<'a, str>,
    pub ms: f64,
    #[serde(default)]
    pub decision: Decision,
    /// How it failed.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub why: Cow<'a, str>,
}

impl<'a> Record<'a> {
    /// An event on which nothing is known to be decided.
    pub fn of_input(input: &'a Input) -> Self {
        let subject = match input.tool_name() {
            Some(_) => TOOL_SUBJECTS.iter().find_map(|key| input.tool_input()[key].as_str()),
            None => input.text("file_path").or(input.subject()),
        };
        Self {
            event: input.event().name().into(),
            session: input.session_id().into(),
            tool: input.tool_name().unwrap_or_default().into(),
            subject: subject.unwrap_or_default().into(),
            ..Self::default()
        }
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

    /// The record as it is stored: stamped, masked and bounded.
    pub(super) fn sealed(mut self, source: &'a str, context: &'a Context, masker: &Masker) -> Self {
        let of_hooks = self.hooks.iter_mut().flat_map(|hook| [&mut hook.runs, &mut hook.why]);
        for text in of_hooks.chain([&mut self.subject, &mut self.reason]) {
            *text = masker.excerpt(text, TEXT_LENGTH).into();
        }
        for name in [&mut self.session, &mut self.tool] {
            if name.len() > NAME_LENGTH {
                *name = text::abridge(name, NAME_LENGTH).into_owned().into();
            }
        }
        let now = Timestamp::now();
        Self {
            version: VERSION,
            time: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now),
            source: source.into(),
            project: context.project.to_string_lossy(),
            ..self
        }
    }
}

impl<'a> HookRun<'a> {
    pub fn has_failed(&self) -> bool {
        matches!(&*self.status, "failed" | "timed_out")
    }

    fn of(report: &'a HookReport) -> Self {
        let (hook, run) = (&report.hook, report.run());
        let failure = run.and_then(|run| run.failure.as_ref());
        Self {
            runs: hook.handler.action.to_string().into(),
            file: hook.origin.path.to_string_lossy(),
            line: hook.line,
            status: report.status.name().into(),
            ms: run.map_or(0.0, |run| run.elapsed.as_micros() as f64 / 1000.0),
            decision: run.map(|run| run.decision).unwrap_or_default(),
            why: failure.map(ToString::to_string).unwrap_or_default().into(),
        }
    }
}
