//! What one hook did.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{Decision, Warning};
use crate::event::HandlerType;
use crate::hook::{Hook, Layer, Rule, Skip};
use crate::reply::{Exit, Failure};
use hookwright_base::text::abridge;

/// One hook's line in an outcome.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookReport {
    /// The hook.
    pub hook: Arc<Hook>,
    /// What became of it.
    pub status: Status,
}

/// What became of a hook.
#[derive(Clone, Debug)]
pub enum Status {
    /// It is selected and has yet to run. In an outcome that is so only after a preview.
    Selected,
    /// It did not run.
    Skipped(Skip),
    /// It is still running, and decides nothing.
    Background,
    /// It ran, failed or timed out.
    Finished(Box<Run>),
}

/// A finished run of a hook.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// How long it took.
    pub elapsed: Duration,
    /// How its process ended, if it had one.
    pub exit: Option<Exit>,
    /// The start of its stdout, response, result or verdict.
    pub stdout: String,
    /// The start of its stderr.
    pub stderr: String,
    /// What it decided by itself.
    pub decision: Decision,
    /// Whether it halted the agent.
    pub halt: bool,
    /// Why it failed.
    pub failure: Option<Failure>,
    /// The slips that it seems to have made.
    pub hints: Vec<String>,
}

impl Status {
    /// The `status` of the JSON form: `ran`, `failed`, `timed_out`, `background` or `skipped`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Selected | Self::Skipped(_) => "skipped",
            Self::Background => "background",
            Self::Finished(run) => match run.failure {
                None => "ran",
                Some(Failure::TimedOut(_)) => "timed_out",
                Some(_) => "failed",
            },
        }
    }
}

impl HookReport {
    /// The hook's run, if it has finished one.
    pub fn run(&self) -> Option<&Run> {
        if let Status::Finished(run) = &self.status { Some(run) } else { None }
    }

    /// Why the hook did not run.
    pub fn skipped(&self) -> Option<&Skip> {
        if let Status::Skipped(skip) = &self.status { Some(skip) } else { None }
    }

    /// Whether the hook is selected and has yet to run.
    pub fn is_selected(&self) -> bool {
        matches!(self.status, Status::Selected)
    }

    /// The outcome's warning about this hook if it failed, since a refusal may have been lost.
    pub fn failure_warning(&self) -> Option<Warning> {
        let run = self.run()?;
        let mut message = format!("the hook failed: {}", run.failure.as_ref()?);
        if let Some(last_words) = run.stderr.lines().map(str::trim).rfind(|line| !line.is_empty()) {
            message += &format!(" ({})", abridge(last_words, 200));
        }
        message.extend(run.hints.iter().map(|hint| format!("; {hint}")));
        Some(Warning::about(&self.hook, message))
    }

    /// The outcome's one warning about those of its hooks that await approval, if any do.
    pub fn approval_warning(reports: &[Self]) -> Option<Warning> {
        let mut waiting =
            reports.iter().filter(|report| report.skipped().is_some_and(Skip::awaits_approval));
        let first = waiting.next()?.hook.place();
        let which = match waiting.count() {
            0 => format!("the hook at {first} awaits"),
            more => format!("the hook at {first} and {more} more await"),
        };
        Some(Warning::new(format!(
            "{which} approval and did not run; review the project with `hookwright trust`"
        )))
    }

    pub(crate) fn skip(&mut self, why: Skip) {
        self.status = Status::Skipped(why);
    }
}

/// What one hook did.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Hook"))]
pub(super) struct Row<'a> {
    /// The name that `hookwright disable` takes.
    id: String,
    layer: Layer,
    file: Cow<'a, str>,
    line: usize,
    #[serde(rename = "type")]
    kind: HandlerType,
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'a str>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    /// The command line, URL, tool or prompt.
    runs: String,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["ran", "failed", "timed_out", "background", "skipped"])))]
    status: &'static str,
    /// Milliseconds from start to answer.
    ms: f64,
    /// Why it was skipped, or how it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    /// In a dry run, that it would have run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    selected: bool,
    /// What it decided by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    /// The start of what it answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<&'a str>,
    /// The slips that it seems to have made.
    #[serde(skip_serializing_if = "Option::is_none")]
    hints: Option<&'a [String]>,
}

impl Serialize for HookReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let hook = &*self.hook;
        let run = self.run();
        let has_text = |text: &&str| !text.is_empty();
        let why = match &self.status {
            Status::Selected => Some("selected: it would run, but this is a dry run".into()),
            Status::Skipped(skip) => Some(skip.explain(hook).to_string()),
            Status::Background => None,
            Status::Finished(run) => run.failure.as_ref().map(Failure::to_string),
        };
        let row = Row {
            id: hook.id(),
            layer: hook.origin.layer,
            file: hook.origin.path.to_string_lossy(),
            line: hook.line,
            kind: hook.handler.action.kind(),
            matcher: Some(hook.matcher.as_str()).filter(has_text),
            rule: hook.handler.rule.as_ref().map(Rule::as_str),
            runs: hook.handler.action.to_string(),
            status: self.status.name(),
            ms: run.map_or(0.0, |run| run.elapsed.as_micros() as f64 / 1000.0),
            why,
            selected: self.is_selected(),
            decision: run.map(|run| run.decision),
            exit_code: run.and_then(|run| run.exit?.code()),
            stdout: run.map(|run| &*run.stdout).filter(has_text),
            stderr: run.map(|run| &*run.stderr).filter(has_text),
            hints: run.map(|run| &*run.hints).filter(|hints| !hints.is_empty()),
        };
        row.serialize(serializer)
    }
}
