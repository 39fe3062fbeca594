//! Which records the user wants to see.

use hookwright_engine::{Context, Decision, Event};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::{HookRun, Record};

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

    /// Only hooks with TEXT in their command or file
    #[arg(long, value_name = "TEXT")]
    hook: Option<String>,

    /// Only events on which a hook failed or timed out
    #[arg(long)]
    pub failed: bool,

    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only this project
    #[arg(long)]
    here: bool,

    /// Only since a time (2027-01-31, "2027-01-31 14:00") or for the last while (30m, 2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
}

fn decision(name: &str) -> serde_json::Result<Decision> {
    // A hook's own word for a block.
    serde_json::from_value(if name == "deny" { "block" } else { name }.into())
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    (text.parse().or_else(|_| local().or_else(|_| ago()).map(|it| it.timestamp())))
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
        match &self.hook {
            _ if self.failed => named.any(HookRun::has_failed),
            // A built-in's own record has no runs, and its name as the source.
            Some(text) => record.source == *text || named.next().is_some(),
            None => true,
        }
    }

    /// Whether `--hook` lets this hook through.
    pub fn names(&self, hook: &HookRun<'_>) -> bool {
        self.hook.as_ref().is_none_or(|text| hook.runs.contains(text) || hook.file.contains(text))
    }
}
