//! What a replay prints. Findings go out as they come, in the JSON form too, and none is kept.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hookwright_base::secrets::Masker;
use hookwright_base::text::abridge;
use hookwright_engine::config::Hook;
use hookwright_engine::{Context, Outcome};
use serde_json::{Value, json};

use super::roster::{Roster, RosterMember, Tally};
use super::rules::RuleCounts;
use super::totals::Totals;
use super::transcript::ToolUse;
use crate::explain::{main_argument, title, verdict, warning_line, whereabouts};
use crate::terminal::{
    self, BOLD, DIM, RED, YELLOW, counted, labelled, last_cell, paint, safe, short_path,
};

/// What goes before the details under a call or a row of figures.
const MARGIN: &str = "       ";

/// A call that would not have gone straight through.
pub struct ReplayFinding<'a> {
    pub file: &'a Path,
    pub line: u64,
    pub call: &'a ToolUse,
    pub outcome: &'a Outcome,
}

impl ReplayFinding<'_> {
    /// The hooks whose own answer is the outcome's.
    fn deciders(&self) -> impl Iterator<Item = &Hook> {
        let Outcome { halt, decision, hooks, .. } = self.outcome;
        let deciding = hooks.iter().filter(move |report| {
            report.run().is_some_and(|run| if *halt { run.halt } else { run.decision == *decision })
        });
        deciding.map(|report| &*report.hook)
    }

    fn reasons(&self) -> &[String] {
        if self.outcome.reasons.is_empty() { &self.outcome.to_user } else { &self.outcome.reasons }
    }

    fn to_json(&self) -> Value {
        json!({
            "transcript": self.file.to_string_lossy(),
            "line": self.line,
            "time": self.call.time,
            "tool_use_id": self.call.id,
            "tool_name": self.call.tool,
            "tool_input": self.call.arguments,
            "decision": self.outcome.decision,
            "halt": self.outcome.halt,
            "reasons": self.reasons(),
            "hooks": Vec::from_iter(self.deciders().map(identity)),
        })
    }

    fn to_text(&self, context: &Context, masker: &Masker) -> Result<String> {
        let decision = verdict(self.outcome);
        let ToolUse { tool, arguments, time, .. } = self.call;
        let subject = main_argument(arguments).map_or_else(|| arguments.to_string(), str::to_owned);
        // Masked before it is cut, since half a secret may have lost the shape that gives it away.
        let shown = |text: &str, limit| safe(&abridge(&masker.mask(text), limit)).into_owned();
        let call = format!("{}: {}", safe(tool), shown(&subject, 160));
        let mut text = labelled(format!("{decision:6} "), &call);
        for reason in self.reasons() {
            text += &labelled(MARGIN, &shown(reason.trim(), 300));
        }
        for hook in self.deciders() {
            text += &labelled(MARGIN, &paint(DIM, format_args!("by {}", title(hook))).to_string());
        }
        let time = time.as_ref().map(|time| format!(", {}", safe(time))).unwrap_or_default();
        let place = format!("{}:{}{time}", short_path(self.file, context), self.line);
        writeln!(text, "{}", labelled(MARGIN, &paint(DIM, place).to_string()))?;
        Ok(text)
    }
}

pub struct Printer<'a> {
    context: &'a Context,
    masker: Masker,
    json: bool,
    has_begun: bool,
}

impl<'a> Printer<'a> {
    const JSON_START: &'static str = "{\"findings\":[";

    pub fn new(context: &'a Context, json: bool) -> Self {
        Self { context, masker: Masker::new(&context.env), json, has_begun: false }
    }

    pub fn finding(&mut self, finding: &ReplayFinding<'_>) -> Result<()> {
        if !self.json {
            return Ok(terminal::print(&finding.to_text(self.context, &self.masker)?)?);
        }
        let before = if self.has_begun { "," } else { Self::JSON_START };
        self.has_begun = true;
        print_json_part(&format!("{before}{}", finding.to_json()))
    }

    pub fn summary(&self, totals: &Totals, roster: &Roster, rules: &RuleCounts) -> Result<()> {
        if !self.json {
            let text =
                self.table(roster)? + &rules.table()? + &counts(totals, roster, self.context)?;
            return Ok(terminal::print(&text)?);
        }
        let before = if self.has_begun { "" } else { Self::JSON_START };
        let mut rest = json!(totals);
        rest["hooks"] = roster.members.iter().map(member_json).collect();
        rest["rules"] = rules.to_json();
        // They join the object that is already open, so they need no brace of their own.
        let fields = rest.to_string().split_off(1);
        print_json_part(&format!("{before}],{fields}"))
    }

