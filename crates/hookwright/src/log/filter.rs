//! Which records the user wants to see.

use hookwright_engine::{Context, Decision, Event};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::{HookRun, Record};
use crate::builtin::invocation::command_text;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Only this event
    #[arg(long, value_parser = str::parse::<Event>)]
    event: Option<Event>,

    /// Only these decisions, separated by commas: none, allow, ask, defer, block
    #[arg(long, value_delimiter = ',', value_parser = decision)]
    decision: Vec<Decision>,

    /// Only calls of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// Only hooks with this id, or with TEXT in their command or file
    #[arg(long, value_name = "TEXT")]
    hook: Option<String>,

    /// Only events on which a hook failed or timed out, also from Claude Code's transcripts
    #[arg(long)]
    pub failed: bool,

    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only this project
    #[arg(long)]
    pub here: bool,

    /// Only since a time (2027-01-31, "2027-01-31 14:00") or for the last while (30m, 2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    pub since: Option<Timestamp>,
}

fn decision(name: &str) -> serde_json::Result<Decision> {
    // A hook's own word for a block.
    serde_json::from_value(if name == "deny" { "block" } else { name }.into())
}

/// A time with or without an offset, or a while before now.
fn moment(text: &str) -> Result<Timestamp, &'static str> {
    if let Ok(exact) = text.parse() {
        return Ok(exact);
    }
    let zoned = match text.parse::<civil::DateTime>() {
        Ok(local) => local.to_zoned_datetime(TimeZone::system()),
        Err(_) => {
            text.parse::<Span>().and_then(|span| ZonedDateTime::now().checked_sub(span.abs()))
        }
    };
    zoned
        .map(|time| time.timestamp())
        .map_err(|_| "expected a time such as 2027-01-31, or a while such as 2h")
}

impl Filter {
    pub fn passes(&self, record: &Record<'_>, context: &Context) -> bool {
        self.since.is_none_or(|since| record.time >= since)
            && self.event.is_none_or(|event| record.event == event.name())
            && (self.decision.is_empty() || self.decision.contains(&record.decision))
            && self.tool.as_ref().is_none_or(|tool| record.tool.eq_ignore_ascii_case(tool))
            && self.session.as_ref().is_none_or(|id| record.session.starts_with(id))
            && (!self.here || context.project.to_string_lossy() == record.project)
            && self.passes_hooks(record)
    }

    fn passes_hooks(&self, record: &Record<'_>) -> bool {
        let mut named = record.hooks.iter().filter(|hook| self.names(hook));
        if self.failed {
            return named.any(HookRun::has_failed);
        }
        match &self.hook {
            // A built-in's own record has no runs, and its name as the source.
            Some(text) => record.source == *text || named.next().is_some(),
            None => true,
        }
    }

    /// Whether `--hook` lets this hook through.
    pub fn names(&self, hook: &HookRun<'_>) -> bool {
        let Some(text) = &self.hook else { return true };
        hook.id == *text || command_text(&hook.runs).contains(text) || hook.file.contains(text)
    }
}
