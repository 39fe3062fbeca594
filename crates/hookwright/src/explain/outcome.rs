//! An outcome in words: the decision, and what each hook did or why it was skipped.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use anstyle::Style;
use hookwright_base::files;
use hookwright_base::text::abridge;
use hookwright_code::shell::BashCall;
use hookwright_engine::config::{Action, Hook};
use hookwright_engine::outcome::{HookReport, Run, Status};
use hookwright_engine::reply::Failure;
use hookwright_engine::trust::Difference;
use hookwright_engine::{BackgroundResult, Context, Decision, Input, Outcome, limits};
use serde_json::{Map, Value, json};

use super::said::{Said, said};
use super::{Remark, Remarks, shorten, title, topic, verdict, warning_line, whereabouts};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, labelled, paint, safe, safe_lines};

/// The width of the column of labels, such as `ran` and `To the model`.
const LABELS: usize = 14;
const MARGIN: &str = "              ";

/// Displays an outcome for a terminal.
pub struct Explanation<'a> {
    pub input: &'a Input,
    pub outcome: &'a Outcome,
    pub context: &'a Context,
}

/// What `fire` has found out beside the outcome.
#[derive(Default)]
pub struct Asides {
    /// For each of the outcome's hooks, how Claude Code differs.
    pub differences: Vec<Option<Difference>>,
    /// What came of the background hooks, if they were waited for.
    pub background: Option<Background>,
    /// Sentences of ours to end with.
    pub notes: Vec<String>,
}

/// The background hooks of an outcome, some time later.
pub struct Background {
    /// A hook that had nothing to say leaves no result.
    pub results: Vec<BackgroundResult>,
    pub have_all_ended: bool,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.with(Asides::default()))
    }
}

impl Explanation<'_> {
    /// The whole text.
    pub fn with(&self, mut asides: Asides) -> String {
        let outcome = self.outcome;
        let topic = safe(&abridge(&topic(self.input), 120)).into_owned();
        let heading = format!("{} {topic}", paint(BOLD, outcome.event));
        let mut text = labelled("", heading.trim_end()) + "\n";
        if outcome.hooks.is_empty() {
            let nothing = format!("no hooks are configured for {}", outcome.event);
            text += &labelled("  ", &paint(DIM, nothing).to_string());
        }

        let remark = |(index, report): (usize, &HookReport)| {
            let difference = asides.differences.get(index).and_then(Option::as_ref);
            Remark::new(&report.hook, report.skipped(), difference, self.context)
        };
        let own_remarks: Vec<Remark> = outcome.hooks.iter().enumerate().map(remark).collect();
        let remarks = Remarks::new(&own_remarks);
        for (report, remark) in outcome.hooks.iter().zip(&own_remarks) {
            text += &self.heading(report, &remarks.mark(remark));
            match &report.status {
                Status::Finished(run) => text += &self.run(&report.hook, run),
                Status::Background => text += &background(&report.hook, asides.background.as_mut()),
                Status::Selected | Status::Skipped(_) => {}
            }
            if report.skipped().is_none() {
                text.extend(self.doubt(&report.hook).map(|doubt| self.line(YELLOW, "why", &doubt)));
            }
            text += &remarks.lines(remark, MARGIN);
        }
        text += "\n";
        text += &remarks.notes();
        text += &self.decision();
        text += &self.warnings();
        for note in self.lost_fields().iter().chain(&asides.notes) {
            text += "\n";
            text += &labelled(format!("{} ", paint(YELLOW, "note:")), &shorten(note, self.context));
        }
        text
    }

    fn heading(&self, report: &HookReport, mark: &str) -> String {
        let (style, label) = match &report.status {
            Status::Selected => (GREEN, "would run"),
            Status::Skipped(_) => (DIM, "skipped"),
            Status::Background => (GREEN, "background"),
            Status::Finished(run) => match run.failure {
                None => (GREEN, "ran"),
                Some(Failure::TimedOut(_)) => (RED, "timed out"),
                Some(_) => (RED, "failed"),
            },
        };
        let label = format!("  {:width$}", paint(style, label), width = LABELS - 2);
        let place = paint(DIM, whereabouts(&report.hook, self.context)).to_string();
        labelled(label, &(title(&report.hook) + mark)) + &labelled(MARGIN, &place)
    }

    fn run(&self, hook: &Hook, run: &Run) -> String {
        let decided = match run.decision {
            _ if run.halt => "halt".into(),
            Decision::None => "no decision".into(),
            decision => decision.to_string(),
        };
        let exit = run.exit.map(|exit| format!("{exit}, ")).unwrap_or_default();
        let milliseconds = run.elapsed.as_secs_f64() * 1000.0;
        let mut text = format!("{MARGIN}{} ({exit}{milliseconds:.1} ms)\n", paint(BOLD, decided));
        if let Some(failure) = &run.failure {
            text += &self.line(RED, "why", &failure.to_string());
        }
        // The outcome shows what was delivered. Only with several speakers is it unclear whose it is.
        let has_printed = |run: &&Run| !run.stdout.is_empty() || !run.stderr.is_empty();
        let speakers =
            self.outcome.hooks.iter().filter_map(HookReport::run).filter(has_printed).count();
        for part in said(hook, run, self.outcome) {
            match part {
                Said::Delivered { sentence, text: words } if speakers > 1 && !words.is_empty() => {
                    let start = abridge(words.trim().lines().next().unwrap_or_default(), 30);
                    text += &labelled(MARGIN, &safe(&format!("{sentence} (\"{start}\")")));
                }
                Said::Delivered { sentence, .. } => text += &labelled(MARGIN, &safe(&sentence)),
                Said::Undelivered { name, text: words, note } => {
                    text += &detail(DIM, &safe(&abridge(&name, 40)), &safe_lines(&words, 0));
                    text += &self.line(YELLOW, "note", &note);
                }
            }
        }
        text.extend(run.hints.iter().map(|hint| self.line(YELLOW, "hint", hint)));
        text
    }

    /// Why a hook's `if` let it run although it may not fit the call.
    fn doubt(&self, hook: &Hook) -> Option<String> {
        let ("Bash", Some(pattern)) = hook.handler.rule.as_ref()?.parts()? else { return None };
        let command = self.input.tool_input()["command"].as_str()?;
        let doubt = BashCall::new(command, &self.context.home.to_string_lossy()).doubt(pattern)?;
        Some(format!("its `if` was not tried, and in doubt a hook runs: {doubt}"))
    }

    fn decision(&self) -> String {
        let outcome = self.outcome;
        let mut text = format!("{:LABELS$}{}\n", "Decision", verdict(outcome));
        text.extend(outcome.to_model.iter().map(|words| row("To the model", words)));
        text.extend(outcome.to_user.iter().map(|words| row("To the user", words)));
        if let Some(input) = &outcome.updated_input {
            text += &row("New input", &fields(input));
        }
        match &outcome.updated_output {
            Some(Value::Object(output)) => text += &row("New output", &fields(output)),
            Some(output) => text += &row("New output", &plainly(output)),
            None => {}
        }
        if let Some(file) = &outcome.effects.env_file {
            text += &row("Env file", &env_file(file));
        }
        if let Value::Object(mut effects) = json!(outcome.effects) {
            effects.shift_remove("env_file");
            if !effects.is_empty() {
                text += &row("Effects", &fields(&effects));
            }
        }
        text
    }

    /// The outcome's warnings, less those that the hooks' own lines have made plain.
    fn warnings(&self) -> String {
        let hooks = &self.outcome.hooks;
        let mut shown_above: HashSet<_> =
            hooks.iter().filter_map(HookReport::failure_warning).collect();
        shown_above.extend(HookReport::approval_warning(hooks));
        let others = self.outcome.warnings.iter().filter(|warning| !shown_above.contains(warning));
        others.map(|warning| format!("\n{}\n", warning_line(warning, self.context))).collect()
    }

    /// A rewrite replaces the whole input, which authors take for a merge.
    fn lost_fields(&self) -> Option<String> {
        let new = self.outcome.updated_input.as_ref()?;
        let old = self.input.tool_input().as_object()?;
        let lost: Vec<&str> =
            old.keys().filter(|key| !new.contains_key(*key)).map(String::as_str).collect();
        if lost.is_empty() {
            return None;
        }
        Some(format!(
            "`updatedInput` replaces the whole input, so the call loses `{}`; copy the fields that \
             stay from `tool_input`",
            lost.join("`, `")
        ))
    }

    /// A line under a hook, with a message of ours.
    fn line(&self, style: Style, label: &str, message: &str) -> String {
        detail(style, label, &shorten(message, self.context))
    }
}