    fn table(&self, roster: &Roster) -> Result<String> {
        let mut text = String::new();
        let (left_out, ran): (Vec<_>, Vec<_>) =
            roster.members.iter().partition(|member| member.left_out.is_some());
        if !ran.is_empty() {
            let heading = "  calls  refused  asked  failed   mean ms  worst ms  total s  hook";
            writeln!(text, "{}", paint(BOLD, heading))?;
        }
        for RosterMember { hook, tally, .. } in ran {
            let Tally { runs, refused, asked, failed, .. } = tally;
            let mut figures = format!("{runs:7}{refused:9}{asked:7}{failed:8}");
            write!(figures, "{:10.2}{:10.2}", ms(tally.mean()), ms(tally.worst))?;
            write!(figures, "{:9.2}  ", tally.total.as_secs_f64())?;
            text += &last_cell(&figures, &title(hook), MARGIN.len());
            if let Some(failure) = &tally.first_failure {
                let label = paint(RED, "first failure:");
                text += &labelled(MARGIN, &format!("{label} {}", safe(failure)));
            }
        }
        for RosterMember { hook, left_out, .. } in left_out {
            text += &labelled(format!("{} ", paint(YELLOW, "left out")), &title(hook));
            let place = paint(DIM, whereabouts(hook, self.context));
            text += &labelled(format!("{:9}", ""), &place.to_string());
            let why = safe(left_out.as_deref().unwrap_or_default());
            text += &labelled(format!("{:9}why: ", ""), &why);
        }
        if roster.members.is_empty() {
            writeln!(text, "No PreToolUse hooks are configured.")?;
        }
        Ok(text + "\n")
    }
}

fn print_json_part(json: &str) -> Result<()> {
    Ok(terminal::print_plain(terminal::json_line(json).as_bytes())?)
}

fn counts(totals: &Totals, roster: &Roster, context: &Context) -> Result<String> {
    let mut text = String::new();
    for warning in &totals.warnings {
        writeln!(text, "{}", warning_line(warning, context))?;
    }
    let notes = [
        (totals.damaged_lines, "damaged line", "skipped"),
        (totals.repeated_calls, "call", "skipped as already seen in another transcript"),
        (
            totals.relocated_transcripts,
            "transcript",
            "from another directory, replayed in this one",
        ),
    ];
    for (count, noun, what) in notes {
        if count > 0 {
            writeln!(text, "{} {what}", counted(count, noun))?;
        }
    }
    let mut results = format!("{} refused, {} asked", totals.refused, totals.asked);
    for (count, what) in [(totals.deferred, "deferred"), (totals.rewritten, "rewritten")] {
        if count > 0 {
            write!(results, ", {count} {what}")?;
        }
    }
    if !roster.has_run_any() {
        results.push_str("; no hook ran");
    }
    let calls = counted(totals.calls, "call");
    let transcripts = counted(totals.transcripts, "transcript");
    writeln!(text, "{calls} in {transcripts}: {}", paint(BOLD, results))?;
    Ok(text)
}

fn identity(hook: &Hook) -> Value {
    json!({
        "layer": hook.origin.layer,
        "file": hook.origin.path.to_string_lossy(),
        "line": hook.line,
        "type": hook.handler.action.kind(),
        "runs": hook.handler.action.to_string(),
    })
}

fn member_json(RosterMember { hook, tally, left_out, .. }: &RosterMember) -> Value {
    let mut row = identity(hook);
    let figures = [
        ("left_out", json!(left_out)),
        ("calls", json!(tally.runs)),
        ("refused", json!(tally.refused)),
        ("asked", json!(tally.asked)),
        ("failed", json!(tally.failed)),
        ("first_failure", json!(tally.first_failure)),
        ("mean_ms", json!(ms(tally.mean()))),
        ("worst_ms", json!(ms(tally.worst))),
        ("total_ms", json!(ms(tally.total))),
    ];
    for (key, value) in figures {
        row[key] = value;
    }
    row
}

fn ms(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