/// What a background hook came back with. Its result is taken out of `waited`.
fn background(hook: &Hook, waited: Option<&mut Background>) -> String {
    let Some(Background { results, have_all_ended }) = waited else { return String::new() };
    let index = results.iter().position(|result| result.hook == hook.place());
    let result = index.map(|index| results.remove(index));
    if result.is_none() && !*have_all_ended {
        return labelled(MARGIN, "it decides nothing, and has given no result so far");
    }
    let mut text = labelled(MARGIN, "it decides nothing, and has ended");
    if let Some(failure) = result.as_ref().and_then(|result| result.failure.as_ref()) {
        text += &detail(RED, "failed", &safe(failure));
    }
    match result {
        Some(result) if !result.to_model.is_empty() => {
            let label = if result.wake { "wakes the model with" } else { "to the model, later" };
            text.extend(
                result.to_model.iter().map(|words| detail(DIM, label, &safe_lines(words, 0))),
            );
        }
        _ => {
            let rewakes =
                matches!(&hook.handler.action, Action::Command(command) if command.rewake);
            let also = if rewakes { ", and stderr with exit 2" } else { "" };
            let heard = "only `additionalContext` and `systemMessage`";
            let note = format!("nobody gets its output: from the background, {heard} count{also}");
            text += &detail(YELLOW, "note", &note);
        }
    }
    text
}

/// A labelled line under a hook's title. Both parts must be safe already.
fn detail(style: Style, label: &str, text: &str) -> String {
    labelled(format!("{MARGIN}{} ", paint(style, format_args!("{label}:"))), text)
}

/// A line of the outcome, with text from a hook.
fn row(label: &str, text: &str) -> String {
    labelled(format!("{label:LABELS$}"), &safe_lines(text, 0))
}

/// An object's fields, one to a line.
fn fields(object: &Map<String, Value>) -> String {
    let lines: Vec<String> =
        object.iter().map(|(key, value)| format!("{key}: {}", plainly(value))).collect();
    if lines.is_empty() { "(empty)".to_owned() } else { lines.join("\n") }
}

fn plainly(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// What hooks have left in `CLAUDE_ENV_FILE` for the session's Bash commands.
fn env_file(file: &Path) -> String {
    match files::read(file, limits::FILE_BYTES) {
        Ok(bytes) if bytes.trim_ascii().is_empty() => "(empty)".to_owned(),
        Ok(bytes) => abridge(&String::from_utf8_lossy(&bytes), limits::MODEL_TEXT).into_owned(),
        Err(error) => format!("(cannot read {}: {error})", file.display()),
    }
}
